"""What users stored with 0.1.0 still opens whole, and what its manual showed still works."""

import json
import re
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, run_json
from pytest import approx

STORED = ROOT / "tests" / "released" / "0.1.0"
PROMISES = STORED.with_name("0.1.0-promises")
FIGURES = json.loads((PROMISES / "figures.json").read_text())
A, B = "data/example/team_a.csv", "data/example/team_b.csv"
X, Y = "data/example/system_x.jsonl", "data/example/system_y.csv"


@pytest.fixture(autouse=True)
def _among_the_stored_files(_in_a_new_folder):
    shutil.copytree(STORED, ".", dirs_exist_ok=True, copy_function=shutil.copyfile)


def test_every_stored_reply_is_in_the_repository():
    assert len(list(Path("run/replies").glob("*.json"))) == 12


def test_stored_results_pool():
    assert run_json("pool", "a.json", "b.json")["mean"] == approx(0.717, abs=5e-4)


def test_a_stored_result_pools_with_a_new_one():
    Path("new.json").write_text(json.dumps(run_json("score", B, X)))
    assert run_json("pool", "a.json", "new.json")["mean"] == approx(0.717, abs=5e-4)


def test_a_stored_audit_splits():
    assert run_json("split", A, B, "--audit", "audit.xlsx")["error_share"] == approx(0.125)


@pytest.mark.parametrize("command", FIGURES)
def test_stored_configs_give_the_same_figures(command):
    items, keys = {
        "table": ("cells", ["row", "column", "value", "origin", "reported"]),
        "verify": ("claims", ["name", "expected", "computed", "status"]),
        "profile": ("dimensions", ["key", "score", "level"]),
    }[command.split()[0]]
    found = [[item[key] for key in keys] for item in run_json(*command.split())[items]]
    assert found == [approx(row) for row in FIGURES[command]]


def test_the_python_manual_still_runs():
    examples = re.findall(
        r"^```python\n(.*?)^```", (PROMISES / "python.txt").read_text(), re.M | re.S
    )
    assert len(examples) == 4
    exec("\n".join(examples), {})
    assert Path("report.html").is_file()


SCORES = "{precision,recall,f1,jaccard}"
DOCUMENTED = {
    f"score {A} {X} --second {B} --by clinic": (
        f"encounters sample.{SCORES} micro.{SCORES} macro.{SCORES} interval.{{low,high}} groups "
        "counts.{tp,fp,fn} exact_match codes_per_encounter inputs "
        "second.{encounters,jaccard,ceiling,f1,system_f1,gap}"
    ),
    f"score {A} few.csv": "shared.{encounters,f1} notes.{kind,count,message}",
    "ceiling 0.73 --f1 69.6 --baseline 47.7": "jaccard floor ceiling gap_closed",
    f"ceiling {A} {B}": "measured_f1",
    f"compare {A} {X} {Y} --second {B}": (
        "systems.{name,rank,f1,interval} second.order_holds max_drop "
        "pairs.{a,b,difference,interval,p_value,wins,ties,losses,significant,may_be_style,verdict}"
    ),
    f"compare {A} few.csv few_more.csv": "systems.shared",
    f"explain {A} {Y} --encounter SYN24": "encounters loss causes items validity lines",
    f"agree {A} {B}": (
        "encounters jaccard pooled_jaccard f1 ceiling identical disjoint intervals alpha pairs "
        "most_disputed"
    ),
    f"describe {A} {Y}": "codings.measures differences",
    f"split {A} {B} --audit audit.xlsx --audit copy.xlsx": (
        "jaccard_before jaccard_after error_share style_share upheld_share residual_share "
        "intervals disputed.{codes,rejected,upheld} teams auditors errors upheld_disagreements"
    ),
    "pool a.json b.json": "encounters mean sets micro_f1",
    "table configs/table6.yaml": "cells.{row,column,value,origin,basis,reported,difference}",
    "verify configs/claims.yaml": "claims.{name,expected,computed,low,high,status}",
}


@pytest.mark.parametrize("command", DOCUMENTED)
def test_the_documented_json_keys_have_values(command):
    Path("few.csv").write_text("id,code\nSYN01,I10\nSYN02,I10\n")
    Path("few_more.csv").write_text("id,code\nSYN01,I10\nSYN02,I10\nSYN03,I10\n")
    shutil.copy("audit.xlsx", "copy.xlsx")
    result = run_json(*command.split())
    for path in ["signature", *DOCUMENTED[command].split()]:
        outer, _, inner = path.partition(".")
        assert result[outer] is not None, path
        items = result[outer] if isinstance(result[outer], list) else [result[outer]]
        for key in re.findall(r"\w+", inner):
            assert any(item[key] is not None for item in items), (path, key)
