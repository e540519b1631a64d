"""`worksheet`."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from stylecode import outputs
from stylecode.align.audit import auditable
from stylecode.analysis import worksheet as analysis
from stylecode.analysis.worksheet import Draw, Worksheet
from stylecode.api.shared import documented, settings_from, several
from stylecode.core.codes import Level
from stylecode.core.settings import Choice, Source
from stylecode.errors import InputError
from stylecode.outputs import Target
from stylecode.read.code_table import read_code_table
from stylecode.render import sheets

_SUFFIXES = (".xlsx", ".csv")


@documented
def worksheet(
    *codings: Source,
    system: Source = None,
    output: Target | None = None,
    keep: str | Sequence[str] = (),
    disputed: bool = False,
    sample: int | None = None,
    seed: int | None = None,
    evenly_by: str | None = None,
    code_table: Source = None,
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
) -> Worksheet:
    """List each code of each encounter for auditors to judge, without saying whose it is.

    Args:
        *codings: Two or more codings, or one with a column that names the coder. An encounter is
            listed if two of them cover it.
        system: A system's codes, or a list of systems. Cut-offs apply to them, and every encounter
            of the first coding is then listed, answered or not.
        output: A new .xlsx or .csv file to write.
        keep: Columns of the first coding to copy, so that the auditor can find the chart.
        disputed: List only the encounters on which the codings disagree.
        sample: List only this many encounters, drawn at random.
        seed: The seed of that draw. By default 0.
        evenly_by: Draw equal numbers for each value of this column of the first coding, or with
            one file of several coders, "coder".
        code_table: Codes and their descriptions, in place of the bundled edition of ICD-10-CM.
    """
    settings, systems = settings_from(locals()), several(system)
    _check_output(output, codings)
    draw, kept = _draw(sample, seed, evenly_by), [keep] if isinstance(keep, str) else list(keep)
    coder_names = "coder", (settings.value("coder_column", "a", 1) or "coder").lower()
    by_coder = len(codings) == 1 and not systems and str(evenly_by).lower() in coder_names
    strata = [] if evenly_by is None or by_coder else [evenly_by]
    study = auditable(codings, settings, systems, [*kept, *strata])
    result = analysis.worksheet(study, read_code_table(code_table), kept, disputed, draw)
    result = result.signed(
        disputed=disputed or None, sample=sample, seed=result.seed, evenly_by=evenly_by
    ).based_on(study.basis)
    if output is None:
        return result
    as_xlsx = Path(output).suffix.lower() == ".xlsx"
    if as_xlsx and result.codes > sheets.MAX_SHEET_ROWS:
        raise InputError(
            f"{output}: {result.codes:,} codes are more than a sheet's "
            f"{sheets.MAX_SHEET_ROWS:,} rows. "
            "Write .csv, or audit a sample with --sample N."
        )
    rows = result.sheet()
    outputs.write_new({Path(output): sheets.as_xlsx(rows) if as_xlsx else sheets.as_text(rows)})
    return replace(result, path=str(output))


def _check_output(output: Target | None, codings: Sequence[Source]) -> None:
    if output is None:
        last = codings[-1] if len(codings) > 2 else None
        is_sheet = isinstance(last, str | PathLike) and Path(last).suffix.lower() in _SUFFIXES
        if is_sheet and not Path(str(last)).exists():
            raise InputError(f"{last}: no such file. To write the sheet there, pass it as output=.")
    elif Path(output).suffix.lower() not in _SUFFIXES:
        raise InputError(f"{output}: a worksheet's name ends in .xlsx or .csv.")
    elif Path(output).exists():
        raise InputError(f"{output}: it exists, and may hold verdicts. Choose a new name.")


def _draw(sample: int | None, seed: int | None, evenly_by: str | None) -> Draw | None:
    if sample is None:
        if seed is not None or evenly_by is not None:
            raise InputError("--seed and --evenly-by say how to draw a sample. Add --sample N.")
        return None
    if sample < 1:
        raise InputError("A sample takes 1 or more encounters.")
    if seed is not None and seed < 0:
        raise InputError("--seed must be a whole number from 0.")
    return Draw(sample, seed or 0, evenly_by)
