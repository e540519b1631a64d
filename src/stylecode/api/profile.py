"""`profile`."""

from stylecode.api.shared import documented, settings_from
from stylecode.core.codes import Level
from stylecode.core.settings import Choice, Source
from stylecode.experiment import profiler
from stylecode.experiment.style import Profile
from stylecode.outputs import Target


@documented
def profile(
    file: Source,
    *,
    notes: Source = None,
    note_column: str | None = None,
    endpoint: str | None = None,
    model: str | None = None,
    concurrency: int | None = None,
    limit: int | None = None,
    rubric: Target | None = None,
    replies: Target = "stylecode-replies",
    level: Level = "code",
    codes: Source = None,
    encounters: Source = None,
    strict: bool = False,
    shared: bool = False,
    id_column: Choice = None,
    code_column: Choice = None,
    score_column: Choice = None,
    coder_column: Choice = None,
    ignore_column: Choice = None,
    where: Choice = None,
    header: Choice = None,
    sheet: Choice = None,
    extract: bool = False,
    ranked: bool = False,
    threshold: Choice = None,
    top_k: Choice = None,
    options: Target | None = None,
) -> Profile:
    """Have a model profile a coding from its `notes`. Without notes, `file` is a YAML profile.

    Args:
    """
    settings = settings_from(locals())
    return profiler.profile(
        file,
        notes=notes,
        note_column=note_column,
        endpoint=endpoint,
        model=model,
        concurrency=concurrency,
        limit=limit,
        rubric=rubric,
        replies=replies,
        settings=settings,
    )
