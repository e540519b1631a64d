from collections.abc import Iterator

from stylecode.errors import counted
from stylecode.experiment.style import Profile
from stylecode.render.document import Block, Heading


def view(result: Profile) -> Iterator[Block]:
    """A one-page guideline for coders and vendors."""
    yield Heading(f"Coding guideline: {result.name}")
    yield "Where the official rules leave a choice, code as follows. Levels run from 1 to 5."
    for each in result.dimensions:
        if each.score is not None:
            average = "" if each.score == each.level else f", from an average of {each.score:.2f}"
            yield f"{each.name} (level {each.level}{average}). {each.question} {each.rule}"
    if unset := [each.name for each in result.dimensions if each.score is None]:
        yield f"Not set: {', '.join(unset)}."
    origin = f"Model-labelled by {result.model} on {counted(result.encounters or 0, 'encounter')}. "
    origin += f"{result.failures:,} more failed, and are left out. " * bool(result.failures)
    yield f"{origin if result.model else ''}Rubric: {result.rubric}."
