"""Step two: find a table's header, and its id and code columns. Where there is doubt, stop."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from stylecode.arrays import Ints
from stylecode.codes import ICD10
from stylecode.errors import InputError, quoted
from stylecode.inputs import cells, names
from stylecode.inputs.table import Column, Table


@dataclass(frozen=True)
class Frame:
    """A table with its header found. A column without a name has the name ""."""

    table: Table
    header: list[str]
    start: int  # the first row of data
    has_header: bool
    flag: str = ""  # what stands before a name in this input's options, such as "pred="
    _samples: dict[int, list[str]] = field(default_factory=dict, init=False)

    def sample(self, position: int) -> list[str]:
        """The first cells of a column, less the empty ones."""
        if position not in self._samples:
            column = (row[position] for row in self.table.head[self.start :] if position < len(row))
            self._samples[position] = [cell for cell in column if not cells.is_empty(cell)]
        return self._samples[position]

    def label(self, position: int) -> str:
        return self.header[position] or f"column {position + 1}"

    def named(self, test: Callable[[str], bool]) -> list[int]:
        return [position for position, name in enumerate(self.header) if name and test(name)]

    def find(self, wanted: str) -> list[int]:
        """The columns that a user's name, pattern or number stands for."""
        found = self.named(lambda name: name == wanted) or self.named(
            lambda name: names.squashed(name) == names.squashed(wanted) != ""
        )
        if "*" in wanted:
            found = self.named(lambda name: fnmatchcase(name.lower(), wanted.lower()))
        if not found and wanted.isdecimal() and 0 < int(wanted) <= len(self.header):
            found = [int(wanted) - 1]
        if not found and "," in wanted:
            found = [position for part in wanted.split(",") for position in self.find(part.strip())]
        if not found:
            raise self.doubt(f"it has no column {wanted!r}", "Give a name or a number")
        return found

    def read(self, positions: Sequence[int]) -> list[Column]:
        """These columns, then any cells that lie past the header."""
        once = list(dict.fromkeys(positions))
        columns = self.table.read(once, self.start, len(self.header))
        return [columns[once.index(position)] for position in positions] + columns[len(once) :]

    def read_exactly(self, positions: Sequence[int]) -> list[Column]:
        columns = self.read(positions)
        for extra in columns[len(positions) :]:
            if (filled := ~cells.empty(extra.values)).any():
                raise self.too_wide(extra.first_row(filled))
        return columns[: len(positions)]

    def split(self, column: Column, rows: Ints | range) -> cells.Lists:
        """The codes in a column's cells. `rows` says which row each stands in, for an error."""
        try:
            return cells.split(column.values)
        except cells.CellError as error:
            first = int((column.index == error.cell).argmax())
            raise self.error(str(error), int(rows[first % len(rows)])) from None

    def error(self, problem: str, row: int) -> InputError:
        return self.table.error(problem, self.start + row)

    def too_wide(self, row: int) -> InputError:
        return self.error(
            "the row has more cells than the header. Put quotes around a cell that holds the "
            "delimiter, or name every column.",
            row,
        )

    def doubt(self, problem: str, way_out: str) -> InputError:
        listed = [
            quoted(name) if name else str(position + 1)
            for position, name in enumerate(self.header[:40])
        ]
        more = ", ..." if len(self.header) > 40 else ""
        return self.table.error(f"{problem}. Its columns: {', '.join(listed)}{more}. {way_out}.")


def find_header(
    table: Table, merit: Callable[[Sequence[str]], int] = names.header_merit, flag: str = ""
) -> Frame:
    """The header is the first row of the greatest merit. Titles may stand above it."""
    head = table.head
    merits = [1] if table.named else [_merit(row, merit) for row in head[:50]]
    if max(merits) == 0:
        return _without_known_header(table, flag)
    at = merits.index(max(merits))
    header = [cell.strip() for cell in head[at]]
    body = head[at + 1 :]
    if body and all(len(r) == len(header) + 1 and r[0] == str(i) for i, r in enumerate(body, 1)):
        header = ["", *header]  # R writes row numbers with no name above them
    header = ["" if re.fullmatch(r"Unnamed: \d+", name) else name for name in header]
    return Frame(table, header, at + 1, True, flag)


