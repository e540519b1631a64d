"""The experiment, against a scripted server on loopback."""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest
import yaml
from conftest import ROOT, refusal, run, run_json, said, serving, write
from pytest import approx

import stylecode
from stylecode.experiment.prompting import BadReply, codes_in

KEY = "secret-key-123"
METHODS = ["zero_shot", "optimized", "two_step", "verify"]
CONDITIONS = ["no_style", "matched", "all_1s", "all_5s", "other_site", "oracle", "count_only"]


def completion(content, finish_reason="stop", **message):
    choice = {"finish_reason": finish_reason, "message": {"content": content, **message}}
    return 200, json.dumps({"choices": [choice]})


def coder(prompt):
    """Scores 1 + the number of codes. Gives 1 of gold's 3 codes, 2 given a count, 3 a style."""
    if "<assigned_codes>" in prompt:
        level = prompt.split("<assigned_codes>")[1].split("</")[0].count("\n")
        return completion(
            json.dumps({"scores": dict.fromkeys(re.findall(r'"(\w+)": SC', prompt), level)})
        )
    count = 3 if "<coding_style>" in prompt else 2 if "Assign about" in prompt else 1
    if '{"diagnoses"' in prompt:
        names = ["essential hypertension", "streptococcal pharyngitis", "palpitations"]
        return completion(json.dumps({"diagnoses": names[:count]}))
    return completion(
        f"Thinking.\n```json\n{json.dumps({'codes': ['I10', 'J02.0', 'R00.2'][:count]})}\n```"
    )


class Model:
    def __init__(self):
        self.requests, self.keys, self.script = [], set(), coder

    @property
    def prompts(self):
        return [request["messages"][0]["content"] for request in self.requests]


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setenv("STYLECODE_API_KEY", KEY)
    state = Model()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append(request)
            state.keys.add(self.headers["Authorization"])
            status, body = state.script(request["messages"][0]["content"])
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with serving(Handler) as address:
        state.options = "--endpoint", f"{address}/v1", "--model", "m"
        yield state


def experiment(**settings):
    write(
        "notes.csv",
        "id,note\n" + "".join(f"{i},Synthetic private note {i}.\n" for i in range(1, 8)),
    )
    write("test.json", dict.fromkeys("123", "I10 J02.0 R00.2"))
    write("north.json", {"4": "I10", "5": "I10 Z23"})
    write("south.json", {"6": "I10 Z23 R05.9 99213"})
    sets = {
        name: {
            "test": {"codes": "test.json", "notes": "notes.csv"},
            "style": {"codes": f"{name}.json", "notes": "notes.csv"},
            "other_site": other,
        }
        for name, other in (("north", "south"), ("south", "north"))
    }
    small = {"sets": {"north": sets["north"]}, "methods": ["zero_shot"], "conditions": ["no_style"]}
    config = {"output": "out", **small, **settings}
    return write("e.yaml", yaml.safe_dump(config | {"sets": config["sets"] or sets}))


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
        assert (each["share"], *each["interval"].values()) == approx([0.6] * 3)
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


def test_the_key_is_sent_but_never_stored_and_replies_are_private(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    run("run", experiment(), *model.options)
    assert model.keys == {f"Bearer {KEY}"}
    assert not any(KEY in path.read_text() for path in Path("out").rglob("*.*"))
    stored = [Path("out/replies"), *Path("out/replies").iterdir()]
    assert len(stored) > 3
    assert not any(path.stat().st_mode & 0o077 for path in stored)


def test_only_the_same_request_reuses_a_reply(model):
    def calls(*more, **settings):
        return run_json("run", experiment(**settings), *model.options, *more)["calls"]

    write("mine/zero_shot.txt", "Code this: {{ case.note }}")
    assert [calls("--limit", 1), calls(), calls(), calls("--model", "other")] == [1, 2, 0, 3]
    assert calls(prompts="mine") == calls(model={"parameters": {"temperature": 0.5}}) == 3
    assert model.requests[-1]["temperature"] == 0.5


def test_429_and_500_are_retried(model):
    statuses = [429, 500, 503]
    model.script = lambda prompt: (statuses.pop(), "{}") if statuses else coder(prompt)
    run("run", experiment(), *model.options, "--concurrency", 1)
    assert len(model.requests) == 6


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (completion('{"codes": ["I10"]}', "length"), "truncated"),
        (completion(None, refusal="No."), "refused"),
        (completion("I would rather not."), "unparseable"),
        (completion(""), "unparseable"),
        ((200, "<html>"), "unparseable"),
        ((400, '{"error": "context too long"}'), "too long for the model's context"),
        ((400, '{"error": {"code": "content_filter"}}'), "refused by a content filter"),
        ((500, "{}"), "the server answered 500"),
        (None, "timed out"),
    ],
)
def test_a_bad_reply_is_a_failure_and_only_it_is_retried(model, reply, reason):
    def script(prompt):
        if "note 2" in prompt and reply is None:
            threading.Event().wait(4)
        return reply if "note 2" in prompt and reply else coder(prompt)

    model.script = script
    config = experiment(model={"retries": 0, "timeout": 60 if reply else 2})
    (failure,) = run_json("run", config, *model.options, status=1)["failures"]
    assert (failure["encounter_id"], failure["reason"][: len(reason)]) == ("2", reason)
    assert not Path("out/north/zero_shot.no_style.jsonl").exists()
    assert run_json("table", "out/table.yaml")["cells"][0]["value"] is None
    model.script = coder
    assert run_json("run", config, *model.options)["calls"] == 1
    assert not list(Path("out").rglob("*incomplete*"))


