"""A cell's figure, with what it rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from stylecode.tables.rounding import Bounded

Origin = Literal["reported", "derived", "measured", "unknown"]
Basis = Literal["reported", "measured", "both"]
Address = tuple[str, str, str]  # method, condition, set or scope


@dataclass(frozen=True)
class Figure:
    amount: Bounded
    origin: Origin
    encounters: int | None = None
    covers: tuple[str, ...] = ()  # the sets of a pool, or the methods of a spread
    basis: Basis = "reported"
    incomplete: bool = False  # it rests on predictions that lack some of gold's encounters
    runs: int | None = None
    sd: float | None = None  # the sample standard deviation of the runs
    settings: Mapping[str, str] | None = None  # of a measured set, from its signature
    denominator: float | None = None  # its weight in a pool, where that is not its encounters


def derived(
    amount: Bounded, parts: Sequence[Figure], encounters: int | None, covers: Sequence[str]
) -> Figure:
    first, *others = {part.basis for part in parts}
    incomplete = any(part.incomplete for part in parts)
    basis: Basis = "both" if others else first
    return Figure(amount, "derived", encounters, tuple(covers), basis, incomplete)
