"""Auditors' verdicts, as typed, to one verdict on each code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylecode.core import arrays
from stylecode.core.arrays import Ints, Mask
from stylecode.core.audit import Audit, Verdict
from stylecode.core.codesets import CodeSets
from stylecode.core.column import Column
from stylecode.errors import quoted
from stylecode.read.request import Ballot

_WORDS = {
    Verdict.UNJUDGED: r"|-+|#?n/?a|nan|none|null|<na>",
    Verdict.WRONG: (
        r"n|no|0|0[.,]0+|f|false|reject(ed)?|(not|non|in)[ _-]?(defensible|correct|valid)|wrong"
        r"|error|disagree"
    ),
    Verdict.YES: (
        r"y|yes|1|1[.,]0+|t|true|defensible|upheld|uphold|accept(ed)?|correct|ok|keep|valid|agree"
    ),
    Verdict.OPTIONAL: r"optional|opt",
    Verdict.REQUIRED: r"required|req|mandatory",
}
_is_either = re.compile(r"either[\s_#(-]*(\d{1,3})?\)?").fullmatch
# A mark is a Verdict in its low bits, and above them the number of an `either`.
_BITS = 3
_VERDICT = (1 << _BITS) - 1


@dataclass(frozen=True, eq=False)
class Placed:
    """A ballot, and for each of its entries where it stands among the listed codes, or -1."""

    ballot: Ballot
    at: Ints


def vote(
    placed: Sequence[Placed], listed: CodeSets, by_human: Mask, by_anyone: Mask
) -> tuple[Audit, Mask]:
    """Count the ballots. The masks say which of the listed codes the study's codings gave.

    A code is wrong if more call it so than accept it. Else it is required, or one of a choice, if
    most say so. A final verdict overrides the vote. Beside the audit come the codes whose blank row
    was taken as added.
    """
    voting = [each for each in placed if not each.ballot.is_final] or placed
    finals = [each for each in placed if each.ballot.is_final and voting is not placed]
    own: dict[str, list[Placed]] = {}
    for each in voting:
        own.setdefault(each.ballot.auditor, []).append(each)
    marks = {auditor: _cast(ballots, listed) for auditor, ballots in own.items()}
    added = _require_added_rows(marks, own, listed, by_anyone & ~_appended(voting, by_human))
    marks = {auditor: said for auditor, said in marks.items() if said.any()}

    votes = np.zeros((len(Verdict), len(listed.keys)), np.int16)
    present = np.zeros(len(listed), np.int16)
    first = np.full(len(listed.keys), len(listed.keys), np.int32)
    for said in marks.values():
        for verdict in list(Verdict)[1:]:
            votes[verdict] += (said & _VERDICT) == verdict
        present += listed.where(said > 0).sizes > 0
        at, leaders = _choices(listed, said & _VERDICT, said)
        first[at] = np.minimum(first[at], leaders)
    ayes, noes = votes[Verdict.YES :].sum(axis=0, dtype=np.int16), votes[Verdict.WRONG].copy()
    # An auditor who went through an encounter and did not add a code does not hold it required.
    voters = np.where(by_human, ayes + noes, np.repeat(present, listed.sizes))
    verdicts = _decided(votes, ayes, voters)

    final = _cast(finals, listed)
    ruled = final > 0
    verdicts[ruled] = final[ruled] & _VERDICT
    at, leaders = _choices(listed, final & _VERDICT, final)
    first[at] = leaders
    choices = np.full(len(listed.keys), -1, np.int32)
    at, leaders = _choices(listed, verdicts, first)
    choices[at] = listed.having(listed.keys[leaders]).code
    comments = _comments(placed, len(listed.keys))
    auditors = tuple(sorted(marks))
    return Audit(listed, auditors, False, verdicts, choices, ayes, noes, ruled, comments), added


def _decided(votes: Ints, ayes: Ints, voters: Ints) -> Ints:
    """Each code's Verdict. Later rules override earlier ones."""
    verdicts = np.where(ayes > 0, np.int8(Verdict.YES), np.int8(Verdict.UNJUDGED))
    dispensable = votes[Verdict.OPTIONAL] + votes[Verdict.EITHER] > 0
    verdicts[dispensable & (2 * votes[Verdict.YES] <= ayes)] = Verdict.OPTIONAL
    verdicts[2 * votes[Verdict.EITHER] > voters] = Verdict.EITHER
    verdicts[2 * votes[Verdict.REQUIRED] > voters] = Verdict.REQUIRED
    verdicts[votes[Verdict.WRONG] > ayes] = Verdict.WRONG
    return verdicts


def _choices(listed: CodeSets, verdicts: Ints, labels: Ints) -> tuple[Ints, Ints]:
    """Where each `either` stands, and where the first with its encounter and label does."""
    at = np.flatnonzero(verdicts == Verdict.EITHER)
    groups = listed.having(listed.keys[at]).encounter.astype(np.int64) << 32 | labels[at]
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    return at, at[first[group]]


