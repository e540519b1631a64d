"""`report`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stylecode import outputs
from stylecode.align import naming
from stylecode.align.audit import with_audit
from stylecode.align.load import against_gold
from stylecode.analysis import report as analysis
from stylecode.analysis.headline import Judge
from stylecode.analysis.privacy import mailable
from stylecode.analysis.report import Report
from stylecode.api.judging import prepared
from stylecode.api.shared import documented, settings_from, several
from stylecode.core.codes import Level
from stylecode.core.scale import Typed
from stylecode.core.settings import Choice, Source
from stylecode.core.study import Study
from stylecode.errors import InputError, quoted
from stylecode.outputs import Target
from stylecode.read import files
from stylecode.read.code_table import read_code_table
from stylecode.read.names import Role, role
from stylecode.render.report import html


@documented
def report(
    gold: Source,
    *preds: Source,
    second: Source = None,
    jaccard: Typed | None = None,
    parity: float | None = None,
    audit: Source = None,
    sampled: bool = False,
    metric: str | None = None,
    by: str | Sequence[str] | None = None,
    names: Sequence[str] = (),
    with_encounters: bool = False,
    code_table: Source = None,
    output: Target | None = None,
    level: Level | None = None,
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
    """Score, compare and explain the systems, for a reader who has to choose among them.

    The result names no folder and, without `with_encounters`, no encounter.

    Args:
        gold: The reference codes: a path, a mapping of id to codes, or a table.
        preds: Each system's codes.
        second: Another human team's codes, or a list of several teams'.
        jaccard: A known agreement between human coders, in place of `second`.
        parity: The margin, in points, under which a gap to the humans counts as level.
        audit: A filled worksheet, or a list of them. The audited score then leads.
        sampled: The audit covers only some of the encounters, which a report always allows.
        metric: The score that leads, such as "micro_f1" or "principal". By default "sample_f1".
        by: Columns of gold to break the score down by. "DATE:month" takes a date's month.
        names: A different name for each of `preds`.
        with_encounters: Add the encounters, each with its id and everyone's codes.
        code_table: Codes and their descriptions, in place of the bundled edition of ICD-10-CM.
        output: Where to write the report, as one HTML page.
    """
    settings, seconds, sheets = settings_from(locals()), several(second), several(audit)
    if output is not None:
        lists = settings.codes, settings.encounters, code_table, options
        outputs.refuse_inputs(output, [gold, *preds, *seconds, *sheets, *lists])
    if not preds:
        raise InputError("A report takes one or more systems.")
    names = [names] if isinstance(names, str) else list(names or ())
    naming.check(names, len(preds), runs=False)
    table, whole = read_code_table(code_table), None

    if sheets and settings.level != "code":  # verdicts are on whole codes, so those are kept too
        gold, preds, seconds = _kept(gold), tuple(map(_kept, preds)), list(map(_kept, seconds))
        second, audit = seconds[0] if len(seconds) == 1 else seconds or None, None
        settings = replace(
            settings, codes=_kept(settings.codes), encounters=_kept(settings.encounters)
        )
        whole = against_gold(gold, preds, seconds, replace(settings, level="code"), names=names)
        whole = mailable(with_audit(whole, sheets), names)
    judge, asked = prepared(gold, preds, settings, locals())
    outputs.protect(each.name for each in judge.study.basis.inputs)
    study = mailable(judge.study, names)
    _require_sets(study)
    _refuse_groups_of_ids(study, asked.by)
    result = analysis.gather(Judge(study, metric), asked, table, with_encounters, whole)
    if output is not None:
        outputs.write(output, html(result))
    return result


def _kept(source: Source) -> Source:
    """The source in a form that can be read twice, which standard input and a pipe cannot."""
    is_stream = files.is_path(source) and (source == "-" or Path(source).is_fifo())
    return files.Loaded(files.name_of(source, ""), files.load(source)) if is_stream else source


def _require_sets(study: Study) -> None:
    if study.uncut:
        raise InputError(
            f"{min(study.uncut)}: it is a ranking, and a report takes sets of codes. Choose them "
            "with --threshold SCORE or --top-k N."
        )


def _refuse_groups_of_ids(study: Study, by: Sequence[str]) -> None:
    id_column = study.basis.inputs[0].id_column.casefold()
    for name in by:
        if name in study.private or role(name) is Role.ID or name.casefold() == id_column:
            raise InputError(
                f"--by {quoted(name)} would name encounters or patients in the report. Choose "
                "another column."
            )
