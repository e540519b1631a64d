"""Time and peak memory of whole processes.

A child's peak starts from its parent's, so this process stays small: it imports no numpy, and has
its files written by another.
"""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

HERE = Path(__file__).parent
STYLECODE = Path(sys.executable).with_name("stylecode")
ROUNDS, PATIENCE = 9, 8  # a command runs that often, or until it has taken that many seconds


@dataclass(frozen=True)
class Timing:
    seconds: float
    mebibytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mebibytes:,.0f} MiB"


def files(*names: str, **shape: object) -> list[str]:
    command = [sys.executable, HERE / "generate.py", json.dumps(shape), *names]
    return subprocess.check_output(command, text=True).splitlines()


def once(command: list) -> Timing:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"Failed: {command}")
    return Timing(seconds, usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10), output)


def side_by_side(commands: dict[str, list], scratch: Path | None = None) -> dict[str, Timing]:
    """The median of each command's runs. They take turns, so that noise falls on all alike."""
    runs: dict[str, list[Timing]] = {name: [] for name in commands}
    for _ in range(ROUNDS):
        for name, own in runs.items():
            if sum(run.seconds for run in own) < PATIENCE:
                own.append(once(commands[name]))
                if scratch:
                    scratch.unlink(missing_ok=True)
    return {
        name: Timing(
            median(run.seconds for run in own), median(run.mebibytes for run in own), own[0].output
        )
        for name, own in runs.items()
    }


def call(expression: str, setup: str = "") -> float:
    """The seconds that a call takes in a process that has made it once before."""
    program = (
        f"import stylecode, timeit\n{setup}\n"
        f"timer = timeit.Timer(lambda: stylecode.{expression}, 'gc.enable()')\n"
        "runs = sorted(timer.repeat(5 if timer.timeit(1) < 3 else 1, 1))\n"
        "print(runs[len(runs) // 2])"
    )
    return float(once([sys.executable, "-c", program]).output)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
