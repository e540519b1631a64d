"""`describe`."""

from stylecode import progress
from stylecode.align.load import between_coders
from stylecode.analysis import describe as analysis
from stylecode.analysis.describe import Description
from stylecode.api.shared import documented, settings_from
from stylecode.core.codes import Level
from stylecode.core.settings import Choice, Source
from stylecode.errors import InputError
from stylecode.outputs import Target
from stylecode.read.code_table import read_code_table


@documented
def describe(
    *codings: Source,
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
) -> Description:
    """Each coding's habits, and which differences are beyond chance.

    Args:
        *codings: One or more codings, or one table with a coder column.
        code_table: The codes and descriptions to go by, in place of the bundled ICD-10-CM.
    """
    settings = settings_from(locals())
    if settings.level != "code":
        raise InputError("Habits are those of whole codes. Drop the level.")
    table = read_code_table(code_table)
    study = between_coders(codings, settings, "own", by_coder=len(codings) == 1)
    progress.step("Describing the codings")
    return analysis.describe(study, table).based_on(study.basis)
