"""`score`."""

from collections.abc import Sequence

from stylecode import progress
from stylecode.analysis.score import Score, scored
from stylecode.api.judging import prepared
from stylecode.api.shared import documented, settings_from
from stylecode.core.codes import Level
from stylecode.core.scale import Typed
from stylecode.core.settings import Choice, Source
from stylecode.measures.match import MacroOver
from stylecode.outputs import Target


@documented
def score(
    gold: Source,
    pred: Source,
    *,
    second: Source = None,
    jaccard: Typed | None = None,
    parity: float | None = None,
    audit: Source = None,
    metric: str | None = None,
    macro_over: MacroOver = "either",
    by: str | Sequence[str] | None = None,
    labels: Sequence[str] | None = None,
    at: int | str | Sequence[int | str] | None = None,
    tune: Sequence[Source] | None = None,
    train: Source = None,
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
) -> Score:
    """Score a coder against gold, and say whether it is as good as a human coder.

    Args:
        gold: The reference codes: a path, a mapping of id to codes, a table, or an array.
        pred: The codes to judge, or their scores.
        second: Another human team's codes, or a list of several teams'.
        jaccard: A known agreement between human coders, in place of `second`.
        parity: The margin, in points, under which a gap to the humans counts as level.
        audit: A filled worksheet, or a list of them. The audited score then leads.
        metric: The headline, such as "micro_f1", "map" or "p@8". By default "sample_f1".
        macro_over: Whether macro averages cover the codes on "either" side, or in "gold".
        by: Columns of gold to break the headline down by. "DATE:month" takes a date's month.
        labels: The code of each column, where the inputs are arrays.
        at: The depths of precision and recall in a ranking. By default 5, 8 and 15.
        tune: Gold and predictions of a development set, to choose the threshold on.
        train: The training set's codes, to break the scores down by how often a code was seen.
    """
    settings = settings_from(locals())
    judge, asked = prepared(gold, [pred], settings, locals())
    progress.step("Scoring")
    return scored(judge, next(iter(judge.study.systems)), asked).based_on(judge.study.basis)
