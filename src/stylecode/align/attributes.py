"""What is known of each encounter besides its codes: its groups, its patient, and its line."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from stylecode.core import arrays, periods
from stylecode.core.arrays import Ints, Texts
from stylecode.core.column import Column
from stylecode.core.settings import Settings
from stylecode.core.study import Clusters, Study
from stylecode.read import cells, names
from stylecode.read.names import Role
from stylecode.read.request import Coding


def columns(by: Sequence[str], settings: Settings) -> list[str]:
    """The columns to read from the first input."""
    cluster = [] if settings.cluster in (None, "none") else [str(settings.cluster)]
    return list(dict.fromkeys([*(_column_and_period(name)[0] for name in by), *cluster]))


def attached(
    study: Study, codings: Sequence[Coding], places: Sequence[Ints], by: Sequence[str]
) -> Study:
    """The study with its attributes, its clusters, and the lines that stand for patients' ids."""
    found = {}
    for name in by:
        column, period = _column_and_period(name)
        found[name] = own = _gathered(column, codings, places, len(study))
        if period:
            named = periods.of_dates(column, own.values.to_pylist(), period)
            found[name] = own.recoded(arrays.texts(named))
    private = frozenset(name for name in by if _identifies(name, codings[0]))
    study = replace(study, attributes=found, private=private, places=_lines(codings))
    cluster = study.settings.cluster or codings[0].patient
    if cluster is None or cluster == "none":
        return study
    units = _gathered(cluster, codings, places, len(study))
    is_blank = cells.empty(units.values)[units.index]  # each of these stands alone
    index = np.where(is_blank, len(units.values) + np.arange(len(study)), units.index)
    clusters = Clusters.of(cluster, index)
    basis = (
        study.basis
        if study.settings.cluster or not clusters
        else study.basis.signed(cluster=cluster)
    )
    return replace(study, cluster=clusters, basis=basis)


def _identifies(column: str, coding: Coding) -> bool:
    """Whether a column's values say who the patient is."""
    is_id = names.squashed(column) in map(names.squashed, coding.input.id_column.split(","))
    is_birth = names.says(column, r".*\b(?:dob|birth).*") and not _column_and_period(column)[1]
    return names.role(column) is Role.PATIENT or is_birth or (is_id and coding.places is not None)


def _column_and_period(name: str) -> tuple[str, str]:
    """ "date:month" asks for the month of each value in the column "date"."""
    column, _, period = name.rpartition(":")
    return (column, period.lower()) if column and period.lower() in periods.PER_YEAR else (name, "")


def _gathered(name: str, codings: Sequence[Coding], places: Sequence[Ints], size: int) -> Column:
    """Each encounter's value, from the first coding that covers it. Else it is blank."""
    values, index = [arrays.texts([""])], np.zeros(size + 1, np.int32)
    for coding, place in reversed(list(zip(codings, places, strict=True))):
        if (column := coding.attributes.get(name)) is not None:
            index[place] = column.index + sum(map(len, values))
            values.append(column.values)
    joined = pa.concat_arrays(values)
    return Column(joined, index[:-1]).recoded(joined).compact()


def _lines(codings: Sequence[Coding]) -> Callable[[Texts], list[str]] | None:
    """Where any input's ids name patients, output shows an encounter's place in its stead."""
    private = [(coding, coding.places) for coding in codings if coding.places]
    if not private:
        return None

    def lines(ids: Texts) -> list[str]:
        found = ["an encounter"] * len(ids)
        for coding, places in reversed(private):
            at = arrays.positions(ids, coding.ids.values)
            for i, place in zip(np.flatnonzero(at >= 0), places(at[at >= 0]), strict=True):
                found[i] = place if coding is codings[0] else f"{place} of {coding.input.role}"
        return found

    return lines
