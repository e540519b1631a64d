"""How many encounters to code. Apart from `pilot`, so that a plan without files needs no numpy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from stylecode.core.result import Result
from stylecode.measures.planning import encounters_for

if TYPE_CHECKING:
    from stylecode.core.study import Clusters

ASSUMED_SPREAD = 0.5  # the most that a score from 0 to 1 can have
# The sample F1, its gap to the human coders, or its lead over another system.
Figure = Literal["f1", "gap", "lead"]


@dataclass(frozen=True)
class Range:
    low: int
    high: int


@dataclass(frozen=True, kw_only=True)
class Plan(Result):
    encounters: int  # in all, those of a pilot included
    range: Range | None = None  # the same, at the ends of the 80% interval of a pilot's `spread`
    within: float | None  # the half-width wanted, as a fraction
    detect: float | None  # or the gap to detect
    spread: float  # the standard deviation per encounter
    figure: Figure = "f1"
    pilot_encounters: int | None = None
    clusters: Clusters | None = None


def planned(within: float | None, detect: float | None, spread: float = ASSUMED_SPREAD) -> Plan:
    encounters = encounters_for(spread, within, detect)
    return Plan(encounters=encounters, within=within, detect=detect, spread=spread)
