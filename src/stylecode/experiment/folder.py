"""A run's folder: ordinary gold and prediction files, and table configs that point at them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from stylecode.experiment.corpus import Corpus
from stylecode.experiment.methods import METHODS, MethodName
from stylecode.experiment.plan import LABELS, Condition, Plan

Arm = tuple[str, MethodName, Condition]  # set, method, condition
RESULTS, REPORTED, FAILURES = Path("results.yaml"), Path("reported.yaml"), Path("failures.jsonl")
_TABLES = Path("table.yaml"), Path("table4.yaml"), Path("table6.yaml")
_ALL = "All sets"


def paths(arms: Sequence[Arm], profiles: Iterable[str], has_reported: bool) -> list[Path]:
    """Every file that a run may write, but for its replies and its record."""
    return [
        *(RESULTS, FAILURES, *_TABLES),
        *[REPORTED] * has_reported,
        *map(profile_path, profiles),
        *dict.fromkeys(gold_path(name) for name, _, _ in arms),
        *(prediction_path(arm, complete) for arm in arms for complete in (True, False)),
    ]


def profile_path(name: str) -> Path:
    return Path(name) / "profile.yaml"


def gold_path(name: str) -> Path:
    return Path(name) / "gold.jsonl"


def prediction_path(arm: Arm, complete: bool = True) -> Path:
    name, method, condition = arm
    label = "oracle_uses_answers" if condition == "oracle" else condition
    return Path(name) / f"{method}.{label}{'' if complete else '.incomplete'}.jsonl"


def is_prediction(path: Path) -> bool:
    return len(path.parts) == 2 and path.name.partition(".")[0] in METHODS


def codes_file(test: Corpus, codes: Mapping[str, list[str]] | None = None) -> bytes:
    """A system's `codes` for the test notes, or else gold.

    The keys tell the commands that read it what the source told this one: that the ids name
    patients and must not be shown, or which encounters are one patient's.
    """
    id_key = "patient_id" if test.is_private else "encounter_id"
    patients = test.patients if codes is None and not test.is_private else None
    return json_lines(
        {id_key: key, "codes": each} | ({"patient_id": f"P{patients[key]}"} if patients else {})
        for key, each in (test.codes if codes is None else codes).items()
    )


def json_lines(records: Iterable[Mapping[str, object]]) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def table_files(plan: Plan, complete: list[Arm], model: str | None) -> dict[Path, bytes]:
    """An arm that is not complete is declared without a file, so its cell shows as unknown."""
    names, conditions = list(plan.sites), plan.conditions
    predictions: dict[str, Any] = {m: {c: {} for c in conditions} for m in plan.methods}
    for arm in complete:
        predictions[arm[1]][arm[2]][arm[0]] = prediction_path(arm).as_posix()
    results: dict[str, Any] = {
        "version": 1,
        "caption": f"Measured with {model}, on prompts that are not the paper's own.",
        "measured_only": True,
        "sets": {name: {"gold": gold_path(name).as_posix()} for name in names},
        "scopes": {_ALL: names} if len(names) > 1 else {},
        "predictions": predictions,
    }
    if plan.reported:
        results["include"] = REPORTED.name
        results["caption"] += " Reported figures come from another model and other notes."

    def rows(method: MethodName, prefix: str) -> list[dict[str, str]]:
        plain = [{"name": prefix + LABELS[c], "method": method, "condition": c} for c in conditions]
        changes = (
            row for row in plain if "no_style" in conditions and row["condition"] != "no_style"
        )
        return plain + [
            r | {"name": f"{r['name']}, change", "gain_over": "no_style"} for r in changes
        ]

    by_set = [{"set": name} for name in (*names, *results["scopes"])]
    pooled = [
        {"name": LABELS[c], "condition": c} for c in conditions if c in ("no_style", "matched")
    ]
    if len(pooled) == 2:
        pooled.append({"name": "gain", "condition": "matched", "gain_over": "no_style"})
    methods: list[dict[str, Any]] = [{"name": METHODS[m].label, "method": m} for m in plan.methods]
    methods += [{"name": "Spread", "spread": list(plan.methods)}] * (len(methods) > 1)
    first = plan.methods[0]
    tables = (
        (
            "Every method and condition",
            [row for m in plan.methods for row in rows(m, f"{METHODS[m].label}, ")],
            by_set,
        ),
        (f"{METHODS[first].label} F1 by style condition", rows(first, ""), by_set),
        (
            f"F1 by method: {by_set[-1]['set']}",
            methods,
            [each | by_set[-1] for each in pooled or [{"condition": c} for c in conditions]],
        ),
    )
    return {RESULTS: _yaml(results)} | {
        path: _yaml({"title": title, "include": RESULTS.name, "rows": down, "columns": across})
        for path, (title, down, across) in zip(_TABLES, tables, strict=True)
    }


def _yaml(content: dict[str, Any]) -> bytes:
    return yaml.safe_dump(content, sort_keys=False, default_flow_style=None, width=200).encode()
