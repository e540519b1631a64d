"""`explain`."""

from stylecode import progress
from stylecode.align.audit import with_audit
from stylecode.align.load import against_gold
from stylecode.analysis import explain as analysis
from stylecode.analysis.explain import Explanation
from stylecode.api.shared import documented, settings_from, several
from stylecode.core.codes import Level
from stylecode.core.settings import Choice, Source
from stylecode.outputs import Target
from stylecode.read.code_table import read_code_table


@documented
def explain(
    gold: Source,
    pred: Source,
    *,
    second: Source = None,
    audit: Source = None,
    encounter: str | int | None = None,
    code_table: Source = None,
    level: Level | None = None,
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
    """Itemise 1 - F1 by cause and, with an audit, by whose fault it is.

    Args:
        gold: The reference coding.
        pred: The system's codes.
        second: Another human team's codes, or a list of teams. Only encounters that one of them
            coded then count.
        audit: A filled worksheet, or a list with one for each auditor. Only the audited encounters
            then count.
        encounter: The id of the one encounter to explain, with its codes side by side.
        code_table: Codes and their descriptions, in place of the bundled edition of ICD-10-CM.
    """
    settings, table = settings_from(locals()), read_code_table(code_table)
    study = against_gold(gold, [pred], several(second), settings)
    if sheets := several(audit):
        study = with_audit(study, sheets)
    progress.step("Itemising the loss")
    chosen = None if encounter is None else str(encounter)
    result = analysis.explain(study, encounter=chosen, table=table)
    edition = result.validity.edition if result.validity else None
    return result.signed(edition=edition, code_table=table.signature).based_on(study.basis)
