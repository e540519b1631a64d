"""What is known of each encounter besides its codes: its groups, its patient, and its line."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from stylecode.core import arrays
from stylecode.core.arrays import Ints, Texts
from stylecode.core.column import Column
from stylecode.core.settings import Settings
from stylecode.core.study import Study
from stylecode.read.request import Coding


def columns(by: Sequence[str], settings: Settings) -> list[str]:
    """The columns to read from the first input."""
    cluster = [] if settings.cluster in (None, "none") else [str(settings.cluster)]
    return list(dict.fromkeys([*by, *cluster]))


def attached(
    study: Study, codings: Sequence[Coding], places: Sequence[Ints], by: Sequence[str]
) -> Study:
    """The study with its attributes, its clusters, and the lines that stand for patients' ids."""
    found = {name: _gathered(name, codings, places, len(study)) for name in by}
    cluster = study.settings.cluster or codings[0].patient
    if cluster not in (None, "none"):
        units = _gathered(str(cluster), codings, places, len(study))
        if name := cluster if len(units.values) < len(study) else None:
            found.setdefault(name, units)
        cluster = name
    cluster = None if cluster == "none" else cluster
    basis = study.basis if study.settings.cluster else study.basis.signed(cluster=cluster)
    return replace(study, attributes=found, cluster=cluster, basis=basis, places=_lines(codings))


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
