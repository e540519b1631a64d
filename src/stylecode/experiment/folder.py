"""A run's folder: ordinary gold and prediction files, and table configs that point at them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from stylecode import config, outputs
from stylecode.errors import InputError
from stylecode.experiment.methods import METHODS, MethodName
from stylecode.experiment.plan import LABELS, Condition, Plan

Arm = tuple[str, MethodName, Condition]  # set, method, condition
_ALL = "All sets"


def check(root: Path) -> None:
    """A run replaces its own files, so its folder must hold nobody else's."""
    if (
        root.exists()
        and not (root / "replies").is_dir()
        and (root.is_file() or any(root.iterdir()))
    ):
        raise InputError(f"{root}: it holds other files. Give the run a folder of its own.")


def gold_path(name: str) -> Path:
    return Path(name) / "gold.jsonl"


def prediction_path(arm: Arm, complete: bool = True) -> Path:
    name, method, condition = arm
    label = "oracle_uses_answers" if condition == "oracle" else condition
    return Path(name) / f"{method}.{label}{'' if complete else '.incomplete'}.jsonl"


def write_codes(path: Path, codes: Mapping[str, list[str]]) -> None:
    lines = (json.dumps({"encounter_id": key, "codes": each}) + "\n" for key, each in codes.items())
    outputs.write(path, "".join(lines))


def clear(root: Path) -> None:
    """Remove what an earlier run derived, so that none of it passes for this run's."""
    earlier = [path for method in METHODS for path in root.glob(f"*/{method}.*.jsonl")]
    for path in (*earlier, *root.glob("*/profile.yaml")):
        path.unlink()


def write_tables(plan: Plan, root: Path, complete: list[Arm], model: str | None) -> None:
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
    if reported := plan.settings.reported:
        found = config.find(reported, plan.path.parent).resolve()
        outputs.write(root / "reported.yaml", found.read_bytes())
        results["include"] = "reported.yaml"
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
    tables = {
        "table": (
            "Every method and condition",
            [row for m in plan.methods for row in rows(m, f"{METHODS[m].label}, ")],
            by_set,
        ),
        "table4": (f"{METHODS[first].label} F1 by style condition", rows(first, ""), by_set),
        "table6": (
            f"F1 by method: {by_set[-1]['set']}",
            methods,
            [each | by_set[-1] for each in pooled or [{"condition": c} for c in conditions]],
        ),
    }
    _write_yaml(root / "results.yaml", results)
    for name, (title, down, across) in tables.items():
        table = {"title": title, "include": "results.yaml", "rows": down, "columns": across}
        _write_yaml(root / f"{name}.yaml", table)


def _write_yaml(path: Path, content: dict[str, Any]) -> None:
    outputs.write(
        path, yaml.safe_dump(content, sort_keys=False, default_flow_style=None, width=200)
    )
