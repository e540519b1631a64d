"""Calls to a model. The errors have the shapes that the providers named beside them give."""

import json
import signal
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from conftest import refusal, run, run_json, write
from scripted import KEY, METHODS, coder, completion, error, experiment, model_with_key, scripted

from stylecode.experiment.connection import proxies_for
from stylecode.experiment.prompting import BadReply, codes_in
from stylecode.experiment.responses import reply_in

model = pytest.fixture(model_with_key, name="model")
CODES = '{"codes": ["I10"]}'
PARAMETERS = {"temperature": 0, "n": 1, "max_tokens": 500}
OVER = (
    "'max_tokens' or 'max_completion_tokens' is too large: 500. "
    "This model's maximum context length is {} tokens and your request has {} input tokens"
)


def test_the_key_is_sent_but_never_stored_and_replies_are_private(model):
    run("run", experiment(), *model.options)
    assert {headers["authorization"] for headers in model.headers} == {f"Bearer {KEY}"}
    assert not any(KEY in path.read_text() for path in Path("out").rglob("*.*"))
    stored = [Path("out/replies"), *Path("out/replies").iterdir()]
    assert len(stored) > 3
    assert not any(path.stat().st_mode & 0o077 for path in stored)


def test_nothing_else_of_the_environment_reaches_a_request(model, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "theirs")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer theirs")
    monkeypatch.setenv("NETRC", str(write("netrc", "default login theirs password theirs")))
    with scripted() as proxy:
        for name, value in (("http_proxy", proxy.address), ("no_proxy", "")):
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)
        endpoint = model.address.replace("127.0.0.1", "0.0.0.0")
        run("run", experiment(), "--endpoint", endpoint, "--model", "m")
    assert not proxy.requests
    assert model.headers[0]["authorization"] == f"Bearer {KEY}"
    assert "theirs" not in str(model.headers)


@pytest.mark.parametrize(
    ("address", "is_proxied"),
    [
        ("https://models.example", True),
        ("http://models.example", False),
        ("https://localhost", False),
        ("https://0.0.0.0", False),
        ("https://[::1]", False),
    ],
)
def test_a_proxy_carries_only_what_it_cannot_read(monkeypatch, address, is_proxied):
    monkeypatch.setenv("https_proxy", "http://proxy.example")
    assert bool(proxies_for(urlsplit(address))) == is_proxied


@pytest.mark.parametrize("end", ["", "/", "/chat/completions"])
def test_azure(model, end):
    address = f"{model.address}/openai/deployments/d{end}?api-version=2024-10-21"
    run("run", experiment(), "--endpoint", address, "--model", "m")
    assert model.paths[0] == "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    assert model.headers[0]["api-key"] == KEY


def test_parameters_go_out_as_yaml_types_them(model):
    config = experiment()
    typed = "{a: False, b: '1', c: 1e-3, d: [007a, 'true', 2], e: {f: off}, g: 2026-01-01, h: null}"
    write(config, f"{config.read_text()}model:\n  parameters: {typed}\n")
    run("run", config, *model.options, "--parameter", "i=True")
    expected = {"a": False, "b": "1", "c": 0.001, "d": ["007a", "true", 2], "e": {"f": False}}
    expected |= {"g": "2026-01-01", "h": None, "i": True}
    assert json.dumps({key: model.requests[0][key] for key in expected}) == json.dumps(expected)
    profile = "profile", "north.json", "--notes", "notes.csv", *model.options, "--parameter"
    assert '"seed": 7' in run_json(*profile, "seed=7")["signature"]
    assert model.requests[-1]["seed"] == 7
    assert "Remove the parameter stream" in refusal(*profile, "stream=true")
    assert "NAME=VALUE" in refusal(*profile, "seed")


def test_only_the_same_request_reuses_a_reply(model):
    def calls(*more, **settings):
        return run_json("run", experiment(**settings), *model.options, *more)["calls"]

    write("mine/zero_shot.txt", "Code this: {{ case.note }}")
    assert [calls("--limit", 1), calls(), calls()] == [1, 2, 0]
    assert calls(prompts="mine") == calls(model={"parameters": {"temperature": 0.5}}) == 3
    profile = "profile", "north.json", "--notes", "notes.csv", *model.options[:3]
    for name in ("m", "m", "other"):
        run(*profile, name)
    assert len(model.requests) == 9 + 4


