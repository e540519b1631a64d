"""A scripted model on loopback, and a small experiment to run on it."""

import json
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import yaml
from conftest import serving, write

KEY = "secret-key-123"
METHODS = ["zero_shot", "optimized", "two_step", "verify"]


def completion(content, finish_reason="stop", beside=(), **message):
    choice = {"finish_reason": finish_reason, "message": {"content": content, **message}}
    return 200, json.dumps({"choices": [choice], **dict(beside)})


def error(status, message, **more):
    return status, json.dumps({"error": {"message": message, **more}})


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
        self.requests, self.headers, self.paths, self.script = [], [], [], coder

    @property
    def prompts(self):
        return [request["messages"][0]["content"] for request in self.requests]

    def fails_on(self, words, reply):
        self.script = lambda prompt: reply if words in prompt else coder(prompt)


@contextmanager
def scripted():
    state = Model()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append(request)
            state.headers.append({name.lower(): value for name, value in self.headers.items()})
            state.paths.append(self.path)
            status, body = state.script(request["messages"][0]["content"])
            self.send_response(status)
            self.send_header("Retry-After", "0")
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with serving(Handler) as state.address:
        state.options = "--endpoint", f"{state.address}/v1", "--model", "m"
        yield state


def model_with_key(monkeypatch):
    """The body of each test file's `model` fixture."""
    monkeypatch.setenv("STYLECODE_API_KEY", KEY)
    with scripted() as state:
        yield state


def experiment(north=(), **settings):
    """`north` adds keys to that set. With sets=None, there is a second set."""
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
    sets["north"].update(north)
    small = {"sets": {"north": sets["north"]}, "methods": ["zero_shot"], "conditions": ["no_style"]}
    config = {"output": "out", **small, **settings}
    return write("e.yaml", yaml.safe_dump(config | {"sets": config["sets"] or sets}))
