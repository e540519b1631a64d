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
        f"Then run: stylecode split A B --audit {result.path or 'FILE'}"
    )
