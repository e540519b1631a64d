"""The report's plain words for the other commands' terms, and how it rounds parts of a whole."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

from stylecode.analysis.explain import Explanation
from stylecode.analysis.groups import GroupTest
from stylecode.analysis.report import Report
from stylecode.analysis.score import Score
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.views import wording
from stylecode.render.views.explain import KIND_NAMES

CAUSES = {
    "unanswered": "Unanswered encounters",
    "contested_extra": "Extra codes that another team gave too",
    "contested_missed": "Missed codes that another team left out too",
    "near_miss": "Near misses",
    **{
        f"{side}_{kind}": f"{side.title()} {name}"
        for side in ("extra", "missed")
        for kind, name in KIND_NAMES.items()
    },
    "extra_other": "Other extra codes",
    "missed_other": "Other missed codes",
}
_ONE_CODE = {
    "contested_extra": "extra, but another team gave it too",
    "contested_missed": "missed, but another team left it out too",
    "near_miss": "near miss",
}
FAULTS = {
    "system_error": "Its own errors",
    "gold_error": "The reference's errors",
    "style": "Style",
    "unsettled": "Unsettled",
}
ROLES = {"gold": "Reference", "pred": "System", "second": "Human team", "audit": "Audit"}
_MEASURES = {
    "exact_match": "the share of encounters with every code right",
    "principal": "the share of encounters with the same first-listed code as the reference",
    "units": "the share of procedure lines with the same units as the reference",
    "visit_level": "the share of visits at the same level as the reference",
    "answered": "the share of encounters that the system answered",
}


def day(report: Report) -> str:
    made = date.fromisoformat(report.date)
    return f"{made.day} {made:%B %Y}"


def listed(items: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def named(names: Sequence[str], last: str = "and") -> str:
    """One or two names, or else their number, since names can be long."""
    return listed(names, last) if len(names) < 3 else counted(len(names), "system")


def is_audited(score: Score) -> bool:
    return score.metric.name.startswith("audited_")


def is_usual(score: Score) -> bool:
    """Whether the score that leads is the mean F1 of the encounters, audited or not."""
    return score.metric.name.endswith("sample_f1")


def scored_on(report: Report) -> str:
    """The encounters of the score that leads."""
    sizes = [each.score.metric.encounters for each in report.systems]
    noun = "audited encounter" if is_audited(report.systems[0].score) else "encounter"
    return "up to " * (min(sizes) < max(sizes)) + counted(max(sizes), noun)


def humans_on(score: Score) -> str:
    """The encounters on which a system is set beside the humans."""
    humans = (score.audited or score).humans
    noun = "audited encounter" if score.audited else "encounter"
    return f"the {counted(humans.encounters if humans else 0, noun)} that humans coded twice"


def explained_on(explanation: Explanation) -> str:
    audit, kind = explanation.audit, ""
    if audit and audit.encounters == explanation.encounters:
        kind = "disputed " if audit.disputed_only else "audited "
    return counted(explanation.encounters, f"{kind}encounter")


def meaning(score: Score) -> str:
    """What the score that leads is."""
    target = "what the auditor accepts" if is_audited(score) else "the reference coding"
    if is_usual(score):
        return (
            f"A score says how closely a system's codes match {target}, from 0 (no code in common) "
            "to 100 (the same codes on every encounter)."
        )
    if said := _MEASURES.get(score.metric.name.removeprefix("audited_")):
        return f"The score is {said}, out of 100."
    return f"The score is the measure called {score.metric.label}, out of 100, against {target}."


def loss(explanation: Explanation) -> float:
    """100 less the score as it is printed."""
    return wording.difference(1, explanation.f1) or 0


def apportioned(parts: Mapping[str, float], total: float, unit: float) -> dict[str, float]:
    """The parts in whole units that add up to `total`, by the largest remainders."""
    whole, count = sum(parts.values()), round(total / unit)
    exact = {key: count * part / whole if whole else 0 for key, part in parts.items()}
    found = {key: int(value + 1e-9) for key, value in exact.items()}
    for key in sorted(exact, key=lambda key: found[key] - exact[key])[
        : count - sum(found.values())
    ]:
        found[key] += 1
    return {key: value * unit for key, value in found.items()}


def causes(explanation: Explanation) -> dict[str, float]:
    """The points of each cause that has any code, the costliest first."""
    costs = {cause: cost for cause, cost in explanation.causes.items() if explanation.codes[cause]}
    ordered = dict(sorted(costs.items(), key=lambda item: -item[1]))
    return apportioned(ordered, loss(explanation), 0.001)


def faults(explanation: Explanation) -> dict[str, int]:
    """By the audit, the percent of the loss that each part is. Those without a code are absent."""
    audit = explanation.audit
    parts = {part: getattr(audit, part) for part in FAULTS if audit and audit.codes[part]}
    return {part: int(share) for part, share in apportioned(parts, 100, 1).items()} if parts else {}


def line_causes(causes: Mapping[str, str]) -> str:
    """Why systems lose points on one code of one encounter."""
    said = (_ONE_CODE.get(cause, cause.partition("_")[0]) for cause in causes.values())
    return "; ".join(dict.fromkeys(said)).capitalize()


def groups(test: GroupTest) -> str:
    if test.p_value is None:
        return "There are too few groups to compare."
    found = "differ by more than chance" if test.significant else "show no clear difference"
    if (trend := test.trend) is None:
        return f"The groups {found}."
    if not trend.significant:
        return f"The {trend.period}s {found}, and there is no clear trend."
    change = f"{'rises' if trend.slope > 0 else 'falls'} by about {100 * abs(trend.slope):.2g}"
    return f"The score {change} points a {trend.period}, which is more than chance."


def share(value: float | None) -> str:
    return "\N{EN DASH}" if value is None else f"{percent(value)}%"


def plain(note: str) -> str:
    """A note without the command line's terms."""
    note = re.sub(r"(?<!\S)--([a-z-]+)", "the \u201c\\1\u201d setting", note)
    return re.sub(r"(?<= )gold(?=[ ':,]|\.(?!\w))", "the reference", note)
