"""Notes with their codes."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from stylecode.align.load import between_coders
from stylecode.core.codes import System, Systems, is_cpt
from stylecode.core.result import Input, Result
from stylecode.core.settings import Settings, Source
from stylecode.errors import InputError
from stylecode.read import files
from stylecode.read.notes import read_notes, require_notes


@dataclass(frozen=True)
class Corpus:
    name: str
    codes: dict[str, list[str]]  # by id, in the order of ids
    notes: dict[str, str]
    systems: Systems
    basis: Result
    labels: dict[str, str]  # by id, what output may call it: itself, or its line if it is private
    is_private: bool  # the ids name patients
    patients: dict[str, int] | None  # by id, a number for its patient, where patients repeat
    excluded: frozenset[str]  # the entries of `exclude` that named one of its encounters

    def has(self, key: str) -> tuple[bool, bool]:
        """Whether an encounter has ICD codes, and CPT codes. One without any speaks of ICD."""
        icd = [self.systems.of(code) is not System.OTHER for code in self.codes[key]]
        cpt = any(is_cpt(c) and not is_icd for c, is_icd in zip(self.codes[key], icd, strict=True))
        return any(icd) or not cpt, cpt

    def has_any(self) -> tuple[bool, bool]:
        icd, cpt = zip(*map(self.has, self.codes), strict=True)
        return any(icd), any(cpt)

    def first(self, limit: int | None) -> "Corpus":
        if limit is not None and limit < 1:
            raise InputError("--limit must be 1 or more.")
        return replace(self, codes=dict(list(self.codes.items())[:limit]))


def read_corpus(
    codes: Source,
    notes: Source,
    note_column: str | None,
    settings: Settings,
    split: str = "",
    exclude: Collection[str] = (),
) -> Corpus:
    """`exclude` holds ids or labels. The label of a private id starts with `split`."""
    study = between_coders([codes], settings, "own")
    ids: list[str] = study.ids.to_pylist()
    prefix = f"{split} " if split and study.places else ""
    labels = {
        k: prefix + label for k, label in zip(ids, study.labels(np.arange(len(ids))), strict=True)
    }
    unwanted, texts = set(exclude), read_notes(notes, note_column)
    by_id = {
        key: each
        for key, each in sorted(study.gold.to_dict().items())
        if unwanted.isdisjoint((key, labels[key]))
    }
    name = files.name_of(notes, "notes")
    require_notes({key: labels[key] for key in by_id}, texts, notes)
    clusters = study.clusters
    return Corpus(
        name=study.gold.name,
        codes=by_id,
        notes=texts,
        systems=study.gold.systems,
        basis=Result(inputs=(Input("notes", name, "", (), len(texts)),)).based_on(study.basis),
        labels=labels,
        is_private=study.places is not None,
        patients=None if clusters is None else dict(zip(ids, clusters.tolist(), strict=True)),
        excluded=frozenset(unwanted.intersection([*ids, *labels.values()])),
    )
