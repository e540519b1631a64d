"""Filled audit sheets to votes on each code.

Auditors may have a file each, a sheet each, a verdict column each, or their name in a column.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from stylecode import progress
from stylecode.core import arrays, codesets
from stylecode.core.arrays import Ints, Mask
from stylecode.core.codes import Speller
from stylecode.core.codesets import CodeSets
from stylecode.core.column import Column
from stylecode.core.result import Input, Note
from stylecode.core.settings import Source
from stylecode.errors import InputError, counted, quoted, some
from stylecode.outputs import same_file
from stylecode.read import cells, columns, files, names
from stylecode.read.header import Frame, find_header
from stylecode.read.ids import read_ids

_UPHELD = "y|yes|1|1[.,]0+|t|true|defensible|upheld|uphold|accept(ed)?|correct|ok|keep|valid|agree"
_REJECTED = (
    "n|no|0|0[.,]0+|f|false|reject(ed)?|(not|non|in)[ _-]?(defensible|correct|valid)|wrong|error"
    "|disagree"
)
_WHO = "auditor|reviewer|rater|annotator"
_VERDICT = "verdict|defensible|decision|judge?ment|upheld|auditresult"
_FINAL = "final|consensus|adjudicat(?:ed|or|ion)"
# Under these, an entry is no verdict, or a yes means the opposite of one.
_OTHER = (
    "comment|note|reason|rationale|remark|feedback|date|time|name|initial|confiden|needs"
    r"|reject|error|wrong|disagree|^no[tn]\b|in(?:valid|correct|defensible)|auditors"
)


@dataclass(frozen=True)
class Votes:
    auditors: list[str]
    ayes: Ints
    noes: Ints
    rulings: Ints  # a final verdict: 1, -1 or 0
    covered: Mask  # per encounter
    inputs: list[Input]
    notes: list[Note]


@dataclass(frozen=True)
class _Ballot:
    """One auditor's rows: the listed code that each is about (or -1), and its vote (1, -1, 0)."""

    auditor: str
    frame: Frame
    rows: Ints
    about: Ints
    votes: Ints
    is_final: bool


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


def read_votes(sources: Sequence[Source], listed: CodeSets, sampled: bool) -> Votes:
    """The votes for and against each of the listed codes.

    Every code needs a verdict, or if `sampled`, every code of an encounter that is on a sheet.
    """
    progress.step("Reading the audit")
    ballots: list[_Ballot] = []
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
            ballots += _ballots(frame, listed, inputs, notes)

    rulings = np.zeros(len(listed.keys) + 1, np.int8)
    voting = [each for each in ballots if not each.is_final] or ballots
    for ballot in (each for each in ballots if each.is_final and voting is not ballots):
        _cast(ballot, rulings)
    auditors = list(dict.fromkeys(ballot.auditor for ballot in voting))
    ayes, noes = np.zeros((2, len(listed.keys)), np.int16)
    for auditor in list(auditors):
        said = np.zeros(len(listed.keys) + 1, np.int8)
        for ballot in (each for each in voting if each.auditor == auditor):
            _cast(ballot, said)
        ayes += said[:-1] > 0
        noes += said[:-1] < 0
        if not said[:-1].any():
            auditors.remove(auditor)
    covered = np.full(len(listed), not sampled)
    for ballot in ballots if sampled else ():
        covered[listed.encounter[ballot.about[ballot.about >= 0]]] = True
    unjudged = (ayes + noes == 0) & (rulings[:-1] == 0)
    unjudged &= np.repeat(covered, listed.sizes) | ~covered.any()
    _require_all(ballots, listed, unjudged)
    if outside := sum(int(((b.about < 0) & (b.votes != 0)).sum()) for b in ballots):
        message = f"{counted(outside, 'verdict')} on codes outside these codings left out."
        notes.append(Note("unused_verdicts", outside, message))
    return Votes(sorted(auditors), ayes, noes, rulings[:-1], covered, inputs, notes)


