from collections.abc import Iterator

from stylecode.analysis.plan import Plan
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.document import Block

_FIGURES = {
    "f1": ("sample F1", "between sample F1 and a fixed target"),
    "gap": ("the gap to human coders", "to human coders"),
    "lead": ("the difference between the two systems", "between the two systems"),
}
_SMALL = 30  # under this many encounters, the made-up ones of an interval matter
_SMALL_PILOT = 100  # and under this many units, they can double the need


def view(result: Plan) -> Iterator[Block]:
    figure, gap = _FIGURES[result.figure]
    points = 100 * (result.within or result.detect or 0)
    amount = f"{points:g} point{'' if points == 1 else 's'}"
    goal = (
        f"to know {figure} within {amount} either way (95% interval)"
        if result.within
        else f"to detect a gap of {amount} {gap} 4 times in 5 (80% power)"
    )
    small = " So few are a rough guide only." if result.encounters < _SMALL else ""
    yield f"It takes about {counted(result.encounters, 'encounter')} {goal}.{small}"
    yield _basis(result)


def _basis(result: Plan) -> str:
    spread = f"a standard deviation of {percent(result.spread)} points per encounter"
    if result.range is None or result.pilot_encounters is None:
        return (
            f"That assumes {spread}, the most that F1 can have, and one encounter for each "
            "patient. A pilot gives a closer figure: stylecode plan GOLD PRED."
        )
    lacking = result.encounters - result.pilot_encounters
    clusters = result.clusters
    units = f" ({clusters.count:,} by {clusters.column}, which is allowed for)" if clusters else ""
    is_small = (clusters.count if clusters else result.pilot_encounters) < _SMALL_PILOT
    return (
        f"That is {f'{lacking:,} more than' if lacking > 0 else 'no more than'} the pilot's "
        f"{result.pilot_encounters:,}{units}. The width of its interval implies {spread}. That is "
        f"an estimate itself, so the need may be from {result.range.low:,} to "
        f"{result.range.high:,} (80% interval)."
    ) + " A small pilot's interval errs on the wide side, so far fewer may do." * is_small