def _merit(row: Sequence[str], merit: Callable[[Sequence[str]], int]) -> int:
    value = merit(row) if len(row) > 1 else 0
    lone = sum(bool(cell.strip()) for cell in row) < 2 and bool(row[0].strip() if row else "")
    return 0 if value == 1 and (lone or any(map(names.looks_like_codes, row[1:]))) else value


def _without_known_header(table: Table, flag: str) -> Frame:
    def is_title(row: list[str]) -> bool:
        filled = [cell.strip() for cell in row if cell.strip()]
        wordy = not filled or " " in filled[0] or filled[0].startswith(("#", "sep="))
        return wordy and not any(map(names.looks_like_codes, filled[1:])) and len(filled) < 2

    start = next((i for i, row in enumerate(table.head) if not is_title(row)), 0)
    first, *others = table.head[start:]
    width = max(len(row) for row in (first, *others))

    def shape(row: list[str]) -> str:
        return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", row[0].strip()))

    like_an_id = "0" in shape(first) and any(shape(row) == shape(first) for row in others)
    words = [cell for cell in first[1:] if not cells.is_empty(cell)]
    if others and words and not like_an_id and not any(map(names.looks_like_codes, words)):
        # It may as well be a row of data with note text, so its cells are never shown.
        return Frame(table, [""] * len(first), start + 1, True, flag)
    return Frame(table, [""] * width, start, False, flag)


def id_columns(frame: Frame, wanted: Sequence[str] = ()) -> list[int]:
    if wanted:
        return [position for name in wanted for position in frame.find(name)]
    way_out = f"Choose the encounter's id with --id-column {frame.flag}NAME"
    ranks = {p: rank for p, n in enumerate(frame.header) if (rank := names.id_rank(n)) is not None}
    if not ranks:
        others = frame.named(lambda name: not names.is_coder(name) and name.lower().endswith("id"))
        return [_first_column(frame, others, way_out)]
    best = [position for position, rank in ranks.items() if rank == min(ranks.values())]
    if len({tuple(frame.sample(position)) for position in best}) > 1:
        raise frame.doubt(f"{_either(frame, best)} could be the id", way_out)
    for patient in (p for p, rank in ranks.items() if rank == names.PATIENT_RANK and p not in best):
        rows = [row for row in frame.table.head[frame.start :] if len(row) > max(patient, best[0])]
        pairs = {(r[best[0]].strip(), r[patient].strip()) for r in rows}
        pairs = {pair for pair in pairs if not any(map(cells.is_empty, pair))}
        if len(pairs) > len(dict(pairs)):
            both = f"{frame.header[patient]},{frame.header[best[0]]}"
            raise frame.doubt(
                f"one {frame.header[best[0]]} has several patients",
                f"If it takes both to name an encounter, use --id-column '{frame.flag}{both}'",
            )
    return best[:1]


def _first_column(frame: Frame, ending_in_id: list[int], way_out: str) -> int:
    """With no familiar name, the id is the one name that ends in "id", or the first column."""
    if len(ending_in_id) == 1:
        return ending_in_id[0]
    filled = [p for p in range(len(frame.header)) if frame.sample(p)]
    rest = [p for p in filled[1:] if not names.is_code(frame.header[p]) and not _is_coded(frame, p)]
    if ending_in_id or not filled or names.is_code(frame.header[filled[0]]):
        raise frame.doubt("no column is clearly the id", way_out)
    if any(len(set(sample := frame.sample(p))) > 1 and " " not in "".join(sample) for p in rest):
        way_out += f" and its codes with --code-column {frame.flag}NAME"
        raise frame.doubt("no column is clearly the id", way_out)
    return filled[0]


def _either(frame: Frame, positions: Sequence[int]) -> str:
    labels = [quoted(frame.label(position)) for position in positions]
    return " or ".join(labels if len(labels) < 5 else [*labels[:3], "others"])


def _is_coded(frame: Frame, position: int, pattern: str = "") -> bool:
    """Whether most of a column's first cells are codes, and match the pattern."""
    sample = frame.sample(position)[:25]
    hits = sum(names.looks_like_codes(c) and bool(re.search(pattern, c.upper())) for c in sample)
    return hits > len(sample) / 2


