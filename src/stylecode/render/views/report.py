"""The report as text: the page's first screen, and then the other commands' views."""

from collections.abc import Iterator

from stylecode.analysis.report import Report
from stylecode.core.scale import percent
from stylecode.render.document import Block, Heading, grid
from stylecode.render.report import answers, cautions
from stylecode.render.views import compare, explain, score, split


def view(result: Report) -> Iterator[Block]:
    yield " ".join(answers.headline(result))
    yield from cautions.settings(result)
    for answer in answers.answers(result):
        warnings = (f"{name}: {' '.join(said)}" for name, said in answer.by_system.items())
        yield " ".join([answer.question, answer.verdict, *warnings, *answer.reasons])
    if result.comparison:
        yield Heading("Comparison")
        yield from compare.view(result.comparison)
    for system in result.systems:
        yield Heading(system.score.name)
        yield from [] if result.comparison else score.view(system.score)
        yield from explain.view(system.explanation)
        if system.worst:
            rows = (
                [each.encounter_id, percent(each.f1), " ".join(each.missed), " ".join(each.extra)]
                for each in system.worst
            )
            yield grid(["Worst encounters", "F1", "Missed", "Extra"], rows, "lrll")
    if result.split:
        yield Heading("Error and style")
        yield from split.view(result.split)
