"""Months, quarters and years: from dates, and in the order of the calendar."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from stylecode.errors import InputError

PER_YEAR = {"month": 12, "quarter": 4, "year": 1}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = r"(?P<year>[12][0-9]{3})"
_MONTH_NAME = rf"(?P<name>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_ANY_YEAR = r"(?P<year>(?:[12][0-9])?[0-9]{2})"
# How a period is written. A bare number is one only where the column's name says so.
_WRITTEN = {
    "month": (
        rf"{_YEAR}[-/.m](?P<number>0?[1-9]|1[0-2])(?:-01(?: 00:00:00)?)?",
        rf"(?P<number>0?[1-9]|1[0-2])[-/.]{_YEAR}",
        rf"{_MONTH_NAME}(?:\W*{_ANY_YEAR})?",
        rf"{_YEAR}\W*{_MONTH_NAME}",
    ),
    "quarter": (rf"(?:{_YEAR}\W*)?q(?P<number>[1-4])", rf"q(?P<number>[1-4])\W*{_ANY_YEAR}"),
    "year": (),
}
_BARE = {
    "month": rf"{_YEAR}?(?P<number>0?[1-9]|1[0-2])",
    "quarter": "(?P<number>[1-4])",
    "year": _YEAR,
}
_YEAR_FIRST = re.compile(r"([12][0-9]{3})[-/.]?([0-9]{2}|[0-9](?=\D))[-/.]?([0-9]{1,2})(?![0-9])")
_YEAR_LAST = re.compile(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([12][0-9]{3})(?![0-9])")


@dataclass(frozen=True)
class Calendar:
    period: str
    positions: list[float]  # of each value, counted in periods; NaN for a blank


def calendar(column: str, values: Sequence[str]) -> Calendar | None:
    """Where a column's values stand in time, if all but the blanks are periods of one kind."""
    for period, forms in _WRITTEN.items():
        for form in (*forms, *[_BARE[period]] * (period in column.lower())):
            found = [re.fullmatch(form, value.lower()) for value in values]
            if any(found) and all(
                m or v in ("", "(blank)") for m, v in zip(found, values, strict=True)
            ):
                positions = [_position(m.groupdict(), period) if m else math.nan for m in found]
                if not any(m and m.groupdict().get("year") for m in found):
                    positions = _unwrapped(positions, PER_YEAR[period])
                return Calendar(period, positions)
    return None


def _position(parts: dict[str, str], period: str) -> float:
    number = _MONTHS.index(parts["name"]) + 1 if "name" in parts else int(parts.get("number", 1))
    return int(parts.get("year") or 0) * PER_YEAR[period] + number - 1


def _unwrapped(positions: list[float], per_year: int) -> list[float]:
    """Without years, the periods start after their longest gap: Nov, Dec, Jan."""
    known = sorted({each for each in positions if not math.isnan(each)})
    start = max(known, key=lambda each: (each - known[known.index(each) - 1]) % per_year)
    return [(each - start) % per_year for each in positions]


def of_dates(column: str, dates: Sequence[str], period: str) -> list[str]:
    """The month ("2026-03"), quarter ("2026-Q1") or year of each date. A blank stays blank."""
    found = [_YEAR_FIRST.match(date) or _YEAR_LAST.match(date) for date in dates]
    parts = [[int(part) for part in match.groups()] if match else None for match in found]
    year_last = [each for each in parts if each and each[2] > 31]
    could_be_month = [at for at in (0, 1) if all(0 < each[at] <= 12 for each in year_last)]
    is_clear = len(could_be_month) == 1 or all(each[0] == each[1] for each in year_last)
    if (
        any(date and not match for date, match in zip(dates, found, strict=True))
        or not could_be_month
    ):
        raise InputError(
            f"--by: not every value of {column!r} is a date. Write them as 2026-03-31."
        )
    if not is_clear and period != "year":
        raise InputError(
            f"--by: in {column!r}, day and month cannot be told apart. Write 2026-03-31."
        )

    def named(first: int, second: int, last: int) -> str:
        year, month = (first, second) if first > 31 else (last, (first, second)[could_be_month[0]])
        within = {"month": f"-{month:02}", "quarter": f"-Q{(month + 2) // 3}", "year": ""}
        return f"{year}{within[period]}"

    return [named(*each) if each else "" for each in parts]