def test_faults_of_the_server_are_retried(model):
    faults = [(429, "{}"), (500, "{}"), (503, "busy"), error(200, "Provider error", code=502)]
    model.script = lambda prompt: faults.pop() if faults else coder(prompt)
    run("run", experiment(), *model.options, "--concurrency", 1)
    assert len(model.requests) == 7


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (completion(CODES, "length"), "truncated"),
        (completion(CODES, "model_length"), "truncated"),  # Mistral
        *(
            (completion(CODES, why), "unfinished") for why in ("abort", "error", "repetition")
        ),  # vLLM
        (completion(CODES, None), "unfinished"),
        (completion(f"<think>Perhaps {CODES}"), "unfinished"),
        (completion(CODES, beside={"usage": {"prompt_tokens": 9}}), "the server cut the prompt"),
        (completion(None, refusal="No."), "refused"),
        (completion("I would rather not."), "unparseable"),
        (completion(""), "unparseable"),
        (completion([{"type": "thinking", "text": CODES}]), "unparseable"),
        ((200, "<html>"), "unparseable"),
        (completion(CODES, beside={"error": {"code": 502}}), "the server answered 502"),
        (error(400, OVER.format(8192, 8000)), "too long for the model's context"),  # vLLM
        (  # Azure
            error(400, "Filtered in a prompt with temperature", code="content_filter"),
            "refused by a content filter",
        ),
        (  # OpenRouter
            error(
                403, "Your input was flagged", code=403, metadata={"flagged_input": "no such model"}
            ),
            "refused by a content filter",
        ),
        (error(400, "Cannot handle it", input="Her temperature is 39"), "the server answered 400"),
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
    config = experiment(
        model={"retries": 0, "timeout": 60 if reply else 2, "parameters": PARAMETERS}
    )
    (failure,) = run_json("run", config, *model.options, status=1)["failures"]
    assert (failure["encounter_id"], failure["reason"][: len(reason)]) == ("2", reason)
    assert not Path("out/north/zero_shot.no_style.jsonl").exists()
    assert run_json("table", "out/table.yaml")["cells"][0]["value"] is None
    model.script = coder
    assert run_json("run", config, *model.options)["calls"] == 1
    assert not list(Path("out").rglob("*incomplete*"))


@pytest.mark.parametrize(
    "reply",
    [
        *(completion(CODES, why) for why in ("eos", "eos_token", "stop_sequence", "STOP")),
        completion([{"type": "thinking", "thinking": []}, {"type": "text", "text": CODES}]),
        *(completion(CODES, beside={"usage": {"prompt_tokens": n}}) for n in (0, None, 2000, 2048)),
    ],
)
def test_a_finished_reply_counts(reply):
    assert reply_in(reply[1].encode(), "word " * 2000) == CODES


@pytest.mark.parametrize("tokens", [2048, 2050, 4095])
def test_ollamas_cut_shows_even_when_it_is_slight(tokens):
    beside = {"usage": {"prompt_tokens": tokens}, "system_fingerprint": "fp_ollama"}
    with pytest.raises(BadReply, match="cut the prompt"):
        reply_in(completion(CODES, beside=beside)[1].encode(), "word " * 2000)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (error(401, f"bad key {KEY}"), "STYLECODE_API_KEY"),
        (error(400, "API key not valid. Please pass a valid API key."), "refuses the key"),
        (error(403, "Forbidden"), "refuses the key"),
        (error(404, ""), "no model 'm'"),
        (error(400, "Invalid model name"), "no model 'm'"),
        (error(400, "Unsupported value: 'temperature'"), "rejects temperature"),
        (error(400, "max_tokens is too large: 500. It supports at most 256"), "rejects max_tokens"),
        (error(400, OVER.format(512, 40)), "max_tokens leaves too little"),
        (error(400, "Your credit balance is too low"), "no credit"),  # Anthropic
        (error(429, "You exceeded your quota", code="insufficient_quota"), "no credit"),  # OpenAI
        (error(200, "Add more", code=402), "no credit"),  # OpenRouter
        (error(307, ""), "redirect"),
    ],
)
def test_what_no_request_can_pass_stops_at_once(model, reply, words):
    model.script = lambda _: reply
    config = experiment(model={"parameters": PARAMETERS, "concurrency": 1})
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


@pytest.mark.parametrize(
    "address", ["localhost:8000", "http://a..b/v1", "http://[::1", "file:///x"]
)
def test_what_is_no_address_is_refused(address):
    assert "must be an address" in refusal(
        "run", experiment(), "--endpoint", address, "--model", "m"
    )
    assert not Path("out").exists()


def test_requests_run_concurrently(model):
    together = threading.Barrier(3, timeout=30)
    model.script = lambda prompt: (together.wait(), coder(prompt))[1]
    assert run_json("run", experiment(model={"retries": 0}), *model.options)["calls"] == 3


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_run_ends_while_a_call_hangs_and_resumes_without_paying_twice(model, ending):
    reached, ended = threading.Event(), threading.Event()

    def script(prompt):
        if "note 3" in prompt:
            reached.set()
            ended.wait(120)
        return coder(prompt)

    model.script = script
    command = ["run", experiment(), *model.options, "--concurrency", "1"]
    with subprocess.Popen(
        [sys.executable, "-m", "stylecode", *command],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert reached.wait(60)
            assert "another run is using it" in refusal(*command)
            process.send_signal(ending)
            assert b"Traceback" not in process.communicate(timeout=60)[1]
        finally:
            ended.set()
    result = run_json(*command)
    assert (result["calls"], result["reused"]) == (1, 2)


def test_replies():
    assert codes_in('Not {"codes": ["Z23"]} but {"codes": ["i10", {"code": "E11.9"}]}.') == [
        "I10",
        "E11.9",
    ]
    assert codes_in('<think>{"codes": ["Z23"]}</think>{"codes": []}') == []
    for reply in ('{"codes": ["CODE", "CODE"]}', '{"codes": null}', '{"codes": []} {"codes": ["I1'):
        with pytest.raises(BadReply):
            codes_in(reply)
