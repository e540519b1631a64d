"""`ceiling` and `split`, which take either figures or codings. Figures alone need no numpy."""

from typing import Unpack

from stylecode import scale
from stylecode.analysis.ceiling import Ceiling, bounds
from stylecode.analysis.shares import Split, two_way
from stylecode.errors import InputError
from stylecode.options import Options, Source
from stylecode.scale import Typed


def ceiling(
    a: Typed | Source,
    b: Source = None,
    *,
    f1: Typed | None = None,
    baseline: Typed | None = None,
    **options: Unpack[Options],
) -> Ceiling:
    """The F1 that an agreement allows: from a mean Jaccard `a`, or from codings `a` and `b`.

    With `f1` and `baseline`, also the share of the gap to the ceiling that was closed.
    """
    if baseline is not None and f1 is None:
        raise InputError("--baseline needs --f1: the gap closed runs from one to the other.")
    score = None if f1 is None else scale.fraction(f1, "The F1")
    start = None if baseline is None else scale.fraction(baseline, "The baseline")
    if b is None:
        _refuse(options)
        return bounds(scale.fraction(a, "Without a second coding, the Jaccard"), score, start)

    from stylecode.analysis.agreement import measured_ceiling
    from stylecode.inputs.load import load

    loaded = load([("a", a), ("b", b)], options, "overlap")
    return measured_ceiling(loaded.sets[0], loaded.sets[1], score, start).based_on(loaded.basis)


def split(
    a: Source = None,
    b: Source = None,
    *,
    audit: Source = None,
    sampled: bool = False,
    before: Typed | None = None,
    after: Typed | None = None,
    **options: Unpack[Options],
) -> Split:
    """Split disagreement into error and style.

    Give two codings and their filled `audit` (one source, or a list of them), or the mean Jaccard
    `before` and `after` an audit. With `sampled`, the audit covers only some of the encounters.
    """
    given = [source is not None for source in (a, b, audit)]
    if before is not None and after is not None and not any(given):
        _refuse(options)
        return two_way(scale.fraction(before, "--before"), scale.fraction(after, "--after"))
    if not all(given) or before is not None or after is not None:
        raise InputError("Give two codings and --audit FILE, or else --before J and --after J.")

    from stylecode.api.auditing import audited, load_teams

    loaded = load_teams(a, b, options)
    return audited(loaded.sets[0], loaded.sets[1], audit, sampled).based_on(loaded.basis)


def _refuse(options: Options) -> None:
    if options:
        name = min(options).replace("_", "-")
        raise InputError(f"--{name} is no option for figures alone. Drop it, or give two codings.")
