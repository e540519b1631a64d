"""One figure over several test sets, each weighted by its encounters.

For a sample score that equals the score of the sets joined. Micro scores pool from their counts,
and macro scores do not pool.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum

from stylecode.core.result import Result, Row, flat


@dataclass(frozen=True)
class Part:
    name: str
    encounters: int
    score: float | None


@dataclass(frozen=True, kw_only=True)
class Pool(Result):
    encounters: int
    mean: float | None  # None if a set has no score
    sets: tuple[Part, ...]
    micro_f1: float | None = None

    def rows(self) -> list[Row]:
        whole = Part(" + ".join(part.name for part in self.sets), self.encounters, self.mean)
        return [flat(part) | {"is_total": part is whole} for part in (*self.sets, whole)]


def weighted_mean(sizes: Sequence[int], scores: Sequence[float | None]) -> float | None:
    known = [size * score for size, score in zip(sizes, scores, strict=True) if score is not None]
    return fsum(known) / sum(sizes) if len(known) == len(scores) else None


def pool(parts: Sequence[Part]) -> Pool:
    sizes = [part.encounters for part in parts]
    mean = weighted_mean(sizes, [part.score for part in parts])
    return Pool(encounters=sum(sizes), mean=mean, sets=tuple(parts))
