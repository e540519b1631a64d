"""Inputs to code sets and rankings that share their encounters and codes, before any cut-off."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylecode import progress
from stylecode.align import matrices, naming
from stylecode.align.coverage import Scope, cover
from stylecode.align.sets import levelled, limited, packed
from stylecode.align.vocabulary import pin_versions, resolve
from stylecode.core.arrays import Ints, Mask, Texts, in_parallel
from stylecode.core.codesets import CodeSets
from stylecode.core.ranking import Candidates, Ranking
from stylecode.core.result import Note
from stylecode.errors import counted
from stylecode.read.coding import read_all
from stylecode.read.request import Coding, Request

TRAIN = "train"  # the role of a training set, which shares its codes and keeps its own encounters


@dataclass(frozen=True, eq=False)
class Part:
    """One coding, and what became of it."""

    request: Request
    coding: Coding
    place: Ints  # where the coding's encounters stand among those of `sets`, or -1
    sets: CodeSets
    ranking: Ranking | None

    @property
    def shown(self) -> str:
        """What a message calls it: its file, or else its name in the study."""
        name = self.coding.input.name
        return self.sets.name if name == self.request.role else name


@dataclass(frozen=True, eq=False)
class Aligned:
    parts: list[Part]
    training: Part | None
    runs: dict[str, tuple[str, ...]]
    notes: list[Note]


def align(
    requests: Sequence[Request],
    scope: Scope,
    listed: Texts | None,
    allowed: list[str] | None,
    system_names: Sequence[str] = (),
) -> Aligned:
    """`listed` are the encounters that count, and `allowed` the codes. A training set is last."""
    settings = requests[0].settings
    progress.step(f"Reading {counted(len(requests), 'input')}")
    found = read_all(requests)
    codings = [coding for own in found for coding in own]
    requests = [request for request, own in zip(requests, found, strict=True) for _ in own]

    progress.step("Matching encounters and codes")
    count = sum(request.role != TRAIN for request in requests)
    coverage = cover(codings[:count], scope, listed, settings.strict, settings.shared)
    places = [*coverage.places, *(_on_its_own(coding)[1] for coding in codings[count:])]
    entries = _entries(codings, places, count, len(coverage.ids))
    vocabulary = resolve(entries, scope == "gold")
    notes = [*coverage.notes, *(note for c in codings for note in c.notes), *vocabulary.notes]
    systems = [i for i, request in enumerate(requests) if request.is_system]
    names, runs = naming.named([c.input for c in codings[:count]], systems, system_names)

    def pack(i: int) -> tuple[CodeSets, list[Note]]:
        coding, name = entries[i], names[i] if i < count else codings[i].input.name
        if coding.matrix is None and i < count:
            return packed(coding, name, coverage.ids, places[i], coverage.seen[i], vocabulary, i)
        sets, told = packed(coding, name, *_on_its_own(coding), vocabulary, i)
        return sets, told if coding.matrix is None else matrices.merged_columns(sets)

    sets = []
    size = sum(len(coding.ids.index) for coding in entries)
    for own, told in in_parallel(pack, range(len(codings)), size=size):
        sets.append(own)
        notes += told
    if allowed is not None:
        sets = limited(sets, allowed, vocabulary, settings.level, notes)
    if settings.level != "code":
        sets = levelled(sets, settings.level, notes)

    def part(i: int) -> Part:
        own, coding = sets[i], codings[i]
        if coding.matrix is None:
            ranking = None if own.score is None else Candidates(own, None)
            return Part(requests[i], coding, places[i], own, ranking)
        matrix = matrices.aligned(coding, own, coverage.ids, places[i], coverage.seen[i])
        return Part(requests[i], coding, places[i], matrix.sets, matrix)

    parts = list(map(part, range(len(codings))))
    return Aligned(parts[:count], next(iter(parts[count:]), None), runs, notes)


def _entries(
    codings: Sequence[Coding], places: Sequence[Ints], count: int, size: int
) -> list[Coding]:
    """The entries whose spellings are resolved. The first `count` codings share the encounters."""
    shared = [i for i in range(count) if codings[i].matrix is None]
    pinned = (
        pin_versions([codings[i] for i in shared], [places[i] for i in shared], size)
        if shared
        else []
    )
    entries = dict(zip(shared, pinned, strict=True))
    for i, coding in enumerate(codings):
        if coding.matrix is not None:
            entries[i] = matrices.legend(coding)
        elif i >= count:
            [entries[i]] = pin_versions([coding], [places[i]], len(places[i]))
    return [entries[i] for i in range(len(codings))]


def _on_its_own(coding: Coding) -> tuple[Texts, Ints, Mask]:
    ids = coding.ids.values
    return ids, np.arange(len(ids), dtype=np.int32), np.ones(len(ids), np.bool_)
