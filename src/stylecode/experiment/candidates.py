"""Candidate codes from the ICD-10-CM table, with their descriptions."""

import heapq
import math
import re
import threading
from collections import Counter, defaultdict
from functools import cache, lru_cache

from stylecode.core import icd10cm
from stylecode.core.codes import dotted, undotted

LIMIT = 25
_building = threading.Lock()


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:7] for word in re.findall(r"[a-z0-9]+", text.lower())}


@cache
def _index() -> tuple[dict[str, list[int]], list[tuple[str, int]]]:
    """Which wordings have each stem, and each wording's code and length."""
    postings = defaultdict(list)
    wordings: list[tuple[str, int]] = []
    for code, description in icd10cm.bundled().billable().items():
        for wording in (description, *icd10cm.bundled().inclusion_terms(code)):
            stems = _stems(wording) - {"unspeci"}
            for stem in stems:
                postings[stem].append(len(wordings))
            wordings.append((code, len(stems)))
    return dict(postings), wordings


@lru_cache(10_000)
def for_diagnosis(diagnosis: str) -> dict[str, str]:
    """The closest wordings: rare words count most, and words left over count against."""
    with _building:
        postings, wordings = _index()
    shared: Counter[int] = Counter()
    for stem in sorted(_stems(diagnosis) & postings.keys()):
        weight = round(100 * math.log(len(wordings) / len(postings[stem])))
        shared.update(dict.fromkeys(postings[stem], weight))
    best = heapq.nlargest(4 * LIMIT, shared, lambda i: (shared[i] / (wordings[i][1] + 10), -i))
    return _described(list(dict.fromkeys(wordings[i][0] for i in best)))


def for_code(code: str) -> dict[str, str]:
    """Its siblings and cousins, the nearest first if there are too many."""

    def distance(other: str) -> int:
        return -sum(undotted(other).startswith(undotted(code)[:n]) for n in range(8))

    return _described(sorted(icd10cm.relatives(dotted(code)), key=distance))


def _described(codes: list[str]) -> dict[str, str]:
    return {code: icd10cm.description(code) for code in sorted(codes[:LIMIT])}
