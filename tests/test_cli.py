"""What is the same in every command: formats, gates, output files and start-up."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import AUDIT, ROOT, A, B, X, Y, refusal, run, run_json, said, write
from markdown_it import MarkdownIt
from openpyxl import load_workbook

import stylecode
from stylecode.cli import main
from stylecode.core.result import Note
from stylecode.render.document import Strong, grid
from stylecode.render.formats import FORMATS
from stylecode.render.writers import html, latex, markdown, text, workbook

COMMANDS = [
    ("score", A, X, "--second", B, "--by", "clinic"),
    ("ceiling", 0.73),
    ("ceiling", A, B, "--f1", 70, "--baseline", 50),
    ("agree", A, B, X),
    ("describe", A, Y),
    ("compare", A, X, Y, "--second", B),
    ("explain", A, Y, "--second", B),
    ("explain", A, Y, "--encounter", "SYN24"),
    ("split", A, B, "--audit", AUDIT),
    ("split", "--before", 73, "--after", 77),
    ("report", A, X, Y, "--second", B, "--audit", AUDIT),
    ("table", "table4"),
    ("table", "table6"),
    ("table", "example"),
    ("verify", "claims"),
    ("profile", ROOT / "configs" / "profile.yaml"),
]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_every_format_has_the_signature(command):
    signature = run_json(*command)["signature"]
    assert signature.startswith(f"stylecode:{stylecode.__version__}")
    rows = list(csv.DictReader(io.StringIO(run(*command, "--format", "csv").stdout)))
    assert {row["signature"] for row in rows} == {signature}
    for format in ("text", "markdown", "latex"):
        assert f"stylecode:{stylecode.__version__}" in run(*command, "--format", format).stdout


def test_every_command_is_a_function():
    assert all(callable(getattr(stylecode, name)) for name in [*main.commands, *stylecode.__all__])
    assert run_json("score", A, X, "--second", B) == stylecode.score(A, X, second=B).to_dict()


@pytest.mark.parametrize("format", ["text", "json", "csv", "markdown", "latex"])
def test_what_was_left_out_is_in_every_format(format):
    files = write("g.json", {"a": "I10"}), write("p.json", {"a": "I10", "z": "I10"})
    assert "1 encounter outside gold" in said("score", *files, "--format", format)


def test_score_fits_one_screen_and_asks_for_a_human_scale():
    assert "no human scale" in said("score", A, X)
    lines = run("score", A, X, "--second", B).stdout.splitlines()
    assert len(lines) <= 30


@pytest.mark.parametrize(
    ("command", "passing", "failing"),
    [
        (("score", "g.json", "p.json", "--fail-under"), "75%", "0.7501"),
        (("score", "g.json", "p.json", "--second", "g.json", "--max-gap"), "25", "0.9"),
        (("score", "g.json", "p.json", "--jaccard", "80", "--max-gap"), "13.9", "13.8"),
        (("ceiling", "0.73", "--fail-under"), "84", "85"),
        (("agree", "g.json", "p.json", "--fail-under"), "0.75", "76"),
        (("compare", "g.json", "g.json", "p.json", "--max-drop"), "25", "24.9"),
        (("compare", "g.json", "p.json", "g.json", "--max-drop"), "0", "-26"),
    ],
)
def test_gates(command, passing, failing):
    write("g.json", dict.fromkeys("abcd", "I10"))
    write("p.json", {**dict.fromkeys("abc", "I10"), "d": "Z23"})
    assert "Gate passed" in said(*command, passing)
    done = run(*command, failing, "--format", "json", status=1)
    assert "Gate failed" in done.stderr
    assert json.loads(done.stdout)["notes"][-1]["kind"] == "gate"


def test_gates_that_cannot_be_judged():
    assert "--second" in refusal("score", A, X, "--max-gap", 5)
    assert "no limit" in refusal("score", A, X, "--second", B, "--max-gap", "nan")


def test_an_output_is_never_an_input():
    gold = write("gold.csv", A.read_bytes())
    os.link(gold, "link.csv")
    for option in ("-o", "--per-encounter", "--per-code"):
        for target in ("./gold.csv", "link.csv"):
            assert "already uses" in refusal("score", gold, X, option, target)
    assert "already uses" in refusal("score", A, X, "--codes", gold, "-o", gold)
    assert "already uses" in refusal("score", A, X, "-o", "out.csv", "--per-code", "out.csv")
    with pytest.raises(stylecode.InputError, match="already uses"):
        stylecode.report(gold, X, output=gold)
    assert gold.read_bytes() == A.read_bytes()


def test_the_name_of_the_output_implies_its_format():
    assert run("ceiling", 0.5, "-o", "new/out.json").stdout == ""
    assert json.loads(Path("new/out.json").read_text())["floor"] == 0.5
    assert "cannot be written" in refusal("ceiling", 0.5, "-o", "new")


HOSTILE = [
    "<b>x</b>",
    "=1+1",
    "[a](b)",
    "a|b*c*_d_",
    r"\input{x}$&%#~^",
    "\x1b[31m",
    "\u60a3\u8005",
]


def with_hostile_names(format):
    gold = [{"id": i, "site": name, "code": "I10"} for i, name in enumerate(HOSTILE)]
    return stylecode.formatted(stylecode.score(gold, gold, by="site"), format)


def test_users_text_stays_text():
    assert "\x1b" not in with_hostile_names("text")
    assert "'=1+1" in with_hostile_names("csv")
    page = MarkdownIt("commonmark").enable("table").render(with_hostile_names("markdown"))
    assert not any(tag in page for tag in ("<b>", "<a ", "<em>"))
    assert ">a|b*c*_d_<" in page


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex")
def test_the_latex_compiles():
    latin = " ".join(map(chr, range(0xA1, 0x190)))
    parts = [with_hostile_names("latex"), *(run(*c, "--format", "latex").stdout for c in COMMANDS)]
    letters = write("letters.yaml", f"include: table4\ncaption: '{latin}'")
    body = "\n".join([*parts, run("table", letters, "--format", "latex").stdout])
    write(
        "all.tex", f"\\documentclass{{article}}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        (["--help"], {"numpy", "pandas", "pyarrow"}),
        (["ceiling", "0.73", "--format", "json"], {"numpy", "pandas", "pyarrow"}),
        (["table", "table4"], {"numpy", "pandas", "pyarrow"}),
        (["score", A, X, "--second", B], {"pandas", "stylecode.experiment", "openai", "pydantic"}),
        (["report", A, X, Y, "--second", B, "--audit", AUDIT], {"pandas", "stylecode.experiment"}),
    ],
)
def test_commands_import_only_what_they_use(command, unwanted):
    arguments = [sys.executable, "-X", "importtime", "-m", "stylecode", *command]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & unwanted


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex")
@pytest.mark.parametrize("command", [("table", "table4"), ("table", "table6"), ("explain", A, Y)])
def test_the_latex_fits_a_default_article(command):
    run(*command, "-o", "part.tex")
    write("all.tex", r"\documentclass{article}\begin{document}\input{part}\end{document}")
    log = subprocess.check_output(["pdflatex", "-interaction=nonstopmode", "all.tex"], text=True)
    assert "Overfull" not in log


LONG = grid(["Code", "Count"], [[Strong("a&b"), 1200], ["c", 2], ["d", 1]], limit=2)


def test_a_screen_shows_the_first_rows_and_markdown_and_workbooks_all():
    assert text.write([LONG], []).split("\n")[:4] == [
        "  Code  Count",
        "  a&b   1,200",
        "  c         2",
        "  ... and 1 more. For all, add --format markdown or -o FILE.xlsx.",
    ]
    assert "And 1 more" in latex.write([LONG], [], [])
    assert "And 1 more" in html.write([LONG], [])
    assert "| d " in markdown.write([LONG], [])
    sheet = load_workbook(io.BytesIO(workbook.write([LONG], [], [["x"]]))).active
    assert list(sheet.values) == [("Code", "Count"), ("a&b", 1200), ("c", 2), ("d", 1)]
    assert (sheet["A2"].font.bold, sheet["A3"].font.bold) == (True, False)


def test_a_strong_cell_is_bold():
    assert r"**a\&b**" in markdown.write([LONG], [])
    assert r"\textbf{a\&b}" in latex.write([LONG], [], [])
    assert "<strong>a&amp;b</strong>" in html.write([LONG], [])


def test_the_latex_for_a_paper_is_one_table():
    chosen = grid(["System", "F1"], [["x", Strong("72.9")], ["y", "46.5"]], limit=1, for_paper=True)
    whole = latex.write(["Prose\nand more", LONG, chosen], ["A note"], ["A signature"])
    typeset = "\n".join(line for line in whole.splitlines() if not line.startswith("%"))
    assert typeset.count(r"\begin{tabular}") == 1
    assert "46.5" in typeset
    for words in ("Prose", "and more", "1,200", "A note", "A signature"):
        assert words in whole
        assert words not in typeset


def test_a_note_that_changes_nothing_is_for_programs_only():
    result = stylecode.ceiling(0.5).noting(Note("respelt", 1, "Tidied"), Note("other", 1, "Lost"))
    for format in FORMATS:
        shown = stylecode.formatted(result, format)
        assert "Lost" in shown
        assert ("Tidied" in shown) == (format in ("json", "csv"))
