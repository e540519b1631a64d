"""An experiment's config, and its sites: the notes, codes and style that each set brings."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from pydantic import Field

from stylecode import config
from stylecode.config import Model
from stylecode.core.settings import Settings
from stylecode.errors import InputError, counted, quoted
from stylecode.experiment.client import Endpoint
from stylecode.experiment.corpus import Corpus, read_corpus
from stylecode.experiment.methods import MethodName
from stylecode.experiment.prompting import Prompts
from stylecode.experiment.style import Profile, Rubric, load_profile, load_rubric

Condition = Literal["no_style", "matched", "all_1s", "all_5s", "other_site", "oracle", "count_only"]
LABELS: dict[Condition, str] = {
    "no_style": "no style",
    "matched": "matched",
    "all_1s": "all-1s",
    "all_5s": "all-5s",
    "other_site": "another site's style",
    "oracle": "oracle (uses the answers)",
    "count_only": "count only",
}


class _Split(Model):
    codes: Path
    notes: Path
    note_column: str | None = None
    id_column: str | None = None
    code_column: str | list[str] | None = None
    sheet: str | None = None


class _Set(Model):
    test: _Split
    style: _Split | None = None
    profile: Path | None = None  # in place of one estimated from the style split
    other_site: str | None = None  # another set, or a profile's path
    exclude: list[str] = []


class Experiment(Model):
    version: Literal["1"] = "1"
    paths_from: Literal["config", "working folder"] = "config"
    output: Path
    sets: dict[str, _Set] = Field(min_length=1)
    methods: list[MethodName] = Field(list(get_args(MethodName)), min_length=1)
    conditions: list[Condition] = Field(["no_style", "matched"], min_length=1)
    rubric: str | None = None
    prompts: Path | None = None
    reported: str | None = None
    model: Endpoint = Endpoint()


@dataclass(frozen=True)
class Site:
    name: str
    test: Corpus
    style: Corpus | None
    profile: Profile | None  # if given
    other: str | Profile | None


@dataclass(frozen=True)
class Plan:
    path: Path
    settings: Experiment
    output: Path
    methods: list[MethodName]
    conditions: list[Condition]
    sites: dict[str, Site]
    rubric: Rubric
    prompts: Prompts

    def to_profile(self) -> dict[str, Corpus]:
        """The style splits that a model has to profile."""
        needed = set(self.sites) if "matched" in self.conditions else set()
        if "other_site" in self.conditions:
            needed |= {site.other for site in self.sites.values() if isinstance(site.other, str)}
        sites = (site for site in self.sites.values() if site.name in needed and not site.profile)
        return {site.name: site.style for site in sites if site.style}


def load_plan(name: str | os.PathLike[str], limit: int | None) -> Plan:
    path = config.find(name)
    settings = config.read(path, Experiment)
    base = path.parent if settings.paths_from == "config" else Path()
    rubric = load_rubric(settings.rubric, base)

    def error(key: str, problem: str) -> InputError:
        return InputError(f"{path}: sets.{key}: {problem}")

    def corpus(key: str, split: _Split) -> Corpus:
        options = split.model_dump(include={"id_column", "code_column", "sheet"})
        try:
            paths = base / split.codes, base / split.notes
            return read_corpus(*paths, split.note_column, Settings(**options))
        except InputError as problem:
            hint = " `stylecode fetch aci` writes it." * (split.codes.parent.name == "aci")
            raise error(key, f"{problem.message}{hint}") from None

    tests = {key: corpus(f"{key}.test", each.test) for key, each in settings.sets.items()}
    styles = {
        k: corpus(f"{k}.style", each.style) for k, each in settings.sets.items() if each.style
    }
    sites, wanted = {}, set(settings.conditions)
    for key, each in settings.sets.items():
        if not re.fullmatch(r"\w[\w -]*", key) or key.lower() in ("replies", "all sets"):
            raise error(key, "this names a folder, so use letters, digits, spaces and hyphens.")
        if not each.style and (
            "count_only" in wanted or ("matched" in wanted and not each.profile)
        ):
            raise error(f"{key}.style", "the conditions matched and count_only need it.")
        other: str | Profile | None = None
        if "other_site" in wanted:
            source = settings.sets.get(each.other_site or "")
            if each.other_site in (None, key) or (source and not (source.style or source.profile)):
                raise error(
                    f"{key}.other_site", "name another set with a style, or a profile file."
                )
            other = each.other_site if source else load_profile(base / str(each.other_site), rubric)
        for owner in (k for k in (key, other) if isinstance(k, str) and k in styles):
            if shared := _overlap(tests[key], styles[owner], by_id=owner == key):
                raise error(
                    f"{owner}.style",
                    f"it overlaps the test notes of {key} in {counted(len(shared), 'encounter')}, "
                    f"such as {quoted(shared[0])}. Style must be estimated from other notes.",
                )
        test = tests[key].first(limit, each.exclude)
        style = styles[key].first(limit, each.exclude) if key in styles else None
        if not test.codes or (style and not style.codes):
            raise error(f"{key}.exclude", "no encounter is left.")
        profile = load_profile(base / each.profile, rubric) if each.profile else None
        sites[key] = Site(key, test, style, profile, other)
    return Plan(
        path,
        settings,
        base / settings.output,
        list(dict.fromkeys(settings.methods)),
        list(dict.fromkeys(settings.conditions)),
        sites,
        rubric,
        Prompts(base / settings.prompts if settings.prompts else None),
    )


def _overlap(test: Corpus, style: Corpus, by_id: bool) -> list[str]:
    """Test encounters that are in a style split: by their text, or at one site by their id."""

    def text(corpus: Corpus, key: str) -> str:
        return " ".join(corpus.notes[key].lower().split())

    texts = {text(style, key) for key in style.codes}
    return [k for k in test.codes if text(test, k) in texts or (by_id and k in style.codes)]
