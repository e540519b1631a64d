"""`agree`."""

from typing import get_args

from stylecode import progress
from stylecode.align.load import between_coders
from stylecode.analysis import agree as analysis
from stylecode.analysis.agree import Agreement
from stylecode.api.shared import documented, settings_from
from stylecode.core.codes import Level
from stylecode.core.settings import Choice, Source
from stylecode.errors import InputError
from stylecode.measures.alpha import Distance
from stylecode.outputs import Target


@documented
def agree(
    *codings: Source,
    distance: Distance = "masi",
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
) -> Agreement:
    """How far coders agree, whether they differ systematically, and whether one stands out.

    Args:
        *codings: Two or more codings, or one table with a coder column or a column for each coder.
        distance: The distance in Krippendorff's alpha: "masi" or "jaccard".
    """
    settings = settings_from(locals())
    if distance not in get_args(Distance):
        raise InputError("--distance must be 'masi' or 'jaccard'.")
    study = between_coders(codings, settings, by_coder=len(codings) == 1)
    if len(study.humans) < 2:
        raise InputError(
            f"{study.basis.inputs[0].name}: it holds one coder's work, and agreement takes two. "
            "Give another file, or name the column of coders with --coder-column NAME."
        )
    progress.step("Comparing the coders")
    return analysis.agree(study, distance).based_on(study.basis)
