"""Notes with their codes."""

from collections.abc import Collection
from dataclasses import dataclass

from stylecode.align.load import between_coders
from stylecode.core.codes import System, Systems, is_cpt
from stylecode.core.result import Result
from stylecode.core.settings import Settings, Source
from stylecode.read.notes import read_notes, require_notes


@dataclass(frozen=True)
class Corpus:
    name: str
    codes: dict[str, list[str]]  # by id, in the order of ids
    notes: dict[str, str]
    systems: Systems
    basis: Result

    def has(self, key: str) -> tuple[bool, bool]:
        """Whether an encounter has ICD codes, and CPT codes. One without any speaks of ICD."""
        icd = [self.systems.of(code) is not System.OTHER for code in self.codes[key]]
        cpt = any(is_cpt(c) and not is_icd for c, is_icd in zip(self.codes[key], icd, strict=True))
        return any(icd) or not cpt, cpt

    def has_any(self) -> tuple[bool, bool]:
        icd, cpt = zip(*map(self.has, self.codes), strict=True)
        return any(icd), any(cpt)

    def first(self, limit: int | None, without: Collection[str] = ()) -> "Corpus":
        ids = [key for key in self.codes if key not in without][:limit]
        return Corpus(
            self.name, {k: self.codes[k] for k in ids}, self.notes, self.systems, self.basis
        )


def read_corpus(
    codes: Source, notes: Source, note_column: str | None, settings: Settings
) -> Corpus:
    study = between_coders([codes], settings, "own")
    coding = study.gold
    by_id, texts = dict(sorted(coding.to_dict().items())), read_notes(notes, note_column)
    require_notes(list(by_id), texts, notes)
    return Corpus(coding.name, by_id, texts, coding.systems, study.basis)
