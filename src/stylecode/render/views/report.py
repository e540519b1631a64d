from collections.abc import Iterator

from stylecode.analysis.report import Findings, Report
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.document import Block, Grid, Heading, grid
from stylecode.render.views import compare as comparison
from stylecode.render.views import explain as loss
from stylecode.render.views import score as scoring
from stylecode.render.views import split as shares
from stylecode.render.views import wording


def finding(result: Report) -> list[str]:
    """The report in two or three sentences."""
    best = result.systems[0]
    score, second = best.score, best.score.second
    lacking = score.encounters - score.shared.encounters if score.shared else 0
    sentences = [
        f"{score.name} scores {percent(score.sample.f1)} out of 100 against the gold coding of "
        + counted(score.encounters, "encounter")
        + (f", with no prediction for {lacking:,} of them." if lacking else ".")
    ]
    if second is None:
        sentences.append("With no second human coding, it is unknown how a person would score.")
    elif score.humans:
        sentences.append(wording.beside_humans(score.name, score.humans))
    if result.comparison:
        sentences.append(comparison.headline(result.comparison))
    elif causes := loss.causes(best.explanation):
        cause = causes[0]
        sentences.append(
            f"The largest loss, {percent(best.explanation.causes[cause])} points, is from "
            f"\u201c{loss.LABELS[cause].lower()}\u201d."
        )
    return sentences


def costliest(system: Findings) -> Grid:
    top = sorted(system.explanation.items, key=lambda item: -item.loss)[:10]
    return loss.items("Code", top, mixed=True)


def worst(system: Findings) -> Grid:
    def listed(codes: tuple[str, ...]) -> str:
        return ", ".join(codes[:12]) + (f" and {len(codes) - 12:,} more" if codes[12:] else "")

    rows = (
        [e.encounter_id, percent(e.f1), listed(e.missed), listed(e.extra)] for e in system.worst
    )
    return grid(["Encounter", "F1", "Missed", "Extra"], rows, "lrll")


def view(result: Report) -> Iterator[Block]:
    yield " ".join(finding(result))
    for system in result.systems:
        yield Heading(system.score.name)
        yield from scoring.view(system.score)
        yield from loss.view(system.explanation)
        yield grid(["F1", "Encounters"], ((b.f1, b.encounters) for b in system.distribution))
        yield worst(system)
    if result.split:
        yield Heading("Error and style")
        yield from shares.view(result.split)
    if result.comparison:
        yield Heading("Comparison")
        yield from comparison.view(result.comparison)
