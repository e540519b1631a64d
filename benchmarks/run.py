"""Print the tables of docs/performance.md: python run.py [PART ...]."""

import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import endpoint
import matrices
from measure import HERE, STYLECODE, call, files, header, once, row, side_by_side

USUAL = 122_000
SIZES = (110, USUAL, 10 * USUAL)
SHAPES = {
    "2 codes an encounter": {"per_encounter": 2},
    "Long ids": {"long_ids": True},
    "70,000 codes": {"vocabulary": 70_000},
    "Rows shuffled": {"shuffled": True},
}
LAYOUTS = {
    "One code per row": "csv",
    "Parquet": "parquet",
    "A column per code": "wide.csv",
    "A list in a cell": "list.csv",
    "JSON Lines": "jsonl",
    "A list, beside 1.7 kB of note text": "notes.csv",
}
RIVALS = ("sklearn", "polars", "duckdb")


def rival(name: str, *paths: str) -> list:
    return [sys.executable, HERE / "rivals.py", name, *paths]


def require_equal(ours: list[float], theirs: list[float], name: str) -> None:
    if any(abs(a - b) > 1e-9 for a, b in zip(ours, theirs, strict=True)):
        sys.exit(f"{name} gives {theirs}, and stylecode {ours}.")


def f1s(*paths: str) -> list[float]:
    result = json.loads(once([STYLECODE, "score", *paths, "--format", "json"]).output)
    return [result[average]["f1"] for average in ("sample", "micro", "macro")]


def rivals(_: Path) -> None:
    header("Encounters", "stylecode", "scikit-learn", "Polars", "DuckDB")
    cases = {f"{size:,}": {"encounters": size} for size in (110, USUAL, 1_000_000)}
    cases["1,000,000, rows shuffled"] = {"encounters": 1_000_000, "shuffled": True}
    cases |= {f"{USUAL:,}, {k.lower()}": {"encounters": USUAL, **v} for k, v in SHAPES.items()}
    for label, shape in cases.items():
        paths = files("gold.csv", "pred.csv", **shape)
        expected = f1s(*paths)
        commands = {name: rival(name, *paths) for name in RIVALS}
        ours, *others = side_by_side({"": [STYLECODE, "score", *paths]} | commands).values()
        for name, timing in zip(RIVALS, others, strict=True):
            require_equal(expected, json.loads(timing.output), name)
        row(label, ours, *(f"{t.seconds:.2f} s ({t.seconds / ours.seconds:.1f}x)" for t in others))


def layouts(_: Path) -> None:
    header("Layout", "Command", "Against plain CSV")
    paths = {k: files(f"gold.{v}", f"pred.{v}", encounters=USUAL) for k, v in LAYOUTS.items()}
    plain = paths["One code per row"]
    for label, own in paths.items():
        require_equal(f1s(*plain), f1s(*own), label)
    timings = side_by_side({label: [STYLECODE, "score", *own] for label, own in paths.items()})
    for label, timing in timings.items():
        row(label, timing, f"{timing.seconds / timings['One code per row'].seconds:.1f}x")
    setup = f"import pandas; frames = [pandas.read_csv(path) for path in {plain}]"
    frames, text = call("score(*frames)", setup), call(f"score(*{plain})")
    row("A DataFrame, in Python", f"{frames:.2f} s", f"{frames / text:.1f}x")


def jobs(scratch: Path, **shape: object) -> dict[str, tuple[list[str], dict[str, str]]]:
    """Each command's arguments and options."""
    names = ("gold", "second", "audit", "pred", "pred2", "pred3", "pred4", "pred5")
    gold, second, audit, *preds = files(*(f"{name}.csv" for name in names), **shape)
    patients, *claims = files("gold.patients.csv", "gold.claims.csv", "pred.claims.csv", **shape)
    return {
        "score": ([gold, preds[0]], {}),
        "score --second": ([gold, preds[0]], {"second": second}),
        "score --audit": ([gold, preds[0]], {"audit": audit}),
        "score, with patients": ([patients, preds[0]], {}),
        "score --by month, with patients": ([patients, preds[0]], {"by": "month"}),
        "score, on whole claims": (claims, {}),
        "plan --second": ([gold, preds[0]], {"second": second, "within": 1}),
        "ceiling A B": ([gold, second], {}),
        "agree": ([gold, second], {}),
        "compare, five systems": ([gold, *preds], {}),
        "explain": ([gold, preds[0]], {}),
        "explain --audit": ([gold, preds[0]], {"audit": audit}),
        "describe": ([gold, second], {}),
        "worksheet, as CSV": ([gold, second], {"output": str(scratch)}),
        "split": ([gold, second], {"audit": audit}),
        "report, two systems and an audit": (
            [gold, *preds[:2]],
            {"second": second, "audit": audit},
        ),
    }


def name_of(label: str) -> str:
    return label.split()[0].rstrip(",")


def timed(scratch: Path, **shape: object) -> dict:
    lines = {
        label: [STYLECODE, name_of(label), *given, *(f"--{k}={v}" for k, v in options.items())]
        for label, (given, options) in jobs(scratch, **shape).items()
    }
    return side_by_side(lines, scratch)


