"""The systems and the humans side by side. Each panel has one set of encounters, and names it."""

from collections.abc import Iterator
from dataclasses import dataclass

from stylecode.analysis.explain import Validity
from stylecode.analysis.human_scale import Humans
from stylecode.analysis.report import Report
from stylecode.analysis.score import Score
from stylecode.core.interval import Interval
from stylecode.core.scale import EPSILON, percent
from stylecode.errors import counted
from stylecode.render.document import span
from stylecode.render.report import answers, charts, words
from stylecode.render.views import wording


@dataclass(frozen=True)
class Mark:
    value: float | None
    interval: Interval


@dataclass(frozen=True)
class Panel:
    title: str
    on: str  # its encounters
    systems: list[Mark | None]
    humans: Mark | None = None  # or the ceiling


@dataclass(frozen=True)
class Card:
    panels: list[Panel]
    axis: charts.Axis
    verdicts: list[tuple[str, str]]  # of each system beside the humans, and its gap; or empty
    humans: str  # the name of the last row, if there is one


def card(report: Report) -> Card:
    scores = [each.score for each in report.systems]
    beside = [(score.audited or score).humans for score in scores]
    title = "Audited score" if words.is_audited(scores[0]) else "Score against the reference"
    if not words.is_usual(scores[0]):
        title = scores[0].metric.label[0].upper() + scores[0].metric.label[1:]
    marks: list[Mark | None] = [Mark(s.metric.value, s.metric.interval) for s in scores]
    stated = answers.ceiling(scores[0])
    ceiling = Mark(stated.ceiling, Interval()) if stated else None
    panels = [Panel(title, words.scored_on(report), marks, ceiling)]
    verdicts, last = [], "Ceiling for human coders" if stated else ""
    for score, humans in zip(scores, beside, strict=True):
        if humans is None or last:
            continue
        theirs, last = Mark(humans.f1, humans.f1_interval), "Human coders"
        verdicts = list(map(_verdict, beside))
        if all(map(_is_same, scores, beside)):
            panels = [Panel(title, panels[0].on, marks, theirs)]
        else:
            own = [Mark(h.system_f1, h.system_interval) if h else None for h in beside]
            second = "Audited score" if score.audited else "Score against all human teams"
            panels.append(Panel(second, words.humans_on(score), own, theirs))
    shown = [mark for panel in panels for mark in (*panel.systems, panel.humans) if mark]
    axis = charts.axis([mark.interval for mark in shown], [1, *(mark.value for mark in shown)])
    return Card(panels, axis, verdicts, last)


def _is_same(score: Score, humans: Humans | None) -> bool:
    """Whether the score beside the humans is the one that leads, on the same encounters."""
    if humans is None or humans.encounters != score.metric.encounters or not words.is_usual(score):
        return False
    return abs((humans.system_f1 or 0) - (score.metric.value or 0)) < EPSILON


def _verdict(humans: Humans | None) -> tuple[str, str]:
    gap = wording.difference(humans.f1, humans.system_f1) if humans else None
    if humans is None or gap is None:
        return "Not compared", ""
    if humans.verdict == "behind":
        return "Behind", f"by {percent(gap)} ({span(humans.interval)})"
    stands = answers.side(gap) if gap else "the same score"
    if settling := humans.to_settle:
        stands += f"; about {settling.encounters:,} encounters in all may settle it"
    return humans.verdict.title(), stands


def details(report: Report) -> dict[str, list[tuple[str, str]]]:
    """Under each title, each system's figure and what it is out of, as far as the files allow."""
    rows = [dict(_claim(each.score)) for each in report.systems]
    scores = [each.score for each in report.systems]
    if any(score.shared for score in scores):
        for row, score in zip(rows, scores, strict=True):
            row["Answered"] = (
                words.share(score.answered),
                f"of {counted(score.encounters, 'encounter')}",
            )
    checked = [each.validity for each in report.systems]
    if any(own and own.not_in_table + own.not_billable for own in checked):
        for row, own in zip(rows, checked, strict=True):
            row |= {"Codes unlisted, or too short to bill": _faulty(own)} if own else {}
    titles = dict.fromkeys(title for row in rows for title in row)
    return {title: [row.get(title, ("\N{EN DASH}", "")) for row in rows] for title in titles}


def _faulty(found: Validity) -> tuple[str, str]:
    return f"{found.not_in_table + found.not_billable:,}", f"of {counted(found.checked, 'code')}"


def _claim(score: Score) -> Iterator[tuple[str, tuple[str, str]]]:
    for part in score.code_systems:
        on = f"on {counted(part.encounters, 'encounter')}"
        yield f"Score on {part.name}", (percent(part.sample.f1), on)
    if first := score.principal:
        on = f"of {counted(first.encounters, 'encounter')}"
        yield "Same first-listed code", (words.share(first.accuracy), on)
    if marks := score.modifiers:
        yield "Same modifiers", (words.share(marks.accuracy), f"of {counted(marks.lines, 'line')}")
    if units := score.units:
        yield "Same units", (words.share(units.accuracy), f"of {counted(units.lines, 'line')}")
    if levels := score.visit_levels:
        on = (
            f"of {counted(levels.in_gold, 'visit')}: {levels.over:,} higher, {levels.under:,} lower"
        )
        yield "Same visit level", (words.share(levels.accuracy), on)
