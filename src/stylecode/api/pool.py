"""`pool`."""

import os
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from stylecode.analysis.pool import Part, Pool, pooled_interval, weighted_mean
from stylecode.core import sketch
from stylecode.core.result import Note, Result, settings_of
from stylecode.core.settings import Source, mismatch, to_match
from stylecode.errors import InputError, quoted
from stylecode.measures import measure as measures
from stylecode.measures.counts import Counts
from stylecode.measures.measure import AUDITED
from stylecode.outputs import same_file
from stylecode.read.arrays import ROW
from stylecode.read.results import Stored, read_sets

_TELLING = 10  # smaller sets can have equal counts by chance
_KEYS = {
    "sample_": "sample.",
    "exact_match": "exact_match",
    "map": "ranking.map",
    "r_precision": "ranking.r_precision",
    "p@": "ranking.precision_at.",
    "r@": "ranking.recall_at.",
}


def pool(*sources: Source, metric: str | None = None) -> Pool:
    """One figure over several test sets, with its interval.

    Args:
        sources: Results of `score`, as objects or JSON files, or tables with the columns name,
            encounters and score.
        metric: The measure to pool. By default the results' own headline.
    """
    results, listed, notes = _read(sources)
    measure, is_audited = measures.find(str(metric or _headline(results)))
    name = AUDITED * is_audited + measure.name
    if listed and measure.name.startswith(("micro_", "macro_", "auc_")):
        raise InputError(f"A table's scores are pooled by encounters, and {measure.label} is not.")
    parts = [*(_part(result, name) for result in results), *listed]
    label, times = Counter(part.name for part in parts).most_common(1)[0]
    if times > 1:
        raise InputError(f"The set {quoted(label)} is given {times} times. Give each set once.")
    _refuse_one_gold(results)
    signed = [(result.name, _settings(result)) for result in results]
    common = _common_settings(signed, measure.needs == "ranking")
    if results and listed:
        message = (
            f"{len(listed)} of the sets have no signature, so their settings were not checked."
        )
        notes.append(Note("unsigned", len(listed), message))
    overlapping = tuple((a.name, b.name) for a, b in combinations(results, 2) if _overlap(a, b))
    if overlapping:
        message = (
            f"{' and '.join(overlapping[0])} share encounters, to judge by their ids"
            + f", as do {len(overlapping) - 1:,} more pairs" * (len(overlapping) > 1)
            + ". Those count more than once, and the interval allows for it."
        )
        notes.append(Note("shared_encounters", len(overlapping), message))
    counts = [_counts(result, is_audited) for result in results]
    known = [] if mismatch(signed, is_ranking=False) else [each for each in counts if each]
    whole = Counts(*(sum(getattr(each, key) for each in known) for key in ("tp", "fp", "fn")))
    return Pool(
        metric=name,
        label="audited " * is_audited + measure.label,
        encounters=sum(part.encounters for part in parts),
        mean=weighted_mean([part.weight for part in parts], [part.score for part in parts]),
        interval=pooled_interval(parts, overlapping),
        sets=tuple(parts),
        overlapping=overlapping,
        micro_f1=whole.scores().f1 if len(known) == len(parts) else None,
        notes=tuple(notes),
    ).signed(**common, metric=None if name == "sample_f1" else name)


def _read(sources: Sequence[Source]) -> tuple[list[Stored], list[Part], list[Note]]:
    if len(sources) == 1 and isinstance(sources[0], list | tuple) and _are_sets(sources[0]):
        sources = sources[0]
    if not sources:
        raise InputError("Give at least one result or table to pool.")
    results, listed, notes = [], [], []
    for i, source in enumerate(sources, 1):
        if any(same_file(source, other) for other in sources[: i - 1]):
            raise InputError(f"{source}: it is given 2 times. Give each set once.")
        found = read_sets(source, f"set {i}")
        if isinstance(found, Stored):
            results.append(found)
            notes += found.notes
        else:
            listed += [
                Part(e.name, e.encounters, e.score, e.encounters, e.encounters, None)
                for e in found[0]
            ]
            notes += found[1]
    return results, listed, notes


def _are_sets(items: Sequence[Source]) -> bool:
    """Whether a list holds results or files, and not the rows of a table."""
    return all(isinstance(item, Result | str | os.PathLike) for item in items)


def _headline(results: Sequence[Stored]) -> str:
    names = sorted({str(result.get("metric.name") or "sample_f1") for result in results})
    if len(names) > 1:
        raise InputError(f"The results lead with {' and '.join(names)}. Choose with --metric NAME.")
    return names[0] if names else "sample_f1"


