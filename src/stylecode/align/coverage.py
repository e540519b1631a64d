"""Which encounters count, and where each input's stand among them."""

from collections.abc import Sequence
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
    against_gold = scope == "gold"
    # Where coders take turns, a list picks encounters. It does not say that all saw each.
    outright = listed is not None and (against_gold or len(codings) < 3)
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
    _require_overlap(codings, seen, against_gold, listed)

    notes = []

    def tell(kind: str, values: Texts, chosen: Mask, what: str, so: str, fault: bool) -> None:
        if count := int(chosen.sum()):
            examples = some(arrays.first_few(values, chosen), count)
            fact = f"{what.replace('{}', counted(count, 'encounter'), 1)} ({examples})"
            if strict and fault:
                raise InputError(f"{fact}. Make the files cover the same ones, or drop --strict.")
            notes.append(Note(kind, count, f"{fact}: {so}."))

    for i, (coding, place, has) in enumerate(zip(codings, places, seen, strict=True)):
        name, role = coding.input.name.replace("{}", "{ }"), coding.input.role
        name = name if len({c.input.name for c in codings}) > 1 else role
        if against_gold and role == "second":
            kind, so = "not_double_coded", "left out of the figures that use it"
        elif against_gold and i:
            kind, so = "missing", "scored as empty"
        elif outright:
            kind, so = "listed_only", "taken to have no codes"
        else:
            kind, so = "not_covered", "left out of the figures that use it"
        lacked = ~has & seen[0] if against_gold and i else ~has
        so = "left out" if shared else so
        tell(
            kind,
            ids,
            lacked,
            f"{name} lacks {{}}",
            so,
            kind not in ("listed_only", "not_double_coded"),
        )
        outside = "gold" if listed is None else "the list"
        what = f"{name} has {{}} outside {outside}"
        tell("extra", own[i], place < 0, what, "not scored", listed is None and role != "second")
        if i and listed is None and against_gold and lacked.any() and (place < 0).any():
            notes += _lookalikes(name, ids, lacked, own[i], place < 0)

    if shared:
        keep = np.all(seen, axis=0)
    elif outright:  # absence from a one-code-per-row file then means no codes
        keep, unlisted = np.ones(len(ids), np.bool_), ~seen[0]
        seen = [
            has if coding.input.role == "second" else has | (unlisted if against_gold else keep)
            for coding, has in zip(codings, seen, strict=True)
        ]
    else:
        keep = seen[0] if against_gold else np.sum(seen, axis=0) >= min(2, len(seen))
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


def _require_overlap(
    codings: Sequence[Coding], seen: Sequence[Mask], against_gold: bool, listed: Texts | None
) -> None:
    def example(ids: Texts) -> str:
        return quoted(pc.min(ids).as_py())

    for i, coding in enumerate(codings):
        if listed is not None and not seen[i].any():
            other, theirs = "the list of encounters", listed
        elif listed is None and len(codings) > 1 and (i or len(codings) > 2):
            rivals = [0] if against_gold and i else [j for j in range(len(codings)) if j != i]
            if (against_gold and not i) or any((seen[i] & seen[j]).any() for j in rivals):
                continue
            other, theirs = codings[rivals[0]].input.name, codings[rivals[0]].ids.values
        else:
            continue
        raise InputError(
            f"{coding.input.name}: no id matches one in {other}. It has "
            f"{example(coding.ids.values)} in {quoted(coding.input.id_column)}, and {other} has "
            f"{example(theirs)}. Write the ids alike, or choose the column with --id-column."
        )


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
