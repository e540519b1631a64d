"""The report: one HTML page that stands alone, built from the results of the other commands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

from jinja2 import Environment, PackageLoader, StrictUndefined

from stylecode import outputs
from stylecode.analysis.findings import Report
from stylecode.analysis.interval import Interval
from stylecode.api.comparing import gather
from stylecode.options import Options, Source
from stylecode.outputs import Target
from stylecode.render import document, formats
from stylecode.render.views import ceiling, comparison, findings, loss, scoring, shares
from stylecode.scale import Typed, percent


@dataclass(frozen=True)
class Mark:
    """A row of the first chart."""

    label: str
    value: float | None
    interval: Interval
    is_human: bool = False


def report(
    gold: Source,
    *preds: Source,
    second: Source = None,
    jaccard: Typed | None = None,
    audit: Source = None,
    sampled: bool = False,
    names: Sequence[str] | None = None,
    output: Target | None = None,
    **options: Unpack[Options],
) -> Report:
    """Score, explain and compare the systems, and write it all to `output` as an HTML page."""
    if output is not None:
        sheets = audit if isinstance(audit, list | tuple) else [audit]
        lists = options.get("codes"), options.get("encounters")
        outputs.refuse_inputs(output, [gold, *preds, second, *sheets, *lists])
    result = gather(gold, preds, second, jaccard, audit, sampled, names, options)
    if output is not None:
        outputs.write(output, html(result))
    return result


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
