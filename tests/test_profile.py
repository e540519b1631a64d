import inspect
from pathlib import Path

import pytest
import yaml
from conftest import ROOT, refusal, run, run_json, said, write
from scripted import experiment, model_with_key

import stylecode
from stylecode.cli import COMMANDS

model = pytest.fixture(model_with_key, name="model")
RUBRIC = (ROOT / "configs" / "rubric.yaml").read_text()
DIMENSIONS = yaml.safe_load(RUBRIC)["dimensions"]


def test_profile(model):
    experiment()
    run("profile", "north.json", "--notes", "notes.csv", *model.options, "-o", "north.yaml")
    stored = yaml.safe_load(Path("north.yaml").read_text())
    assert (stored["version"], stored["encounters"], stored["model"]) == (1, 2, "m")
    assert list(stored["scores"].values()) == [2.5] * 6 + [None] * 4
    block = run("profile", "north.yaml", "--format", "block").stdout.splitlines()
    assert (block[0], len(block), block[-1]) == ("<coding_style>", 8, "</coding_style>")
    assert "Model-labelled by m" in said("profile", "north.yaml")


def test_the_profiler_reads_descriptions_from_the_code_table(model):
    experiment()
    table = write("ours.csv", "I10,Our own words\n")
    result = run_json(
        "profile", "north.json", "--notes", "notes.csv", "--code-table", table, *model.options
    )
    assert all("I10: Our own words" in prompt for prompt in model.prompts)
    assert "code_table:" in result["signature"]


@pytest.mark.parametrize("function", [stylecode.profile, stylecode.run])
def test_python_and_the_command_line_take_the_same(function):
    options = {each.name for each in COMMANDS[function.__name__].params} - {"format", "target"}
    assert set(inspect.signature(function).parameters) == options


@pytest.mark.parametrize(
    ("scores", "words"),
    [("{problem_scope: 6}", "scores.problem_scope"), ("{scope: 2}", "scores.scope")],
)
def test_a_profile_by_hand_is_validated(scores, words):
    assert words in refusal("profile", write("p.yaml", f"scores: {scores}"))


def test_the_rubric_has_six_and_four_dimensions():
    assert [each["codes"] for each in DIMENSIONS.values()] == ["icd"] * 6 + ["cpt"] * 4


@pytest.mark.parametrize("level", range(1, 6))
def test_a_guideline_instructs_only_the_levels_that_the_rules_allow(level):
    for key, dimension in DIMENSIONS.items():
        text = said("profile", write("p.yaml", f"scores: {{{key}: {level}}}"))
        is_allowed = level not in dimension["breaks_rules"]
        assert (dimension["levels"][level - 1] in text) == is_allowed
        assert ("compliance review" in text) != is_allowed


def test_upcoding_and_billing_for_orders_need_review():
    path = write("p.yaml", "scores: {em_level_philosophy: 3.5, ancillary_services: 5}")
    found = [
        each["compliance"] for each in run_json("profile", path)["dimensions"] if each["score"]
    ]
    assert found == ["needs_review"] * 2
    assert "Not for billing" in run("profile", path, "--format", "block").stderr


def test_a_level_that_nobody_checked_is_no_instruction():
    rubric = yaml.safe_load(RUBRIC)
    dimension = rubric["dimensions"]["em_level_philosophy"]
    dimension["levels"][2] = "Always the top level."
    path = write("p.yaml", "scores: {em_level_philosophy: 3}")
    assert "Always" in said("profile", path, "--rubric", write("r.yaml", yaml.safe_dump(rubric)))
    del dimension["breaks_rules"]
    text = said("profile", path, "--rubric", write("r.yaml", yaml.safe_dump(rubric)))
    assert "Always" not in text
    assert "compliance review" in text
