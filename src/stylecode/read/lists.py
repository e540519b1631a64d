"""Plain lists: of encounters for `--encounters`, and of codes for `--codes`."""

import re
from collections.abc import Callable

import numpy as np

from stylecode.core import arrays
from stylecode.core.arrays import Texts
from stylecode.core.codes import ICD10
from stylecode.core.column import Column
from stylecode.core.settings import Source
from stylecode.errors import InputError, quoted
from stylecode.read import cells, content, files, header, ids, names, rows
from stylecode.read.layout import Layout
from stylecode.read.names import Role
from stylecode.read.request import Request
from stylecode.read.table import Grid, Table


def _table(source: Source, role: str, is_name: Callable[[str], bool]) -> Table:
    """A list has one column, so a single name makes a header."""
    if hasattr(source, "to_pylist") and not hasattr(source, "columns"):
        source = source.to_pylist()
    elif not hasattr(source, "columns") and hasattr(source, "dtype"):
        source = list(source)
    found = files.one_sheet(source, role)
    if not isinstance(found, Grid):
        return found
    for at, row in enumerate(found.head):
        if any(map(content.starts_with_code, row)):
            break
        if row in (["0"], ["", "0"], ["", "x"]):  # what pandas and R call a column without a name
            row[-1] = "id" if role == "encounters" else "code"
        if any(map(is_name, row)):
            return header.at_row(found, at)
    return header.at_row(found, None)


def read_encounters(source: Source) -> Texts:
    """The ids in a list, or in the id column of any table."""
    table = _table(source, "encounters", lambda name: names.id_rank(name) is not None)
    layout = Layout(table, Request(source, "encounters"))
    if table.key is not None and table.height == 1 and names.id_rank(table[0].text[0]) is not None:
        return _listed(layout, [1])  # {"encounter_id": [...]}
    if not any(table.header):
        is_coding = table.height > 1 and table[1].filled.any() and _has_two_kinds(table)
        return _listed(layout, [0] if is_coding else list(layout.roles))
    if not table.height:
        return _listed(layout, [0])
    ids.choose(layout, ())
    table.overflow = None  # the other cells do not matter here
    return rows.encounters(layout, []).values


def _has_two_kinds(table: Table) -> bool:
    """Whether the first two columns hold different things, and not ids that run on."""
    said = (content.filled(table[p].text.values).to_pylist() for p in (0, 1))
    first, second = ({(content.shape(v), len(v.strip())) for v in values} for values in said)
    return not second <= first


def _listed(layout: Layout, at: list[int]) -> Texts:
    """One id on each line, or several on one."""
    table = layout.table
    marks = r"[;\[\]\s]+" if table.height == 1 and table.is_text else r"[;\[\]]+"
    typed = [
        part for cell in table.stacked(at).values.to_pylist() for part in re.split(marks, cell)
    ]
    listed = Column.of(arrays.texts([part for part in typed if part.strip()]))
    is_numbered = content.matching(listed.values, r"^\s*\S*[0-9]\S*\s*$")
    if table.is_text and is_numbered.sum() > (~is_numbered).sum():
        # The first line may be a title or an unfamiliar header, and any line a comment.
        is_remark = content.matching(listed.values, r"^#|(?i:^totals?\b)") & ~is_numbered
        is_remark[0] = not is_numbered[0] and (is_numbered | is_remark)[1:].all()
        listed = listed.where(~is_remark[listed.index]).compact()
    found = ids.tidy(layout, listed).values
    found = content.filled(found) if table.is_text else found
    if not len(found):
        raise table.error("it lists no encounter. Give one id on each line.")
    return found


def read_code_list(source: Source) -> list[str]:
    """The codes in a list, or in the code column of any table. Descriptions may follow them."""
    table = _table(source, "codes", lambda name: names.role(name) is Role.CODES)
    everywhere = list(range(len(table.header)))
    table.load(everywhere)
    named = table.named(lambda name: names.role(name) is Role.CODES)
    is_one_line = table.height == 1 and len(everywhere) > 3
    coded = _coded(table, named) or _coded(table, everywhere)
    found: set[str] = set()
    for position in (named or everywhere) if is_one_line else coded or (named or everywhere)[:1]:
        column = table[position]
        values = column.text.values
        if coded:  # titles and comments are passed over
            is_title = content.matching(values, r"\S\s+\S|^#") & ~cells.start_with_code(values)
            values = content.blanked(values, is_title)
        if (is_pattern := content.matching(values, r"\w\.?[*%]\s*$")).any():
            pattern = values[int(is_pattern.argmax())].as_py()
            raise table.error(f"{quoted(pattern)} is a pattern. List each code in full.")
        try:
            found.update(cells.split(values).codes.values.to_pylist())
        except cells.CellError as error:
            chosen = np.arange(len(values)) == error.cell
            raise table.error(str(error), int(column.rows_with(chosen).argmax())) from None
    if not found:
        raise table.error("it lists no code. Give one code on each line.")
    return sorted(found)


def _coded(table: Table, among: list[int]) -> list[int]:
    """The columns of lettered codes or, if there are none, of any codes."""
    said = {position: content.filled(table[position].text.values) for position in among}
    for lettered in (True, False):
        starts = {p: cells.start_with_code(values, lettered) for p, values in said.items()}
        if found := [p for p in among if content.most(starts[p])]:
            return found
    return [p for p in among if cells.start_with_code(said[p], lettered=True).any()][:1]


def refuse_ranges(listed: list[str]) -> None:
    """A range such as C00-C75 may only be a heading, over codes that are listed too."""
    ranges = list(filter(re.compile(f"{ICD10}-{ICD10}").fullmatch, listed))
    for low, high in (each.split("-") for each in ranges):
        if not any(low <= code <= f"{high}~" and "-" not in code for code in listed):
            raise InputError(f"The code list has the range {low}-{high}. List each code in full.")
