"""A run loses nothing: not its inputs, another's files, or another model's predictions."""

import shutil
from pathlib import Path

import pytest
import yaml
from conftest import ROOT, refusal, run, run_json, said, write
from scripted import completion, experiment, model_with_key, scripted

from stylecode.experiment.connection import Connection

model = pytest.fixture(model_with_key, name="model")
PROFILE = "scores: {problem_scope: 3}\n"


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "target",
    [
        *("e.yaml", "notes.csv", "north.json", "texts/4.txt", "mine.yaml", "theirs.yaml"),
        *("rubric.yaml", "prompts/zero_shot.txt", "table.csv", "paper.yaml"),
        *("out/results.yaml", "out/record.json", "out/north/gold.jsonl"),
    ],
)
def test_the_output_replaces_no_file_of_the_run(model, target):
    for name in ("mine.yaml", "theirs.yaml"):
        write(name, PROFILE)
    for key in "45":
        write(f"texts/{key}.txt", f"Synthetic text {key}.")
    write("rubric.yaml", (ROOT / "configs" / "rubric.yaml").read_text())
    write("prompts/zero_shot.txt", "{{ case.note }}")
    write("table.csv", "code,description\nI10,Hypertension\n")
    write("paper.yaml", "reported: {}")
    style = {"codes": "north.json", "notes": "texts"}
    config = experiment(
        {"profile": "mine.yaml", "other_site": "theirs.yaml", "style": style},
        rubric="rubric.yaml",
        prompts="prompts",
        code_table="table.csv",
        reported="paper.yaml",
    )
    run("run", config, *model.options, "--limit", 1)
    before = contents()
    assert "already uses that file" in refusal("run", config, *model.options, "-o", target)
    assert contents() == before


def test_a_run_removes_only_what_it_wrote(model):
    run("run", experiment(conditions=["no_style", "all_1s", "all_5s"]), *model.options)
    theirs = [
        write("out/south/profile.yaml", PROFILE),
        write("out/north/zero_shot.mine.jsonl", "{}"),
        write("out/north/zero_shot.all_5s.jsonl", "edited"),
    ]
    config = experiment({"other_site": "out/south/profile.yaml"}, conditions=["other_site"])
    run("run", config, *model.options)
    assert all(path.exists() for path in theirs)
    assert not list(Path("out/north").glob("*all_1s*"))


def test_a_run_replaces_no_file_that_was_edited(model):
    run("run", experiment(), *model.options, "--limit", 1)
    write("out/table4.yaml", "title: Mine")
    assert "out/table4.yaml" in refusal("run", experiment(), *model.options)
    assert (Path("out/table4.yaml").read_text(), len(model.requests)) == ("title: Mine", 1)


def test_a_run_replaces_no_read_only_file(model):
    run("run", experiment(), *model.options, "--limit", 1)
    Path("out/north/gold.jsonl").chmod(0o444)
    assert "read-only" in refusal("run", experiment(), *model.options)


def test_a_profile_in_the_folder_may_be_edited_and_given(model):
    run("run", experiment(conditions=["matched"]), *model.options)
    path = write("out/north/profile.yaml", f"# Mine\n{PROFILE}")
    run("run", experiment({"profile": str(path)}, conditions=["matched"]), *model.options)
    assert path.read_text() == f"# Mine\n{PROFILE}"


def test_a_folder_holds_one_models_predictions(model):
    config, endpoint = experiment(), model.options[:2]
    model.fails_on("note", completion("?"))
    run("run", config, *endpoint, "--model", "a slip", status=1)
    model.fails_on("no note has this", None)
    run("run", config, *model.options)
    before = contents()
    assert "predictions of 'm'" in refusal("run", config, *endpoint, "--model", "other")
    with scripted() as elsewhere:
        assert "another endpoint" in refusal("run", config, *elsewhere.options)
    assert contents() == before
    run("run", config, *endpoint, "--model", "other", "--folder", "other")


def test_a_folder_of_other_files_is_refused(model):
    write("out/mine.txt", "x")
    assert "other files" in refusal("run", experiment(), *model.options)


@pytest.fixture
def released(monkeypatch):
    """What 0.1.0 stored, and the options of its run. Any call fails."""
    stored = ROOT / "tests" / "released" / "0.1.0"
    shutil.copytree(stored, ".", dirs_exist_ok=True, copy_function=shutil.copyfile)
    monkeypatch.setattr(Connection, "post", lambda *_: pytest.fail("a call was made"))
    return "run", "experiment.yaml", "--endpoint", "http://127.0.0.1:8765/v1", "--model"


def test_a_folder_of_the_first_release_resumes_with_no_call(released):
    before = contents("run")
    assert "predictions of 'stand-in'" in refusal(*released, "another")
    for _ in range(2):
        result = run_json(*released, "stand-in")
        assert (result["calls"], result["reused"]) == (0, 12)
        assert contents("run").items() >= before.items()


def test_the_profiles_and_the_rubric_of_the_first_release_open(released):
    for path in ("run/site/profile.yaml", "configs/profile.yaml"):
        stored = yaml.safe_load(Path(path).read_text())["scores"]
        for rubric in ((), ("--rubric", "configs/rubric.yaml")):
            found = run_json("profile", path, *rubric)["dimensions"]
            assert {each["key"]: each["score"] for each in found}.items() >= stored.items()
    path = write(
        "p.yaml", "scores: {em_level_philosophy: 4, ancillary_services: 5, modifier_use: 3}"
    )
    assert said("profile", path, "--rubric", "configs/rubric.yaml") == said("profile", path)
