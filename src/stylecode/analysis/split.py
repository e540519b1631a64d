"""Error and style, as shares of the disagreement between two teams.

Take the mean Jaccard again without the codes that an audit rejected. The error share is
(after - before) / (1 - before), and the style share is the rest.

That understates error. Removing a wrong code does not add the right one, so a plain miscode ({a}
against {b}, b rejected) counts wholly as style. With an audit at hand, the style share is therefore
divided: `upheld_share` lies in encounters where every code was upheld, and `residual_share` in
encounters that had an error.
"""

from dataclasses import dataclass, field

from stylecode.analysis.ceiling import ceiling_of
from stylecode.core.interval import Interval
from stylecode.core.result import Result
from stylecode.core.scale import EPSILON


@dataclass(frozen=True)
class Disputed:
    """Codes that one team gave and the other did not."""

    codes: int
    rejected: int
    upheld: int
    rejected_share: float | None


@dataclass(frozen=True)
class Team:
    name: str
    codes: int
    rejected: int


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
    jaccard_after: float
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
    jaccard_before: float
    jaccard_after: float
    ceiling_before: float
    ceiling_after: float
    error_share: float | None
    style_share: float | None
    caution: str
    upheld_share: float | None = None
    residual_share: float | None = None
    intervals: dict[str, Interval] = field(default_factory=dict)  # by the name of the figure
    disputed: Disputed | None = None
    teams: tuple[Team, ...] = ()
    auditors: Auditors | None = None
    errors: tuple[Frequent, ...] = ()
    upheld_disagreements: tuple[Frequent, ...] = ()  # in encounters with no error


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
