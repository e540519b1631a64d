"""The first screen: a headline, and the questions that a buyer asks. No answer outruns the data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from stylecode.analysis.compare import Comparison
from stylecode.analysis.explain import Explanation
from stylecode.analysis.human_scale import Humans, Second
from stylecode.analysis.leads import Pair, holds_zero, reverses
from stylecode.analysis.report import Findings, Report
from stylecode.analysis.score import Score
from stylecode.core.scale import percent
from stylecode.render.document import span
from stylecode.render.report import cautions, words
from stylecode.render.views import wording
from stylecode.render.views.split import shared_errors

Lead = Literal["real", "probable", "style", "reverses", "coverage", "undecided", "untested"]
LEADS: dict[Lead, str] = {
    "real": "Real",
    "probable": "Probable",
    "style": "May be style",
    "reverses": "Depends on the reference",
    "undecided": "Undecided",
    "untested": "Not tested",
}


@dataclass(frozen=True)
class Answer:
    question: str
    verdict: str
    reasons: Sequence[str] = ()
    by_system: dict[str, list[str]] = field(default_factory=dict)  # warnings


def headline(report: Report) -> list[str]:
    """The decision, and then the sentences that must be read with it."""
    best = report.systems[0].score
    first = _choice(report.comparison, best) if report.comparison else [_alone(best, report)]
    return [*first, *cautions.in_headline(report)]


def answers(report: Report) -> Iterator[Answer]:
    best = report.systems[0]
    yield _best(report)
    if report.comparison:
        yield _lead(report.comparison, best.score)
    yield Answer("Is it level with human coders?", *_humans(report))
    amount, reasons = _error(best)
    yield Answer("How much of its loss is error?", amount, [*reasons, *_shared_errors(best)])
    found, rest = cautions.by_system(report), cautions.in_general(report)
    verdict = "Look into this first." if found else "Nothing that these files show."
    yield Answer("Should anything stop a purchase?", verdict, rest, found)


def lead_of(pairs: Sequence[Pair]) -> Lead:
    """What can be said of all these leads together."""
    if any(pair.p_value is None for pair in pairs):
        return "untested"
    if not all(pair.significant for pair in pairs):
        return "undecided"
    if any(reverses(pair.against) for pair in pairs):
        return "reverses"
    if any(pair.may_be_style for pair in pairs):
        return "style"
    return "probable" if any(holds_zero(pair.interval) for pair in pairs) else "real"


def leaders_pairs(comparison: Comparison) -> list[Pair]:
    return [pair for pair in comparison.pairs if pair.a == comparison.systems[0].name]


def _overall_lead(comparison: Comparison) -> Lead:
    """The leader's, which must hold too on the encounters that all systems answered."""
    lead, common = lead_of(leaders_pairs(comparison)), comparison.shared
    if common is None or lead not in ("real", "probable", "style"):
        return lead
    own = [pair for pair in common.pairs if pair.a == comparison.systems[0].name]
    holds = len(own) == len(comparison.systems) - 1 and all(pair.significant for pair in own)
    return lead if holds else "coverage"


def _any_unjudged(comparison: Comparison) -> bool:
    return any(cautions.unjudged(each.scores[0]) for each in comparison.systems)


def _humans_of(score: Score) -> Humans | None:
    humans = (score.audited or score).humans
    return humans if humans and humans.gap is not None else None


def _alone(score: Score, report: Report) -> str:
    if (humans := _humans_of(score)) is None:
        return (
            f"{score.name} scores {percent(score.metric.value)} out of 100 on "
            f"{words.scored_on(report)}, with no human score to set beside it."
        )
    if humans.verdict == "undecided":
        return f"These data cannot tell whether {score.name} is level with human coders."
    return f"{score.name} is {_STANDS[humans.verdict]} human coders."


_STANDS = {"level": "level with", "behind": "behind", "undecided": "not shown to be level with"}


def _choice(comparison: Comparison, best: Score) -> list[str]:
    name, humans, lead = best.name, _humans_of(best), _overall_lead(comparison)
    count = len(comparison.systems)
    rank, of = ("better", "two") if count == 2 else ("best", count)
    is_settled = comparison.pairs[0].may_be_style is False or (
        words.is_audited(best) and not _any_unjudged(comparison)
    )
    text = {
        "real": f"{name} is the {rank} of the {of} systems"
        if is_settled
        else f"{name} clearly scores highest of the {of} systems",
        "probable": f"{name} scores highest, and its lead is probably more than chance",
        "style": f"{name} scores highest, but its lead may be only style",
        "reverses": f"Which system is {rank} depends on whose coding is the reference",
        "coverage": f"{name} scores highest, but not clearly so where all systems answered",
        "undecided": f"The scores cannot tell which system is {rank}",
        "untested": f"{name} scores highest, but its lead cannot be tested",
    }[lead]
    if humans is None:
        return [f"{text}."]
    stands = f"{_STANDS[humans.verdict]} human coders"
    if lead == "real":
        return [f"{text}, {'and' if humans.verdict == 'level' else 'but'} is {stands}."]
    return [f"{text}.", f"{name if lead in ('reverses', 'undecided') else 'It'} is {stands}."]


