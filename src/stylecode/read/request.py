"""What the reader is asked for, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from stylecode.core.arrays import Floats, Ints
from stylecode.core.column import Column
from stylecode.core.result import Input, Note
from stylecode.core.settings import Settings, Source
from stylecode.errors import InputError


@dataclass(frozen=True)
class Request:
    """One input, and what the user chose for it."""

    source: Source
    role: str  # "gold", "pred", "second", "a", "b", ...
    position: int = 1  # among the command's inputs, from 1
    prefix: str = ""  # what stands before a value that is for this input alone, such as "pred="
    settings: Settings = field(default_factory=Settings)
    attributes: Sequence[str] = ()  # columns that must be read, with one value for each encounter
    by_coder: bool = False  # the input holds the work of several coders

    @property
    def is_system(self) -> bool:
        return self.role == "pred"

    def values(self, setting: str) -> list[str]:
        return self.settings.values(setting, self.role, self.position)

    def value(self, setting: str) -> str | None:
        return self.settings.value(setting, self.role, self.position)


@dataclass(frozen=True)
class Coding:
    """Entry i is the code `codes[i]`, as it was spelt, for the encounter `ids[i]`.

    `ids.values` also has the encounters without a code.
    """

    input: Input
    ids: Column
    codes: Column
    # Beside each entry, where the input has them:
    stated: Ints | None = None  # its System
    score: Floats | None = None  # as the input has it; only a system's
    position: Ints | None = None  # 1 for the principal code, or UNPLACED
    units: Floats | None = None  # of a procedure; else NaN
    # In place of entries: a system's scores, with a row for each of `ids.values` and a column for
    # each of `codes.values`. It is blocks of columns, side by side, so that none has to be copied.
    matrix: Sequence[Floats] | None = None
    lowest_is_best: bool = False  # the scores are ranks or distances
    # Beside each of `ids.values`: the attributes that were asked for, and the patient.
    attributes: Mapping[str, Column] = field(default_factory=dict)
    patient: str | None = None  # which of the attributes is the patient
    # Where the ids name patients: for positions in `ids.values`, their first places ("line 7").
    places: Callable[[Ints], list[str]] | None = None
    numeric: bool = False  # codes were stored as numbers, and may have lost zeros
    # Where diagnoses and procedures stood side by side and the user chose neither: the message to
    # stop with, unless the other inputs hold both too.
    side_by_side: str = ""
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Ballot:
    """One auditor's rows on an audit sheet, with an entry for each code of each row."""

    auditor: str
    is_final: bool  # its verdicts override those of the others
    ids: Column
    codes: Column
    verdicts: Column  # as typed
    comments: Column | None
    error: Callable[[str, int], InputError]  # for a problem with an entry; it names file and row


@dataclass(frozen=True)
class Sheets:
    """What filled audit sheets hold."""

    ballots: Sequence[Ballot]
    inputs: tuple[Input, ...]
    notes: tuple[Note, ...]
