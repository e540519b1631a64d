"""A printed figure stands for a range, and so does whatever is computed from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product

from stylecode.core.scale import EPSILON


@dataclass(frozen=True)
class Bounded:
    value: float
    low: float
    high: float

    def meets(self, other: "Bounded") -> bool:
        return self.low < other.high + EPSILON and other.low < self.high + EPSILON


def exact(value: float) -> Bounded:
    return Bounded(value, value, value)


def printed(text: str, percent: bool) -> Bounded:
    """ "84.4" is anything from 84.35 to 84.45."""
    number = Decimal(text.removesuffix("%").strip()).scaleb(-2 if percent else 0)
    half = Decimal(5).scaleb(int(number.as_tuple().exponent) - 1)
    return Bounded(float(number), float(number - half), float(number + half))


def rising(
    function: Callable[[list[float]], float | None], parts: Sequence[Bounded]
) -> Bounded | None:
    """A function that rises with each of its arguments."""
    value, low, high = (
        function([getattr(p, end) for p in parts]) for end in ("value", "low", "high")
    )
    return None if value is None or low is None or high is None else Bounded(value, low, high)


def monotone(function: Callable[..., float | None], parts: Sequence[Bounded]) -> Bounded | None:
    """A function of a few arguments that rises or falls with each."""
    value = function(*(part.value for part in parts))
    corners = [function(*corner) for corner in product(*((p.low, p.high) for p in parts))]
    ends = [corner for corner in (value, *corners) if corner is not None]
    return None if value is None else Bounded(value, min(ends), max(ends))


def difference(a: Bounded, b: Bounded) -> Bounded:
    return Bounded(a.value - b.value, a.low - b.high, a.high - b.low)
