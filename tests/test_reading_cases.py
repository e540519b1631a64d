"""The sample files with known answers. inputs/README.md explains the keys of cases.toml."""

import json
import shlex
import tomllib

import pytest
from click.testing import CliRunner
from conftest import INPUTS

from stylecode.cli import main

CASES = [
    pytest.param(INPUTS / kind / case["folder"], case, id=f"{case['folder']}: {case['run']}")
    for kind in ("traps", "keep", "claims")
    for case in tomllib.loads((INPUTS / kind / "cases.toml").read_text())["case"]
]


@pytest.mark.parametrize(("folder", "case"), CASES)
def test_a_sample_gives_its_figures_or_its_stop(folder, case, monkeypatch):
    monkeypatch.chdir(folder)
    arguments = [*shlex.split(case["run"]), "--format", "json"]
    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    said = done.output.lower()
    assert not [word for word in case.get("never", []) if word.lower() in said]
    if done.exit_code == 2 and "stop" in case:
        assert case["stop"].lower() in said
        assert "no such option" not in said
        return
    assert done.exit_code == 0, said
    for path, wanted in case["want"].items():
        found = json.loads(done.stdout)
        for key in path.split("."):
            found = found[int(key) if isinstance(found, list) else key]
        assert found == pytest.approx(wanted, abs=1e-4), path
