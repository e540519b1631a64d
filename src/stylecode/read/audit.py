"""Filled audit sheets to ballots.

Auditors may have a file each, a sheet each, a verdict column each, or their name in a column.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from stylecode.core import arrays
from stylecode.core.arrays import Ints
from stylecode.core.result import Input, Note
from stylecode.core.settings import Settings, Source
from stylecode.errors import InputError
from stylecode.outputs import same_file
from stylecode.read import columns, files, names
from stylecode.read.header import Frame, find_header
from stylecode.read.ids import read_ids
from stylecode.read.request import Ballot, Sheets


_WHO = "auditor|reviewer|rater|annotator"
_VERDICT = "verdict|defensible|decision|judge?ment|upheld|auditresult"
_FINAL = "final|consensus|adjudicat(?:ed|or|ion)"
# Under these, an entry is no verdict, or a yes means the opposite of one.
_OTHER = (
    "comment|note|reason|rationale|remark|feedback|date|time|name|initial|confiden|needs"
    r"|reject|error|wrong|disagree|^no[tn]\b|in(?:valid|correct|defensible)|auditors"
)


def _is_auditor(name: str) -> bool:
    return names.is_one_of(f"(?:{_WHO}|auditedby|reviewedby)(?:id|name|initials)?", name)


def _is_verdict(name: str) -> bool:
    is_named = names.is_one_of(f".*(?:{_VERDICT}).*|(?:{_WHO}).+|audit|{_FINAL}", name)
    is_other = re.search(_OTHER, re.sub(r"\(.*|\w+/.*", "", name.lower()))
    return is_named and not _is_auditor(name) and not is_other


def _verdict_columns(frame: Frame) -> list[int]:
    """Beside "Verdict 1", "Auditor 1" holds a name. Beside a final verdict, it holds a vote."""
    found = frame.named(_is_verdict)
    plain = [p for p in found if re.search(f"{_VERDICT}|{_FINAL}", names.squashed(frame.header[p]))]
    return found if all(_is_final(frame.header[p]) for p in plain) else plain


def _is_final(name: str) -> bool:
    return bool(re.search(_FINAL, name.lower()))


def _merit(row: Sequence[str]) -> int:
    return names.header_merit(row) + any(_is_verdict(cell) for cell in row if len(cell) < 40)


def _person(name: str) -> str:
    return " ".join(name.split()).title()


def read_sheets(sources: Sequence[Source], settings: Settings) -> Sheets:
    """The ballots on every sheet that has verdicts on codes. The verdicts stay as typed."""
    ballots: list[Ballot] = []
    inputs: list[Input] = []
    notes: list[Note] = []
    for i, source in enumerate(sources, 1):
        role = "audit" if len(sources) == 1 else f"audit {i}"
        if files.is_path(source) and any(same_file(source, other) for other in sources[: i - 1]):
            raise InputError(f"{source}: it is given twice. Give each auditor's sheet once.")
        frames = [find_header(t, _merit) for t in files.open_tables(source, role).values()]
        judged = [f for f in frames if f.named(_is_verdict) and f.named(names.is_code)]
        if not judged:
            raise frames[0].doubt("it has no verdicts on codes", "Name them 'code' and 'verdict'")
        for frame in judged:
            ballots += _ballots(frame, settings, inputs, notes)
    return Sheets(ballots, tuple(inputs), tuple(notes))


def _ballots(
    frame: Frame, settings: Settings, inputs: list[Input], notes: list[Note]
) -> Iterator[Ballot]:
    id_at = columns.id_columns(frame, settings.by_input("id_column").get("audit", ()))
    verdict_at = _verdict_columns(frame)
    own = frame.named(lambda name: names.is_one_of("code", name))
    code_at = (own or columns.code_columns(frame, [*id_at, *verdict_at]))[0]
    auditor_at = frame.named(_is_auditor)[:1]
    comment_at = frame.named(lambda name: names.is_one_of("comments?", name))[:1]
    wanted = [code_at, *verdict_at, *auditor_at, *comment_at]
    read = frame.read_exactly([*id_at, *wanted])
    at = dict(zip(wanted, read[len(id_at) :], strict=True))
    ids, keep, id_notes = read_ids(frame, id_at, read[: len(id_at)], [at[code_at]])
    notes += id_notes
    rows = np.arange(len(ids.index)) if keep is None else np.flatnonzero(keep)
    at = {position: column.where(rows).compact() for position, column in at.items()}
    labels = ", ".join(map(frame.label, id_at)), (frame.label(code_at),)
    inputs.append(Input("audit", frame.table.name, *labels, len(ids.values)))
    codes, listed = frame.split(at[code_at], rows).of(at[code_at])
    entries = np.arange(len(rows))[listed]

    def ballot(auditor: str, position: int, theirs: Ints) -> Ballot:
        own = entries[theirs]
        name = frame.label(position) if len(verdict_at) > 1 else ""
        return Ballot(
            f"{auditor or frame.table.name} {name}".strip(),
            _is_final(frame.header[position]),
            ids.where(own),
            codes.where(theirs),
            at[position].where(own),
            at[comment_at[0]].where(own) if comment_at else None,
            lambda problem, entry: frame.error(problem, int(rows[own[entry]])),
        )

    for position in verdict_at:
        if not auditor_at:
            yield ballot("", position, np.arange(len(entries)))
            continue
        typed = at[auditor_at[0]]
        who = typed.recoded(arrays.texts([_person(v) for v in typed.values.to_pylist()]))
        for i, auditor in enumerate(who.values.to_pylist()):
            yield ballot(auditor, position, np.flatnonzero(who.index[entries] == i))
