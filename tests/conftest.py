import json
import os
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from stylecode.cli import main

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]
INPUTS = ROOT / "tests" / "inputs"
EXAMPLE = ROOT / "data" / "example"
A, B = EXAMPLE / "team_a.csv", EXAMPLE / "team_b.csv"
X, Y = EXAMPLE / "system_x.jsonl", EXAMPLE / "system_y.csv"
AUDIT = EXAMPLE / "audit.csv"

CODES = ["E11.9", "E11.65", "E11.42", "I10", "R05.9", "R05.1", "Z28.310", "W19.XXXA", "99213"]


def codings(count, min_size=1, codes=CODES):
    """Several codings of the same encounters, as mappings of id to a set of codes."""
    sets = st.sets(st.sampled_from(codes), max_size=5)
    rows = st.lists(st.tuples(*[sets] * count), min_size=min_size, max_size=12)
    return rows.map(lambda r: [{f"e{i}": row[c] for i, row in enumerate(r)} for c in range(count)])


def f1(a, b):
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 1


def jaccard(a, b):
    return len(a & b) / len(a | b) if a or b else 1


def run(*arguments, status=0, stdin=None):
    done = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def run_json(*arguments, status=0, stdin=None):
    return json.loads(run(*arguments, "--format", "json", status=status, stdin=stdin).stdout)


def said(*arguments, status=0):
    """The output as one line, whatever its wrapping."""
    return " ".join(run(*arguments, status=status).stdout.split())


def refusal(*arguments):
    """The message for bad input, which is one line, with nothing on standard output."""
    done = run(*arguments, status=2)
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1
    return done.stderr


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    content = json.dumps(content, default=sorted) if isinstance(content, dict | list) else content
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def notes(result):
    return {note.kind: note.count for note in result.notes}


@contextmanager
def serving(handler):
    class Server(ThreadingHTTPServer):
        request_queue_size = 128

        def handle_error(self, *_):
            """A client that timed out or was killed has hung up."""

    with Server(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(scope="session")
def reference():
    if not (folder := os.environ.get("STYLECODE_REFERENCE_DATA")):
        pytest.skip("STYLECODE_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture(params=["as a small file", "as a large file"])
def both_parsers(request, monkeypatch):
    """Small files are parsed by Python, and large ones by Arrow."""
    if request.param == "as a large file":
        monkeypatch.setattr("stylecode.read.delimited.SMALL", 0)
