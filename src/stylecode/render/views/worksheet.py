from collections.abc import Iterator

from stylecode.analysis.worksheet import Worksheet
from stylecode.errors import counted
from stylecode.render.document import Block, grid
from stylecode.render.sheets import VERDICTS


def view(result: Worksheet) -> Iterator[Block]:
    encounters = counted(result.encounters, "disputed " * result.disputed_only + "encounter")
    yield (
        f"{result.path or 'The worksheet'} lists {counted(result.codes, 'code')} from "
        f"{encounters}, and does not show who chose them."
    )
    if result.evenly_by is not None:
        yield (
            f"They were drawn evenly by {result.evenly_by}, so small groups weigh more in the "
            "audited figures than in all your encounters."
        )
    if result.disputed_only:
        yield "This sheet will split the disagreement. It cannot give a system's audited score."
    yield "The auditor gives each code a verdict, and adds a row for any required code it lacks."
    yield grid(["Verdict", "Meaning"], VERDICTS.items(), "ll")
    yield (
        f"Then add --audit {result.path or 'FILE'} to `explain`, `score`, `compare`, `report` or "
        f"`split`{' (there with --sampled)' if result.sample else ''}."
    )
