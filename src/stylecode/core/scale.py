"""Scores as people type and read them. Inside stylecode a score is a fraction from 0 to 1."""

import math

from stylecode.errors import InputError, quoted

Typed = float | str

# Far below any printed digit, and far above the error of a floating-point mean.
EPSILON = 1e-12


def number(typed: Typed) -> float:
    """Read a number with a decimal point or comma, less any percent sign. NaN if there is none."""
    try:
        return float(str(typed).strip().removesuffix("%").replace(",", "."))
    except ValueError:
        return math.nan


def fraction(typed: Typed, name: str) -> float:
    """Read 0.73, 73 or "73%" as 0.73. A bare 1 is 100%."""
    value = number(typed)
    if not 0 <= value <= 100:
        raise InputError(
            f"{name} must be from 0 to 1, or from 0 to 100 percent, not {quoted(str(typed))}."
        )
    return round(value / 100, 15) if value > 1 or "%" in str(typed) else abs(value)


def percent(value: float | None, sign: str = "") -> str:
    """Show a fraction as points out of 100. With sign "+", show it as a change."""
    return "undefined" if value is None else f"{100 * value:{sign}z.1f}"
