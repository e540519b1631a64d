"""`score`."""

from dataclasses import replace
from typing import get_args

from stylecode import progress
from stylecode.align.load import against_gold
from stylecode.analysis import score as analysis
from stylecode.analysis.score import MacroOver, Score
from stylecode.api.shared import documented, known_jaccard, settings_from, several
from stylecode.core.codes import Level
from stylecode.core.scale import Typed
from stylecode.core.settings import Choice, Source
from stylecode.errors import InputError
from stylecode.outputs import Target


@documented
def score(
    gold: Source,
    pred: Source,
    *,
    second: Source = None,
    jaccard: Typed | None = None,
    macro_over: MacroOver = "either",
    by: str | None = None,
    level: Level = "code",
    codes: Source = None,
    encounters: Source = None,
    strict: bool = False,
    shared: bool = False,
    cluster: str | None = None,
    id_column: Choice = None,
    code_column: Choice = None,
    score_column: Choice = None,
    coder_column: Choice = None,
    ignore_column: Choice = None,
    where: Choice = None,
    header: Choice = None,
    sheet: Choice = None,
    extract: bool = False,
    ranked: bool = False,
    threshold: Choice = None,
    top_k: Choice = None,
    options: Target | None = None,
) -> Score:
    """Score `pred` against `gold`.

    Args:
    """
    settings = settings_from(locals())
    if macro_over not in get_args(MacroOver):
        raise InputError("macro_over must be 'either' or 'gold'.")
    agreement = known_jaccard(jaccard, second)
    study = against_gold(gold, [pred], several(second), settings, by=[by] if by else [])
    progress.step("Scoring")
    result = analysis.score(study, macro_over=macro_over)
    result = replace(
        result, second=analysis.human_scale(result, next(iter(study.seconds), None), agreement)
    )
    if by:
        groups = study.attributes[by]
        result = replace(
            result, by=by, groups=analysis.by_group(result, groups.values.to_pylist(), groups.index)
        )
    return result.signed(jaccard=agreement).based_on(study.basis)
