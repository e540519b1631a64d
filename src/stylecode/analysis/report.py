"""Everything that the report shows, gathered from the other analyses."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np

from stylecode import progress
from stylecode.analysis import disagreement, guideline, lookup
from stylecode.analysis.compare import Comparison, Ranked, compare
from stylecode.analysis.explain import Explanation, Validity, explain
from stylecode.analysis.guideline import Mistakes
from stylecode.analysis.headline import Judge
from stylecode.analysis.lookup import Code, Opened, Worst
from stylecode.analysis.score import Asked, Score
from stylecode.analysis.split import Decision, Split
from stylecode.core.icd10cm import CodeTable
from stylecode.core.result import Result, Row, settings_of
from stylecode.core.study import Study

MISTAKES_LISTED = 10
BANDS = ("0", "under 25", "25 to 50", "50 to 75", "75 to 100", "100")


@dataclass(frozen=True)
class Band:
    f1: str  # a range includes its lower end
    encounters: int
    share: float


@dataclass(frozen=True)
class Findings:
    """What is known of one system."""

    score: Score
    explanation: Explanation  # with an audit, on the audited encounters
    distribution: tuple[Band, ...]
    worst: tuple[Worst, ...]  # empty unless the encounters were asked for
    # With an audit and a level above whole codes: the audit's account, which is of whole codes.
    whole_codes: Explanation | None = None

    @property
    def by_audit(self) -> Explanation | None:
        """The explanation that says whose fault the loss is."""
        found = self.whole_codes or self.explanation
        return found if found.audit else None

    @property
    def validity(self) -> Validity | None:
        """Of its whole codes, against the code table."""
        return (self.whole_codes or self.explanation).validity


@dataclass(frozen=True, kw_only=True)
class Report(Result):
    date: str  # on which it was made
    humans: tuple[str, ...]  # the human codings' names, gold first
    systems: tuple[Findings, ...]  # best first
    comparison: Comparison | None
    split: Split | None = None  # of the human teams' disagreement
    with_encounters: bool = False
    encounters: tuple[Opened, ...] = ()  # the worst first
    decisions: tuple[Decision, ...] = field(default=(), repr=False)  # that the audit left open
    # By the audit, the errors of each system and then of each human coding.
    mistakes: dict[str, Mistakes] = field(default_factory=dict, repr=False)
    codes: Sequence[Code] = field(default=(), repr=False, compare=False)

    def rows(self) -> list[Row]:
        scores = (system.score for system in self.systems)
        return [{"name": score.name} | row for score in scores for row in score.rows()]


def gather(
    judge: Judge,
    asked: Asked,
    table: CodeTable,
    with_encounters: bool = False,
    whole: Study | None = None,
) -> Report:
    """`whole` has the audit, on whole codes, where the judge's study is at another level."""
    study, audited = judge.study, whole or judge.study
    describe = guideline.describer(audited, table)
    progress.step("Gathering the findings")
    with ThreadPoolExecutor(2) as pool:  # numpy releases the interpreter; more would cost memory
        comparing, splitting = (
            pool.submit(compare, judge, asked),
            pool.submit(_split, audited, table),
        )
        explaining = {
            (each, name): pool.submit(_explanation, each, name, table)
            for each in dict.fromkeys([study, audited])
            for name in study.systems
        }
        compared = comparing.result()
        mistakes = _mistakes(audited, [each.name for each in compared.systems], describe)
        split = splitting.result()
    found = [
        Findings(
            score=score,
            explanation=explaining[study, score.name].result(),
            distribution=_distribution(score),
            worst=lookup.worst(study, score.match) if with_encounters else (),
            whole_codes=None if whole is None else explaining[whole, score.name].result(),
        )
        for score in (_score(ranked, compared.by) for ranked in compared.systems)
    ]
    matches = [each.score.match for each in found]
    result = Report(
        date=date.today().isoformat(),
        humans=tuple(study.humans),
        systems=tuple(found),
        comparison=compared if len(found) > 1 else None,
        split=split,
        with_encounters=with_encounters,
        encounters=lookup.encounters(study, matches, table) if with_encounters else (),
        decisions=split.decisions if split else _decisions(audited, describe),
        mistakes=mistakes,
        codes=lookup.codes(matches, table),
        notes=compared.notes,
        signature=compared.signature,
    )
    return result.signed(code_table=table.signature).based_on(_basis(study, whole))


def _score(ranked: Ranked, by: str | None) -> Score:
    """With its groups."""
    (score,) = ranked.scores
    return replace(score, by=by, groups=ranked.groups, groups_differ=ranked.groups_differ)


def _explanation(study: Study, name: str, table: CodeTable) -> Explanation:
    """On the encounters of the score that leads, so that score and loss add up to 100.

    `explain` keeps the encounters that another human coded too. Gold has them all and never sides
    with a system, so counting it among the others keeps every encounter and changes no cause.
    """
    if study.seconds and not np.any([team.seen for team in study.seconds], axis=0).all():
        study = replace(study, humans={**study.humans, "": study.gold})
    return explain(study, name, table=table)


def _split(study: Study, table: CodeTable) -> Split | None:
    return disagreement.split(study, table) if disagreement.can_split(study) else None


def _distribution(score: Score) -> tuple[Band, ...]:
    f1 = score.match.by_encounter[score.match.counted].f1
    counts = np.bincount((f1 > 0) + (4 * f1).astype(int), minlength=len(BANDS)).tolist()
    return tuple(Band(band, n, n / len(f1)) for band, n in zip(BANDS, counts, strict=True))


def _mistakes(
    study: Study, order: Sequence[str], describe: guideline.Describe
) -> dict[str, Mistakes]:
    """The systems' errors are listed as a human coder's are."""
    if study.audit is None:
        return {}
    coders = replace(study, humans={**study.humans, **study.systems}, systems={})
    found = guideline.mistakes(coders, describe, MISTAKES_LISTED)
    return {name: found[name] for name in (*order, *study.humans)}


def _decisions(study: Study, describe: guideline.Describe) -> tuple[Decision, ...]:
    return () if study.audit is None else guideline.decisions(study, describe)


def _basis(study: Study, whole: Study | None) -> Result:
    """The study's own, with what reading an audit on whole codes added."""
    if whole is None:
        return study.basis
    kinds = {note.kind for note in study.basis.notes}
    added = (note for note in whole.basis.notes if note.kind not in kinds)
    audit = settings_of(whole.basis.signature)["audit"]
    return replace(study.basis, inputs=whole.basis.inputs).noting(*added).signed(audit=audit)
