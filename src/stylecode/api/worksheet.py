"""`worksheet`."""

from dataclasses import replace
from pathlib import Path

from stylecode import outputs
from stylecode.analysis.audit import Worksheet
from stylecode.api.auditing import load_teams, to_judge
from stylecode.api.shared import documented, settings_from
from stylecode.core.codes import Level
from stylecode.core.settings import Choice, Source
from stylecode.errors import InputError
from stylecode.outputs import Target
from stylecode.render import sheets


@documented
def worksheet(
    a: Source,
    b: Source,
    output: Target | None = None,
    *,
    sample: int | None = None,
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
) -> Worksheet:
    """List each (encounter, code) of two codings for auditors to judge, without its team.

    Args:
    """
    settings = settings_from(locals())
    if output is not None:
        if Path(output).suffix.lower() not in (".xlsx", ".csv"):
            raise InputError(f"{output}: a worksheet's name ends in .xlsx or .csv.")
        if Path(output).exists():
            raise InputError(f"{output}: it exists, and may hold verdicts. Choose a new name.")
    result = to_judge(load_teams(a, b, settings), sample)
    if output is None:
        return result
    as_xlsx = Path(output).suffix.lower() == ".xlsx"
    if as_xlsx and result.codes > sheets.MAX_SHEET_ROWS:
        raise InputError(
            f"{output}: {result.codes:,} codes are more than a sheet's "
            f"{sheets.MAX_SHEET_ROWS:,} rows. "
            "Write .csv, or audit a sample with --sample N."
        )
    sheet = result.sheet()
    data = sheets.as_xlsx(sheet) if as_xlsx else sheets.as_text(sheet)
    outputs.write_new({Path(output): data})
    return replace(result, path=str(output))
