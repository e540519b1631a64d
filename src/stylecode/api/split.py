"""`split`."""

from stylecode.analysis.split import Split, two_way
from stylecode.api.shared import documented, refuse_settings, settings_from
from stylecode.core.codes import Level
from stylecode.core.scale import Typed, fraction
from stylecode.core.settings import Choice, Source
from stylecode.errors import InputError
from stylecode.outputs import Target


@documented
def split(
    a: Source = None,
    b: Source = None,
    *,
    audit: Source = None,
    sampled: bool = False,
    before: Typed | None = None,
    after: Typed | None = None,
    level: Level = "code",
    codes: Source = None,
    encounters: Source = None,
    strict: bool = False,
    shared: bool = False,
    cluster: str | None = None,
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
) -> Split:
    """Split disagreement into error and style.

    Args:
    """
    settings = settings_from(locals())
    given = [source is not None for source in (a, b, audit)]
    if before is not None and after is not None and not any(given):
        refuse_settings(settings)
        return two_way(fraction(before, "--before"), fraction(after, "--after"))
    if not all(given) or before is not None or after is not None:
        raise InputError("Give two codings and --audit FILE, or else --before J and --after J.")

    from stylecode.api.auditing import audited, load_teams  # figures alone need no numpy

    study = load_teams(a, b, settings)
    return audited(study.gold, study.seconds[0], audit, sampled).based_on(study.basis)
