"""What an audit leaves to do: decisions for a guideline, and each coder's errors for training."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import compress
from typing import Literal

import numpy as np

from stylecode.analysis.split import Decision, Habit, Mistake
from stylecode.core import arrays
from stylecode.core.arrays import Ints, Mask
from stylecode.core.audit import Audit, Verdict, union
from stylecode.core.codes import System, without_modifiers
from stylecode.core.codesets import CodeSets
from stylecode.core.icd10cm import CodeTable
from stylecode.core.study import Study
from stylecode.measures.audit import audit_of, on
from stylecode.measures.pairing import Pairing, grouped, kin, regrouped

_OR = " or "
Describe = Callable[[str], str]


def describer(study: Study, table: CodeTable) -> Describe:
    """A function from a code, or the name of a choice, to its description. It remembers them."""
    codes, systems = study.gold.codes, study.gold.systems
    icd10 = set(compress(codes, (systems.of_each(codes) == System.ICD10).tolist()))

    @cache
    def describe(name: str) -> str:
        if _OR in name:
            return " / ".join(filter(None, map(describe, name.split(_OR))))
        return name and table.description(name, None if name in icd10 else systems)

    return describe


def decisions(study: Study, describe: Describe) -> tuple[Decision, ...]:
    """Each choice, and each category's optional codes, the most frequent first."""
    audit = audit_of(study)
    either, optional = audit.marked(Verdict.EITHER), audit.marked(Verdict.OPTIONAL)
    used = np.flatnonzero(optional.frequencies).tolist()
    codes = [optional.codes[i] for i in used]
    categories = {
        i: category or without_modifiers(code)
        for i, code, category in zip(used, codes, optional.systems.categories(codes), strict=True)
    }
    choices = _choice_names(audit)
    of_either = [choices[key] for key in audit.choices_of(either).keys.tolist()]
    of_optional = [categories[i] for i in optional.code.tolist()]
    found = [
        *_decisions(study, "choice", either, of_either, describe),
        *_decisions(study, "optional", optional, of_optional, describe),
    ]
    # A lone `either` leaves nothing open: its code is required.
    found = [each for each in found if each.kind == "optional" or len(each.codes) > 1]
    return tuple(sorted(found, key=lambda each: (-each.encounters, -each.disputed, each.name)))


def _choice_names(audit: Audit) -> dict[int, str]:
    """By the key of each choice, its codes in words."""
    either = audit.marked(Verdict.EITHER)
    members: dict[int, list[str]] = {}
    for key, code in zip(audit.choices_of(either).keys.tolist(), either.code.tolist(), strict=True):
        members.setdefault(key, []).append(either.codes[code])
    return {key: _OR.join(codes) for key, codes in members.items()}


def _decisions(
    study: Study,
    kind: Literal["choice", "optional"],
    entries: CodeSets,
    labels: Sequence[str],
    describe: Describe,
) -> Iterator[Decision]:
    """A decision for each label. `labels` stand beside the keys of `entries`."""
    place = {name: i for i, name in enumerate(dict.fromkeys(labels))}
    group = np.fromiter(map(place.__getitem__, labels), np.int64, len(labels))
    occasion = entries.encounter.astype(np.int64) * len(place) + group

    def encounters(chosen: Mask) -> list[int]:
        """For each decision, the encounters with a chosen entry."""
        groups = arrays.distinct(np.sort(occasion[chosen])) % max(len(place), 1)
        return list(np.bincount(groups, minlength=len(place)).tolist())

    def codes(chosen: Mask) -> list[dict[str, int]]:
        """For each decision, how often each of its codes is among the chosen entries."""
        found: list[dict[str, int]] = [{} for _ in place]
        counted = _counted_pairs(group[chosen], entries.code[chosen])
        for at, code, count in np.transpose(counted).tolist():
            found[at][entries.codes[code]] = count
        return found

    habits: list[list[Habit]] = [[] for _ in place]
    given, omitted = np.zeros((2, len(labels)), np.bool_)
    for coder in study.humans.values():
        saw, gave = coder.seen[entries.encounter], entries.within(coder)
        given, omitted = given | gave, omitted | (saw & ~gave)
        counts = zip(habits, encounters(saw), codes(gave), encounters(gave), strict=True)
        for own, seen, chosen, filled in counts:
            own += [Habit(coder.name, seen, chosen, seen - filled)] if seen else []
    every = np.ones(len(labels), np.bool_)
    rows = zip(place, codes(every), encounters(every), encounters(given & omitted), strict=True)
    for (name, members, count, disputed), own in zip(rows, habits, strict=True):
        said = describe(name if len(members) > 1 else next(iter(members)))
        yield Decision(kind, name, said, tuple(members), count, disputed, tuple(own))


