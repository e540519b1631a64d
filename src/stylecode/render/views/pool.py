from collections.abc import Iterator

from stylecode.analysis.pool import Pool
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.document import Block, grid


def view(result: Pool) -> Iterator[Block]:
    if missing := [part.name for part in result.sets if part.score is None]:
        yield f"The pooled score is undefined: there is no score for {', '.join(missing)}."
    else:
        micro = "" if result.micro_f1 is None else f" Micro F1 is {percent(result.micro_f1)}."
        yield (
            f"The pooled score is {percent(result.mean)}, over {counted(len(result.sets), 'set')} "
            f"weighted by their {counted(result.encounters, 'encounter')}.{micro}"
        )
    rows = [(part.name, part.encounters, percent(part.score)) for part in result.sets]
    yield grid(
        ["Set", "Encounters", "Score"], [*rows, ("Pooled", result.encounters, percent(result.mean))]
    )