def _part(result: Stored, metric: str) -> Part:
    """A result's headline pools, whatever it is, and so do its set scores and its ranking's."""
    measure = metric.removeprefix(AUDITED)
    if measure.startswith(("macro_", "auc_")):
        raise InputError(
            f"{metric} is no sum over encounters, so it does not pool. Score the sets as one."
        )
    average, _, score = measure.partition("_")
    within = "audited." if metric != measure else ""
    size, error = result.number(f"{within}encounters"), None
    if result.get("metric.name") == metric:
        value, weight = result.number("metric.value", 1), result.number("metric.out_of")
        size, error = result.number("metric.encounters"), result.number("metric.standard_error")
    elif average == "micro" and (counts := _counts(result, bool(within))):
        value, weight = getattr(counts.scores(), score), float(counts.tally().fraction(score)[1][0])
    else:
        path = _key(measure)
        if path.startswith("ranking."):
            size = _with_gold(result)
        value, weight = result.number(within + path, 1) if path else None, size
        if value is None:
            raise InputError(f"{result.name} has no {metric}. Score it with --metric {metric}.")
    units = min(size or 1, result.number("clusters.count") or size or 1)
    return Part(
        result.name, int(size or 0), value if weight else value or 0, weight or 0, int(units), error
    )


def _key(measure: str) -> str:
    """Where a result holds a measure that is a mean over encounters, or "" if it does not."""
    for start, key in _KEYS.items():
        if measure.startswith(start):
            return key + measure.removeprefix(start)
    return ""


def _with_gold(result: Stored) -> float:
    """The encounters that have gold codes. `encounters` lacks those that a code list emptied."""
    emptied = sum(note.count for note in result.notes if note.kind == "emptied")
    without_gold = result.number("ranking.without_gold") or 0
    return (result.number("encounters") or 0) + emptied - without_gold


def _counts(result: Stored, is_audited: bool) -> Counts | None:
    found = [result.number("audited." * is_audited + f"counts.{key}") for key in ("tp", "fp", "fn")]
    return None if None in found else Counts(*(int(each or 0) for each in found))


def _settings(result: Stored) -> dict[str, str]:
    """Those of its signature, as this release would sign them."""
    settings = settings_of(result.get("signature"))
    is_narrowed = settings.get("level") != "code" or settings.get("codes") != "all"
    if settings.get("stylecode") == "0.1.0" and "top_k" in settings and is_narrowed:
        settings["top_k"] += " (taken by 0.1.0 before the code list and the level)"
    return settings


def _common_settings(
    signed: Sequence[tuple[str, dict[str, str]]], is_ranking: bool
) -> dict[str, str]:
    if problem := mismatch(signed, is_ranking):
        raise InputError(
            f"{problem}, so their scores are not comparable. Score them with the same options."
        )
    latest = max((own for _, own in signed), key=lambda own: own.get("stylecode", ""), default={})
    return {name: latest[name] for name in to_match(is_ranking) if name in latest}


def _overlap(a: Stored, b: Stored) -> bool:
    """By the sketches of their ids. Without those, by a file that both scored in full.

    Arrays have row numbers for ids, which all share, so they are told apart by their gold's size.
    """
    if _is_of_rows(a) or _is_of_rows(b):
        return _gold_size(a) == _gold_size(b)
    if a.get("sketch") and b.get("sketch"):
        return sketch.overlap(a.get("sketch"), b.get("sketch"))

    def whole_files(result: Stored) -> set[str]:
        read = [Stored(result.name, each) for each in result.get("inputs") or ()]
        whole = (each for each in read if each.get("encounters") == result.get("encounters"))
        return {str(each.get("name")) for each in whole if each.get("name") != each.get("role")}

    return bool(whole_files(a) & whole_files(b))


def _is_of_rows(result: Stored) -> bool:
    gold = Stored(result.name, next(iter(result.get("inputs") or ()), {}))
    return bool(gold.get("id_column") == ROW)


def _gold_size(result: Stored) -> tuple[float | None, ...]:
    return result.number("encounters"), result.number("codes_per_encounter.gold")


def _refuse_one_gold(results: Sequence[Stored]) -> None:
    """Shards of the predictions, each against all of gold, count every encounter several times."""
    by_gold: dict[tuple[float, int], list[Stored]] = {}
    for result in results:
        if (counts := _counts(result, False)) and result.get("shared"):
            by_gold.setdefault((result.get("encounters"), counts.tp + counts.fn), []).append(result)
    for (size, _), parts in by_gold.items():
        answered = sum(part.number("shared.encounters") or 0 for part in parts)
        if len(parts) > 1 and answered <= size and size >= _TELLING:
            raise InputError(
                f"{parts[0].name} and {parts[1].name} each score part of the predictions against "
                "the whole of one gold. Shard gold too, or give each shard its --encounters."
            )
