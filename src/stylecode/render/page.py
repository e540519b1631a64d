"""The report: one HTML page that stands alone, built from the results of the other commands."""

from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from stylecode.analysis.report import Report
from stylecode.core.interval import Interval
from stylecode.core.scale import percent
from stylecode.render import document, formats
from stylecode.render.views import ceiling
from stylecode.render.views import compare as comparison
from stylecode.render.views import explain as loss
from stylecode.render.views import report as findings
from stylecode.render.views import score as scoring
from stylecode.render.views import split as shares


@dataclass(frozen=True)
class Mark:
    """A row of the first chart."""

    label: str
    value: float | None
    interval: Interval
    is_human: bool = False


def _marks(result: Report) -> list[Mark]:
    """With a second team, every mark is on the encounters that both teams coded."""
    scores = [system.score for system in result.systems]
    marks = [
        Mark(score.name, score.second.system_f1, score.second.system_interval)
        if score.second
        else Mark(score.name, score.sample.f1, score.interval)
        for score in scores
    ]
    if (second := scores[0].second) and second.f1 is not None:
        marks.append(Mark("Second human team", second.f1, second.interval, is_human=True))
    return marks


def html(result: Report) -> str:
    environment = Environment(
        loader=PackageLoader("stylecode.render", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "span": document.span, "shown": formats.printable}
    return environment.get_template("page.html").render(
        report=result,
        second=result.systems[0].score.second,
        marks=_marks(result),
        footer=formats.footer(result),
        ceiling=ceiling,
        comparison=comparison,
        findings=findings,
        loss=loss,
        scoring=scoring,
        shares=shares,
    )
