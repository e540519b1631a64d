"""`explain`."""

from stylecode import progress
from stylecode.align.load import against_gold
from stylecode.analysis import explain as analysis
from stylecode.analysis.explain import Explanation
from stylecode.api.shared import documented, settings_from, several
from stylecode.core.codes import Level
from stylecode.core.settings import Choice, Source
from stylecode.outputs import Target


@documented
def explain(
    gold: Source,
    pred: Source,
    *,
    second: Source = None,
    encounter: str | int | None = None,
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
) -> Explanation:
    """Itemise 1 - F1 by cause, over all encounters or for one.

    Args:
    """
    settings = settings_from(locals())
    study = against_gold(gold, [pred], several(second), settings)
    progress.step("Itemising the loss")
    chosen = None if encounter is None else str(encounter)
    (system,) = study.systems.values()
    result = analysis.explain(
        study.gold, system, next(iter(study.seconds), None), chosen, settings.level == "code"
    )
    edition = result.validity.edition if result.validity else None
    return result.signed(edition=edition).based_on(study.basis)
