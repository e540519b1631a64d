from collections.abc import Iterator

from stylecode.datasets.folders import Folder
from stylecode.errors import counted
from stylecode.render.document import Block, grid


def view(result: Folder) -> Iterator[Block]:
    if result.encounters is None:
        yield f"Wrote {counted(len(result.files), 'file')}. The example is synthetic."
        yield grid([""], ([file.path] for file in result.files))
        return
    yield f"Wrote the notes and codes of {counted(result.encounters, 'encounter')}."
    yield grid(["File", "Encounters"], ((file.path, file.encounters) for file in result.files))
    yield from (f"{each.name}, by {each.credit}. {each.licence}." for each in result.licences)
