"""`plan`."""

from stylecode.analysis.plan import Plan, planned
from stylecode.api.shared import documented, refuse_settings, settings_from, several
from stylecode.core.codes import Level
from stylecode.core.scale import Typed, number
from stylecode.core.settings import Choice, Source
from stylecode.errors import InputError, quoted
from stylecode.outputs import Target


@documented
def plan(
    gold: Source = None,
    pred: Source = None,
    other: Source = None,
    *,
    second: Source = None,
    within: Typed | None = None,
    detect: Typed | None = None,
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
) -> Plan:
    """How many encounters to code, going by a pilot or else by a cautious assumption.

    Args:
        gold: The pilot's human coding.
        pred: The pilot's system. The plan is for its sample F1.
        other: Another system. The plan is then for the lead of one over the other.
        second: Another human coding, or a list of them. The plan is then for the system's gap to
            the humans.
        within: The half-width that the 95% interval should have, in points out of 100.
        detect: In place of `within`, the gap to detect at 80% power, in points out of 100.
    """
    settings, seconds = settings_from(locals()), several(second)
    if (within is None) == (detect is None):
        raise InputError(
            "Give one goal: --within POINTS for an interval, or --detect POINTS for a gap."
        )
    goal = _fraction(within, "--within"), _fraction(detect, "--detect")
    if gold is None and pred is None and other is None and not seconds:
        refuse_settings(settings)
        return planned(*goal)
    if gold is None or pred is None:
        raise InputError("A pilot takes both gold and a system's codes. Give both, or neither.")
    if other is not None and seconds:
        raise InputError("Plan for one gap at a time: give another system or --second, not both.")

    from stylecode.align.load import against_gold  # a plan without files needs no numpy
    from stylecode.analysis.pilot import from_pilot

    study = against_gold(gold, [pred] if other is None else [pred, other], seconds, settings)
    return from_pilot(study, *goal).based_on(study.basis)


def _fraction(points: Typed | None, option: str) -> float | None:
    if points is None:
        return None
    if not 1e-9 <= number(points) <= 100:
        raise InputError(f"{option} takes points, over 0 and up to 100, not {quoted(str(points))}.")
    return round(number(points) / 100, 15)
