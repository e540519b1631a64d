"""An input that holds the work of several coders: in a column that names them, or a column each."""

from dataclasses import dataclass

import numpy as np

from stylecode.core import arrays
from stylecode.core.arrays import Ints, Mask
from stylecode.core.column import Column
from stylecode.errors import counted
from stylecode.read import columns, content, doubts, groups, names
from stylecode.read.entries import Entries
from stylecode.read.layout import Layout
from stylecode.read.names import Role
from stylecode.read.table import Field


@dataclass(frozen=True)
class Coder:
    name: str
    entries: Mask
    seen: Ints  # the encounters, in ascending order
    columns: list[int]


def choose(layout: Layout, ids: Column) -> int | None:
    """The column of coders. Outside an input of several, it is only checked, as any other is."""
    table, wanted = layout.table, layout.request.value("coder_column")
    found = layout.look_up("coder_column", wanted, wanted)[:1] if wanted else []
    layout.roles |= dict.fromkeys(found, Role.CODER)
    if not layout.request.by_coder:
        return None
    if not found:
        free = layout.free(Role.CODER, Role.RUN, Role.UNKNOWN)
        free = [p for p in free if not layout.says(p, names.PROMPT)]
        free = [p for p in free if doubts.names_coders(layout, p)]
        free.sort(key=lambda p: (not layout.says(p, names.PERSON), layout.roles[p] != Role.CODER))
        found = [p for p in free if groups.first_change(table[p], ids) is not None]
        found = found or [p for p in free if layout.roles[p] is Role.CODER]
    return layout.claim(found[:1])[0] if found else None


def named(layout: Layout, position: int) -> Column:
    """Each row's coder, whatever the case of the name."""
    coders = layout.table[position].as_cells().stripped()
    typed = coders.values.to_pylist()
    spelling = {name.casefold(): name for name in sorted(typed, reverse=True)}
    return coders.recoded(arrays.texts([spelling[name.casefold()] for name in typed]))


def _null_lists(column: Field) -> Mask | None:
    """In a column of lists, the rows that have a null in place of one."""
    return column.null if column.rows is not None or column.in_objects else None


def by_rows(layout: Layout, coders: Column, entries: Entries, ids: Column) -> list[Coder]:
    table = layout.table
    blank = content.matching(coders.values, "^$")
    if (nameless := blank[coders.index][entries.rows]).any():
        row = int(entries.row_numbers[nameless].min())
        raise table.error("the row has no coder. Add one.", row)
    null = np.ones(table.height, np.bool_)
    for column in (table[position] for position in layout.codes):
        nulls = _null_lists(column)
        null &= False if nulls is None else nulls
    found = [
        Coder(
            coders.values[i].as_py(),
            (coders.index == i)[entries.rows],
            np.unique(ids.index[(coders.index == i) & ~null]),
            layout.codes,
        )
        for i in arrays.order(coders.values)
        if not blank[i]
    ]
    return [coder for coder in found if len(coder.seen)]


def by_columns(
    layout: Layout, codings: list[list[int]], entries: Entries, ids: Column
) -> list[Coder]:
    """A coder who left all their cells of an encounter blank, or null, did not see it."""
    table, found = layout.table, []
    for own in codings:
        said = np.zeros(table.height, np.bool_)
        for position in own:
            column, last = table[position], table.header[position].rpartition(".")[2]
            is_blank = content.are(column.text.values, content.NOT_SEEN)
            said |= column.rows_with(~is_blank)
            if (nulls := _null_lists(column)) is not None and column.rows is not None:
                said |= ~nulls & ~column.rows_with(is_blank)
            elif nulls is not None and not names.says(last, names.PERSON):  # the list is theirs
                said |= ~nulls
        name = table.label(own[0]) if len(own) == 1 else columns.slots(layout, own)[0].owner
        theirs = np.repeat([position in own for position in layout.codes], entries.sizes)
        found.append(Coder(name, theirs, np.unique(ids.index[said]), own))
    count = sum(len(ids.values) - len(coder.seen) for coder in found)
    told = f"{counted(count, 'blank')} read as an encounter that the coder did not see."
    layout.note("not_seen", count, f"{told} For no codes, write 'none'.")
    return found
