from collections.abc import Iterator

from stylecode.analysis.pool import Pool
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.document import Block, grid, with_interval


def view(result: Pool) -> Iterator[Block]:
    if missing := [part.name for part in result.sets if part.score is None]:
        yield f"The pooled score is undefined: there is no score for {', '.join(missing)}."
    else:
        what = "score" if result.metric == "sample_f1" else result.label
        has_micro = result.micro_f1 is not None and not result.metric.endswith("micro_f1")
        yield (
            f"The pooled {what} is {percent(result.mean)}{with_interval(result.interval)}, over "
            f"{counted(len(result.sets), 'set')} with {counted(result.encounters, 'encounter')}."
            + f" Micro F1 is {percent(result.micro_f1)}."
            * has_micro
        )
    rows = [(part.name, part.encounters, percent(part.score)) for part in result.sets]
    whole = "Pooled", result.encounters, percent(result.mean)
    yield grid(["Set", "Encounters", "Score"], [*rows, whole])
