"""Error and style, as shares of the disagreement between coders: the result of `split`.

`parts` is the split to quote. The paper's formula stands beside it: take the mean Jaccard again
without the codes that an audit rejected, and `error_share` is (after - before) / (1 - before). That
understates error, since removing a wrong code does not add the right one.

This module needs no numpy, so that two figures alone are split at once. `disagreement` measures.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from stylecode.analysis.ceiling import ceiling_of
from stylecode.core.interval import Interval
from stylecode.core.result import Result
from stylecode.core.scale import EPSILON

if TYPE_CHECKING:
    from stylecode.core.study import Clusters


@dataclass(frozen=True)
class Parts:
    """Shares of the disagreement, which add up to 1. They are None where there is none."""

    error: float | None  # a wrong code given, or a required one left out
    style: float | None  # right either way
    unsettled: float | None  # style or an omission: a plain yes does not say which


@dataclass(frozen=True)
class SharedErrors:
    """Errors that both of two codings made. They cost no agreement."""

    wrong: int
    missed: int


@dataclass(frozen=True)
class Habit:
    """What one coder does about an open decision."""

    coder: str
    encounters: int  # of the decision's, those that this coder saw
    gave: dict[str, int]  # how often each code
    gave_none: int


@dataclass(frozen=True)
class Decision:
    """Something that the auditor left open: a choice of codes, or a category's optional codes."""

    kind: Literal["choice", "optional"]
    name: str  # "K59.00 or K59.09", or the category
    description: str
    codes: tuple[str, ...]
    encounters: int
    disputed: int  # the encounters in which the coders decided it differently
    habits: tuple[Habit, ...]


@dataclass(frozen=True)
class Mistake:
    """A wrong code that a coder gave, a needed one left out, or the one in place of the other."""

    coder: str
    wrong: str | None
    right: str | None  # a code, or a choice such as "K59.00 or K59.09"
    count: int
    wrong_description: str
    right_description: str


@dataclass(frozen=True)
class Disputed:
    """Codes that one team gave and the other did not. More teams are counted pair by pair."""

    codes: int
    rejected: int
    upheld: int
    rejected_share: float | None


@dataclass(frozen=True)
class Team:
    name: str
    codes: int
    rejected: int
    missed: int | None  # required codes and choices left out; None under a yes/no audit


@dataclass(frozen=True)
class Frequent:
    """A code, and how often it came from each team alone and from both."""

    code: str
    description: str
    count: int
    only_a: int
    only_b: int
    both: int


@dataclass(frozen=True)
class Reading:
    """The paper's formula, under one way to count the votes."""

    jaccard_after: float | None
    error_share: float | None
    upheld_share: float | None
    residual_share: float | None
    disputed: Disputed


@dataclass(frozen=True)
class Auditors:
    names: tuple[str, ...]
    codes: int  # judged by two or more
    agreement: float | None  # the share of pairs of verdicts that agree
    alpha: float | None
    ties: int
    strictest: Reading  # one rejection rejects
    most_lenient: Reading  # one vote to uphold upholds


@dataclass(frozen=True, kw_only=True)
class Split(Result):
    encounters: int | None = None
    parts: Parts | None = None  # None from two figures alone
    graded: bool = False  # the verdicts say more than yes or no
    disputed_only: bool = False  # the sheet lists only the encounters with a disagreement
    both: SharedErrors | None = None  # None from such a sheet, as are the figures "after"
    jaccard_before: float
    jaccard_after: float | None
    ceiling_before: float
    ceiling_after: float | None
    error_share: float | None
    style_share: float | None
    caution: str
    upheld_share: float | None = None  # of `style_share`: in encounters with no rejected code
    residual_share: float | None = None  # the rest of it
    intervals: dict[str, Interval] = field(default_factory=dict)  # by the name of the figure
    clusters: Clusters | None = None
    disputed: Disputed | None = None
    teams: tuple[Team, ...] = ()
    auditors: Auditors | None = None
    decisions: tuple[Decision, ...] = ()  # the most frequent first, as in all these lists
    mistakes: tuple[Mistake, ...] = ()
    # Between two teams:
    errors: tuple[Frequent, ...] = ()  # the rejected codes
    upheld_disagreements: tuple[Frequent, ...] = ()  # in encounters with no rejected code


def error_share(before: float, after: float) -> float | None:
    """Negative if the audit mostly rejects shared codes, and undefined at perfect agreement."""
    return None if 1 - before < EPSILON else (after - before) / (1 - before)


def _caution(share: float | None) -> str:
    if share is None:
        return "The teams agree on every code, so the shares of their disagreement are undefined."
    if share < -EPSILON:
        return "The error share is negative: the audit mostly rejected codes that the teams share."
    return (
        "The error share is a low estimate. Removing a wrong code does not add the right one, so "
        "where one team miscoded, the two still disagree afterwards."
    )


def two_way(before: float, after: float) -> Split:
    share = error_share(before, after)
    return Split(
        jaccard_before=before,
        jaccard_after=after,
        ceiling_before=ceiling_of(before),
        ceiling_after=ceiling_of(after),
        error_share=share,
        style_share=None if share is None else 1 - share,
        caution=_caution(share),
    )
