"""A plan from a pilot: the encounters that are coded so far."""

import math
from dataclasses import replace

from stylecode.analysis.plan import Figure, Plan, Range, planned
from stylecode.core.study import Study
from stylecode.errors import InputError
from stylecode.measures import statistics
from stylecode.measures.humans import beside
from stylecode.measures.match import Match
from stylecode.measures.planning import encounters_for, spread_of
from stylecode.measures.statistics import Ratio

_Z_80 = 1.2815515655446004  # the normal quantile of 90%


def from_pilot(study: Study, within: float | None, detect: float | None) -> Plan:
    figure, ratio = _figure(study)
    count = int(ratio.bottom.sum())
    spread = spread_of(statistics.estimate(ratio, study.clusters), count)
    if spread is None:
        raise InputError("The pilot has no encounter to go by. Check the ids, and any --codes.")
    factor = math.exp(_Z_80 * statistics.variance_error(ratio, study.clusters) / 2)
    ends = (encounters_for(each, within, detect) for each in (spread / factor, spread * factor))
    return replace(
        planned(within, detect, spread),
        range=Range(*ends),
        figure=figure,
        pilot_encounters=count,
        clusters=study.cluster,
    ).signed(**statistics.SETTINGS)


def _figure(study: Study) -> tuple[Figure, Ratio]:
    if study.seconds:
        return "gap", beside(study, next(iter(study.systems))).gap
    matches = (Match(study.gold, system) for system in study.systems.values())
    f1, *other = (match.mean(match.by_encounter.f1) for match in matches)
    return ("lead", f1 - other[0]) if other else ("f1", f1)
