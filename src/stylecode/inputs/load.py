"""Inputs and options to aligned code sets, with an account of all that was done to them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

import numpy as np

from stylecode import arrays, codesets, progress, scale
from stylecode.arrays import Ints, in_parallel
from stylecode.codes import Level, System, undotted
from stylecode.codesets import CodeSets
from stylecode.errors import InputError, counted, some
from stylecode.inputs import lists
from stylecode.inputs.coding import Coding, Request, read_codings
from stylecode.inputs.coverage import Scope, cover
from stylecode.inputs.table import Column
from stylecode.inputs.vocabulary import Vocabulary, pin_versions, resolve
from stylecode.options import Choice, Options, Source
from stylecode.result import Note, Result


@dataclass(frozen=True)
class Loaded:
    sets: list[CodeSets]
    basis: Result
    groups: Column | None = None  # per encounter


def load(
    sources: Sequence[tuple[str, Source]],
    options: Options,
    scope: Scope = "gold",
    *,
    by: str | None = None,
    by_coder: bool = False,
) -> Loaded:
    """Read each (role, source) and align them. With the scope "gold", the first is gold."""
    codings = read(sources, options, by=by, by_coder=by_coder)
    return align(codings, options, scope)


def read(
    sources: Sequence[tuple[str, Source]],
    options: Options,
    *,
    by: str | None = None,
    by_coder: bool = False,
) -> list[Coding]:
    progress.step(f"Reading {counted(len(sources), 'input')}")
    requests = _requests(sources, options)
    requests[0] = replace(requests[0], by=by, by_coder=by_coder)
    codings = [coding for found in in_parallel(read_codings, requests) for coding in found]
    cutoff = options.get("threshold") is not None or options.get("top_k") is not None
    if cutoff and not any(coding.ranked for coding in codings):
        raise InputError(
            "--threshold and --top-k need a score beside each code, and no input has one. "
            "Choose that column with --score-column, or drop the option."
        )
    for i, coding in enumerate(codings):
        if cutoff and coding.input.role == "pred" and not coding.ranked:
            message = f"{coding.input.name}: it has no scores, so all its codes count."
            codings[i] = replace(coding, notes=(*coding.notes, Note("unranked", 1, message)))
    return codings


def align(codings: Sequence[Coding], options: Options, scope: Scope) -> Loaded:
    progress.step("Matching encounters and codes")
    listed = (
        None if (source := options.get("encounters")) is None else lists.read_encounters(source)
    )
    strict, shared = options.get("strict", False), options.get("shared", False)
    coverage = cover(codings, scope, listed, strict, shared)
    codings = pin_versions(codings, coverage.places, len(coverage.ids))
    level = options.get("level", "code")
    vocabulary = resolve(codings, against_gold=scope == "gold", whole_codes=level == "code")
    notes = [*coverage.notes, *(note for c in codings for note in c.notes), *vocabulary.notes]

    def keyed(i: int) -> tuple[Ints, int]:
        return _keys(codings[i], coverage.ids, coverage.places[i], vocabulary, i)

    sets, never = [], np.zeros(len(coverage.ids), np.bool_)
    packed = in_parallel(keyed, range(len(codings)))
    for coding, name, seen, (keys, repeats) in zip(
        codings, short_names(codings), coverage.seen, packed, strict=True
    ):
        sets.append(
            CodeSets(name, coverage.ids, vocabulary.codes, vocabulary.systems, keys, seen, never)
        )
        if repeats:
            message = f"{coding.input.name}: {counted(repeats, 'repeated code')} counted once."
            notes.append(Note("repeated_codes", repeats, message))

    allowed = None if (source := options.get("codes")) is None else lists.read_code_list(source)
    if allowed is not None:
        sets = _limited(sets, allowed, vocabulary, level, notes)
    if level != "code":
        sets = _levelled(sets, level, notes)
    basis = Result(inputs=tuple(c.input for c in codings), notes=tuple(notes)).signed(
        level=level,
        codes=_digest(c if c < "A" else undotted(c) for c in allowed) if allowed else "all",
        encounters="shared" if shared else scope,
        listed=None if listed is None else _digest(listed.to_pylist()),
        threshold=None
        if (typed := options.get("threshold")) is None
        else f"{scale.number(typed):g}",
        top_k=options.get("top_k"),
    )
    return Loaded(sets, basis, _groups(codings[0], coverage.places[0], len(coverage.ids)))


def _requests(sources: Sequence[tuple[str, Source]], options: Options) -> list[Request]:
    if unknown := options.keys() - Options.__annotations__.keys():
        known = ", ".join(Options.__annotations__)
        raise TypeError(f"unknown option {min(unknown)!r}; the options for inputs are {known}")
    if options.get("level", "code") not in get_args(Level):
        raise InputError(f"level must be one of {', '.join(get_args(Level))}.")
    if (top_k := options.get("top_k")) is not None and top_k < 1:
        raise InputError("top_k must be 1 or more.")
    if (threshold := options.get("threshold")) is not None and np.isnan(scale.number(threshold)):
        raise InputError(f"threshold must be a number, not {threshold!r}.")
    everything = [
        *(source for _, source in sources),
        options.get("codes"),
        options.get("encounters"),
    ]
    if sum(isinstance(source, str) and source == "-" for source in everything) > 1:
        raise InputError("Standard input can stand for one file only. Save the other to a file.")
    roles = [role for role, _ in sources]
    keys = ["", *roles, *map(str, range(1, len(roles) + 1))]

    def chosen(choice: Choice, position: int) -> list[str]:
        if isinstance(choice, Mapping):
            by_key = {str(key): value for key, value in choice.items()}
            if strange := by_key.keys() - set(keys):
                known = ", ".join(dict.fromkeys(keys[1:]))
                raise InputError(f"{min(strange)!r} is not one of the inputs, which are {known}.")
            own = (str(position + 1), roles[position], "")
            choice = next((by_key[key] for key in own if key in by_key), None)
        if choice is None:
            return []
        return [str(choice)] if isinstance(choice, str | int) else list(map(str, choice))

    return [
        Request(
            source,
            role,
            f"{role if roles.count(role) == 1 else i + 1}=" if len(roles) > 1 else "",
            chosen(options.get("id_column"), i),
            chosen(options.get("code_column"), i),
            chosen(options.get("score_column"), i),
            next(iter(chosen(options.get("sheet"), i)), None),
            threshold,
            top_k,
        )
        for i, (role, source) in enumerate(sources)
    ]


def _keys(
    coding: Coding, ids: arrays.Texts, place: Ints, vocabulary: Vocabulary, i: int
) -> tuple[Ints, int]:
    """A coding's sorted keys, and how many of its entries were repeats."""
    keys = np.empty(len(coding.ids.index), codesets.key_type(ids, vocabulary.codes))
    for start in range(0, len(keys), arrays.BLOCK):
        block = slice(start, start + arrays.BLOCK)
        encounter = place.take(coding.ids.index[block])
        code = vocabulary.places[i].take(coding.codes.index[block])
        keys[block] = codesets.pack(ids, vocabulary.codes, encounter, code)
    arrays.sort(keys)
    keys = keys[np.searchsorted(keys, keys.dtype.type(0)) :]  # encounter -1 does not count
    once = arrays.distinct(keys)
    return once, len(keys) - len(once)


