"""One input, through the three steps, to rows of (encounter, code)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from stylecode.core import arrays
from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.codes import ANY_CODE, System
from stylecode.core.column import Column
from stylecode.core.result import Input, Note
from stylecode.errors import counted, quoted, some
from stylecode.read import cells, columns, files, names, ranking
from stylecode.read.header import Frame, find_header
from stylecode.read.ids import read_ids
from stylecode.read.request import Coding, Request


def read_all(requests: Sequence[Request]) -> list[list[Coding]]:
    """For each request, the codings in its input."""
    return arrays.in_parallel(read_codings, requests)


def _where(coding: Coding, entries: Mask) -> Coding:
    stated = None if coding.stated is None else coding.stated[entries]
    score = None if coding.score is None else coding.score[entries]
    ids, codes = coding.ids.where(entries), coding.codes.where(entries).compact()
    return replace(coding, ids=ids, codes=codes, stated=stated, score=score)


def read_codings(request: Request) -> list[Coding]:
    """The coding in an input, or with `by_coder` one for each coder."""
    table = files.open_table(request.source, request.role, request.value("sheet"), request.prefix)
    chosen = {
        names.squashed(name)
        for name in (*request.values("id_column"), *request.values("code_column"))
    }
    chosen = {name for name in chosen if not name.isdigit()}

    def merit(row: Sequence[str]) -> int:
        return names.header_merit(row) + 2 * len(chosen and chosen & set(map(names.squashed, row)))

    frame = find_header(table, merit, request.prefix)
    if frame.start >= len(table.head):
        raise table.error("it has a header and no rows. Give it one for each encounter or code.")
    if len(frame.header) < 2:
        raise table.error(
            "it has one column. Give it an id and codes: in text, apart by comma, semicolon, tab "
            "or bar."
        )
    reader = _Reader(frame, request)
    coding, rows = reader.coding()
    if request.by_coder:
        return reader.by_coder(coding, rows)
    reader.check_one_coder()
    return [coding]


class _Reader:
    """Reads the columns that a request needs, all in one pass."""

    def __init__(self, frame: Frame, request: Request) -> None:
        self.frame, self.request = frame, request
        self.id_at = columns.id_columns(
            frame, request.values("id_column"), request.values("code_column")
        )
        self.code_at = columns.code_columns(frame, self.id_at, request.values("code_column"))
        if set(self.id_at) & set(self.code_at):
            raise frame.doubt("one column cannot be both id and codes", "Choose two")
        coder_at = (
            columns.coder_columns(frame)
            if request.by_coder or not request.values("code_column")
            else []
        )
        if request.by_coder and not coder_at:
            raise frame.doubt(
                "no column is clearly the coder", "Name it 'coder', or give two files"
            )
        score_at = columns.score_columns(
            frame, self.id_at, self.code_at, request.values("score_column")
        )
        if (
            request.role == "pred"
            and request.value("top_k")
            and not (score_at or request.values("score_column"))
        ):
            score_at = frame.named(lambda name: names.is_ascending(name) == "rank")
        self.ascending = any(names.is_ascending(frame.header[p]) for p in score_at)
        wanted = {
            "id": self.id_at,
            "code": self.code_at,
            "score": score_at,
            "version": frame.named(names.is_version)[:1],
            "coder": coder_at,
            "failure": frame.named(names.is_failure) if request.role == "pred" else [],
            "group": [frame.find(name)[0] for name in request.attributes],
        }
        everything = [position for group in wanted.values() for position in group]
        read = iter(frame.read(everything))
        self.columns = {key: [next(read) for _ in group] for key, group in wanted.items()}
        self.columns["code"] += [column for column in read if self._spills_codes(column)]
        self.ids, keep, self.notes = read_ids(
            frame, self.id_at, self.columns.pop("id"), self.columns["code"]
        )
        self.rows: range | Ints = range(len(self.ids.index))
        if keep is not None:
            self._keep(keep)
        self._drop_failures()
        unread = [] if request.values("code_column") else columns.passed_over(frame, everything)
        self._note("unread_columns", len(unread), f"not read: {some(unread, len(unread))}.")
        if not len(self.ids.index):
            raise frame.table.error("no row has an id. Give it one for each encounter or code.")

    def _keep(self, rows: Mask) -> None:
        self.rows = np.flatnonzero(rows) if isinstance(self.rows, range) else self.rows[rows]
        for group in self.columns.values():
            group[:] = [column.where(rows).compact() for column in group]

    def _drop_failures(self) -> None:
        """An error and no codes is a missing prediction, not an empty one."""
        failed = np.zeros(len(self.rows), np.bool_)
        for column in self.columns["failure"]:
            is_fine = arrays.matching(column.values, r"(?i)^\s*(false|no?|ok|[0.]+)\s*$")
            failed |= ~(is_fine | cells.empty(column.values))[column.index]
        for column in self.columns["code"] if failed.any() else ():
            failed &= cells.empty(column.values)[column.index]
        if count := int(failed.sum()):
            if failed.all():
                raise self.frame.table.error("every row has an error and no codes. Run it again.")
            told = f"{counted(count, 'row')} with an error and no codes left out."
            self._note("failed_rows", count, told)
            self.ids = self.ids.where(~failed).compact()
            self._keep(~failed)

    def _spills_codes(self, column: Column) -> bool:
        """Cells past the header are codes if they run on from the last column, and look it."""
        filled = ~cells.empty(column.values)
        runs_on = self.code_at[-1] == len(self.frame.header) - 1 or not self.frame.has_header
        coded = arrays.matching(column.values, rf"(?i)^(?:[^\w]*{ANY_CODE})+[^\w]*$")
        wrong = filled & ~coded if runs_on else filled
        last = self.columns["code"][len(self.code_at) - 1]
        after_words = arrays.matching(last.values, r"(?i)^\W*[a-z]{3}")[last.index]
        wrong = wrong[column.index] | (filled[column.index] & after_words)
        if wrong.any():
            raise self.frame.too_wide(int(wrong.argmax()))
        return bool(filled.any())

    def _error(self, problem: str, row: int) -> Exception:
        return self.frame.error(problem, int(self.rows[row]))

    def _note(self, kind: str, count: int, message: str) -> None:
        if count:
            self.notes.append(Note(kind, count, f"{self.frame.table.name}: {message}"))

    def coding(self) -> tuple[Coding, Ints | slice]:
        """The coding, and the row that each of its entries came from."""
        frame, height = self.frame, len(self.ids.index)
        cell = _stacked(self.columns["code"])
        lists = frame.split(cell, self.rows)
        self._note("descriptions", lists.described, "descriptions beside codes were set aside.")
        numeric = self._check_numbers()
        if len(self.ids.values) < height and lists.lengths.max(initial=0) > 1:
            self._check_repeats()

        codes, entries = lists.of(cell)
        rows = entries
        if len(cell.index) > height:  # several columns, one under another
            rows = np.tile(np.arange(height, dtype=np.int32), len(self.columns["code"]))[entries]

        used_columns = [p for p in self.code_at if frame.header[p] or frame.sample(p)]
        described = Input(
            self.request.role,
            frame.table.name,
            ", ".join(map(frame.label, self.id_at)),
            tuple(map(frame.label, used_columns or self.code_at)),
            len(self.ids.values),
        )
        ids = Column(self.ids.values, self.ids.index[rows])
        coding = Coding(
            described,
            ids,
            codes,
            self._stated(entries),
            self._scores(lists.lengths, cell),
            lowest_is_best=self.ascending,
            attributes=self._groups(),
            numeric=numeric,
        )
        if (keep := self._without_fillers(coding.codes)) is not None:
            coding, rows = _where(coding, keep), np.arange(height)[rows][keep]
        return replace(coding, notes=tuple(self.notes)), rows

    def _check_repeats(self) -> None:
        """An id has several rows, and a cell has several codes."""
        request, name = self.request, self.frame.header[self.code_at[0]].lower()
        is_whole_set = name.endswith("s") and not name.endswith("is") and len(self.code_at) == 1
        if is_whole_set and not (
            request.values("code_column") or request.by_coder or self.columns["coder"]
        ):
            if (row := self._one_per_encounter(self.columns["code"][0])[1]) is not None:
                raise self._error(
                    f"encounter {quoted(self.ids[row])} has a second list of codes, as after a "
                    "retry. Keep one, or to join them, name the column with --code-column "
                    f"{request.prefix}NAME.",
                    row,
                )
        elif not request.by_coder:
            count = int((np.bincount(self.ids.index) > 1).sum())
            told = f"the lists of {counted(count, 'repeated id')} were joined."
            self._note("merged_rows", count, told)

    def _without_fillers(self, codes: Column) -> Mask | None:
        """Among real codes, 0 and -9 fill empty slots. Any other odd entry counts, and is told."""
        odd = ~arrays.matching(codes.values, f"^{ANY_CODE}(?:-{ANY_CODE})?$")
        if not odd.any() or not arrays.matching(codes.values, r"^([A-Z][0-9]{2}|[0-9]{3}\.)").any():
            return None
        is_filler = arrays.matching(codes.values, "^(0+|-[0-9]+)$")
        fillers, count = is_filler[codes.index], int((odd & ~is_filler)[codes.index].sum())
        told = counted(int(fillers.sum()), "filler")
        self._note("fillers", int(fillers.sum()), f"{told} such as 0 or -9 read as no code.")
        told = f"{counted(count, 'code')} of no usual shape, compared as written."
        self._note("odd_codes", count, told)
        return ~fillers if fillers.any() else None

    def _check_numbers(self) -> bool:
        numeric = False
        for position, column in zip(self.code_at, self.columns["code"], strict=False):
            if self.frame.table.is_numeric(position):
                numeric = True
                decimal = arrays.matching(column.values, r"(^|;)[0-9]+\.[0-9]*[1-9](;|$)")
                if decimal.any():
                    row = column.first_row(decimal)
                    raise self._error(
                        f"{quoted(column[row])} is stored as a number, which loses zeros: 038.90 "
                        "becomes 38.9. Store the codes as text.",
                        row,
                    )
        return numeric

    def _stated(self, entries: Ints | slice) -> Ints | None:
        """Each entry's system, by its column's name or else by the version column."""
        header, count = self.frame.header, len(self.columns["code"])
        slots = any(names.squashed(name) == "icd1" for name in header)  # ICD9 is then the ninth
        by_name = [0 if slots else names.system_of_name(header[p]) for p in self.code_at]
        if not any(by_name) and not self.columns["version"]:
            return None
        by_row = np.zeros(len(self.ids.index), np.int8)
        for column in self.columns["version"]:
            said = map(names.system_of_value, column.values.to_pylist())
            by_row = np.fromiter(said, np.int8)[column.index]
        by_name += by_name[-1:] * (count - len(by_name))
        return np.concatenate(
            [
                np.where((by_row == 0) | (system == System.OTHER), np.int8(system), by_row)
                for system in by_name
            ]
        )[entries]

    def _scores(self, lengths: Ints, cell: Column) -> Floats | None:
        """The score beside each code. None if this is no ranking."""
        request, found = self.request, self.columns["score"]
        if not found:
            return None
        if len(found) > len(self.columns["code"]):
            way_out = f"Choose with --score-column {request.prefix}NAME, or 'none'"
            raise self.frame.doubt("several columns could hold the score", way_out)
        found = found * len(self.columns["code"]) if len(found) == 1 else found
        if len(found) < len(self.columns["code"]):
            raise self.frame.doubt("only some code columns have a score", "Give each one, or none")
        rows, lists = np.tile(self.rows, len(found)), len(self.ids.values) == len(self.rows)
        scores = ranking.read_scores(self.frame, _stacked(found), lengths[cell.index], rows, lists)
        if scores is None or (lists and len(self.columns["score"]) < len(found)):
            return None
        return scores

    def _one_per_encounter(self, column: Column) -> tuple[Column, int | None]:
        """Each encounter's value in a column, and the first row that gives it another, if any."""
        column = column.stripped()
        filled = ~arrays.matching(column.values, "^$")[column.index]
        value = np.zeros(len(self.ids.values), np.int32)
        value[self.ids.index] = column.index
        value[self.ids.index[filled][::-1]] = column.index[filled][::-1]
        differs = filled & (value[self.ids.index] != column.index)
        return Column(column.values, value), int(differs.argmax()) if differs.any() else None

    def _groups(self) -> dict[str, Column]:
        found = {}
        for name, column in zip(self.request.attributes, self.columns["group"], strict=True):
            found[name], row = self._one_per_encounter(column)
            if row is not None:
                raise self._error(f"its encounter has a second {name}. Give each one value.", row)
        return found

    def check_one_coder(self) -> None:
        for column in self.columns["coder"]:
            if (row := self._one_per_encounter(column)[1]) is not None:
                raise self._error(
                    f"encounter {quoted(self.ids[row])} has a second coder. Give each coder a "
                    "file, or give this one alone to `stylecode agree`. To merge their codes, name "
                    f"the column with --code-column {self.request.prefix}NAME.",
                    row,
                )

    def by_coder(self, coding: Coding, rows: Ints | slice) -> list[Coding]:
        coders = self.columns["coder"][0].stripped()
        typed = coders.values.to_pylist()
        spelling = {name.casefold(): name for name in sorted(typed, reverse=True)}
        coders = coders.recoded(arrays.texts([spelling[name.casefold()] for name in typed]))
        if (blank := arrays.matching(coders.values, "^$")).any():
            raise self._error("the row has no coder. Add one.", coders.first_row(blank))
        if len(coders.values) < 2:
            raise self.frame.table.error("it has one coder. Agreement takes two or more.")
        codings: list[Coding] = []
        for coder in arrays.order(coders.values):
            theirs = coders.index == coder
            covered = np.unique(self.ids.index[theirs])
            part = _where(coding, theirs[rows])
            ids = Column(
                arrays.take(self.ids.values, covered), np.searchsorted(covered, part.ids.index)
            )
            name = str(coders.values[coder].as_py())
            described = replace(coding.input, role=name, encounters=len(covered))
            codings.append(
                replace(part, input=described, ids=ids, notes=() if codings else part.notes)
            )
        return codings


def _stacked(parts: Sequence[Column]) -> Column:
    """Columns one under another."""
    if len(parts) == 1:
        return parts[0]
    merged = Column.of(pa.concat_arrays([part.values for part in parts]))
    starts = np.cumsum([0, *(len(part.values) for part in parts)])
    index = [merged.index[start:][part.index] for start, part in zip(starts, parts, strict=False)]
    return Column(merged.values, np.concatenate(index))