def code_columns(frame: Frame, ids: Sequence[int], wanted: Sequence[str] = ()) -> list[int]:
    if wanted:
        return [position for name in wanted for position in frame.find(name)]
    header = frame.header
    way_out = f"Choose with --code-column {frame.flag}NAME, which takes several names or a pattern"
    free = [p for p in range(len(header)) if p not in ids and names.may_be_code(header[p])]
    named = [p for p in free if names.is_code(header[p])]
    if not named:
        return _codes_by_content(frame, ids, way_out)
    if any(_is_coded(frame, p) for p in free if p in named or _is_coded(frame, p, ICD10)):
        # "Diagnosis" may hold words. An empty column may be a slot, or a system with no answers.
        empty = [p for p in named if not frame.sample(p)]
        empty = [p for p in empty if not names.is_one_of("diagnosis|procedure|label", header[p])]
        coded = [p for p in named if any(map(names.looks_like_codes, frame.sample(p)[:50]))]
        wordy = [p for p in coded if not _is_coded(frame, p) and "code" not in header[p].lower()]
        rivals = [
            p
            for p in free
            if header[p]
            and _is_coded(frame, p, ICD10 if names.says_code(header[p]) else r"[A-Z]\d\d\.\d")
        ]
        named = sorted({*empty, *coded, *rivals} - set(wordy)) or named
        named = named if any(frame.sample(p) for p in named) else _codes_by_content(frame, ids, "")
    families, slots = zip(*(names.family_and_slot(header[p], header) for p in named), strict=True)
    lists = sum(bool(re.search(r"\w[;,|] ?\w", "\n".join(frame.sample(p)))) for p in named)
    numbered_lists = lists > 1 and all(slot.isdigit() for slot in slots)
    if len(set(families)) > 1 or len(set(slots)) < len(slots) or numbered_lists:
        leaders = dict(zip(families[::-1], named[::-1], strict=True))
        shown = sorted(leaders.values()) if len(leaders) > 1 else named
        raise frame.doubt(f"{_either(frame, shown)} could hold the codes", way_out)
    for position in range(named[-1] + 1, len(header)):  # a list that spills under no name
        if header[position] or (frame.sample(position) and not _is_coded(frame, position)):
            break
        named.append(position)
    return named


def _codes_by_content(frame: Frame, ids: Sequence[int], way_out: str) -> list[int]:
    header = frame.header
    others = [p for p in range(len(header)) if p not in ids and (header[p] or p > ids[0])]
    others = [p for p in others if len(others) == 1 or names.may_be_code(header[p])]
    coded = [p for p in others if _is_coded(frame, p)]
    lettered = [p for p in coded if _is_coded(frame, p, rf"\b{ICD10}")]
    if len(others) == 1 and (coded or not frame.has_header or names.says_code(header[others[0]])):
        return others
    if not any(header[p].strip("0123456789") for p in others):  # no names: ragged or wide
        rest = [p for p in others if p not in coded and frame.sample(p)]
        numbers = any(re.fullmatch(r"[\d.,%-]+", frame.sample(p)[0].strip()) for p in rest)
        mixed = bool(lettered) and coded[0] not in lettered  # the first may be a second id
        if coded and not mixed and not numbers and not (rest and len(coded) > 1):
            return [p for p in others if p not in rest]
    elif len(lettered) == 1:
        return lettered
    raise frame.doubt("no column clearly holds the codes", way_out)


def score_columns(frame: Frame, ids: Sequence[int], codes: Sequence[int]) -> list[int]:
    """Columns with a number beside each code. A "label" or "predicted" of 0 or 1 is one too."""
    free = [p for p in range(len(frame.header)) if p not in (*ids, *codes) and frame.sample(p)]
    return [
        p
        for p in free
        if names.is_score(frame.header[p])
        or (
            names.is_one_of("label|pred|predicted|prediction|selected|ypred", frame.header[p])
            and all(
                re.fullmatch(r"(?i)\s*([01](\.\d+)?|true|false)\s*", c) for c in frame.sample(p)
            )
        )
    ]
