"""The experiment, against a scripted server on loopback."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import yaml
from conftest import EXAMPLE, A, refusal, run, run_json, said, write
from pytest import approx
from scripted import METHODS, coder, completion, experiment, model_with_key

import stylecode
from stylecode.experiment.outcome import recovery

model = pytest.fixture(model_with_key, name="model")
CONDITIONS = ["no_style", "matched", "all_1s", "all_5s", "other_site", "oracle", "count_only"]


def test_every_method_and_condition(model):
    config = experiment(
        sets=None, methods=METHODS, conditions=CONDITIONS, reported="../data/paper.yaml"
    )
    most = run_json("run", config, "--dry-run")["calls"]
    result = run_json("run", config, *model.options)
    assert len(set(model.prompts)) == len(model.prompts) == result["calls"] <= most
    expected = dict.fromkeys(CONDITIONS, 1) | {"no_style": 2 / 4, "count_only": 4 / 5}
    assert len(result["arms"]) == 2 * 4 * 7
    for arm in result["arms"]:
        assert arm["f1"] == approx(expected[arm["condition"]])
        assert arm["uses_answers"] == (arm["condition"] == "oracle")
    for each in result["count_only"]:
        assert (each["matched_gain"], each["count_gain"], each["share"]) == approx((0.5, 0.3, 0.6))
        assert each["interval"] == {"low": None, "high": None}  # three notes show no clear gain
    for words in (
        "Scope: 2.5 of 5",
        "Scope: 1 of 5",
        "Scope: 4 of 5",
        "about 1.5 codes",
        "CM and CPT",
    ):
        assert any(words in prompt for prompt in model.prompts), words
    assert set(model.requests[0]) == {"model", "messages"}

    cell = run_json("table", "out/table4.yaml")["cells"][0]
    assert (cell["value"], cell["origin"]) == (0.5, "measured")
    assert "Two-Step 50.0 dm 100.0 dm +50.0 dm" in said("table", "out/table6.yaml")
    assert "oracle (uses the answers)" in said("table", "out/table.yaml")
    files = (
        "out/north/gold.jsonl",
        "out/north/verify.matched.jsonl",
        "out/north/verify.no_style.jsonl",
    )
    assert run_json("compare", *files)["pairs"][0]["difference"] == 0.5
    run("report", *files)


def test_a_condition_waits_for_a_whole_profile(model):
    model.script = lambda prompt: completion("?") if "note 5" in prompt else coder(prompt)
    result = run_json("run", experiment(conditions=["matched"]), *model.options, status=1)
    assert (result["calls"], result["arms"][0]["f1"]) == (2, None)


def test_a_reported_figure_never_fills_a_failed_cell(model):
    write("theirs.yaml", "reported: {zero_shot: {no_style: {north: 47.7}}}")
    config = experiment(reported="theirs.yaml")
    model.script = lambda _: completion("?")
    run("run", config, *model.options, status=1)
    assert run_json("table", "out/table4.yaml")["cells"][0]["origin"] == "unknown"
    model.script = coder
    run("run", config, *model.options)
    (cell,) = run_json("table", "out/table4.yaml")["cells"]
    assert (cell["value"], cell["reported"]) == (0.5, 0.477)


def test_a_dry_run_sends_and_writes_nothing():
    result = run_json("run", experiment(methods=METHODS), "--dry-run")
    assert result["calls"] == 3 * 5  # verify's first call is zero-shot's
    assert "Assign ICD-10-CM codes" in result["prompt"]
    assert "private" not in result["prompt"]
    assert not Path("out").exists()


def test_refusals(monkeypatch, model):
    monkeypatch.setenv("OPENAI_BASE_URL", model.options[1])
    config = experiment()
    assert "no default" in refusal("run", config, "--model", "m")
    write("north.json", {"1": "I10"})
    assert "overlaps" in refusal("run", config, "--dry-run")
    write("north.json", {"9": "I10"})
    assert "no note" in refusal("run", config, "--dry-run")
    write("notes.csv", Path("notes.csv").read_text() + "9,synthetic  private note 2.\n")
    assert "overlaps" in refusal("run", config, "--dry-run")
    assert not model.requests


def test_a_message_names_a_key_that_gets_through():
    split = {"codes": "two.csv", "notes": "notes.csv"}
    write("two.csv", "id,gold_code,pred_code\n1,I10,E11.9\n2,J02.0,R05.9\n")
    assert "code_column: " in refusal("run", experiment({"test": split}), "--dry-run")
    config = experiment({"test": split | {"code_column": "gold_code"}})
    assert run_json("run", config, "--dry-run")["calls"] == 2


def test_two_step_chooses_from_the_code_table(model):
    def script(prompt):
        answer = {"diagnoses": ["multiple sclerosis"], "codes": ["G35"]}
        return completion(json.dumps(answer))

    model.script = script
    write("2024.txt", "G35     Multiple sclerosis\nI10     Essential (primary) hypertension\n")
    run("run", experiment(methods=["two_step"]), *model.options, status=1)
    result = run_json(
        "run", experiment(methods=["two_step", "verify"], code_table="2024.txt"), *model.options
    )
    assert all('["G35"]' in Path(arm["path"]).read_text() for arm in result["arms"])
    assert "code_table:" in result["signature"]


def test_a_code_in_place_of_a_diagnosis_stands_for_its_relatives(model):
    model.script = lambda _: completion('{"diagnoses": ["J02.9"], "codes": ["J02.0"]}')
    (arm,) = run_json("run", experiment(methods=["two_step"]), *model.options)["arms"]
    assert arm["f1"] == approx(2 / 4)


def with_patient_ids(north=(), **settings):
    """Ids are medical record numbers. The second test note is on line 3."""
    split = {name: {"codes": f"{name}.csv", "notes": "texts.csv"} for name in ("test", "style")}
    write("test.csv", "mrn,code\n90000001,I10\n90000002,I10\n")
    write("style.csv", "mrn,code\n90000003,I10\n90000004,I10\n")
    write(
        "texts.csv", "mrn,note\n" + "".join(f"9000000{i},Made-up note {i}\n" for i in range(1, 5))
    )
    return experiment(split | dict(north), **settings)


def test_no_output_names_a_patient(model):
    config = with_patient_ids(conditions=["no_style", "oracle", "matched"])
    model.script = lambda p: completion("?") if "note 2" in p or "note 4" in p else coder(p)
    profile = "profile", "style.csv", "--notes", "texts.csv", *model.options
    told = [
        run(*command, "--format", format, status=status).output
        for format in ("text", "json")
        for command, status in (
            (("run", config, "--dry-run"), 0),
            (("run", config, *model.options), 1),
            (profile, 1),
        )
    ]
    told.append(Path("out/failures.jsonl").read_text())
    told.append(
        said("score", "out/north/gold.jsonl", "out/north/zero_shot.no_style.incomplete.jsonl")
    )
    write("style.csv", "mrn,code\n90000002,I10\n")
    told.append(refusal("run", config, "--dry-run"))
    write("style.csv", "mrn,code\n90000009,I10\n")
    told.append(refusal("run", config, "--dry-run"))
    assert "9000000" not in "".join(told)
    assert "test line 3" in told[-2]


def test_a_note_is_excluded_by_its_id_or_as_its_failure_names_it(model):
    model.fails_on("note 2", completion("?"))
    (failure,) = run_json("run", with_patient_ids(), *model.options, status=1)["failures"]
    for entry in (failure["encounter_id"], "90000002"):
        result = run_json("run", with_patient_ids({"exclude": [entry, "a slip"]}), *model.options)
        assert result["arms"][0]["encounters"] == 1
        counts = {note["kind"]: note["count"] for note in result["notes"]}
        assert (counts["excluded"], counts["unmatched_exclusions"]) == (1, 1)


def test_a_patients_encounters_stay_together_in_the_folder(model):
    config = experiment({"test": {"codes": "test.csv", "notes": "notes.csv"}})
    write("test.csv", "encounter_id,patient_id,code\n1,ann,I10\n2,ann,I10\n3,bo,I10\n")
    (arm,) = run_json("run", config, *model.options)["arms"]
    assert "ann" not in Path("out/north/gold.jsonl").read_text()
    assert run_json("score", "out/north/gold.jsonl", arm["path"])["clusters"]["count"] == 2


@pytest.mark.parametrize(("size", "share"), [(15, 0.9), (40, 0.5), (120, 0.1)])
def test_the_recovered_share_is_within_its_interval(size, share):
    """Style mends each wrong answer with chance 0.8, and a count with `share` of that chance."""
    rng, held, bounded = np.random.default_rng(0), 0, 0
    for _ in range(300):
        plain = rng.choice([0, 0.5, 1], size, p=[0.5, 0.3, 0.2])
        matched, count = (np.maximum(plain, rng.random(size) < p) for p in (0.8, 0.8 * share))
        found = recovery("", "", plain, matched, count, None).interval
        bounded += found.low is not None
        held += found.low is None or found.low <= share <= found.high
    assert bounded > 250
    assert held >= 0.93 * 300


@pytest.mark.live
def test_a_real_server():
    """A real model's replies become predictions. That proves the path, and no effect of style."""
    split = {"codes": str(A), "notes": str(EXAMPLE / "notes.csv")}
    config = {
        "output": "out",
        "sets": {"example": {"test": split}},
        "methods": ["zero_shot", "two_step"],
        "conditions": ["no_style"],
        "model": {
            "endpoint": os.environ.get("STYLECODE_LIVE_ENDPOINT", "http://127.0.0.1:8000/v1"),
            "name": os.environ.get("STYLECODE_LIVE_MODEL", "HuggingFaceTB/SmolLM2-1.7B-Instruct"),
            "concurrency": 1,
            "parameters": {"max_tokens": 200, "temperature": 0},
        },
    }
    result = stylecode.run(write("e.yaml", yaml.safe_dump(config)), limit=3)
    print(stylecode.formatted(result))
    assert len(list(Path("out/replies").glob("*.json"))) == result.calls >= 6
    assert all(arm.failures < arm.encounters for arm in result.arms)
