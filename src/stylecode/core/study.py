"""What every analysis takes: encounters, the human codings and systems that cover them, and any
audit. All its codings are aligned: they share their encounters and their list of codes.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from stylecode.core import arrays, codesets
from stylecode.core.arrays import Ints, Mask, Texts
from stylecode.core.audit import Audit
from stylecode.core.codesets import CodeSets
from stylecode.core.column import Column
from stylecode.core.ranking import Ranking
from stylecode.core.result import Result
from stylecode.core.settings import Settings


@dataclass(frozen=True)
class Clusters:
    """The units of intervals and tests, such as patients, where those are not the encounters."""

    column: str
    count: int
    index: Ints = field(repr=False, compare=False)  # of each encounter

    @classmethod
    def of(cls, column: str, numbers: Ints) -> Clusters | None:
        """From each encounter's number for its unit. None if no two encounters share one."""
        is_used = np.bincount(numbers) > 0
        count = int(is_used.sum())
        return cls(column, count, np.cumsum(is_used)[numbers] - 1) if count < len(numbers) else None


@dataclass(frozen=True, eq=False)
class Study:
    humans: Mapping[str, CodeSets]  # by name; where there is a gold, it is the first
    systems: Mapping[str, CodeSets]  # by name, after any cut-off
    settings: Settings  # with any code list as the codes that were read from it
    basis: Result  # the inputs, what was done to them, and the signature
    rankings: Mapping[str, Ranking] = field(default_factory=dict)  # of the systems that rank
    uncut: frozenset[str] = frozenset()  # systems with a ranking and no cut-off, so with no sets
    # Each system's name, and the keys of its runs in `systems`: most have one, under that name.
    runs: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    training: Ints | None = None  # per code: in how many training encounters it was seen
    attributes: Mapping[str, Column] = field(default_factory=dict)  # per encounter: site, month
    private: frozenset[str] = frozenset()  # the attributes that identify a patient
    cluster: Clusters | None = None
    audit: Audit | None = None
    # Where ids name patients: the places in the inputs at which a user finds these ids.
    places: Callable[[Texts], list[str]] | None = None

    def __len__(self) -> int:
        return len(self.gold)

    @property
    def ids(self) -> Texts:
        return self.gold.ids

    @property
    def gold(self) -> CodeSets:
        return next(iter(self.humans.values()))

    @property
    def seconds(self) -> list[CodeSets]:
        """The human codings other than gold."""
        return list(self.humans.values())[1:]

    @property
    def clusters(self) -> Ints | None:
        """The cluster of each encounter, or None if each encounter stands alone."""
        return None if self.cluster is None else self.cluster.index

    def labels(self, encounters: Ints) -> list[str]:
        """What output may call these encounters: their ids, or lines where ids name patients."""
        ids = arrays.take(self.ids, encounters)
        return self.places(ids) if self.places else list(ids.to_pylist())

    def select(self, chosen: Mask) -> Study:
        """The same study on the chosen encounters only."""
        if np.all(chosen):
            return self
        kept = iter(codesets.select(chosen, *self.humans.values(), *self.systems.values()))
        return replace(
            self,
            humans={name: next(kept) for name in self.humans},
            systems={name: next(kept) for name in self.systems},
            rankings={name: each.select(chosen) for name, each in self.rankings.items()},
            attributes={name: each.where(chosen) for name, each in self.attributes.items()},
            cluster=self.cluster and Clusters.of(self.cluster.column, self.cluster.index[chosen]),
            audit=self.audit and self.audit.select(chosen),
        )
