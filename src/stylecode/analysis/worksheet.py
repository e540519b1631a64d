"""What the auditors should judge: each code that any coding gave, without saying whose it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from stylecode.core import arrays, audit
from stylecode.core.arrays import Ints, Mask
from stylecode.core.codesets import CodeSets
from stylecode.core.column import Column
from stylecode.core.icd10cm import CodeTable
from stylecode.core.result import Result, Row
from stylecode.core.study import Study
from stylecode.errors import InputError, quoted

COLUMNS = ("encounter_id", "code", "description", "verdict", "comment")


@dataclass(frozen=True)
class Draw:
    """A seeded random sample of encounters."""

    size: int
    seed: int
    # Equal numbers from each value of this attribute, or from each coding if there is none such.
    evenly_by: str | None = None


@dataclass(frozen=True, kw_only=True)
class Worksheet(Result):
    encounters: int
    codes: int
    codings: int
    sample: int | None
    seed: int | None
    evenly_by: str | None
    disputed_only: bool
    path: str | None = None
    listed: CodeSets = field(repr=False, compare=False)
    kept: Mapping[str, Column] = field(repr=False, compare=False)  # per encounter
    table: CodeTable = field(repr=False, compare=False)

    def sheet(self) -> pa.Table:
        """By id and code. Nothing in it tells who chose a code."""
        listed = self.listed
        by_id = arrays.order(listed.ids)
        sizes = listed.sizes[by_id]
        code = listed.code[arrays.spans((np.cumsum(listed.sizes) - listed.sizes)[by_id], sizes)]
        encounter, same = np.repeat(by_id.astype(np.int32), sizes), np.zeros(len(code), np.int8)
        said = [
            self.table.description(each, listed.systems) if count else ""
            for each, count in zip(listed.codes, listed.frequencies.tolist(), strict=True)
        ]
        blank = Column(arrays.texts([""]), same)
        own = Column(listed.ids, encounter), Column(arrays.texts(listed.codes), code)
        columns = dict(
            zip(COLUMNS, (*own, Column(arrays.texts(said), code), blank, blank), strict=True)
        )
        columns |= {name: column.where(encounter) for name, column in self.kept.items()}
        if self.disputed_only:
            columns[audit.DISPUTED_COLUMN] = Column(arrays.texts(["keep this column"]), same)
        return pa.table(
            {
                name: pa.DictionaryArray.from_arrays(arrays.arrow(column.index), column.values)
                for name, column in columns.items()
            }
        )

    def rows(self) -> list[Row]:
        return list(self.sheet().to_pylist())


def worksheet(
    study: Study,
    table: CodeTable,
    keep: Sequence[str] = (),
    disputed: bool = False,
    draw: Draw | None = None,
) -> Worksheet:
    """The codes of all the study's codings. `keep` names attributes to copy onto the sheet."""
    for name in (name for name in keep if name.strip().lower() in COLUMNS):
        raise InputError(f"--keep: the sheet has a column {quoted(name)} of its own. Drop it.")
    humans, systems = study.humans.values(), study.systems.values()
    listed = audit.union([*humans, *systems])
    chosen: Mask = audit.disputed(humans, systems) if disputed else np.ones(len(study), np.bool_)
    if not chosen.any():
        raise InputError("The codings agree on every encounter, so none is disputed.")
    if draw is not None:
        chosen = _drawn(study, chosen & (listed.sizes > 0), draw)
    if not chosen.all():
        study = study.select(chosen)
        listed = audit.union([*study.humans.values(), *study.systems.values()])
    return Worksheet(
        encounters=int(np.count_nonzero(listed.sizes)),
        codes=len(listed.keys),
        codings=len(humans) + len(systems),
        sample=draw.size if draw else None,
        seed=draw.seed if draw else None,
        evenly_by=draw.evenly_by if draw else None,
        disputed_only=disputed,
        listed=listed,
        kept={name: study.attributes[name] for name in keep},
        table=table,
    )


def _drawn(study: Study, eligible: Mask, draw: Draw) -> Mask:
    """Encounters are shuffled in the order of their ids, so the order of rows does not matter."""
    by_id = arrays.order(study.ids)
    drawn = np.random.default_rng(draw.seed).permutation(by_id[eligible[by_id]])
    if draw.evenly_by in study.attributes:
        turns = _turns(study.attributes[str(draw.evenly_by)].index[drawn])
        drawn = drawn[np.argsort(turns, kind="stable")]
    elif draw.evenly_by is not None:
        drawn = _by_coder(drawn, [coding.seen for coding in study.humans.values()], draw.size)
    chosen = np.zeros(len(study), np.bool_)
    chosen[drawn[: draw.size]] = True
    return chosen


def _turns(groups: Ints) -> Ints:
    """For each item, how many of its group come before it."""
    order = np.argsort(groups, kind="stable")
    turns = np.empty(len(groups), np.int64)
    turns[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return turns


def _by_coder(shuffled: Ints, seen: Sequence[Mask], size: int) -> Ints:
    """Again and again, the next encounter of the coder who has the fewest so far."""
    saw = np.array(seen)
    queues = {coder: iter(shuffled[own[shuffled]]) for coder, own in enumerate(saw)}
    drawn: dict[int, None] = {}
    counts = np.zeros(len(saw), np.int64)
    while queues and len(drawn) < size:
        coder = min(queues, key=counts.__getitem__)
        encounter = next((int(each) for each in queues[coder] if each not in drawn), None)
        if encounter is None:
            del queues[coder]
        else:
            drawn[encounter] = None
            counts += saw[:, encounter]
    return np.array(list(drawn), np.int64)