def _best(report: Report) -> Answer:
    best, *others = (each.score for each in report.systems)
    metric, on = best.metric, words.scored_on(report)
    if not others:
        likely = f", with a likely range of {span(metric.interval)}" * bool(span(metric.interval))
        verdict = f"{percent(metric.value)} out of 100 on {on}{likely}."
        return Answer("What does it score?", verdict, [words.meaning(best)])
    first = [each.name for each in (best, *others) if each.metric.value == metric.value]
    verb = "scores highest" if len(first) == 1 else "tie"
    verdict = f"{words.named(first)} {verb}, with {percent(metric.value)} out of 100 on {on}."
    about = [f"The next answers are about {best.name}."] * (len(first) > 1)
    return Answer("Which system is best?", verdict, [words.meaning(best), *about])


def _lead(comparison: Comparison, best: Score) -> Answer:
    pairs, lead = leaders_pairs(comparison), _overall_lead(comparison)
    runner_up = comparison.systems[1]
    size = wording.difference(best.metric.value, runner_up.value)
    if size is None:
        return Answer("Is that lead real?", "Unknown.", ["A score is undefined."])
    likely = f" (likely range {span(pairs[0].interval)})" * bool(span(pairs[0].interval))
    reasons = [f"It is {percent(size)} points above {runner_up.name}{likely}."]
    verdict = {
        "real": "Yes, it is more than chance.",
        "probable": "Probably.",
        "style": "It seems more than chance, but may be style.",
        "reverses": "Only against this reference.",
        "coverage": "It may come from unanswered encounters alone.",
        "undecided": "Undecided.",
        "untested": "Unknown: this measure has no test.",
    }[lead]
    reasons += [_doubt(comparison, lead_of(pairs), best), _in_common(comparison)]
    return Answer("Is that lead real?", verdict, list(filter(None, reasons)))


def _doubt(comparison: Comparison, lead: Lead, best: Score) -> str:
    """Why the lead is no more than it is."""
    pairs = leaders_pairs(comparison)
    style = "habits of coding that are neither right nor wrong"
    if lead == "undecided":
        close = [pair for pair in pairs if not pair.significant]
        which = (
            "that" if close == pairs[:1] else f"its lead over {words.named([p.b for p in close])}"
        )
        return f"Chance could explain {which}. {wording.would_settle(close[0].to_settle)}".strip()
    if lead == "reverses":
        other = next(pair.b for pair in pairs if reverses(pair.against))
        return f"With another human team as the reference, {other} is ahead."
    if lead == "style":
        why = (
            "It is not clear against every human team"
            if pairs[0].against
            else "Human coders can differ by as much"
        )
        return f"{why}, so it may only reflect {style}."
    if lead == "probable":
        return (
            "A test finds a lead, but the likely range is more cautious, and still includes none."
        )
    if lead == "untested":
        return ""
    if words.is_audited(best):
        return "Verdicts on the unjudged codes could change it." * _any_unjudged(comparison)
    if pairs[0].against:
        return "It holds whichever human team is the reference."
    is_tested = pairs[0].may_be_style is not None
    return "" if is_tested else f"With one human team only, it may still reflect {style}."


def _in_common(comparison: Comparison) -> str:
    if (common := comparison.shared) is None:
        return ""
    if not common.encounters:
        return "No encounter was answered by every system."
    (first, second, *_), pair = common.systems, common.pairs[0]
    size = percent(wording.difference(first.value, second.value))
    chance = "which is more than chance" if pair.significant else "which could be chance"
    is_same = [first.name, second.name] == [each.name for each in comparison.systems[:2]]
    lead = f"the lead is {size}" if is_same else f"{first.name} is {size} above {second.name}"
    ending = "." if pair.p_value is None else f", {chance}."
    return f"On the {common.encounters:,} that every system answered, {lead}{ending}"


