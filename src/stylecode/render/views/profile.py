from collections.abc import Iterator

from stylecode.errors import counted
from stylecode.experiment.style import Profile, Setting
from stylecode.render.document import Block, Heading

_OPENINGS = {
    "allowed": "Where the official rules leave a choice, code as follows. Levels run from 1 to 5.",
    "needs_review": (
        "These habits need a compliance review: at the level in this profile, each goes against "
        "the official rules. Follow the rules, and not the habit."
    ),
    "unchecked": (
        "These habits give no instruction, and need a compliance review: the rubric does not say "
        "whether the official rules allow them. Say so under breaks_rules in each dimension."
    ),
}


def view(result: Profile) -> Iterator[Block]:
    """A one-page guideline for coders and vendors. It instructs only what the rules allow."""
    yield Heading(f"Coding guideline: {result.name}")
    for compliance, opening in _OPENINGS.items():
        if settings := [each for each in result.dimensions if each.compliance == compliance]:
            yield opening
            yield from map(_line, settings)
    if unset := [each.name for each in result.dimensions if each.score is None]:
        yield f"Not set: {', '.join(unset)}."
    origin = f"Model-labelled by {result.model} on {counted(result.encounters or 0, 'encounter')}. "
    origin += f"{result.failures:,} more failed, and are left out. " * bool(result.failures)
    yield f"{origin if result.model else ''}Rubric: {result.rubric}."


def _line(setting: Setting) -> str:
    average = "" if setting.score == setting.level else f", from an average of {setting.score:.2f}"
    start = f"{setting.name} (level {setting.level}{average})."
    if setting.compliance == "allowed":
        return f"{start} {setting.question} {setting.rule}"
    return f"{start} The rule: {setting.breaks}" if setting.breaks else start
