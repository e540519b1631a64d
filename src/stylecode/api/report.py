"""`report`."""

from collections.abc import Sequence
from dataclasses import replace

from stylecode import outputs, progress
from stylecode.align.audit import with_audit
from stylecode.align.load import against_gold
from stylecode.analysis import disagreement
from stylecode.analysis import report as analysis
from stylecode.analysis.report import Report
from stylecode.api.shared import documented, known_jaccard, settings_from, several
from stylecode.core.codes import Level
from stylecode.core.result import Result
from stylecode.core.scale import Typed
from stylecode.core.settings import Choice, Source
from stylecode.errors import InputError
from stylecode.outputs import Target
from stylecode.render.page import html


@documented
def report(
    gold: Source,
    *preds: Source,
    second: Source = None,
    jaccard: Typed | None = None,
    audit: Source = None,
    sampled: bool = False,
    names: Sequence[str] = (),
    output: Target | None = None,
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
) -> Report:
    """Score, explain and compare the systems, and write it all to `output` as an HTML page.

    Args:
    """
    settings = settings_from(locals())
    if output is not None:
        lists = settings.codes, settings.encounters
        outputs.refuse_inputs(output, [gold, *preds, *several(second), *several(audit), *lists])
    if not preds:
        raise InputError("A report takes one or more systems.")
    if audit is not None and second is None:
        raise InputError("An audit judges the codes of two teams. Add --second FILE.")
    agreement = known_jaccard(jaccard, second)
    study = against_gold(gold, preds, several(second), settings, names=names)
    progress.step("Gathering the findings")
    result = analysis.gather(study, agreement)
    result = result.signed(jaccard=agreement).based_on(study.basis)
    if audit is not None:
        if settings.level != "code":  # verdicts are on whole codes
            study = against_gold(gold, preds, several(second), replace(settings, level="code"))
        study = study.select(study.gold.seen & study.seconds[0].seen)
        teams = replace(study, systems={}, rankings={}, basis=Result())
        teams = with_audit(teams, several(audit), sampled)
        split = disagreement.split(teams).based_on(teams.basis)
        notes = (note for note in split.notes if note not in result.notes)
        result = replace(result, split=split, inputs=result.inputs + split.inputs).noting(*notes)
    if output is not None:
        outputs.write(output, html(result))
    return result
