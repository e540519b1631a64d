from collections.abc import Iterator

from stylecode.analysis.ceiling import Ceiling
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.document import Block, grid, share, under_or_over, with_interval

BOUNDS = (
    "The ceiling bounds a second coder's sample F1. It does not bound micro F1, nor a model, which "
    "can pass it by fitting gold's style."
)


def view(result: Ceiling) -> Iterator[Block]:
    yield (
        f"The F1 ceiling is {percent(result.ceiling)}{with_interval(result.interval)}, "
        f"for a mean Jaccard of {share(result.jaccard)}"
        + (f" on {counted(result.encounters, 'encounter')}." if result.encounters else ".")
    )
    rows = [
        ("Ceiling", result.ceiling, "the most that one coder can score against the other"),
        ("Measured", result.measured_f1, "what one coder does score: the better yardstick"),
        ("Floor", result.floor, "the least"),
        ("System", result.f1, "as given"),
        ("Baseline", result.baseline, "as given"),
    ]
    known = [(name, percent(value), about) for name, value, about in rows if value is not None]
    yield grid(["", "F1", ""], known, "lrl")
    if result.gap is not None:
        yield f"The system is {under_or_over(result.gap, 'the ceiling')}.{_closed(result)}"
    yield BOUNDS


def _closed(result: Ceiling) -> str:
    if result.baseline is None:
        return ""
    if result.gap_closed is None:
        return " The gap closed is undefined: the baseline is not under the ceiling."
    text = f" It closes {result.gap_closed:z.0%} of the gap from the baseline to the ceiling"
    if result.measured_gap_closed is not None:
        text += f", and {result.measured_gap_closed:z.0%} of the gap to the measured F1"
    return text + "."
