from collections.abc import Iterator

from stylecode.analysis.audit import Worksheet
from stylecode.errors import counted
from stylecode.render.document import Block


def view(result: Worksheet) -> Iterator[Block]:
    yield (
        f"{result.path or 'The worksheet'} lists {counted(result.codes, 'code')} from "
        f"{counted(result.encounters, 'encounter')}, and does not show which team chose them."
    )
    yield (
        "Under 'verdict', auditors write yes if the note supports the code and no if it does not. "
        "Then give it to `split` or `report`, with the same two codings and "
        f"--audit {result.path or 'FILE'}{' --sampled' if result.sample else ''}."
    )
