"""A measured cell: the runs of one system on one test set, scored as `score` would."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev

from stylecode.align.load import against_gold
from stylecode.analysis.score import Score, score
from stylecode.core.result import Result, settings_of
from stylecode.core.settings import Settings
from stylecode.errors import InputError
from stylecode.measures.measure import Measure
from stylecode.measures.statistics import Ratio
from stylecode.outputs import same_file
from stylecode.tables.figure import Figure
from stylecode.tables.rounding import exact
from stylecode.tables.schema import TestSet


def measured(
    test_set: TestSet, runs: Sequence[Path], measure: Measure
) -> tuple[Figure | None, list[Result]]:
    """The mean of the runs, unless one is undefined, and each run's inputs, notes and signature."""
    settings = Settings(
        **test_set.options.model_dump(exclude_none=True) if test_set.options else {}
    )
    values, denominators, sizes, accounts, incomplete = [], [], [], [], False
    for i, run in enumerate(runs):
        if any(same_file(run, other) for other in runs[:i]):
            raise InputError(f"{run}: it is given twice. Give each run once.")
        study = against_gold(test_set.gold, [run], (), settings, uncut=measure.needs == "ranking")
        result = score(study, metric=measure.name).based_on(study.basis)
        ratio = measure.of(result.match)
        values.append(result.metric.value)
        denominators.append(float(ratio.bottom.sum()) if isinstance(ratio, Ratio) else 0)
        sizes.append(result.metric.encounters)
        accounts.append(Result().based_on(result))
        incomplete |= _is_incomplete(result, settings, len(study.ids))
    known = [value for value in values if value is not None]
    if len(known) < len(runs):
        return None, accounts
    figure = Figure(
        exact(fmean(known)),
        "measured",
        min(sizes),
        basis="measured",
        incomplete=incomplete,
        runs=len(runs),
        sd=stdev(known) if len(runs) > 1 else None,
        settings=settings_of(accounts[0].signature),
        denominator=fmean(denominators),
    )
    return figure, accounts


def _is_incomplete(result: Score, settings: Settings, encounters: int) -> bool:
    """Missing predictions are scored as empty or, with `shared`, take their encounters away."""
    is_narrowed = settings.shared and settings.encounters is None
    return result.answered < 1 or (is_narrowed and encounters < result.inputs[0].encounters)