def _humans(report: Report) -> tuple[str, list[str]]:
    score = report.systems[0].score
    if (humans := _humans_of(score)) is None:
        return "Unknown.", [_no_humans(report, score)]
    gap = wording.difference(humans.f1, humans.system_f1) or 0
    low, high = humans.interval.low or 0, humans.interval.high or 0
    theirs, its = ("", "") if score.audited else (" against each other", " against them")
    scores = (
        f"On {words.humans_on(score)}, they score {percent(humans.f1)}{theirs} and it scores "
        f"{percent(humans.system_f1)}{its}"
    )
    if humans.verdict == "behind":
        verdict = f"No, it is {percent(gap)} points behind (likely range {span(humans.interval)})."
        doubt = ["Verdicts on its unjudged codes could narrow that."] * bool(
            cautions.unjudged(score)
        )
        return verdict, [f"{scores}.", *doubt, *_others_level(report)]
    reasons = [f"{scores}, so it stands anywhere from {side(low)} to {side(high)}."]
    if humans.verdict == "level":
        return f"Yes, to within {100 * humans.margin:g} points, or better.", reasons
    settle = wording.would_settle(humans.to_settle)
    return "Undecided.", [*reasons, *filter(None, [settle]), *_others_level(report)]


def _others_level(report: Report) -> list[str]:
    """A system may be level with the humans without being the closest to the reference."""
    found = [(each.score.name, _humans_of(each.score)) for each in report.systems[1:]]
    level = [name for name, humans in found if humans and humans.verdict == "level"]
    verb = "is" if len(level) == 1 else "are"
    return [f"{words.named(level)} {verb} level with them."] if level else []


def side(gap: float) -> str:
    """How far a system is under the humans, in words."""
    return f"{percent(abs(gap))} {'behind' if gap > 0 else 'ahead'}"


def ceiling(score: Score) -> Second | None:
    """The report's only ceiling: from a stated agreement, beside the one score that it bounds."""
    second = score.second
    is_stated = second is not None and second.encounters is None
    return second if is_stated and score.metric.name == "sample_f1" else None


def _no_humans(report: Report, score: Score) -> str:
    if stated := ceiling(score):
        gap = wording.difference(stated.ceiling, score.metric.value) or 0
        return (
            "No second team coded these encounters. Coders who agree on "
            f"{percent(stated.jaccard)}% of codes, as was stated, can score at most "
            f"{percent(stated.ceiling)} against each other. It is {percent(abs(gap))} points "
            f"{'under' if gap >= 0 else 'over'} that ceiling."
        )
    if len(report.humans) < 2:
        return (
            "Human coders do not score 100 against each other. To know what they would score, a "
            "second team has to code some of these encounters."
        )
    if any(note.kind == "unjudged_team" for note in report.notes):
        return "The audit did not judge all of the second team's codes, so that team has no score."
    if score.audited and score.humans:
        return "No audited encounter was coded by a second team."
    return "It is one of the human codings, so it cannot be set beside them."


def _error(system: Findings) -> tuple[str, list[str]]:
    explanation = system.by_audit or system.explanation
    on = words.explained_on(explanation)
    if not any(explanation.codes.values()):
        return f"It does not differ from the reference on {on}.", []
    if system.by_audit is None:
        return "Unknown without an audit.", [_unaudited(explanation)]
    shares = words.faults(explanation)
    rest = {
        "gold_error": "{}% is the reference's errors",
        "style": "{}% is style, where the auditor accepts either coding",
        "unsettled": "{}% is not settled by the audit",
    }
    said = [text.format(shares[part]) for part, text in rest.items() if part in shares]
    if not shares.get("system_error"):
        amount = "under 1%" if "system_error" in shares else "none"
        verdict = f"The audit shows {amount} to be its own error, on {on}."
        return verdict, [f"Of its difference from the reference, {words.listed(said)}."]
    verdict = (
        f"{'At least ' * ('unsettled' in shares)}{shares['system_error']}% of its "
        f"difference from the reference, on {on}."
    )
    return verdict, [f"Another {words.listed(said)}."] if said else []


def _shared_errors(system: Findings) -> list[str]:
    """These are no difference from the reference, and yet they lower the audited score."""
    audit = system.by_audit.audit if system.by_audit else None
    said = shared_errors(audit.both, audit.graded) if audit and audit.both else ""
    return [f"Besides, it and the reference both {said}."] if said else []


def _unaudited(explanation: Explanation) -> str:
    points = words.causes(explanation)
    contested = sum(points.get(f"contested_{each}", 0) for each in ("extra", "missed"))
    text = (
        f"It loses {percent(words.loss(explanation))} points by differing from the reference, "
        "which is not always an error."
    )
    sided = f" On {percent(contested)} of them, another human team sides with it."
    return text + sided * bool(contested)
