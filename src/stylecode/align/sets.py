"""A coding's entries to code sets: packed, limited to a code list, and taken to a level."""

import numpy as np

from stylecode.align.vocabulary import Vocabulary
from stylecode.core import arrays, codesets
from stylecode.core.arrays import Ints, Mask, Texts, in_parallel
from stylecode.core.codes import TAGS, Level, System, undotted, untagged
from stylecode.core.codesets import CodeSets
from stylecode.core.result import Note
from stylecode.errors import InputError, counted, some
from stylecode.read import lists
from stylecode.read.request import Coding


def packed(
    coding: Coding, name: str, ids: Texts, place: Ints, seen: Mask, vocabulary: Vocabulary, i: int
) -> tuple[CodeSets, list[Note]]:
    """The code sets of coding number `i`, whose encounters stand at `place` among `ids`."""
    keys = np.empty(len(coding.ids.index), codesets.key_type(ids, vocabulary.codes))
    for start in range(0, len(keys), arrays.BLOCK):
        block = slice(start, start + arrays.BLOCK)
        encounter = place.take(coding.ids.index[block])
        code = vocabulary.places[i].take(coding.codes.index[block])
        keys[block] = codesets.pack(ids, vocabulary.codes, encounter, code)
    entries = np.count_nonzero(keys >= 0)  # a negative key is of an encounter that does not count
    score = -coding.score if coding.score is not None and coding.lowest_is_best else coding.score
    never = np.zeros(len(ids), np.bool_)
    beside = score, None if coding.position is None else coding.position == 1, coding.units
    sets = CodeSets(name, ids, vocabulary.codes, vocabulary.systems, keys, seen, never, *beside)
    sets = sets.in_order()
    repeats = int(entries - len(sets.keys))
    message = f"{coding.input.name}: {counted(repeats, 'repeated code')} counted once."
    return sets, [Note("repeated_codes", repeats, message)] if repeats else []


def limited(
    sets: list[CodeSets], listed: list[str], vocabulary: Vocabulary, level: Level, notes: list[Note]
) -> list[CodeSets]:
    gold = set(vocabulary.systems.gold)
    changes, _ = vocabulary.speller.respell(listed)
    names = {changes.get(code, code) for code in listed}
    bare = set(map(undotted, names))

    def is_listed(code: str, label: str) -> bool:
        spelling = untagged(code)
        if spelling in names or label in names:
            return True
        return code not in gold and (spelling in bare or undotted(spelling) in names)

    labels = vocabulary.systems.labels(level, vocabulary.codes)
    allowed = np.fromiter(map(is_listed, vocabulary.codes, labels), np.bool_, len(labels))
    if level != "chapter":
        lists.refuse_ranges(listed)
    kept = [coding.limited(allowed) for coding in sets]
    if not any(len(coding.keys) for coding in kept):
        raise InputError("No code in the inputs is on the --codes list. Check the list.")
    for before, after in zip(sets, kept, strict=True):
        if dropped := len(before.keys) - len(after.keys):
            message = f"{before.name}: {counted(dropped, 'code')} not on the code list left out."
            notes.append(Note("unlisted_codes", dropped, message))
    return kept


def levelled(sets: list[CodeSets], level: Level, notes: list[Note]) -> list[CodeSets]:
    codes, systems = sets[0].codes, sets[0].systems
    used = np.any([coding.frequencies > 0 for coding in sets], axis=0)
    system = systems.of_each(codes)
    whole = [codes[i] for i in np.flatnonzero(used & (system == System.OTHER)).tolist()]
    if whole:
        message = (
            f"{counted(len(whole), 'code')} not known as ICD diagnoses ({some(whole, len(whole))}) "
            "compared whole. If they are undotted ICD-9 diagnoses, add an icd_version column."
        )
        notes.append(Note("compared_whole", len(whole), message))
    labels = systems.labels(level, codes)
    # V58 is a category of both versions.
    of_icd10 = {labels[i] for i in np.flatnonzero(system == System.ICD10).tolist()}
    for i in np.flatnonzero(system == System.ICD9).tolist():
        labels[i] += TAGS[System.ICD9] if labels[i] in of_icd10 else ""
    return in_parallel(lambda coding: coding.relabelled(labels), sets, len(sets[0].keys))
