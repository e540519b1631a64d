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


@documented
def describe(
    *codings: Source,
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
) -> Description:
    """Each coding's habits, and which differences are beyond chance.

    Args:
    """
    settings = settings_from(locals())
    if settings.level != "code":
        raise InputError("Habits are those of whole codes. Drop the level.")
    study = between_coders(codings, settings, "own")
    progress.step("Describing the codings")
    return analysis.describe(list(study.humans.values())).based_on(study.basis)