def test_a_condition_waits_for_a_whole_profile(model):
    model.script = lambda prompt: completion("?") if "note 5" in prompt else coder(prompt)
    result = run_json("run", experiment(conditions=["matched"]), *model.options, status=1)
    assert (result["calls"], result["arms"][0]["f1"]) == (2, None)


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [
        (401, f"bad key {KEY}", "STYLECODE_API_KEY"),
        (400, "API key not valid. Please pass a valid API key.", "refuses the key"),
        (404, "", "no model 'm'"),
        (400, "Invalid model name", "no model 'm'"),
        (400, "Unsupported value: 'temperature'", "rejects temperature"),
        (307, "", "redirect"),
    ],
)
def test_what_no_request_can_pass_stops_at_once(model, status, body, words):
    model.script = lambda _: (status, json.dumps({"error": {"message": body}}))
    config = experiment(model={"parameters": {"temperature": 0}, "concurrency": 1})
    message = refusal("run", config, *model.options)
    assert words in message
    assert KEY not in message
    assert len(model.requests) == 1


def test_an_endpoint_that_only_fails_ends_the_run(model):
    model.script = lambda _: (500, "{}")
    settings = {"retries": 0, "concurrency": 1}
    config = experiment(
        methods=METHODS, conditions=["no_style", "all_1s", "all_5s"], model=settings
    )
    assert "The first 20 requests all failed" in refusal("run", config, *model.options)
    assert len(model.requests) == 20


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


def test_requests_run_concurrently(model):
    together = threading.Barrier(3, timeout=30)
    model.script = lambda prompt: (together.wait(), coder(prompt))[1]
    assert run_json("run", experiment(model={"retries": 0}), *model.options)["calls"] == 3


def test_a_killed_run_resumes_without_paying_twice(model):
    reached, killed = threading.Event(), threading.Event()

    def script(prompt):
        if "note 3" in prompt:
            reached.set()
            killed.wait(60)
        return coder(prompt)

    model.script = script
    command = ["run", experiment(), *model.options, "--concurrency", "1"]
    with subprocess.Popen([sys.executable, "-m", "stylecode", *command]) as process:
        assert reached.wait(60)
        process.kill()
    killed.set()
    result = run_json(*command)
    assert (result["calls"], result["reused"]) == (1, 2)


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
    write("out/mine.txt", "x")
    assert "other files" in refusal("run", config, *model.options)
    write("north.json", {"1": "I10"})
    assert "overlaps" in refusal("run", config, "--dry-run")
    write("north.json", {"9": "I10"})
    assert "no note" in refusal("run", config, "--dry-run")
    write("notes.csv", Path("notes.csv").read_text() + "9,synthetic  private note 2.\n")
    assert "overlaps" in refusal("run", config, "--dry-run")
    assert not model.requests


def test_the_llm_extra_is_named(monkeypatch, model):
    monkeypatch.setitem(sys.modules, "openai", None)
    assert "[llm]" in refusal("run", experiment(), *model.options)


def test_profile(model):
    experiment()
    run("profile", "north.json", "--notes", "notes.csv", *model.options, "-o", "north.yaml")
    stored = yaml.safe_load(Path("north.yaml").read_text())
    assert (stored["version"], stored["encounters"], stored["model"]) == (1, 2, "m")
    assert list(stored["scores"].values()) == [2.5] * 6 + [None] * 4
    block = run("profile", "north.yaml", "--format", "block").stdout.splitlines()
    assert (block[0], len(block), block[-1]) == ("<coding_style>", 8, "</coding_style>")
    assert "Model-labelled by m" in said("profile", "north.yaml")


@pytest.mark.parametrize(
    ("scores", "words"),
    [("{problem_scope: 6}", "scores.problem_scope"), ("{scope: 2}", "scores.scope")],
)
def test_a_profile_by_hand_is_validated(scores, words):
    assert words in refusal("profile", write("p.yaml", f"scores: {scores}"))


def test_the_rubric_has_six_and_four_dimensions():
    rubric = yaml.safe_load((ROOT / "configs" / "rubric.yaml").read_text())["dimensions"]
    assert [each["codes"] for each in rubric.values()] == ["icd"] * 6 + ["cpt"] * 4


def test_replies():
    assert codes_in('Not {"codes": ["Z23"]} but {"codes": ["i10", {"code": "E11.9"}]}.') == [
        "I10",
        "E11.9",
    ]
    assert codes_in('{"codes": []}') == []
    for reply in ('{"codes": ["CODE", "CODE"]}', '{"codes": null}', '{"codes": []} {"codes": ["I1'):
        with pytest.raises(BadReply):
            codes_in(reply)


@pytest.mark.live
def test_a_real_server_on_real_notes(reference):
    """Whatever the model is worth, each note ends as a prediction or as a recorded failure."""
    codes, notes = reference / "aci-y" / "code_valid.csv", reference / "aci-bench" / "valid.csv"
    config = {
        "output": "out",
        "sets": {"ACI-Y": {"test": {"codes": str(codes), "notes": str(notes)}}},
        "methods": ["zero_shot", "two_step"],
        "conditions": ["all_1s"],
        "model": {
            "endpoint": os.environ.get("STYLECODE_LIVE_ENDPOINT", "http://127.0.0.1:8000/v1"),
            "name": os.environ.get("STYLECODE_LIVE_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct"),
            "concurrency": 1,
            "parameters": {"max_tokens": 200},
        },
    }
    result = stylecode.run(write("e.yaml", yaml.safe_dump(config)), limit=2)
    print(stylecode.formatted(result))
    assert len(list(Path("out/replies").glob("*.json"))) == result.calls >= 4
    answered = sum(len(Path(arm.path).read_text().splitlines()) for arm in result.arms if arm.path)
    assert answered + len(result.failures) == 4
    assert all(re.match("truncated|unparseable|refused", each.reason) for each in result.failures)
