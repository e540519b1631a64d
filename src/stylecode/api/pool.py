"""`pool`."""

from collections import Counter
from dataclasses import replace

from stylecode.analysis import pool as analysis
from stylecode.analysis.pool import Part, Pool
from stylecode.core.result import Note, settings_of
from stylecode.core.settings import Source
from stylecode.errors import InputError, quoted
from stylecode.measures.counts import Counts
from stylecode.outputs import same_file
from stylecode.read.results import read_entries
from stylecode.read.scores import Entry

# The settings that change what a sample F1 means.
_MUST_MATCH = ("level", "codes", "encounters", "threshold", "top_k")
_TELLING = 10  # smaller sets can have equal counts by chance


def pool(*sources: Source) -> Pool:
    """The encounter-weighted mean of `score` results, or of tables of names, sizes and scores."""
    if not sources:
        raise InputError("Give at least one result or table to pool.")
    entries: list[Entry] = []
    notes: list[Note] = []
    for i, source in enumerate(sources, 1):
        if any(same_file(source, other) for other in sources[: i - 1]):
            raise InputError(f"{source}: it is given 2 times. Give each set once.")
        found, said = read_entries(source, f"set {i}")
        entries += found
        notes += said
    name, times = Counter(entry.name for entry in entries).most_common(1)[0]
    if times > 1:
        raise InputError(f"The set {quoted(name)} is given {times} times. Give each set once.")

    _refuse_one_gold(entries)
    signed = [(e.name, settings_of(e.signature)) for e in entries if e.signature is not None]
    common = {key: signed[0][1].get(key) for key in _MUST_MATCH} if signed else {}
    for name, settings in signed:
        for key, value in common.items():
            if settings.get(key) != value:
                raise InputError(
                    f"{signed[0][0]} has {key}:{value} and {name} has {key}:{settings.get(key)}, "
                    "so their scores are not comparable. Score them with the same options."
                )
    if unsigned := signed and len(entries) - len(signed):
        message = f"{unsigned} of the sets have no signature, so their settings were not checked."
        notes.append(Note("unsigned", unsigned, message))

    result = analysis.pool([Part(e.name, e.encounters, e.score) for e in entries])
    counts = [entry.counts for entry in entries if entry.counts]
    if len(counts) == len(entries):
        result = replace(result, micro_f1=Counts(*map(sum, zip(*counts, strict=True))).scores().f1)
    return result.noting(*notes).signed(**common)


def _refuse_one_gold(entries: list[Entry]) -> None:
    """Shards of the predictions, each against all of gold, count every encounter several times."""
    by_gold: dict[tuple[int, int], list[Entry]] = {}
    for entry in entries:
        if entry.counts and entry.missing:
            tp, _, fn = entry.counts
            by_gold.setdefault((entry.encounters, tp + fn), []).append(entry)
    for (size, _), parts in by_gold.items():
        if (
            len(parts) > 1
            and sum(size - part.missing for part in parts) <= size
            and size >= _TELLING
        ):
            raise InputError(
                f"{parts[0].name} and {parts[1].name} each score part of the predictions against "
                "the whole of one gold. Shard gold too, or give each shard its --encounters."
            )