def _mark(typed: str) -> int:
    """The mark for a verdict as it was typed, or -1."""
    word = typed.lower().strip("'.! \t\r\n\xa0")
    if either := _is_either(word):
        return Verdict.EITHER | int(either[1] or 1) << _BITS
    return next((verdict for verdict, words in _WORDS.items() if re.fullmatch(words, word)), -1)


def _marks(ballot: Ballot) -> Ints:
    column = ballot.verdicts
    marks: Ints = np.array(list(map(_mark, column.values.to_pylist())), np.int16)[column.index]
    if (marks < 0).any():
        first = int(marks.argmin())
        shown = quoted(column[first]) if len(column[first].split()) < 2 else "the text"
        raise ballot.error(
            f"{shown} is not a verdict. Write required, optional, either or wrong; or yes or no.",
            first,
        )
    return marks


def _cast(ballots: Sequence[Placed], listed: CodeSets) -> Ints:
    """One auditor's mark on each listed code."""
    said = np.zeros(len(listed.keys), np.int16)
    for each in ballots:
        marks = _marks(each.ballot)
        cast = (marks > 0) & (each.at >= 0)
        at, marks = each.at[cast], marks[cast]
        earlier = said[at]
        said[at[::-1]] = marks[::-1]  # of a repeated row, the first stays
        clash = (said[at] != marks) | ((earlier > 0) & (earlier != marks))
        if clash.any():
            raise each.ballot.error(
                "this verdict contradicts the same auditor's earlier one on this encounter and "
                "code. Keep one, or name the auditors in an 'auditor' column.",
                int(np.flatnonzero(cast)[clash.argmax()]),
            )
    return said


def _appended(placed: Sequence[Placed], by_human: Mask) -> Mask:
    """The listed codes whose blank row stands apart from the other rows of its encounter.

    A worksheet keeps each encounter's rows together, so the auditor added these, even if a system
    that was not on the sheet has the code. A sheet that was sorted otherwise shows nothing.
    """
    found = np.zeros(len(by_human) + 1, np.bool_)
    for each in placed:
        if (is_blank := _is_blank(each.ballot)).any():
            encounter = each.ballot.ids.index
            run = np.cumsum(np.diff(encounter, prepend=-1) != 0)
            _, first, own = np.unique(encounter, return_index=True, return_inverse=True)
            is_apart = run != run[first][own]
            if not np.append(by_human, False)[each.at[is_apart]].any():
                found[each.at[is_apart & is_blank]] = True
    return found[:-1]


def _is_blank(ballot: Ballot) -> Mask:
    is_blank: Mask = arrays.matching(ballot.verdicts.values, r"^[\s\x{a0}]*$")[
        ballot.verdicts.index
    ]
    return is_blank


def _require_added_rows(
    marks: dict[str, Ints], ballots: dict[str, list[Placed]], listed: CodeSets, by_anyone: Mask
) -> Mask:
    """Mark as required each row that an auditor added and left blank, and say which they are.

    The sheet may also list the codes of a coding that is not in this study. So a blank row is not
    taken as added where another auditor judged it otherwise, or where the work is unfinished.
    """
    added = np.zeros(len(listed.keys), np.bool_)
    if by_anyone.all():
        return added
    could_be_added = ~by_anyone
    for said in marks.values():
        could_be_added &= (said == Verdict.UNJUDGED) | (said == Verdict.REQUIRED)
    for auditor, said in marks.items():
        blank = np.zeros(len(listed.keys) + 1, np.bool_)
        for each in ballots[auditor]:
            blank[each.at[_is_blank(each.ballot)]] = True
        blank = blank[:-1] & (said == Verdict.UNJUDGED)
        unfinished = listed.where(blank & by_anyone).sizes > 0
        if unfinished.any() or not said.any():
            unfinished |= listed.where(said > 0).sizes == 0
        own = blank & could_be_added & ~np.repeat(unfinished, listed.sizes)
        said[own] = Verdict.REQUIRED
        added |= own
    return added


def _comments(placed: Sequence[Placed], size: int) -> Column:
    """Beside each listed code, what the auditors wrote about it."""
    found: dict[int, dict[str, None]] = {}
    for each in placed:
        if (column := each.ballot.comments) is not None:
            texts = [" ".join(text.split()) for text in column.values.to_pylist()]
            written = np.array(list(map(bool, texts)), np.bool_)[column.index] & (each.at >= 0)
            for at, text in zip(each.at[written].tolist(), column.index[written], strict=True):
                found.setdefault(at, {})[texts[text]] = None
    index = np.zeros(size, np.int32)
    index[list(found)] = np.arange(1, len(found) + 1)
    return Column(arrays.texts(["", *(" / ".join(texts) for texts in found.values())]), index)
