"""Candidate codes from a code table, with their descriptions."""

import heapq
import math
import re
import threading
from collections import Counter, defaultdict
from functools import cached_property, lru_cache

from stylecode.core.codes import ICD10, dotted, undotted
from stylecode.core.icd10cm import CodeTable

LIMIT = 25


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:7] for word in re.findall(r"[a-z0-9]+", text.lower())}


class Candidates:
    def __init__(self, table: CodeTable) -> None:
        self._table = table
        self._building = threading.Lock()
        self.for_diagnosis = lru_cache(10_000)(self._closest)

    @cached_property
    def _index(self) -> tuple[dict[str, list[int]], list[tuple[str, int]]]:
        """Which wordings have each stem, and each wording's code and length."""
        postings = defaultdict(list)
        wordings: list[tuple[str, int]] = []
        for code, description in self._table.billable().items():
            for wording in (description, *self._table.inclusion_terms(code)):
                stems = _stems(wording) - {"unspeci"}
                for stem in stems:
                    postings[stem].append(len(wordings))
                wordings.append((code, len(stems)))
        return dict(postings), wordings

    def _closest(self, diagnosis: str) -> dict[str, str]:
        """The closest wordings: rare words count most, and words left over count against.

        A model may give a code although it was asked for words. That stands for its relatives.
        """
        if re.fullmatch(ICD10, diagnosis):
            return self.for_code(diagnosis)
        with self._building:
            postings, wordings = self._index
        shared: Counter[int] = Counter()
        for stem in sorted(_stems(diagnosis) & postings.keys()):
            weight = round(100 * math.log(len(wordings) / len(postings[stem])))
            shared.update(dict.fromkeys(postings[stem], weight))
        best = heapq.nlargest(4 * LIMIT, shared, lambda i: (shared[i] / (wordings[i][1] + 10), -i))
        return self._described(list(dict.fromkeys(wordings[i][0] for i in best)))

    def for_code(self, code: str) -> dict[str, str]:
        """Its siblings and cousins, the nearest first if there are too many."""

        def distance(other: str) -> int:
            return -sum(undotted(other).startswith(undotted(code)[:n]) for n in range(8))

        return self._described(sorted(self._table.relatives(dotted(code)), key=distance))

    def _described(self, codes: list[str]) -> dict[str, str]:
        return {code: self._table.description(code) for code in sorted(codes[:LIMIT])}
