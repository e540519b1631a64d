"""Test sets x methods x conditions, into a folder."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np

from stylecode import outputs
from stylecode.align.load import against_gold
from stylecode.core.result import Input, Note, flat
from stylecode.errors import counted
from stylecode.experiment import folder, record
from stylecode.experiment.candidates import Candidates
from stylecode.experiment.client import Client
from stylecode.experiment.endpoint import Endpoint
from stylecode.experiment.folder import Arm
from stylecode.experiment.methods import METHODS, Answer, Ask, Case
from stylecode.experiment.outcome import Failure, Measured, Recovery, Run, recovery
from stylecode.experiment.plan import Condition, Plan, Site
from stylecode.experiment.profiler import Profiler
from stylecode.experiment.prompting import BadReply
from stylecode.experiment.style import Profile, Scores, profile_of
from stylecode.measures import statistics
from stylecode.measures.counts import by_encounter

Coded = dict[Arm, dict[str, list[str]]]  # each arm's codes, for the encounters with an answer


def conduct(plan: Plan, settings: Endpoint, root: Path, dry_run: bool) -> Run:
    """Carry out the plan in the folder `root`, or only rehearse it."""
    experiment = _Experiment(plan, root)
    written = [root / path for path in (*experiment.paths(), record.NAME)]
    outputs.protect([*experiment.inputs, *written])
    result = experiment.rehearse() if dry_run else experiment.perform(settings)
    outputs.protect(written)  # again, for those that did not exist before
    corpora = [c for site in plan.sites.values() for c in (site.test, site.style) if c]
    inputs = (
        *(
            Input(role, str(p), "", (), 0)
            for role, p in plan.named
            if role not in ("codes", "notes")
        ),
        *(each for corpus in corpora for each in corpus.basis.inputs),
    )
    result = replace(result, inputs=tuple(dict.fromkeys(inputs))).noting(
        *(note for corpus in corpora for note in corpus.basis.notes),
        *_left_out(sum(len(c.excluded) for c in corpora), plan.unmatched),
        *_limited(None if dry_run else plan.limit),
    )
    return result.signed(
        **settings.signature,
        rubric=plan.rubric.name,
        code_table=plan.code_table.signature,
        limit=plan.limit,
    )


def _left_out(excluded: int, unmatched: int) -> Iterator[Note]:
    if excluded:
        yield Note("excluded", excluded, f"The config excludes {counted(excluded, 'encounter')}.")
    if unmatched:
        message = f"No encounter was found for {counted(unmatched, 'id')} under `exclude`."
        yield Note("unmatched_exclusions", unmatched, message)


def _limited(limit: int | None) -> Iterator[Note]:
    if limit is not None:
        message = (
            f"The folder's results now cover at most {counted(limit, 'note')} of each split. "
            "A run without --limit replaces them, and reuses the stored replies."
        )
        yield Note("limited", limit, message)


class _Experiment:
    def __init__(self, plan: Plan, root: Path) -> None:
        self.plan, self.root = plan, root
        self.inputs = [path for _, path in plan.named]
        self.arms: list[Arm] = list(product(plan.sites, plan.methods, plan.conditions))
        self.profiles = {site.name: site.profile for site in plan.sites.values() if site.profile}
        self.oracles: dict[tuple[str, str], Scores] = {}
        self.failures: list[Failure] = []
        tests = {s.name: s.test for s in plan.sites.values() if "oracle" in plan.conditions}
        self.to_profile = [
            (name, step, corpus, key)
            for step, corpora in (("profile", plan.to_profile()), ("oracle profile", tests))
            for name, corpus in corpora.items()
            for key in corpus.codes
        ]
        # The folder gets a copy of these inputs, unless that is where they are already.
        copies = {folder.profile_path(n): p.inputs[0].name for n, p in self.profiles.items()}
        copies |= {folder.REPORTED: str(plan.reported)} if plan.reported else {}
        self.in_place = {
            to for to, source in copies.items() if outputs.same_file(root / to, source)
        }

    def paths(self) -> list[Path]:
        """The files that this run may write in its folder."""
        profiled = [*self.profiles, *self.plan.to_profile()]
        every = folder.paths(self.arms, profiled, bool(self.plan.reported))
        return [path for path in every if path not in self.in_place]

    def cases(self, site: Site, condition: Condition) -> dict[str, Case]:
        """What the coder is told for each note. A note whose profile failed has to wait."""
        rubric, has = self.plan.rubric, (site.style or site.test).has_any()
        style: Profile | None = None
        count = None
        if condition in ("all_1s", "all_5s"):
            level = 1 if condition == "all_1s" else 5
            style = profile_of(condition, rubric, dict.fromkeys(rubric.applying(*has), level))
        elif condition in ("matched", "other_site"):
            source = site.name if condition == "matched" else site.other
            style = self.profiles.get(source) if isinstance(source, str) else source
            if style is None:
                return {}
        elif condition == "count_only" and site.style:
            count = f"{round(fmean(map(len, site.style.codes.values())), 1):g}"
        cases = {}
        for key in site.test.codes:
            if condition == "oracle":
                if (site.name, key) not in self.oracles:
                    continue
                style = profile_of(key, rubric, self.oracles[site.name, key])
            cases[key] = Case(site.test.notes[key], has[1], style.block() if style else None, count)
        return cases

    def rehearse(self) -> Run:
        """Count the calls, each distinct request once. Unknown profiles are taken to differ."""
        plan, requests = self.plan, set[object]()
        for name, method, condition in self.arms:
            site, templates = plan.sites[name], METHODS[method].templates
            cases = self.cases(site, condition)
            for key, steps in product(site.test.codes, range(1, len(templates) + 1)):
                whose = site.other if condition == "other_site" else name
                unknown = site.test.notes[key], whose, condition == "oracle" and key
                requests.add((templates[:steps], cases.get(key, unknown)))
        name, method, _ = self.arms[0]
        site = plan.sites[name]
        known = (self.cases(site, each) for each in (*plan.conditions[::-1], "no_style"))
        styled = sorted(filter(None, known), key=lambda c: next(iter(c.values())).style is None)
        key, case = next(iter(styled[0].items()))
        stand_in = f"[the note of {site.test.labels[key]}: {len(case.note):,} characters]"
        prompt = plan.prompts.fill(METHODS[method].templates[0], case=replace(case, note=stand_in))
        calls = len(requests) + len(self.to_profile)
        return Run(output=str(self.root), dry_run=True, calls=calls, prompt=prompt)

    def perform(self, settings: Endpoint) -> Run:
        client = Client(settings, self.root / "replies")
        with record.claimed(self.root, client, self.paths(), self.inputs) as claim:
            self._profile(client)
            coded, off_list = self._code(client)
            complete = [
                a for a in self.arms if len(coded[a]) == len(self.plan.sites[a[0]].test.codes)
            ]
            claim.replace_files(self._files(coded, complete, settings.name))
            f1 = {arm: self._f1(arm) for arm in complete}
        message = f"{counted(off_list, 'code')} left out for not being among the candidates."
        return Run(
            output=str(self.root),
            calls=client.calls,
            reused=client.reused,
            arms=tuple(self._measured(arm, len(coded[arm]), f1.get(arm)) for arm in self.arms),
            count_only=tuple(self._recovered(f1)),
            failures=tuple(self.failures),
            notes=(Note("off_list", off_list, message),) if off_list else (),
        )

    def _profile(self, client: Client) -> None:
        """A profile is used only when whole: a retry would change it, and every prompt with it."""
        plan = self.plan
        profiler = Profiler(client, plan.prompts, plan.rubric, plan.code_table)
        scored = client.each("Profiling", lambda job: profiler.scores(*job[2:]), self.to_profile)
        by_site: dict[str, dict[str, Scores | BadReply]] = {}
        for (name, step, corpus, key), scores in zip(self.to_profile, scored, strict=True):
            if step == "profile":
                by_site.setdefault(name, {})[key] = scores
            if isinstance(scores, BadReply):
                self.failures.append(Failure(name, step, corpus.labels[key], str(scores)))
            elif step != "profile":
                self.oracles[name, key] = scores
        for name, corpus in plan.to_profile().items():
            profile = profiler.averaged(name, corpus, by_site[name])
            if not profile.failures:
                self.profiles[name] = profile

    def _code(self, client: Client) -> tuple[Coded, int]:
        """The answers, and how many codes were left out of them for being no candidates."""
        sites, ask = (
            self.plan.sites,
            Ask(client, self.plan.prompts, Candidates(self.plan.code_table)),
        )
        jobs = [
            (arm, key, case)
            for arm in self.arms
            for key, case in self.cases(sites[arm[0]], arm[2]).items()
        ]
        answers = client.each("Coding", lambda job: METHODS[job[0][1]].code(ask, job[2]), jobs)
        coded: Coded = {arm: {} for arm in self.arms}
        for (arm, key, _), answer in zip(jobs, answers, strict=True):
            if isinstance(answer, BadReply):
                label = sites[arm[0]].test.labels[key]
                self.failures.append(Failure(arm[0], f"{arm[1]}, {arm[2]}", label, str(answer)))
            else:
                coded[arm][key] = answer.codes
        return coded, sum(answer.off_list for answer in answers if isinstance(answer, Answer))

    def _files(self, coded: Coded, complete: list[Arm], model: str | None) -> dict[Path, bytes]:
        plan = self.plan
        files = {folder.gold_path(n): folder.codes_file(s.test) for n, s in plan.sites.items()}
        files |= {folder.profile_path(n): p.to_yaml().encode() for n, p in self.profiles.items()}
        for arm, codes in coded.items():
            if codes:
                path = folder.prediction_path(arm, arm in complete)
                files[path] = folder.codes_file(plan.sites[arm[0]].test, codes)
        if plan.reported:
            files[folder.REPORTED] = plan.reported.read_bytes()
        files |= folder.table_files(plan, complete, model)
        files[folder.FAILURES] = folder.json_lines(map(flat, self.failures))
        return {path: content for path, content in files.items() if path not in self.in_place}

    def _f1(self, arm: Arm) -> dict[str, float]:
        """Each encounter's F1, from the files, so that it is what `score` and `table` give."""
        gold, pred = folder.gold_path(arm[0]), folder.prediction_path(arm)
        study = against_gold(self.root / gold, [self.root / pred])
        f1 = by_encounter(study.gold, *study.systems.values()).f1
        return dict(zip(study.ids.to_pylist(), f1.tolist(), strict=True))

    def _measured(self, arm: Arm, answered: int, f1: Mapping[str, float] | None) -> Measured:
        size = len(self.plan.sites[arm[0]].test.codes)
        path = str(self.root / folder.prediction_path(arm, answered == size)) if answered else None
        mean = statistics.mean(np.array(list(f1.values()))) if f1 else None
        return Measured(*arm, arm[2] == "oracle", size, size - answered, mean, path)

    def _recovered(self, f1: Mapping[Arm, Mapping[str, float]]) -> Iterator[Recovery]:
        for site, method in product(self.plan.sites.values(), self.plan.methods):
            trio: list[Arm] = [
                (site.name, method, c) for c in ("no_style", "matched", "count_only")
            ]
            if all(arm in f1 for arm in trio):
                keys, patients = list(f1[trio[0]]), site.test.patients
                plain, matched, count = (np.array([f1[arm][key] for key in keys]) for arm in trio)
                clusters = np.array([patients[key] for key in keys]) if patients else None
                yield recovery(site.name, method, plain, matched, count, clusters)
