"""A model scores each encounter on the rubric, and the scores are averaged into a profile."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from stylecode.core import scale
from stylecode.core.icd10cm import CodeTable
from stylecode.core.result import Note
from stylecode.errors import counted, some
from stylecode.experiment.client import Client
from stylecode.experiment.corpus import Corpus
from stylecode.experiment.prompting import BadReply, Prompts, answer
from stylecode.experiment.style import Profile, Rubric, Scores, profile_of


@dataclass(frozen=True)
class Profiler:
    client: Client
    prompts: Prompts
    rubric: Rubric
    code_table: CodeTable

    def profile(self, corpus: Corpus) -> Profile:
        keys = list(corpus.codes)
        scored = self.client.each("Profiling", partial(self.scores, corpus), keys)
        result = self.averaged(corpus.name, corpus, dict(zip(keys, scored, strict=True)))
        return result.based_on(corpus.basis)

    def scores(self, corpus: Corpus, key: str) -> Scores:
        """One encounter's, on the dimensions that apply to its codes."""
        asked = self.rubric.applying(*corpus.has(key))
        if not asked:
            return {}
        codes = {c: self.code_table.description(c, corpus.systems) for c in corpus.codes[key]}
        prompt = self.prompts.fill("profile", note=corpus.notes[key], codes=codes, dimensions=asked)
        return self.client.ask(prompt, partial(_scores_in, asked))

    def averaged(
        self, name: str, corpus: Corpus, scored: Mapping[str, Scores | BadReply]
    ) -> Profile:
        """A dimension that no encounter speaks of stays unset."""
        good = [each for each in scored.values() if not isinstance(each, BadReply)]
        means = {
            key: round(fmean(values), 2)
            for key in self.rubric.dimensions
            if (values := [score for each in good if (score := each.get(key)) is not None])
        }
        failed: dict[str, list[str]] = {}
        for key, each in scored.items():
            if isinstance(each, BadReply):
                failed.setdefault(str(each), []).append(corpus.labels[key])
        result = replace(
            profile_of(name, self.rubric, means),
            model=self.client.settings.name,
            encounters=len(good),
            failures=len(scored) - len(good),
            notes=tuple(_not_profiled(*each) for each in failed.items()),
        )
        return result.signed(
            **self.client.settings.signature,
            rubric=self.rubric.name,
            code_table=self.code_table.signature,
        )


def _not_profiled(reason: str, labels: list[str]) -> Note:
    count = len(labels)
    message = f"{counted(count, 'encounter')} ({some(labels, count)}) not profiled: {reason}."
    return Note("failed", count, message)


def _scores_in(asked: Collection[str], reply: str) -> Scores:
    given = answer(reply, "scores")
    if not isinstance(given, dict) or not all(key in given for key in asked):
        raise BadReply("unparseable: a dimension has no score")
    scores = {key: scale.number(given[key]) for key in asked if given[key] is not None}
    if not scores or not all(1 <= score <= 5 for score in scores.values()):
        raise BadReply("unparseable: the scores are not from 1 to 5")
    return scores
