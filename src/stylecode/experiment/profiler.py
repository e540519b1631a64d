"""A model scores each encounter on the rubric, and the scores are averaged into a profile."""

import os
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

from stylecode.core import icd10cm, scale
from stylecode.core.result import Note
from stylecode.core.settings import Settings, Source
from stylecode.errors import InputError, counted, some
from stylecode.experiment.client import Client, Endpoint
from stylecode.experiment.corpus import Corpus, read_corpus
from stylecode.experiment.prompting import BadReply, Prompts, answer
from stylecode.experiment.style import (
    Profile,
    Rubric,
    Scores,
    load_profile,
    load_rubric,
    profile_of,
)
from stylecode.outputs import Target
from stylecode.read import files


def profile(
    file: Source,
    *,
    notes: Source = None,
    note_column: str | None = None,
    endpoint: str | None = None,
    model: str | None = None,
    concurrency: int | None = None,
    limit: int | None = None,
    rubric: str | os.PathLike[str] | None = None,
    replies: Target = "stylecode-replies",
    settings: Settings,
) -> Profile:
    """Have a model profile a coding from its `notes`. Without notes, `file` is a YAML profile."""
    chosen = load_rubric(rubric)
    if notes is None:
        if not files.is_path(file) or Path(file).suffix.lower() not in (".yaml", ".yml"):
            raise InputError("Give a YAML profile, or a file of codes with --notes NOTES.")
        return load_profile(Path(file), chosen)
    corpus = read_corpus(file, notes, note_column, settings).first(limit)
    client = Client(Endpoint().overridden(endpoint, model, concurrency), Path(replies))
    work = partial(score_encounter, client, Prompts(), chosen, corpus)
    scored = dict(
        zip(corpus.codes, client.each("Profiling", work, list(corpus.codes)), strict=True)
    )
    return averaged(corpus.name, chosen, scored, model).based_on(corpus.basis)


def prompt(prompts: Prompts, rubric: Rubric, corpus: Corpus, key: str) -> str:
    codes = {code: icd10cm.description(code, corpus.systems) for code in corpus.codes[key]}
    dimensions = rubric.applying(*corpus.has(key))
    return prompts.fill("profile", note=corpus.notes[key], codes=codes, dimensions=dimensions)


def score_encounter(
    client: Client, prompts: Prompts, rubric: Rubric, corpus: Corpus, key: str
) -> Scores:
    asked = rubric.applying(*corpus.has(key))
    if not asked:
        return {}
    return client.ask(prompt(prompts, rubric, corpus, key), partial(_scores_in, asked))


def _scores_in(asked: Collection[str], reply: str) -> Scores:
    given = answer(reply, "scores")
    if not isinstance(given, dict) or not all(key in given for key in asked):
        raise BadReply("unparseable: a dimension has no score")
    scores = {key: scale.number(given[key]) for key in asked if given[key] is not None}
    if not scores or not all(1 <= score <= 5 for score in scores.values()):
        raise BadReply("unparseable: the scores are not from 1 to 5")
    return scores


def averaged(
    name: str, rubric: Rubric, scored: Mapping[str, Scores | BadReply], model: str | None
) -> Profile:
    """A dimension that no encounter speaks of stays unset."""
    good = [each for each in scored.values() if not isinstance(each, BadReply)]
    means = {
        key: round(fmean(values), 2)
        for key in rubric.dimensions
        if (values := [score for each in good if (score := each.get(key)) is not None])
    }
    failed: dict[str, list[str]] = {}
    for key, each in sorted(scored.items()):
        if isinstance(each, BadReply):
            failed.setdefault(str(each), []).append(key)
    notes = tuple(
        Note("failed", n, f"{counted(n, 'encounter')} ({some(ids, n)}) not profiled: {reason}.")
        for reason, ids in failed.items()
        for n in [len(ids)]
    )
    result = profile_of(name, rubric, means)
    result = replace(
        result, model=model, encounters=len(good), failures=len(scored) - len(good), notes=notes
    )
    return result.signed(model=model, rubric=rubric.name)
