"""`split`."""

from stylecode import progress
from stylecode.analysis.split import Split, two_way
from stylecode.api.shared import documented, refuse_settings, settings_from, several
from stylecode.core.codes import Level
from stylecode.core.scale import Typed, fraction
from stylecode.core.settings import Choice, Source
from stylecode.errors import InputError
from stylecode.outputs import Target


@documented
def split(
    *codings: Source,
    audit: Source = None,
    sampled: bool = False,
    before: Typed | None = None,
    after: Typed | None = None,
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
) -> Split:
    """Split the disagreement of coders into error, style, and what the audit left unsettled.

    Args:
        *codings: Two or more codings, or one with a column that names the coder.
        audit: A filled worksheet, or a list with one for each auditor.
        sampled: The audit covers only some of the encounters.
        before: In place of codings and an audit, the mean Jaccard before an audit.
        after: With `before`, the mean Jaccard without the rejected codes.
        code_table: Codes and their descriptions, in place of the bundled edition of ICD-10-CM.
    """
    settings, sheets = settings_from(locals()), several(audit)
    if before is not None and after is not None and not (codings or sheets):
        refuse_settings(settings)
        return two_way(fraction(before, "--before"), fraction(after, "--after"))
    if not (codings and sheets) or before is not None or after is not None:
        raise InputError("Give the codings and --audit FILE, or else --before J and --after J.")

    # Figures alone need no numpy.
    from stylecode.align.audit import auditable, with_audit
    from stylecode.analysis import disagreement
    from stylecode.read.code_table import read_code_table

    table = read_code_table(code_table)
    study = with_audit(auditable(codings, settings), sheets, sampled)
    progress.step("Splitting the disagreement")
    result = disagreement.split(study, table)
    return result.signed(sampled=sampled or None, code_table=table.signature).based_on(study.basis)