@dataclass(frozen=True)
class Mistakes:
    """One coder's errors."""

    listed: Sequence[Mistake]  # the most frequent first
    kinds: int  # listed or not
    count: int


def mistakes(study: Study, describe: Describe, limit: int | None = None) -> dict[str, Mistakes]:
    """By coder. With a `limit`, only that many kinds of error are listed."""
    audit = audit_of(study)
    choices, given = _choice_names(audit), None
    if audit.is_graded:
        given = union(study.humans.values())
        given |= audit.filled_by(given)
    names = _Names(study.gold.codes, choices)
    found = {}
    for coder in study.humans.values():
        wrong = audit.marked(Verdict.WRONG, coder)
        pairing = Pairing.of(wrong.having(wrong.keys[:0]), wrong)
        if given is not None:
            pairing = _substitutions(on(coder.seen, audit.lacked_by(coder)), wrong, given)
        (lacked, in_their_place), missed, extra = pairing.pairs, pairing.missed, pairing.extra
        gave = [names.of(in_their_place), names.of(extra), np.zeros(len(missed.keys), np.int64)]
        needed = [names.of(lacked), np.zeros(len(extra.keys), np.int64), names.of(missed)]
        *sides, counts = _counted_pairs(np.concatenate(gave), np.concatenate(needed))
        order = np.argsort(-counts, kind="stable")[:limit]
        wrongs, rights = (names.in_order[side[order]].tolist() for side in sides)
        listed = [
            Mistake(coder.name, code or None, right or None, count, describe(code), describe(right))
            for code, right, count in zip(wrongs, rights, counts[order].tolist(), strict=True)
        ]
        found[coder.name] = Mistakes(listed, len(counts), int(counts.sum()))
    return found


class _Names:
    """Numbers for the codes and the choices, in the order of their names. 0 stands for none."""

    def __init__(self, codes: Sequence[str], choices: dict[int, str]) -> None:
        self.in_order = np.array(["", *sorted({*codes, *choices.values()})], object)
        place = {name: i for i, name in enumerate(self.in_order.tolist())}
        self._of_code = np.array([place[code] for code in codes], np.int64)
        self._of_choice = {key: place[name] for key, name in choices.items()}

    def of(self, coding: CodeSets) -> Ints:
        """Beside each key, the number of the choice that it stands for, or else of its code."""
        numbers: Ints = self._of_code[coding.code]
        at = np.flatnonzero(np.isin(coding.keys, list(self._of_choice)))
        numbers[at] = [self._of_choice[key] for key in coding.keys[at].tolist()]
        return numbers


def _substitutions(lacked: CodeSets, wrong: CodeSets, given: CodeSets) -> Pairing:
    """Pair wrong codes with the needed ones whose place they took.

    First come close codes, then codes of one chapter. Last, an encounter's one remaining wrong code
    goes with its one remaining needed code, if a coder gave that and both or neither are diagnoses.
    """
    systems = wrong.systems
    pairing = Pairing.of(lacked, wrong).by_group(kin(lacked, wrong))
    pairing = pairing.by_group(grouped(partial(systems.labels, "chapter"), lacked, wrong))
    lacked, wrong = pairing.missed, pairing.extra
    kinds = grouped(lambda codes: systems.procedures(codes).tolist(), lacked, wrong)
    is_sole = ((lacked.sizes == 1) & (wrong.sizes == 1))[lacked.encounter] & lacked.within(given)
    return pairing.by(np.where(is_sole, regrouped(lacked, kinds), -1), regrouped(wrong, kinds))


def _counted_pairs(first: Ints, second: Ints) -> tuple[Ints, Ints, Ints]:
    """The two sides of each distinct pair, in order, and how often it occurs."""
    pairs, counts = np.unique(first << 32 | second, return_counts=True)
    return pairs >> 32, pairs & 0xFFFFFFFF, counts
