"""Test sets x methods x conditions, into a folder."""

import json
import os
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean

from stylecode import outputs
from stylecode.align.load import against_gold
from stylecode.analysis.score import score
from stylecode.core.result import Input, Note, flat
from stylecode.errors import counted
from stylecode.experiment import folder, profiler
from stylecode.experiment.client import Client, Endpoint
from stylecode.experiment.folder import Arm
from stylecode.experiment.methods import METHODS, Answer, Ask, Case
from stylecode.experiment.outcome import Failure, Measured, Recovery, Run, recovery
from stylecode.experiment.plan import Condition, Plan, Site, load_plan
from stylecode.experiment.prompting import BadReply
from stylecode.experiment.style import Profile, Scores, profile_of
from stylecode.outputs import Target


def run(
    config: str | os.PathLike[str],
    *,
    endpoint: str | None = None,
    model: str | None = None,
    concurrency: int | None = None,
    folder: Target | None = None,
    limit: int | None = None,
    dry_run: bool = False,
) -> Run:
    """Run the experiment in a YAML config. Running it again repeats only the calls that failed.

    `limit` takes that many notes from each split. `folder` replaces the config's output folder.
    """
    plan = load_plan(config, limit)
    experiment = _Experiment(plan, plan.output if folder is None else Path(folder))
    settings = plan.settings.model.overridden(endpoint, model, concurrency)
    result = experiment.rehearse() if dry_run else experiment.perform(settings)
    corpora = [c for site in plan.sites.values() for c in (site.test, site.style) if c]
    inputs = [
        Input("config", str(plan.path), "", (), 0),
        *(i for c in corpora for i in c.basis.inputs),
    ]
    notes = tuple(note for corpus in corpora for note in corpus.basis.notes)
    excluded = sum(len(each.exclude) for each in plan.settings.sets.values())
    notes += (
        Note("excluded", excluded, f"The config excludes {counted(excluded, 'id')}."),
    ) * bool(excluded)
    if limit is not None and not dry_run:
        message = (
            f"The folder's results now cover at most {counted(limit, 'note')} of each split. "
            "A run without --limit replaces them, and reuses the stored replies."
        )
        notes += (Note("limited", limit, message),)
    parameters = json.dumps(settings.parameters, sort_keys=True) if settings.parameters else None
    result = replace(result, inputs=tuple(inputs)).noting(*notes)
    return result.signed(
        model=settings.name, parameters=parameters, rubric=plan.rubric.name, limit=limit
    )


class _Experiment:
    def __init__(self, plan: Plan, root: Path) -> None:
        self.plan, self.root = plan, root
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
        stand_in = f"[the note of encounter {key}: {len(case.note):,} characters]"
        prompt = plan.prompts.fill(METHODS[method].templates[0], case=replace(case, note=stand_in))
        calls = len(requests) + len(self.to_profile)
        return Run(output=str(self.root), dry_run=True, calls=calls, prompt=prompt)

    def perform(self, settings: Endpoint) -> Run:
        plan = self.plan
        folder.check(self.root)
        client = Client(settings, self.root / "replies")
        self._profile(client)
        ask = Ask(client, plan.prompts)
        jobs = [
            (arm, key, case)
            for arm in self.arms
            for key, case in self.cases(plan.sites[arm[0]], arm[2]).items()
        ]
        answers = client.each("Coding", lambda job: METHODS[job[0][1]].code(ask, job[2]), jobs)
        coded: dict[Arm, dict[str, list[str]]] = {arm: {} for arm in self.arms}
        for (arm, key, _), answer in zip(jobs, answers, strict=True):
            if isinstance(answer, BadReply):
                self.failures.append(Failure(arm[0], f"{arm[1]}, {arm[2]}", key, str(answer)))
            else:
                coded[arm][key] = answer.codes
        measured, recovered = self._write(coded, settings.name)
        off_list = sum(answer.off_list for answer in answers if isinstance(answer, Answer))
        message = f"{counted(off_list, 'code')} left out for not being among the candidates."
        return Run(
            output=str(self.root),
            calls=client.calls,
            reused=client.reused,
            arms=tuple(measured),
            count_only=tuple(recovered),
            failures=tuple(self.failures),
            notes=(Note("off_list", off_list, message),) if off_list else (),
        )

    def _profile(self, client: Client) -> None:
        """A profile is used only when whole: a retry would change it, and every prompt with it."""
        plan = self.plan
        scored = client.each(
            "Profiling",
            lambda job: profiler.score_encounter(client, plan.prompts, plan.rubric, *job[2:]),
            self.to_profile,
        )
        by_site: dict[str, dict[str, Scores | BadReply]] = {}
        for (name, step, _, key), scores in zip(self.to_profile, scored, strict=True):
            if step == "profile":
                by_site.setdefault(name, {})[key] = scores
            if isinstance(scores, BadReply):
                self.failures.append(Failure(name, step, key, str(scores)))
            elif step != "profile":
                self.oracles[name, key] = scores
        for name, own in by_site.items():
            profile = profiler.averaged(name, plan.rubric, own, client.settings.name)
            if not profile.failures:
                self.profiles[name] = profile

    def _write(
        self, coded: dict[Arm, dict[str, list[str]]], model: str | None
    ) -> tuple[list[Measured], list[Recovery]]:
        root, sites = self.root, self.plan.sites
        folder.clear(root)
        for name, site in sites.items():
            folder.write_codes(root / folder.gold_path(name), site.test.codes)
        for name, profile in self.profiles.items():
            outputs.write(root / name / "profile.yaml", profile.to_yaml())
        measured, complete = [], []
        for arm, codes in coded.items():
            gold = sites[arm[0]].test.codes
            lacking = len(gold) - len(codes)
            path = root / folder.prediction_path(arm, complete=not lacking)
            if codes:
                folder.write_codes(path, codes)
            complete += [] if lacking else [arm]
            f1 = (
                None
                if lacking
                else score(against_gold(root / folder.gold_path(arm[0]), [path])).sample.f1
            )
            written = str(path) if codes else None
            measured.append(Measured(*arm, arm[2] == "oracle", len(gold), lacking, f1, written))
        folder.write_tables(self.plan, root, complete, model)
        failures = "".join(json.dumps(flat(failure)) + "\n" for failure in self.failures)
        outputs.write(root / "failures.jsonl", failures)
        recovered = []
        for name, method in product(sites, self.plan.methods):
            trio: list[Arm] = [(name, method, c) for c in ("no_style", "matched", "count_only")]
            if all(arm in complete for arm in trio):
                paths = (folder.gold_path(name), *map(folder.prediction_path, trio))
                recovered.append(recovery(name, method, *(root / path for path in paths)))
        return measured, recovered
