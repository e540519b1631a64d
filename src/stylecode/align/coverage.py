"""Which encounters count, and where each input's stand among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import Ints, Mask, Texts
from stylecode.core.result import Note
from stylecode.errors import InputError, counted, quoted, some
from stylecode.read.request import Coding

# Which encounters count: gold's, those that two coders share, or each coding's own.
Scope = Literal["gold", "overlap", "own"]


@dataclass(frozen=True)
class Coverage:
    ids: Texts
    places: list[Ints]  # for each coding, where its encounters stand in `ids`, or -1
    seen: list[Mask]
    notes: list[Note]


def cover(
    codings: Sequence[Coding], scope: Scope, listed: Texts | None, strict: bool, shared: bool
) -> Coverage:
    """The encounters that count, with a note on each input that lacks some or has others."""
    against_gold = scope == "gold"
    own = [coding.ids.values for coding in codings]
    if listed is not None:
        ids = listed
    elif against_gold or all(other.equals(own[0]) for other in own[1:]):
        ids = own[0]
    else:
        ids = pc.unique(pa.concat_arrays(own))
    places = [arrays.positions(values, ids) for values in own]
    seen = [_seen(place, len(ids)) for place in places]
    if scope == "own" and listed is None and not (strict or shared):
        return Coverage(ids, places, seen, [])

    account = _Account(codings, ids, seen, against_gold, listed is not None, strict, shared)
    account.require_overlap()
    notes = [note for i, place in enumerate(places) for note in account.notes(i, place)]
    keep, seen = account.counted()
    if not keep.any():
        raise InputError("No encounter is in enough of the files. Check the ids, or drop --shared.")
    if not keep.all():
        renumbered = np.full(len(keep) + 1, -1, np.int32)
        renumbered[:-1][keep] = np.arange(keep.sum())
        ids = arrays.take(ids, np.flatnonzero(keep))
        places, seen = [renumbered[p] for p in places], [s[keep] for s in seen]
    return Coverage(ids, places, seen, notes)


def _seen(place: Ints, size: int) -> Mask:
    seen = np.zeros(size + 1, np.bool_)
    seen[place] = True
    return seen[:-1]


@dataclass(frozen=True, eq=False)
class _Account:
    """Which of `ids` each coding has, what follows from that, and how to say so."""

    codings: Sequence[Coding]
    ids: Texts
    seen: list[Mask]
    against_gold: bool
    is_listed: bool  # `ids` is the user's list
    strict: bool
    shared: bool

    @property
    def _outright(self) -> bool:
        """Whether a list says that all saw each encounter. Among many coders, it only picks."""
        return self.is_listed and (self.against_gold or len(self.codings) < 3)

    @property
    def _is_private(self) -> bool:
        """If one input's ids name patients, so do the same ids in every other."""
        return any(coding.places for coding in self.codings)

    def counted(self) -> tuple[Mask, list[Mask]]:
        """The encounters that count, and those that each coding is taken to cover."""
        seen = self.seen
        if self.shared:
            return np.all(seen, axis=0), seen
        if self._outright:  # absence from a one-code-per-row file then means no codes
            every = np.ones(len(self.ids), np.bool_)
            without_codes = ~seen[0] if self.against_gold else every
            return every, [
                has if coding.input.role == "second" else has | without_codes
                for coding, has in zip(self.codings, seen, strict=True)
            ]
        return seen[0] if self.against_gold else np.sum(seen, axis=0) >= min(2, len(seen)), seen

    def notes(self, i: int, place: Ints) -> Iterator[Note]:
        """On coding number `i`, whose encounters stand at `place` among the ids."""
        own, name = self.codings[i].ids.values, self._name(i)
        lacked = ~self.seen[i] & self.seen[0] if self.against_gold and i else ~self.seen[i]
        if count := int(lacked.sum()):
            kind, so = self._when_lacking(i)
            fact = f"{name} lacks {counted(count, 'encounter')}{self._examples(self.ids, lacked)}"
            self._refuse_if_strict(fact, kind in ("missing", "not_covered"))
            yield Note(kind, count, f"{fact}: {'left out' if self.shared else so}.")
        if count := int((extra := place < 0).sum()):
            fact = (
                f"{name} has {counted(count, 'encounter')} outside "
                f"{'the list' if self.is_listed else 'gold'}{self._examples(own, extra, i)}"
            )
            is_second = self.codings[i].input.role == "second"
            self._refuse_if_strict(fact, not (self.is_listed or is_second))
            yield Note("extra", count, f"{fact}: not scored.")
            if not self.is_listed and lacked.any():
                yield from _lookalikes(name, self.ids, lacked, own, extra)

    def _name(self, i: int) -> str:
        is_one_file = len({coding.input.name for coding in self.codings}) == 1
        return self.codings[i].input.role if is_one_file else self.codings[i].input.name

    def _when_lacking(self, i: int) -> tuple[str, str]:
        """The kind of note, and what is done."""
        if self.against_gold and self.codings[i].input.role == "second":
            return "not_double_coded", "left out of the figures that use it"
        if self.against_gold and i:
            return "missing", "scored as empty"
        if self._outright:
            return "listed_only", "taken to have no codes"
        return "not_covered", "left out of the figures that use it"

    def _refuse_if_strict(self, fact: str, is_fault: bool) -> None:
        if self.strict and is_fault:
            raise InputError(f"{fact}. Make the files cover the same ones, or drop --strict.")

    def _examples(self, ids: Texts, chosen: Mask, holder: int | None = None) -> str:
        """A few of the chosen encounters, in brackets: by id, or by line if ids name patients."""
        count = int(chosen.sum())
        if not self._is_private:
            return f" ({some(arrays.first_few(ids, chosen), count)})"
        ids = arrays.take(ids, np.flatnonzero(chosen))
        for i in range(len(self.codings)) if holder is None else [holder]:
            at = arrays.positions(ids, self.codings[i].ids.values)
            if (places := self.codings[i].places) and (at >= 0).any():
                lines = places(np.sort(at[at >= 0])[:3])
                more = ", ..." if count > len(lines) else ""
                return (
                    f" ({', '.join(lines)}{more}{f' of {self._name(i)}' if holder is None else ''})"
                )
        return ""

    def require_overlap(self) -> None:
        for i, coding in enumerate(self.codings):
            if self.is_listed:
                if not self.seen[i].any():
                    raise self._no_match(coding, "the list of encounters", self.ids)
                continue
            rivals = self._rivals(i)
            if rivals and not any((self.seen[i] & self.seen[j]).any() for j in rivals):
                other = self.codings[rivals[0]]
                raise self._no_match(coding, other.input.name, other.ids.values)

    def _rivals(self, i: int) -> list[int]:
        """The codings of which number `i` must share an encounter with at least one."""
        if self.against_gold or len(self.codings) == 2:
            return [0] if i else []
        return [j for j in range(len(self.codings)) if j != i]

    def _no_match(self, coding: Coding, other: str, theirs: Texts) -> InputError:
        def example(ids: Texts) -> str:
            first = pc.min(ids).as_py()
            return f"ids of the form {_form(first)}" if self._is_private else quoted(first)

        legend = ", where # is a digit and A a letter" if self._is_private else ""
        return InputError(
            f"{coding.input.name}: no id matches one in {other}. It has "
            f"{example(coding.ids.values)} in {quoted(coding.input.id_column)}, and {other} has "
            f"{example(theirs)}{legend}. Write the ids alike, or choose the column with "
            "--id-column."
        )


def _form(text: str) -> str:
    """An id without what identifies, but with its padding: "00###.aaa" for "00123.txt"."""

    def hidden(character: str) -> str:
        if character.isnumeric():
            return "#"
        return character if not character.isalnum() else "a" if character.islower() else "A"

    rest = text.lstrip("0")
    return quoted(text[: len(text) - len(rest)] + "".join(map(hidden, rest)))


def _lookalikes(name: str, ids: Texts, lacked: Mask, own: Texts, extra: Mask) -> list[Note]:
    """Point out ids that miss each other by case or leading zeros alone."""

    def loose(values: Texts, chosen: Mask) -> Texts:
        return pc.utf8_ltrim(pc.utf8_lower(arrays.take(values, np.flatnonzero(chosen))), "0")

    count = int(arrays.mask(pc.is_in(loose(own, extra), loose(ids, lacked))).sum())
    message = (
        f"{name}: {counted(count, 'id')} would match gold but for case or leading zeros. "
        "Ids are text; if they mean the same encounter, write them alike."
    )
    return [Note("lookalike_ids", count, message)] if count else []
