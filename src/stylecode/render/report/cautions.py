"""What a buyer must know whatever the score: risks in the claims, and settings that move it."""

from collections.abc import Iterator

from stylecode.analysis.explain import Validity
from stylecode.analysis.report import Report
from stylecode.analysis.score import Score
from stylecode.core.interval import Interval
from stylecode.core.result import settings_of
from stylecode.errors import counted
from stylecode.measures.humans import MARGIN
from stylecode.render.formats import QUIET
from stylecode.render.report import words

DOUBTFUL = 0.9  # a share of matching claim fields is a caution if its whole interval is under this
FEWEST = 10  # encounters, or clusters, for which the intervals are known to hold
_TOLD = 2
_LEVELS = {
    "category": "Only the first three characters of each diagnosis were compared",
    "chapter": "Only the chapter of each diagnosis was compared",
}
# By their key in the signature, where they are absent by default.
_SETTINGS = {
    "listed": "Only the encounters on a chosen list count.",
    "where": "Only some rows of the files were read, by a filter.",
    "threshold": "A system's codes count only above a chosen confidence.",
    "top_k": "Only a fixed number of a system's likeliest codes count on each encounter.",
    "extract": "Codes were picked out of free text.",
}


def unjudged(score: Score) -> int:
    return score.audited.unjudged if score.audited else 0


def in_headline(report: Report) -> Iterator[str]:
    scores = [each.score for each in report.systems]
    if names := [s.name for s in scores if s.visit_levels and s.visit_levels.leans == "over"]:
        verb = "leans" if len(names) == 1 else "lean"
        yield f"{words.named(names)} {verb} to higher visit levels."
    if names := [score.name for score in scores if score.shared]:
        yield f"{words.named(names)} left encounters unanswered."
    if any(map(unjudged, scores)):
        yield "Codes that the audit did not judge count as wrong."


def by_system(report: Report) -> dict[str, list[str]]:
    """What should give a buyer pause, the gravest first.

    Most systems give some invalid codes. So that these do not bury the rest, only the first two
    systems that do have a sentence on them, and the scorecard has them all.
    """
    found = {each.score.name: said for each in report.systems if (said := _of(each.score))}
    for name, sentence in list(_invalid(report).items())[:_TOLD]:
        found.setdefault(name, []).append(sentence)
    return found


def _of(score: Score) -> list[str]:
    said = [*_visit_levels(score)]
    if score.shared:
        lacking = score.encounters - score.shared.encounters
        said.append(
            f"It left {lacking:,} of {counted(score.encounters, 'encounter')} unanswered, and "
            "those count as having no codes."
        )
    if unjudged(score):
        said.append(
            f"The audit did not judge {unjudged(score):,} of its codes. They count as "
            "wrong, so its score may be too low."
        )
    return [*said, *_claim_fields(score)]


def _visit_levels(score: Score) -> Iterator[str]:
    if (levels := score.visit_levels) and levels.leans:
        risk = "upcoding" if levels.leans == "over" else "undercoding"
        yield (
            f"Possible {risk}: its visit level is above the reference's in {levels.over:,} of "
            f"{counted(levels.encounters, 'visit')} and below in {levels.under:,}, which is more "
            "than chance."
        )


def _is_doubtful(interval: Interval) -> bool:
    return interval.high is not None and interval.high < DOUBTFUL


def _claim_fields(score: Score) -> Iterator[str]:
    if (first := score.principal) and _is_doubtful(first.interval):
        others = round(first.encounters * (1 - (first.accuracy or 0)))
        yield f"Its first-listed code differs in {others:,} of {first.encounters:,} encounters."
    if (marks := score.modifiers) and _is_doubtful(marks.interval):
        yield f"It drops {counted(marks.dropped, 'modifier')} and adds {marks.added or 'none'}."
    if (units := score.units) and _is_doubtful(units.interval):
        yield (
            f"It has more units on {units.over:,} of {counted(units.lines, 'line')}, and fewer on "
            f"{units.under:,}."
        )


def _invalid(report: Report) -> dict[str, str]:
    found = {each.score.name: each.validity for each in report.systems}
    return {name: said for name, own in found.items() if own and (said := _validity(own))}


def _validity(found: Validity) -> str:
    edition = "it" if found.not_in_table else found.title
    faults = {
        f"not in {found.title}": found.not_in_table,
        f"too short to bill in {edition}": found.not_billable,
    }
    said = [f"{n:,} {'is' if n == 1 else 'are'} {what}" for what, n in faults.items() if n]
    return f"Of its {found.checked:,} checked codes, {words.listed(said)}." if said else ""


def in_general(report: Report) -> list[str]:
    """What else was checked, and what could not be."""
    scores = [each.score for each in report.systems]
    said = [] if any(score.shared for score in scores) else ["Every encounter was answered."]
    if settings_of(report.signature).get("encounters") == "shared":
        said = ["Unanswered encounters were left out, and so not checked."]
    if (others := len(_invalid(report)) - _TOLD) > 0:
        said.insert(
            0, f"The scorecard shows codes with these faults for {counted(others, 'more system')}."
        )
    if not any(each.validity for each in report.systems):
        said.append("Whether the codes can be billed was not checked.")
    without = [score.name for score in scores if score.visit_levels is None]
    if len(without) == len(scores):
        said.append("Upcoding of visits was not checked: there are no visit levels to compare.")
    elif without:
        said.append(f"{words.named(without)} had no visit levels to check.")
    elif not any(score.visit_levels and score.visit_levels.leans for score in scores):
        said.append("Visit levels show no clear lean, up or down.")
    return said


def settings(report: Report) -> list[str]:
    """Each choice that loosens the score or narrows what it covers, and too small a sample."""
    signed, score = settings_of(report.signature), report.systems[0].score
    said = []
    if level := _LEVELS.get(signed["level"]):
        said.append(f"{level}, which is more lenient than comparing whole codes.")
        said += ["The audit's findings are on whole codes."] * ("audit" in signed)
    if signed["codes"] != "all":
        said.append(
            "Only the codes on a chosen list count, and each score covers only the encounters in "
            "which either side has one."
        )
    if signed["encounters"] == "shared":
        said.append(
            "Only encounters that every file has count, so an unanswered one costs nothing."
        )
    said += [text for key, text in _SETTINGS.items() if key in signed]
    if not words.is_usual(score):
        said.append(
            f"Systems are ranked by {score.metric.label}. Lost points, and any comparison with "
            "human coders, are by how closely all the codes of each encounter match."
        )
    if "parity" in signed:
        said.append(
            f"A gap to human coders of under {signed['parity']} points counts as level, where the "
            f"usual margin is {100 * MARGIN:g}."
        )
    if signed.get("cluster") == "none":
        said.append("A patient's visits count as unrelated, which can make ranges too narrow.")
    if any(note.kind == "disputed_only" for note in report.notes):
        said.append("The audit covers only disputed encounters, so it gives no score of its own.")
    if min(score.metric.encounters, score.clusters.count if score.clusters else FEWEST) < FEWEST:
        said.append("The sample is too small for the likely ranges to be relied on.")
    return said


def notes(report: Report) -> list[str]:
    """What was left out or assumed in reading, in plain words."""
    told = (words.plain(note.message) for note in report.notes if note.kind not in QUIET)
    return list(dict.fromkeys(told))