def _limited(
    sets: list[CodeSets], listed: list[str], vocabulary: Vocabulary, level: Level, notes: list[Note]
) -> list[CodeSets]:
    changes, _ = vocabulary.speller.respell(listed)
    names = {changes.get(code, code) for code in listed}
    bare = {code.replace(".", "") for code in names}
    gold, systems = set(vocabulary.systems.gold), vocabulary.systems
    allowed = np.array(
        [
            code in names
            or systems.at(level, code) in names
            or (code not in gold and (code in bare or code.replace(".", "") in names))
            for code in vocabulary.codes
        ],
        np.bool_,
    )
    if level != "chapter":
        lists.refuse_ranges(listed)
    limited = [coding.limited(allowed) for coding in sets]
    if not any(len(coding.keys) for coding in limited):
        raise InputError("No code in the inputs is on the --codes list. Check the list.")
    for before, after in zip(sets, limited, strict=True):
        if dropped := len(before.keys) - len(after.keys):
            message = f"{before.name}: {counted(dropped, 'code')} not on the code list left out."
            notes.append(Note("unlisted_codes", dropped, message))
    return limited


def _levelled(sets: list[CodeSets], level: Level, notes: list[Note]) -> list[CodeSets]:
    codes, systems = sets[0].codes, sets[0].systems
    used = np.any([coding.frequencies > 0 for coding in sets], axis=0)
    whole = [c for c, u in zip(codes, used, strict=True) if u and systems.of(c) is System.OTHER]
    if whole:
        message = (
            f"{counted(len(whole), 'code')} not known as ICD diagnoses ({some(whole, len(whole))}) "
            "compared whole. Undotted ICD-9 needs an icd_version column."
        )
        notes.append(Note("compared_whole", len(whole), message))
    labels = [systems.at(level, code) for code in codes]
    return in_parallel(lambda coding: coding.relabelled(labels), sets)


def _groups(gold: Coding, place: Ints, size: int) -> Column | None:
    if gold.groups is None:
        return None
    values = arrays.texts([*gold.groups.values.to_pylist(), ""])
    index = np.full(size + 1, len(values) - 1, np.int32)
    index[place] = gold.groups.index
    return Column(values, index[:-1]).recoded(values).compact()


def _digest(items: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(set(items))).encode()).hexdigest()[:8]


def short_names(codings: Sequence[Coding]) -> list[str]:
    """The shortest kind of name that tells the inputs apart."""
    inputs = [coding.input for coding in codings]
    stems = [Path(each.name.removesuffix(".gz")).stem for each in inputs]
    kinds = [
        [
            each.name if "(sheet" in each.name else stem
            for each, stem in zip(inputs, stems, strict=True)
        ],
        [f"{Path(each.name).parent.name}/{stem}" for each, stem in zip(inputs, stems, strict=True)],
        [each.name for each in inputs],
        [each.code_columns[0] for each in inputs],
        [each.role for each in inputs],
    ]
    numbered = [f"{stem} ({i})" for i, stem in enumerate(stems, 1)]
    return next((names for names in kinds if len(set(names)) == len(names)), numbered)
