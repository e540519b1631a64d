"""Which rows are read. The others are counted, and a row that holds a code is never a remark."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

import numpy as np
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import Mask
from stylecode.core.codes import ICD10
from stylecode.core.column import Column
from stylecode.errors import InputError, counted
from stylecode.read import cells, content, ids, names
from stylecode.read.layout import Layout
from stylecode.read.names import Role
from stylecode.read.table import Table

_TOTAL = r"(?:.* )?(?:sub|grand ?)?(?:totals?|count)(?: [a-z ]+)?(?::.*)?"
_TRAILER = r"\W*|`+csv|eof|end|trailer|confidential|_?meta(?:data)?|(?:big)?int|n?varchar.*|string"


def select(layout: Layout) -> None:
    """Load the table, and apply --where. Values for one column are alternatives."""
    table, wanted = layout.table, dict[int, list[str]]()
    for typed in layout.request.values("where"):
        name, colon, value = typed.partition(":")
        if not colon:
            raise InputError("--where takes a column and a value, as in --where COLUMN:VALUE.")
        for position in layout.look_up("where", typed, name)[:1]:
            wanted.setdefault(position, []).append(value.strip().casefold())
    layout.load(list(wanted))
    if not table.height:
        raise table.error("it has a header and no rows. Give it one for each encounter or code.")
    if table.overflow is not None and not table[table.overflow].filled.any():
        layout.roles[table.overflow] = Role.DETAIL
    if wanted:
        _filter(layout, wanted)


def _filter(layout: Layout, wanted: dict[int, list[str]]) -> None:
    table, layout.filtered = layout.table, set(wanted)
    keep = np.ones(table.height, np.bool_)
    for position, patterns in wanted.items():
        column = table[position]
        fits = [_fits(value, patterns) for value in column.text.values.to_pylist()]
        rows = column.rows_with(np.array(fits, np.bool_))
        keep &= rows if column.covers is None else rows | ~column.covers
        if not (keep & rows).any():
            shown = table.shown(position)
            raise table.error(f"no row is left by --where on {shown}. Check the value.")
    count = int((~keep).sum())
    layout.note("rows_filtered", count, f"{counted(count, 'row')} left out by --where.")
    table.keep(keep)


def _fits(cell: str, patterns: Sequence[str]) -> bool:
    """A pattern takes a marker such as NULL for an empty cell."""
    cell = cell.strip().casefold()
    seen = "" if cells.is_empty(cell) else cell
    return cell in patterns or any(fnmatchcase(seen, pattern) for pattern in patterns)


def encounters(layout: Layout, content_at: Sequence[int]) -> Column:
    """The id of each row of data. Other rows are left out. One with content must have an id."""
    table = layout.table
    if table.overflow not in layout.used:
        refuse_overflow(table)
    found, are_plain = ids.read(layout)
    skipped = table.titles
    if not are_plain or any(map(str.isdigit, table.header[layout.ids[0]])):
        filled = _having(layout, content_at, lambda p: table[p].filled)
        blank = content.matching(found.values, "^$")[found.index]
        skip = _remarks(layout, found, content_at, filled) if table.is_text else blank
        skip = skip & ~blank
        if (blank & filled).any():
            raise table.error(
                "the row has no id. If the id stands only on an encounter's first row, fill it "
                "down. To leave such rows out, add "
                f"{table.option('--where', layout.ids[-1:], ':?*')}.",
                int((blank & filled).argmax()),
            )
        skipped += int(skip.sum()) + (int(blank.sum()) if table.record is None else 0)
        found = _keep(layout, found, ~(skip | blank))
    told = f"{counted(skipped, 'row')} of titles, totals, remarks or blanks left out."
    layout.note("rows_skipped", skipped, told)
    if not len(found.index):
        raise table.error("no row has an id. Give it one for each encounter or code.")
    return found


def _keep(layout: Layout, found: Column, keep: Mask) -> Column:
    layout.table.keep(keep)
    return found if keep.all() else found.where(keep).compact()


def _having(layout: Layout, positions: Sequence[int], test: Callable[[int], Mask]) -> Mask:
    """The rows in which one of these columns has a text that passes its test."""
    found = np.zeros(layout.table.height, np.bool_)
    for position in positions:
        found |= layout.table[position].rows_with(test(position))
    return found


def refuse_overflow(table: Table) -> None:
    at = table.overflow
    if at is not None and any(table.header) and table[at].filled.any():
        raise table.error(
            "the row has more cells than the header. Put quotes around a cell that holds the "
            "delimiter, or name every column.",
            table[at].text.first_row(table[at].filled),
        )


def _remarks(layout: Layout, found: Column, content_at: Sequence[int], filled: Mask) -> Mask:
    """Rows of totals, footers, headings and further headers."""
    table, values = layout.table, found.values

    def with_id(pattern: str) -> Mask:
        return content.matching(values, pattern)[found.index]

    coded = _having(layout, content_at, lambda p: content.coded(table[p].text.values))
    is_count = _having(layout, content_at, lambda p: content.are(table[p].text.values, r"\d{1,4}"))
    remarks = content.are(values, _TOTAL)[found.index]
    # Where ids are words, "Total hip,486" is an encounter. Elsewhere 486 is a count.
    remarks &= ~coded | (is_count & with_id(r"\d")[coded & ~remarks].all())
    coded &= ~remarks
    remarks |= (content.are(values, _TRAILER)[found.index] | with_id(r"^#\s*\D\D")) & ~coded
    usual = coded if coded.any() else filled & ~remarks
    if usual.any():  # an id that is unlike those of all the rows with codes
        words = arrays.ints(pc.count_substring(values, " "))[found.index]
        is_wordy = with_id(r"^\D{4,}$|:$")
        odd = (words > words[usual].max()) | (is_wordy & ~is_wordy[usual].any())
        alike = _alike(found, (odd | remarks) & ~filled, usual)
        if (doubted := alike & remarks & with_id(r"(?i)^total \w")).any():
            problem = "the row may be a total, or an encounter without codes. Remove or rename it."
            raise table.error(problem, int(doubted.argmax()))
        remarks |= odd & ~usual & ~alike
    joined = with_id(rf"(?i)^\S+[\s;,|]{ICD10}(?:[\s;,|]|$)") & ~filled
    if coded.any() and joined.any() and not with_id(r"[\s;,|]")[coded].any():
        problem = "its id and codes are apart by another mark than in the other rows. Use the same."
        raise table.error(problem, int(joined.argmax()))
    return remarks | _headers(layout, found, filled & ~coded)


def _alike(found: Column, chosen: Mask, usual: Mask) -> Mask:
    """The chosen rows whose id has the kinds of words, and the marks, of a usual one."""
    if not chosen.any():
        return chosen

    def form(text: str) -> frozenset[object]:
        words = re.findall(r"[^\W\d]+|\d+|[^\w\s'.-]", text)
        return frozenset(
            (w.istitle(), w.islower(), w.isdigit()) if w.isalnum() else w for w in words
        )

    wordy = content.matching(found.values, r" |^\D+$")[found.index] & usual
    known = set(map(form, found.where(wordy).compact().values.to_pylist()))
    alike = chosen.copy()
    alike[chosen] = [form(text) in known for text in found.where(chosen).expanded().to_pylist()]
    return alike


def _headers(layout: Layout, found: Column, worded: Mask) -> Mask:
    """Rows that name the columns again, as where files were joined."""
    header, is_header = layout.table.header, np.zeros(len(found.values), np.bool_)
    own = "/".join(header[position] for position in layout.ids)
    candidates = np.unique(found.index[worded])
    for i, value in zip(candidates, arrays.take(found.values, candidates).to_pylist(), strict=True):
        if value and value != own and value in header:
            problem = "a second header has the columns in another order. Give all rows one order."
            raise layout.table.error(problem, int((found.index == i).argmax()))
        is_name = not value[-1:].isdigit() and names.id_rank(value) is not None
        is_header[i] = value == own or is_name
    return is_header[found.index] & worded


def without_failures(layout: Layout, found: Column) -> Column:
    """A row with an error and no codes is a missing prediction, and not an empty one."""
    table = layout.table

    def says_failed(position: int) -> Mask:
        values = table[position].text.values
        if layout.roles[position] is Role.STATUS:
            return content.are(values, content.FAILED)
        return table[position].filled & ~content.are(values, "false|no?|ok|[0.]+")

    failed = _having(layout, layout.free(Role.FAILURE, Role.STATUS), says_failed)
    layout.claim(layout.free(Role.FAILURE))
    if failed.any():
        failed &= ~_having(layout, layout.codes, lambda position: table[position].filled)
    if failed.all():
        raise table.error("every row has an error and no codes. Run it again.")
    count = int(failed.sum())
    told = f"{counted(count, 'row')} with an error and no codes left out."
    layout.note("failed_rows", count, told)
    return _keep(layout, found, ~failed)
