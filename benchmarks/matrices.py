"""The nine figures of a results table, from a classifier's scores.

torchmetrics is timed if this Python has it, or the one that TORCH_PYTHON names.
"""

import json
import os
import subprocess
import sys
from functools import reduce

from measure import HERE, STYLECODE, call, header, once, row, side_by_side

SHAPES = (3_372, 8_929), (19_802, 7_942)
NINE = (
    *("ranking.auc_micro", "ranking.auc_macro", "micro.f1", "macro.f1", "exact_match"),
    *("ranking.precision_at.8", "ranking.precision_at.15", "ranking.r_precision", "ranking.map"),
)
TORCH_PYTHON = os.environ.get("TORCH_PYTHON", sys.executable)


def generated(*shape: object) -> list[str]:
    command = [sys.executable, HERE / "generate_scores.py", *map(str, shape)]
    return subprocess.check_output(command, text=True).splitlines()


def rivals() -> dict[str, tuple[str, float]]:
    """Each one's Python, and how far its figures may be off. torchmetrics adds in float32."""
    probe = subprocess.run([TORCH_PYTHON, "-c", "import torchmetrics"], capture_output=True)
    torch = {} if probe.returncode else {"torchmetrics": (TORCH_PYTHON, 1e-5)}
    return {"sklearn": (sys.executable, 1e-7)} | torch


def matrices() -> None:
    others = rivals()
    header("Matrix", "", "stylecode", *others)
    for encounters, codes in SHAPES:
        [path] = generated("matrix", encounters, codes)
        ours = [STYLECODE, "score", path, path, "--threshold=0.5", "--format=json"]
        whole = side_by_side({"": ours})[""]
        result = json.loads(whole.output)
        expected = [reduce(dict.__getitem__, key.split("."), result) for key in NINE]
        setup = (
            f"import sys; sys.path.insert(0, {str(HERE)!r})\n"
            f"import usual_script; truth, scores, labels = usual_script.arrays({path!r})"
        )
        inside = call("score(truth, scores, labels=labels, threshold=0.5)", setup)
        processes, calls = [], []
        for name, (python, tolerance) in others.items():
            timing = once([python, HERE / "usual_script.py", name, path])
            figures, seconds = json.loads(timing.output).values()
            if any(abs(a - b) > tolerance for a, b in zip(expected, figures, strict=True)):
                sys.exit(f"{name} gives {figures}, and stylecode {expected}.")
            processes.append(f"{timing} ({timing.seconds / whole.seconds:.0f}x)")
            calls.append(f"{seconds:.1f} s ({seconds / inside:.0f}x)")
        shape = f"{encounters:,} by {codes:,}, {encounters * codes * 4 / 2**20:,.0f} MiB"
        row(shape, "Whole process", whole, *processes)
        row("", "Arrays in memory", f"{inside:.2f} s", *calls)


def candidates() -> None:
    """The long form, and what a cut-off adds to it."""
    command = [STYLECODE, "score", *generated("long", 5_000, 1_000)]
    cases = {
        "No cut-off": [],
        "`--threshold 0.5`": ["--threshold=0.5"],
        "`--top-k 8`": ["--top-k=8"],
    }
    header("5,000 encounters of 1,000 candidates, as CSV", "Command")
    for label, timing in side_by_side({k: command + v for k, v in cases.items()}).items():
        row(label, timing)
