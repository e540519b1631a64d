"""An experiment's config, and its sites: the notes, codes and style that each set brings."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from pydantic import Field

from stylecode import config
from stylecode.config import Model
from stylecode.core.icd10cm import CodeTable
from stylecode.core.settings import Settings, Source
from stylecode.errors import InputError, counted, quoted
from stylecode.experiment.corpus import Corpus, read_corpus
from stylecode.experiment.endpoint import Endpoint, typed
from stylecode.experiment.methods import MethodName
from stylecode.experiment.prompting import Prompts
from stylecode.experiment.style import Profile, Rubric, load_profile, load_rubric
from stylecode.read import files
from stylecode.read.code_table import read_code_table

_OPTION = re.compile(r"(?<= )--([a-z-]+)(?= )")  # in a message; here it is a key of the split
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
    # The shared options that say how a file of codes is read:
    id_column: str | list[str] | None = None
    code_column: str | list[str] | None = None
    score_column: str | None = None
    coder_column: str | None = None
    ignore_column: str | list[str] | None = None
    where: str | list[str] | None = None
    header: str | None = None
    sheet: str | None = None
    cluster: str | None = None
    extract: bool = False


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
    code_table: Path | None = None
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
    model: Endpoint
    output: Path
    limit: int | None  # the notes taken from each split
    methods: list[MethodName]
    conditions: list[Condition]
    sites: dict[str, Site]
    rubric: Rubric
    prompts: Prompts
    code_table: CodeTable
    reported: Path | None
    named: list[tuple[str, Path]]  # the config and every path that it names, each with its role
    unmatched: int  # entries of `exclude` that name no encounter

    def to_profile(self) -> dict[str, Corpus]:
        """The style splits that a model has to profile."""
        needed = set(self.sites) if "matched" in self.conditions else set()
        if "other_site" in self.conditions:
            needed |= {site.other for site in self.sites.values() if isinstance(site.other, str)}
        sites = (site for site in self.sites.values() if site.name in needed and not site.profile)
        return {site.name: site.style for site in sites if site.style}


def load_plan(name: str | os.PathLike[str], limit: int | None, code_table: Source = None) -> Plan:
    """`code_table` replaces the config's."""
    path = config.find(name)
    settings = config.read(path, Experiment)
    base = path.parent if settings.paths_from == "config" else Path()
    if code_table is None and settings.code_table:
        code_table = base / settings.code_table
    rubric = load_rubric(settings.rubric, base)
    reported = config.find(settings.reported, path.parent) if settings.reported else None
    sets = _Sets(path, base, settings, rubric)
    has_parameters = "parameters" in settings.model.model_fields_set
    parameters = typed(path.read_bytes())["model"]["parameters"] if has_parameters else {}
    named = {
        "config": path,
        "rubric": config.find(settings.rubric, base) if settings.rubric else None,
        "prompts": base / settings.prompts if settings.prompts else None,
        "code table": Path(code_table) if files.is_path(code_table) else None,
        "reported": reported,
    }
    return Plan(
        model=settings.model.model_copy(update={"parameters": parameters}),
        output=base / settings.output,
        limit=limit,
        methods=list(dict.fromkeys(settings.methods)),
        conditions=list(dict.fromkeys(settings.conditions)),
        sites={key: sets.site(key, limit) for key in settings.sets},
        rubric=rubric,
        prompts=Prompts(named["prompts"]),
        code_table=read_code_table(code_table),
        reported=reported,
        named=[*((role, each) for role, each in named.items() if each), *sets.named()],
        unmatched=sum(map(sets.unmatched, settings.sets)),
    )


class _Sets:
    """A config's sets, read and checked against each other."""

    def __init__(self, path: Path, base: Path, settings: Experiment, rubric: Rubric) -> None:
        self.path, self.base, self.rubric = path, base, rubric
        self.sets, self.wanted = settings.sets, set(settings.conditions)
        self.tests = {key: self._read(key, "test", each.test) for key, each in self.sets.items()}
        self.styles = {
            key: self._read(key, "style", each.style)
            for key, each in self.sets.items()
            if each.style
        }

    def site(self, key: str, limit: int | None) -> Site:
        each, test, style = self.sets[key], self.tests[key], self.styles.get(key)
        if not re.fullmatch(r"\w[\w -]*", key) or key.lower() in ("replies", "all sets"):
            raise self._error(
                key, "this names a folder, so use letters, digits, spaces and hyphens."
            )
        if not style and (
            "count_only" in self.wanted or ("matched" in self.wanted and not each.profile)
        ):
            raise self._error(f"{key}.style", "the conditions matched and count_only need it.")
        other = self._other(key) if "other_site" in self.wanted else None
        for owner in (k for k in (key, other) if isinstance(k, str) and k in self.styles):
            if shared := _overlap(test, self.styles[owner], by_id=owner == key):
                raise self._error(
                    f"{owner}.style",
                    f"it overlaps the test notes of {key} in {counted(len(shared), 'encounter')}, "
                    f"such as {quoted(test.labels[shared[0]])}. "
                    "Style must be estimated from other notes.",
                )
        profile = load_profile(self.base / each.profile, self.rubric) if each.profile else None
        return Site(key, test.first(limit), style and style.first(limit), profile, other)

    def named(self) -> Iterator[tuple[str, Path]]:
        for each in self.sets.values():
            for split in filter(None, (each.test, each.style)):
                yield from (("codes", self.base / split.codes), ("notes", self.base / split.notes))
            other = None if each.other_site in self.sets else each.other_site
            yield from (("profile", self.base / path) for path in (each.profile, other) if path)

    def unmatched(self, key: str) -> int:
        corpora = filter(None, (self.tests[key], self.styles.get(key)))
        return len(set(self.sets[key].exclude).difference(*(each.excluded for each in corpora)))

    def _other(self, key: str) -> str | Profile:
        name = self.sets[key].other_site
        source = self.sets.get(name or "")
        if name is None or name == key or (source and not (source.style or source.profile)):
            raise self._error(
                f"{key}.other_site", "name another set with a style, or a profile file."
            )
        return name if source else load_profile(self.base / name, self.rubric)

    def _read(self, key: str, role: str, split: _Split) -> Corpus:
        options = split.model_dump(exclude={"codes", "notes", "note_column"})
        paths, exclude = (self.base / split.codes, self.base / split.notes), self.sets[key].exclude
        try:
            corpus = read_corpus(*paths, split.note_column, Settings(**options), role, exclude)
        except InputError as problem:
            is_unfetched = split.codes.parent.name == "aci" and not paths[0].exists()
            hint = " `stylecode fetch aci` writes it." * is_unfetched
            message = _OPTION.sub(lambda found: f"{found[1].replace('-', '_')}:", problem.message)
            raise self._error(f"{key}.{role}", message + hint) from None
        if not corpus.codes:
            raise self._error(f"{key}.exclude", "no encounter is left.")
        return corpus

    def _error(self, key: str, problem: str) -> InputError:
        return InputError(f"{self.path}: sets.{key}: {problem}")


def _overlap(test: Corpus, style: Corpus, by_id: bool) -> list[str]:
    """Test encounters that are in a style split: by their text, or at one site by their id."""

    def text(corpus: Corpus, key: str) -> str:
        return " ".join(corpus.notes[key].lower().split())

    texts = {text(style, key) for key in style.codes}
    return [k for k in test.codes if text(test, k) in texts or (by_id and k in style.codes)]
