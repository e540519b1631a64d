"""Gates: bounds on a figure that decide the exit code. An undefined figure never passes."""

import math

from stylecode.cli.common import Gate
from stylecode.core import scale
from stylecode.core.interval import Interval
from stylecode.core.scale import EPSILON, percent
from stylecode.errors import InputError


def at_least(
    what: str,
    value: float | None,
    typed: str | None,
    interval: Interval | None = None,
    beyond_chance: bool = False,
) -> list[Gate]:
    """The gate of --fail-under. With `beyond_chance`, only a whole interval under it fails."""
    if typed is None:
        return []
    bound, interval = scale.fraction(typed, "--fail-under"), interval or Interval()
    tested = _end(what, value, interval.high) if beyond_chance else value
    passed = tested is not None and tested >= bound - EPSILON
    rule = f"{'its interval must reach' if beyond_chance else 'must be at least'} {100 * bound:g}"
    return [gate(passed, what, value, interval, rule)]


def at_most(
    what: str,
    value: float | None,
    points: float | None,
    interval: Interval | None = None,
    beyond_chance: bool = False,
) -> list[Gate]:
    """The gate of an option that takes POINTS."""
    if points is None:
        return []
    if not math.isfinite(points) or abs(points) > 100:
        raise InputError(f"POINTS are out of 100, so {points:g} is no limit.")
    interval = interval or Interval()
    tested = _end(what, value, interval.low) if beyond_chance else value
    passed = tested is not None and tested <= points / 100 + EPSILON
    rule = "its interval must reach down to" if beyond_chance else "must be at most"
    return [gate(passed, what, value, interval, f"{rule} {points:g} points")]


def gate(passed: bool, what: str, value: float | None, interval: Interval, rule: str) -> Gate:
    """A failing figure has more digits, so that it cannot seem to equal its bound."""
    figure = percent(value) if passed or value is None else f"{100 * value:z.3f}"
    if interval.low is not None:
        figure += f" (95% interval {percent(interval.low)} to {percent(interval.high)})"
    return Gate(passed, f"Gate {'passed' if passed else 'failed'}: {what} is {figure}, and {rule}.")


def _end(what: str, value: float | None, end: float | None) -> float | None:
    if value is not None and end is None:
        raise InputError(f"--beyond-chance needs an interval, and {what} has none. Drop it.")
    return end
