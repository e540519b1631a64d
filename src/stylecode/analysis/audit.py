"""The audit of two teams' codes: what to judge, and what the verdicts show. See `shares`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from stylecode.analysis.agree import top
from stylecode.analysis.split import (
    Auditors,
    Disputed,
    Frequent,
    Reading,
    Split,
    Team,
    error_share,
    two_way,
)
from stylecode.core import arrays, codesets, icd10cm
from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.codesets import CodeSets
from stylecode.core.result import Note, Result, Row
from stylecode.core.scale import EPSILON
from stylecode.measures import statistics
from stylecode.measures.counts import Tally
from stylecode.measures.statistics import Numbers, Ratio, mean, total


@dataclass(frozen=True, kw_only=True)
class Worksheet(Result):
    encounters: int
    codes: int
    sample: int | None
    path: str | None = None
    listed: CodeSets = field(repr=False, compare=False)

    def sheet(self) -> pa.Table:
        """By id and code. Nothing in it tells which team chose a code."""
        listed = self.listed
        by_id = arrays.order(listed.ids)
        sizes = listed.sizes[by_id]
        code = listed.code[arrays.spans((np.cumsum(listed.sizes) - listed.sizes)[by_id], sizes)]
        said = [icd10cm.description(each, listed.systems) for each in listed.codes]
        columns = {
            "encounter_id": (listed.ids, np.repeat(by_id, sizes)),
            "code": (arrays.texts(listed.codes), code),
            "description": (arrays.texts(said), code),
            "verdict": (arrays.texts([""]), np.zeros_like(code)),
        }
        return pa.table(
            {
                name: pa.DictionaryArray.from_arrays(arrays.arrow(index), values)
                for name, (values, index) in columns.items()
            }
        )

    def rows(self) -> list[Row]:
        return list(self.sheet().to_pylist())


def worksheet(a: CodeSets, b: CodeSets, sample: int | None = None) -> Worksheet:
    """All the codes, or those of a seeded random sample of the encounters that have any."""
    listed = a | b
    if sample is not None:
        by_id = arrays.order(listed.ids)
        drawn = np.random.default_rng(statistics.SEED).permutation(by_id[listed.sizes[by_id] > 0])
        (listed,) = codesets.select(np.isin(np.arange(len(listed)), drawn[:sample]), listed)
    result = Worksheet(encounters=len(listed), codes=len(listed.keys), sample=sample, listed=listed)
    return result.signed(sample=sample)


class _Audit:
    """Two codings, by the codes that either gave."""

    def __init__(self, a: CodeSets, b: CodeSets, listed: CodeSets) -> None:
        self.listed, self.in_a, self.in_b = listed, listed.within(a), listed.within(b)
        self.in_both = self.in_a & self.in_b
        self.whole = Tally(listed.where(self.in_both).sizes, a.sizes, b.sizes)
        self.apart = 1 - self.whole.jaccard

    def parts(self, rejected: Mask) -> tuple[Floats, Floats, Ints]:
        """Per encounter: Jaccard after, disagreement if all was upheld, disputed codes rejected."""
        sides = (self.in_both, self.in_a, self.in_b)
        lost = Tally(*(self.listed.where(rejected & side).sizes for side in sides))
        whole = self.whole
        after = Tally(whole.tp - lost.tp, whole.gold - lost.gold, whole.pred - lost.pred)
        return after.jaccard, self.apart * (lost.both == 0), lost.union - lost.tp

    def reading(self, after: Floats, upheld: Floats, rejected: Ints) -> Reading:
        error = error_share(mean(self.whole.jaccard), mean(after))
        disputed, lost = int((~self.in_both).sum()), int(rejected.sum())
        counts = Disputed(disputed, lost, disputed - lost, lost / disputed if disputed else None)
        if error is None:
            return Reading(mean(after), None, None, None, counts)
        share = total(upheld) / total(self.apart)
        rest = 1 - error - share
        return Reading(mean(after), error, share, rest if rest > EPSILON else 0.0, counts)

    def frequent(self, chosen: Mask) -> tuple[Frequent, ...]:
        listed = self.listed
        sides = (~self.in_b, ~self.in_a, self.in_both)
        counts = np.array([listed.where(chosen & side).frequencies for side in sides])
        return tuple(
            Frequent(
                listed.codes[i],
                icd10cm.description(listed.codes[i], listed.systems),
                int(counts[:, i].sum()),
                *counts[:, i].tolist(),
            )
            for i in top(counts.sum(axis=0))
        )


def split(
    a: CodeSets,
    b: CodeSets,
    listed: CodeSets,
    names: Sequence[str],
    ayes: Ints,
    noes: Ints,
    rulings: Ints,
) -> Split:
    """`ayes` and `noes` count the votes on each code of `listed`, which is a | b.

    A ruling of 1 or -1 is final. Elsewhere the majority decides, and a tie keeps the code.
    """
    audit, rejected = _Audit(a, b, listed), ((noes > ayes) & (rulings == 0)) | (rulings < 0)
    after, upheld, lost = audit.parts(rejected)
    reading, before = audit.reading(after, upheld, lost), audit.whole.jaccard
    shares: dict[str, tuple[Numbers, Numbers]] = {
        "error_share": (after - before, audit.apart),
        "upheld_share": (upheld, audit.apart),
        "residual_share": (1 - after - upheld, audit.apart),
        "rejected_share": (lost, audit.whole.union - audit.whole.tp),
    }
    notes = []
    if fewer := int((ayes + noes < len(names)).sum()):
        message = f"{fewer:,} of the codes were judged by only some of the auditors."
        notes.append(Note("partly_judged", fewer, message))
    if ruled := int(np.count_nonzero(rulings)):
        message = f"A final verdict decides {ruled:,} of the codes, whatever the votes."
        notes.append(Note("final_verdicts", ruled, message))
    return replace(
        two_way(mean(before), reading.jaccard_after),
        encounters=len(a),
        upheld_share=reading.upheld_share,
        residual_share=reading.residual_share,
        intervals={
            name: statistics.estimate(Ratio(*sums), None).interval for name, sums in shares.items()
        },
        disputed=reading.disputed,
        teams=tuple(
            Team(team.name, len(team.keys), int((rejected & own).sum()))
            for team, own in ((a, audit.in_a), (b, audit.in_b))
        ),
        auditors=_auditors(audit, names, ayes, noes, rulings) if len(names) > 1 else None,
        errors=audit.frequent(rejected),
        upheld_disagreements=audit.frequent(~audit.in_both & (upheld > 0)[listed.encounter]),
        notes=tuple(notes),
    ).signed(**statistics.SETTINGS)


def _auditors(
    audit: _Audit, names: Sequence[str], ayes: Ints, noes: Ints, rulings: Ints
) -> Auditors:
    several = ayes + noes > 1
    yes, no = ayes[several].astype(np.int64), noes[several].astype(np.int64)
    votes = yes + no
    pairs, n = total(votes * (votes - 1) // 2), total(votes)
    chance = total(yes) * total(no)
    return Auditors(
        names=tuple(names),
        codes=int(several.sum()),
        agreement=1 - total(yes * no) / pairs if pairs else None,
        alpha=1 - (n - 1) * total(yes * no / (votes - 1)) / chance if chance else None,
        ties=int(((yes == no) & (rulings[several] == 0)).sum()),
        strictest=audit.reading(*audit.parts((noes > 0) | (rulings < 0))),
        most_lenient=audit.reading(*audit.parts((ayes == 0) & (rulings <= 0))),
    )
