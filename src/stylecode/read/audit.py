"""Filled audit sheets to ballots.

Auditors may have a file each, a sheet each, a verdict column each, or their name in a column.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from stylecode.core import arrays
from stylecode.core.arrays import Ints
from stylecode.core.result import Input, Note
from stylecode.core.settings import FOR_AUDITS, Settings, Source
from stylecode.errors import InputError, some
from stylecode.outputs import same_file
from stylecode.read import columns, content, entries, files, ids, names, rows
from stylecode.read.layout import Layout
from stylecode.read.names import Role
from stylecode.read.request import Ballot, Request, Sheets
from stylecode.read.table import Table


def read_sheets(sources: Sequence[Source], settings: Settings) -> Sheets:
    """The ballots on every sheet that has verdicts on codes. The verdicts stay as typed."""
    ballots: list[Ballot] = []
    inputs: list[Input] = []
    notes: list[Note] = []
    for i, source in enumerate(sources, 1):
        if files.is_path(source) and any(same_file(source, other) for other in sources[: i - 1]):
            raise InputError(f"{source}: it is given twice. Give each auditor's sheet once.")
        request = Request(source, "audit", 0, "audit=", _for_audits(settings))
        found = files.open_sheets(
            source, "audit" if len(sources) == 1 else f"audit {i}", request.value("sheet")
        )
        tables = [
            files.as_table(g, _merit, request.value("header"), "audit=") for g in found.values()
        ]
        judged = [t for t in tables if _merit(t.header) > 1 and t.named(_is_verdict)]
        if not judged:
            raise tables[0].doubt("it has no verdicts on codes", "Name them 'code' and 'verdict'")
        for table in judged:
            layout = Layout(table, request)
            own, encounters = _read(layout, settings.by_input("id_column").get("", []))
            ballots += own
            inputs.append(layout.described("audit", encounters))
            notes += layout.notes
    return Sheets(ballots, tuple(inputs), tuple(notes))


def _for_audits(settings: Settings) -> Settings:
    """A worksheet has its own layout, whatever the options say of all codings."""
    own = {name: settings.by_input(name).get("audit") for name in FOR_AUDITS}
    return replace(Settings(**own), where=settings.where, ignore_column=settings.ignore_column)  # type: ignore[arg-type]


def _is_verdict(name: str) -> bool:
    is_other = names.says(re.sub(r"\(.*|\w+/.*", "", name), names.NO_VERDICT)
    is_other = is_other or names.has_role(name, Role.AUDITOR)
    return names.has_role(name, Role.VERDICT) and not is_other


def _merit(row: Sequence[str]) -> int:
    return names.header_merit(row) + any(_is_verdict(cell) for cell in row if len(cell) < 60)


def _read(layout: Layout, shared_id: Sequence[str]) -> tuple[list[Ballot], int]:
    """A sheet's ballots, and its number of encounters. `shared_id` is the codings' id columns."""
    table, request = layout.table, layout.request
    rows.select(layout)
    is_shared = "encounter_id" not in table.header and all(map(table.look_up, shared_id))
    ids.choose(layout, request.values("id_column") or (shared_id if is_shared else ()))
    verdict_at = layout.claim(_verdict_columns(layout))
    own = [p for p in layout.roles if layout.says(p, "code")]  # and not the "correct code"
    if own and not request.values("code_column"):
        layout.codes = layout.claim(own[:1])
    else:
        columns.choose(layout)
    encounters = rows.encounters(layout, layout.codes)
    found = entries.read(layout)
    named = table.find(request.values("coder_column"), "--coder-column")
    auditor_at, comment_at = named or _claim(layout, Role.AUDITOR), _claim(layout, Role.COMMENT)
    _note_unread(layout)

    def ballot(auditor: str, position: int, theirs: Ints) -> Ballot:
        at = found.row_numbers[theirs]
        name = table.label(position) if len(verdict_at) > 1 else ""
        return Ballot(
            f"{auditor or table.name} {name}".strip(),
            names.has_role(table.header[position], Role.FINAL),
            encounters.where(at),
            found.codes.where(theirs),
            table[position].as_cells().where(at),
            table[comment_at[0]].as_cells().where(at) if comment_at else None,
            partial(_error, table, at),
        )

    auditors = list(_auditors(table, auditor_at, found.row_numbers))
    ballots = [ballot(who, p, theirs) for p in verdict_at for who, theirs in auditors]
    return ballots, len(encounters.values)


def _error(table: Table, at: Ints, problem: str, entry: int) -> InputError:
    return table.error(problem, int(at[entry]))


def _claim(layout: Layout, role: Role) -> list[int]:
    free = (p for p in layout.roles if p not in layout.used)
    return layout.claim([p for p in free if names.has_role(layout.table.header[p], role)][:1])


def _verdict_columns(layout: Layout) -> list[int]:
    """Beside "Verdict 1", "Auditor 1" holds a name. Beside a final verdict, it holds a vote."""
    header = layout.table.header
    found = [p for p in layout.roles if _is_verdict(header[p])]
    if not found:
        raise layout.table.doubt("it has no verdicts on codes", "Name them 'code' and 'verdict'")
    plain = [p for p in found if layout.says(p, names.SAYS_VERDICT)]
    return found if all(names.has_role(header[p], Role.FINAL) for p in plain) else plain


def _auditors(table: Table, at: Sequence[int], entry_rows: Ints) -> Iterator[tuple[str, Ints]]:
    """Each auditor's name, and their entries."""
    if not at:
        yield "", np.arange(len(entry_rows))
        return
    typed = table[at[0]].as_cells()
    tidied = [" ".join(name.split()).title() for name in typed.values.to_pylist()]
    who = typed.recoded(arrays.texts(tidied))
    for i, auditor in enumerate(who.values.to_pylist()):
        yield auditor, np.flatnonzero(who.index[entry_rows] == i)


def _note_unread(layout: Layout) -> None:
    table = layout.table
    free = layout.free(Role.UNKNOWN, Role.STATUS, Role.CHOICE, Role.CODES)
    unread = [table.label(p) for p in free if content.is_yes_or_no(table[p].text.values)]
    told = (
        f"not read: {some(unread, len(unread))}. If it holds verdicts, put 'verdict' in its name."
    )
    layout.note("unread_columns", len(unread), told)
