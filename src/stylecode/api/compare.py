"""`compare`."""

from collections.abc import Sequence

from stylecode.align.load import against_gold
from stylecode.analysis import compare as analysis
from stylecode.analysis.compare import Comparison
from stylecode.api.shared import documented, known_jaccard, settings_from, several
from stylecode.core.codes import Level
from stylecode.core.scale import Typed
from stylecode.core.settings import Choice, Source
from stylecode.errors import InputError
from stylecode.outputs import Target


@documented
def compare(
    gold: Source,
    *preds: Source,
    second: Source = None,
    jaccard: Typed | None = None,
    names: Sequence[str] = (),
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
) -> Comparison:
    """Rank two or more systems on the same encounters, and test each pair.

    Args:
    """
    settings = settings_from(locals())
    if len(preds) < 2:
        raise InputError("A comparison takes two or more systems, each as an argument of its own.")
    agreement = known_jaccard(jaccard, second)
    study = against_gold(gold, preds, several(second), settings, names=names)
    result = analysis.compare(
        study.gold, list(study.systems.values()), next(iter(study.seconds), None), agreement
    )
    return result.signed(jaccard=agreement).based_on(study.basis)