def commands(folder: Path) -> None:
    scratch = folder / "sheet.csv"
    small, usual, large = (timed(scratch, encounters=size) for size in SIZES)
    header("Command", *(f"{size:,}" for size in SIZES), "Growth in time, memory")
    for label, a in usual.items():
        b = large[label]
        growth = f"{b.seconds / a.seconds:.1f}x, {b.mebibytes / a.mebibytes:.1f}x"
        row(label, f"{small[label].seconds:.2f} s", a, b, growth)
    print(f"\nThe report at {USUAL:,} encounters: {len(usual[label].output) / 1000:.0f} kB.")


def functions(folder: Path) -> None:
    scratch = folder / "sheet.csv"
    by_size = [jobs(scratch, encounters=size) for size in SIZES]
    header("Function", *(f"{size:,}" for size in SIZES))
    for label in by_size[0]:
        cells = []
        for given, options in (each[label] for each in by_size):
            tidy = f" and os.remove({str(scratch)!r})" if "output" in options else ""
            seconds = call(f"{name_of(label)}(*{given}, **{options}){tidy}", "import os")
            cells.append(f"{seconds:.3f} s")
        row(label, *cells)


def shapes(folder: Path) -> None:
    columns = [timed(folder / "sheet.csv", encounters=USUAL, **s) for s in SHAPES.values()]
    header("Command", *SHAPES)
    for label in columns[0]:
        row(label, *(f"{column[label].seconds:.2f} s" for column in columns))


def small(folder: Path) -> None:
    """Commands whose work does not grow with the encounters."""
    shards = [str(folder / f"{name}.json") for name in ("pred", "pred2")]
    for shard in shards:
        paths = files("gold.csv", f"{Path(shard).stem}.csv", encounters=110)
        once([STYLECODE, "score", *paths, "-o", shard])
    cases = {
        "ceiling 0.73": ["0.73"],
        "table table4": ["table4"],
        "table table6": ["table6"],
        "verify claims": ["claims"],
        "pool, two results": shards,
        "profile, to print one": [str(HERE.parent / "configs" / "profile.yaml")],
        "init": [str(folder / "example")],
    }
    lines = {label: [STYLECODE, name_of(label), *given] for label, given in cases.items()}
    timings = side_by_side(lines | {"": [sys.executable, "-c", "import pandas"]})
    header("", "Command", "Function")
    for label, given in cases.items():
        seconds = call(f"{name_of(label)}(*{given})")
        row(label, f"{timings[label].seconds:.2f} s", f"{1000 * seconds:.2f} ms")
    row("`import pandas`, for scale", f"{timings[''].seconds:.2f} s", "")


def alpha(_: Path) -> None:
    paths = files("gold.csv", "second.csv", encounters=3_000)
    lines = {"": [STYLECODE, "agree", *paths, "--format", "json"], "nltk": rival("nltk", *paths)}
    ours, theirs = side_by_side(lines).values()
    require_equal([json.loads(ours.output)["alpha"]], [float(theirs.output)], "NLTK")
    header("Alpha at 3,000 encounters", "NLTK")
    row(f"{ours.seconds:.2f} s", f"{theirs.seconds:.0f} s ({theirs.seconds / ours.seconds:.0f}x)")


def model(folder: Path) -> None:
    keys = [f"e{i}" for i in range(160)]
    (folder / "codes.json").write_text(json.dumps(dict.fromkeys(keys, "I10")))
    (folder / "notes.csv").write_text("id,note\n" + "".join(f"{k},Synthetic {k}.\n" for k in keys))
    sets = {"made up": {"test": {"codes": "codes.json", "notes": "notes.csv"}}}
    plan = {"output": "out", "sets": sets, "methods": ["zero_shot"], "conditions": ["no_style"]}
    (config := folder / "plan.yaml").write_text(json.dumps(plan))
    header("Calls at once", "Calls a second", "The whole run")
    with endpoint.serving() as server:
        address = f"http://127.0.0.1:{server.server_port}/v1"
        for count in (1, 16):
            options = f"--endpoint={address}", f"--model=m{count}", f"--concurrency={count}"
            timing = once([STYLECODE, "run", config, *options, f"--folder={folder / str(count)}"])
            row(count, f"{server.throughput():.1f}", f"{timing.seconds:.1f} s")


def rankings(_: Path) -> None:
    matrices.matrices()
    matrices.candidates()


def baseline(_: Path) -> None:
    """`score` beside another install of stylecode, which BASELINE names. Without one, nothing."""
    if not (other := os.environ.get("BASELINE")):
        return
    cases = {f"{size:,}": ("csv", {"encounters": size}) for size in (110, USUAL, 1_000_000)}
    cases |= {label: ("csv", {"encounters": USUAL, **shape}) for label, shape in SHAPES.items()}
    cases |= {label: (kind, {"encounters": USUAL}) for label, kind in list(LAYOUTS.items())[1:]}
    header("Files", "This version", "The baseline", "Time, as a share of the baseline's")
    for label, (kind, shape) in cases.items():
        paths = files(f"gold.{kind}", f"pred.{kind}", **shape)
        lines = {str(program): [program, "score", *paths] for program in (STYLECODE, other)}
        ours, theirs = side_by_side(lines).values()
        row(label, ours, theirs, f"{ours.seconds / theirs.seconds:.2f}")


PARTS = {
    part.__name__: part
    for part in (
        rivals,
        rankings,
        layouts,
        commands,
        functions,
        shapes,
        small,
        alpha,
        model,
        baseline,
    )
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"No part {min(unknown)!r}. The parts: {', '.join(PARTS)}.")
    for part in sys.argv[1:] or PARTS:
        with TemporaryDirectory() as scratch_folder:
            PARTS[part](Path(scratch_folder))