def _ballots(
    frame: Frame, listed: CodeSets, inputs: list[Input], notes: list[Note]
) -> Iterator[_Ballot]:
    id_at = columns.id_columns(frame)
    verdict_at, auditor_at = _verdict_columns(frame), frame.named(_is_auditor)[:1]
    own = frame.named(lambda name: names.is_one_of("code", name))  # not a "correct code"
    code_at = (own or columns.code_columns(frame, [*id_at, *verdict_at]))[0]
    id_cells, code_cells, *rest = frame.read_exactly([*id_at, code_at, *verdict_at, *auditor_at])
    ids, keep, id_notes = read_ids(frame, id_at, [id_cells], [code_cells])
    notes += id_notes
    if unread := [
        frame.header[p]
        for p in frame.named(bool)
        if p not in (*id_at, *verdict_at)
        and frame.sample(p)
        and all(re.fullmatch(f"(?i){_UPHELD}|{_REJECTED}", c.strip()) for c in frame.sample(p))
    ]:
        message = (
            f"{frame.table.name}: not read: {some(unread, len(unread))}. If it holds verdicts, "
            "put 'verdict' in its name."
        )
        notes.append(Note("unread_columns", len(unread), message))
    rows = np.arange(len(ids.index)) if keep is None else np.flatnonzero(keep)
    if keep is not None:
        code_cells, *rest = (column.where(keep).compact() for column in (code_cells, *rest))
    labels = frame.label(id_at[0]), (frame.label(code_at),)
    inputs.append(Input("audit", frame.table.name, *labels, len(ids.values)))

    lists = frame.split(code_cells, rows)
    codes, entries = lists.of(code_cells)
    about = _locate(listed, ids.where(entries), codes)
    rows = rows[entries]
    for position, column in zip(verdict_at, rest, strict=False):
        votes = _votes(frame, column.where(entries), rows)
        name = frame.label(position) if len(verdict_at) > 1 else ""
        final = _is_final(frame.header[position])
        if not auditor_at:
            yield _Ballot(f"{frame.table.name} {name}".strip(), frame, rows, about, votes, final)
            continue
        who = rest[-1].recoded(arrays.texts([_person(v) for v in rest[-1].values.to_pylist()]))
        for i, auditor in enumerate(who.values.to_pylist()):
            theirs = who.index[entries] == i
            label = f"{auditor or frame.table.name} {name}".strip()
            yield _Ballot(label, frame, rows[theirs], about[theirs], votes[theirs], final)


def _person(name: str) -> str:
    return " ".join(name.split()).title()


def _locate(listed: CodeSets, ids: Column, codes: Column) -> Ints:
    """Where each (id, code) stands among the listed keys, or -1."""
    spellings = codes.values.to_pylist()
    place = {code: i for i, code in enumerate(listed.codes)}
    changes, _ = Speller(place).respell(spellings)
    known = [place.get(s, place.get(changes.get(s, ""), -1)) for s in spellings]
    encounter = arrays.positions(ids.values, listed.ids)[ids.index]
    code = np.array(known, np.int32)[codes.index]
    return listed.find(codesets.pack(listed.ids, listed.codes, encounter, code))


def _votes(frame: Frame, column: Column, rows: Ints) -> Ints:
    said = [
        arrays.matching(column.values, rf"(?i)^[\s\x{{a0}}']*({words})[\s\x{{a0}}.!]*$")
        for words in (_UPHELD, _REJECTED)
    ]
    unknown = (~(said[0] | said[1] | cells.empty(column.values)))[column.index]
    if unknown.any():
        first = int(unknown.argmax())
        shown = quoted(column[first]) if len(column[first].split()) < 2 else "the text"
        raise frame.error(
            f"{shown} is not a verdict. Write yes if the code is defensible and no "
            "if it is not; Y/N, 1/0, true/false and defensible/rejected also do.",
            int(rows[first]),
        )
    return (said[0].astype(np.int8) - said[1])[column.index]


def _cast(ballot: _Ballot, said: Ints) -> None:
    """Enter a ballot's votes among those of its auditor."""
    cast = (ballot.votes != 0) & (ballot.about >= 0)
    about, votes = ballot.about[cast], ballot.votes[cast]
    earlier = said[about]
    said[about[::-1]] = votes[::-1]
    clash = (said[about] != votes) | (earlier == -votes)
    if clash.any():
        raise ballot.frame.error(
            "this verdict contradicts the same auditor's earlier one on this encounter and code. "
            "Keep one, or name the auditors in an 'auditor' column.",
            int(ballot.rows[cast][clash.argmax()]),
        )


def _require_all(ballots: Sequence[_Ballot], listed: CodeSets, unjudged: Mask) -> None:
    if not unjudged.any():
        return
    lacking = listed.where(unjudged)
    first = sorted(
        (lacking.ids[e].as_py(), lacking.codes[c])
        for e, c in zip(lacking.encounter[:1000], lacking.code[:1000], strict=True)
    )
    shown = ", ".join(f"{quoted(code)} in {quoted(owner)}" for owner, code in first[:3])
    problem = f"{counted(len(lacking.keys), 'code')} without a verdict ({shown})."
    for ballot in ballots:
        blank = np.append(unjudged, False)[ballot.about]
        if blank.any():
            row = int(ballot.rows[blank.argmax()])
            raise ballot.frame.error(f"{problem} Write yes or no for each.", row)
    way_out = "Add them, or if the sheet is a sample of the encounters, add --sampled."
    for ballot in (each for each in ballots if (each.about < 0).any()):
        place = ballot.frame.table.place(ballot.frame.start + ballot.rows[ballot.about.argmin()])
        way_out = (
            f"And {place} is in neither coding: check that a spreadsheet has not changed ids or "
            "codes, as by dropping zeros, and that the sheet was made from these codings."
        )
    raise InputError(f"{ballots[0].frame.table.name}: {problem} They have no row. {way_out}")
