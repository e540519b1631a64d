"""`ceiling`."""

from stylecode.analysis.ceiling import Ceiling, bounds
from stylecode.api.shared import documented, refuse_settings, settings_from
from stylecode.core.codes import Level
from stylecode.core.scale import Typed, fraction
from stylecode.core.settings import Choice, Source
from stylecode.errors import InputError
from stylecode.outputs import Target


@documented
def ceiling(
    a: Typed | Source,
    b: Source = None,
    *,
    f1: Typed | None = None,
    baseline: Typed | None = None,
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
) -> Ceiling:
    """The F1 that an agreement allows: from a mean Jaccard `a`, or from codings `a` and `b`.

    Args:
        a: A mean Jaccard (0.73, 73 or "73%"), or one human coding.
        b: The other human coding.
        f1: A system's sample F1, to set against the ceiling.
        baseline: The F1 that the system improves on, for the share of the gap that it closes.
    """
    settings = settings_from(locals())
    if baseline is not None and f1 is None:
        raise InputError("--baseline needs --f1: the gap closed runs from one to the other.")
    score = None if f1 is None else fraction(f1, "The F1")
    start = None if baseline is None else fraction(baseline, "The baseline")
    if b is None:
        refuse_settings(settings)
        return bounds(fraction(a, "Without a second coding, the Jaccard"), score, start)

    from stylecode.align.load import between_coders  # figures alone need no numpy
    from stylecode.analysis.agree import measured_ceiling

    study = between_coders([a, b], settings)
    return measured_ceiling(study, score, start).based_on(study.basis)
