"""Output files lose nothing, workbooks are real, and a fault is one line and exit 2."""

import csv
import io
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import click
import openpyxl
import pyarrow as pa
import pytest
from click.testing import CliRunner
from conftest import AUDIT, ROOT, A, B, X, Y, refusal, run, run_json, write

import stylecode
from stylecode import InputError, outputs
from stylecode.cli.common import WRITTEN, Outcome, command
from stylecode.render.document import Strong, grid
from stylecode.render.writers import latex

STORED_AUDIT = ROOT / "tests" / "released" / "0.1.0" / "audit.xlsx"
STYLECODE = f"{sys.executable} -m stylecode"
WRITERS = [
    ("agree", A, B, "-o"),
    ("score", A, X, "--per-encounter"),
    ("score", A, X, "--per-code"),
    ("report", A, X, "-o"),
    ("worksheet", A, B, "-o"),
    ("table", "table4", "-o"),
]


def shell(line, **options):
    return subprocess.run(line, shell=True, capture_output=True, text=True, timeout=60, **options)


def one_line(done):
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    return done.stderr


def cells(path, sheet):
    return [list(row) for row in openpyxl.load_workbook(path)[sheet].iter_rows()]


def values(path, sheet):
    return [[cell.value for cell in row] for row in cells(path, sheet)]


@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer[0] + writer[-1])
def test_no_output_replaces_an_audit_or_a_read_only_file(writer):
    write("locked.csv", "mine").chmod(0o444)
    kept = {"a.csv": AUDIT.read_bytes(), "a.xlsx": STORED_AUDIT.read_bytes()}
    for name, data in kept.items():
        assert "may hold verdicts" in refusal(*writer, write(name, data))
        assert Path(name).read_bytes() == data
    assert "read-only" in refusal(*writer, "locked.csv")
    assert Path("locked.csv").read_text() == "mine"


def test_nor_does_python():
    write("locked.html", "mine").chmod(0o444)
    for target in (write("a.csv", AUDIT.read_bytes()), "locked.html"):
        before = Path(target).read_bytes()
        with pytest.raises(InputError, match=r"verdicts|read-only"):
            stylecode.report(A, X, output=target)
        assert Path(target).read_bytes() == before


@pytest.mark.parametrize(
    "content",
    [
        b"Audit of May\n\nid;code;Verdict (yes/no)\n1;I10;yes\n",
        "id\tcode\tverdict\n1\tI10\tno\n".encode("utf-16"),
        b'\xef\xbb\xbf"Auditor 1","Auditor 2",id,code\nyes,no,1,I10\n',
        b"id,code,verdict,signature\n1,I10,yes,J. D.\n",
        b"code,f1,signature,verdict\nI10,1,stylecode:0.1.0,yes\n",
        b"\xd0\xcf\x11\xe0 as a workbook with a password starts",
    ],
)
def test_an_audit_is_known_by_its_content(content):
    assert "may hold verdicts" in refusal("ceiling", 0.5, "-o", write("any.txt", content))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json", "md", "tex", "txt"])
def test_a_result_with_verdicts_of_its_own_is_replaced(suffix):
    for arguments in (("compare", A, X, Y, "--second", B), ("split", A, B, "--audit", AUDIT)) * 2:
        run(*arguments, "-o", f"out.{suffix}")
    run("ceiling", 0.5, "-o", write("detail.csv", "id,f1\naudit 7,0.5\n"))


def test_a_replaced_file_keeps_its_permissions_and_its_links():
    write("old.txt", "old").chmod(0o660)
    Path("link.txt").symlink_to("old.txt")
    run("ceiling", 0.5, "-o", "link.txt")
    assert "66.7" in Path("old.txt").read_text()
    assert Path("old.txt").stat().st_mode & 0o777 == 0o660


def test_init_twice_leaves_its_audit_alone():
    assert stylecode.init() == stylecode.init()


@pytest.mark.parametrize(
    "redirected",
    ["/dev/stdout >> log", "/dev/fd/3 3>> log", "/dev/stderr 2>> log", "link >> log"],
)
def test_a_descriptor_is_appended_to(redirected):
    write("log", "before\n")
    Path("link").symlink_to("/dev/stdout")
    assert shell(f"{STYLECODE} ceiling 0.5 -o {redirected}").returncode == 0
    assert Path("log").read_text() == "before\n" + run("ceiling", 0.5).stdout


def test_a_descriptor_keeps_its_place_among_other_writers():
    shell(f"(echo before; {STYLECODE} ceiling 0.5 -o /dev/stdout; echo after) > log")
    assert Path("log").read_text() == f"before\n{run('ceiling', 0.5).stdout}after\n"


def test_outputs_are_checked_before_any_input_is_read():
    write("file", "")
    Path("loop").symlink_to("loop")
    for target in (".", "file/out.txt", "loop", "loop/out.txt", "x" * 300, "/dev/fd/987"):
        assert "cannot be written" in refusal("score", "absent.csv", X, "-o", target)


def test_every_file_that_a_config_names_is_an_input():
    for name in ("c/gold.csv", "c/idle.csv", "c/list.txt", "c/notes/1.txt"):
        write(name, "id,code\n1,I10\n")
    write("c/base.yaml", "include: table4\nsets: {Unused: {gold: idle.csv}}\ncaption: notes")
    table = "table", write("c/t.yaml", "include: base")
    options = "score", A, X, "--options", write("c/o.yaml", "codes: list.txt")
    for arguments, target in [
        (table, "c/idle.csv"),
        (table, "c/base.yaml"),
        (table, "c/notes/1.txt"),
        (options, "c/list.txt"),
        (options, "c/o.yaml"),
    ]:
        assert "already uses" in refusal(*arguments, "-o", target)
    run(*table, "-o", "c/gold.csv")


@pytest.mark.parametrize("suffix", ["xls", "ODS", "parquet", "csv.gz"])
def test_no_name_of_another_format_gets_text(suffix):
    for option in ("-o", "--per-code"):
        assert ".xlsx or .csv" in refusal("score", A, X, option, f"out.{suffix}")
    with pytest.raises(InputError):
        outputs.write(f"out.{suffix}", "a,b\n")
    assert not os.listdir()  # noqa: PTH208


def test_a_workbooks_name_never_gets_text():
    assert "Drop --format" in refusal("ceiling", 0.5, "-o", "out.xlsx", "--format", "csv")
    with pytest.raises(InputError, match="no workbook"):
        outputs.write("out.xlsx", "a,b\n")


def test_a_result_as_a_workbook():
    gold, pred = write("g.json", {"a": ["I10", "Z23"]}), write("p.json", {"a": ["I10"]})
    run("score", gold, pred, "-o", "out.XLSX")
    Path("out.XLSX").rename("out.xlsx")
    header, row = values("out.xlsx", "Rows")
    assert dict(zip(header, row, strict=True))["sample.f1"] == pytest.approx(2 / 3, abs=1e-15)
    assert row[-1] == run_json("score", gold, pred)["signature"]
    shown = [cell for row in cells("out.xlsx", "Result") for cell in row if cell.value == 66.7]
    assert {cell.number_format for cell in shown} == {"#,##0.0"}


def test_users_text_in_a_workbook_is_text():
    names = ["=1+1", "{=A1}", "0389", "1.50", "http://example.org", "<r><t>x</t></r>", "<r>&</r>"]
    gold = write("g.json", [{"id": i, "site": n, "code": "I10"} for i, n in enumerate(names)])
    run("score", gold, write("p.json", gold.read_text()), "--by", "site", "-o", "out.xlsx")
    for sheet in ("Result", "Rows"):
        found = [cell for row in cells("out.xlsx", sheet) for cell in row]
        assert set(names) <= {cell.value for cell in found}
        assert not any(cell.data_type == "f" or cell.hyperlink for cell in found)


@command()
@click.option("--detail", type=WRITTEN)
def with_detail(detail):
    columns = {"id": ["007", "=A1\x1b"], "tp": [1, 2], "f1": [0.5, None]}
    return Outcome(stylecode.ceiling(0.5), files={detail: pa.table(columns)})


def test_a_long_table_is_written_as_its_name_implies(capfd):
    for name in ("d.xlsx", "d.csv", "/dev/stdout"):
        assert CliRunner().invoke(with_detail, ["--detail", name]).exit_code == 0
    assert values("d.xlsx", "Rows") == [["id", "tp", "f1"], ["007", 1, 0.5], [r"=A1\x1b", 2, None]]
    assert Path("d.csv").read_text() == 'id,tp,f1\n"007",1,0.5\n"\'=A1\x1b",2,\n'
    assert r"=A1\x1b" in capfd.readouterr().out


@pytest.mark.parametrize("option", ["--per-encounter", "--per-code"])
def test_the_detail_of_a_score_as_a_workbook(option):
    files = write("g.json", {"007": ["I10", "Z23"]}), write("p.json", {"007": ["I10"]})
    run("score", *files, option, "d.xlsx")
    header, *rows = values("d.xlsx", "Rows")
    assert {row[0] for row in rows} in ({"007"}, {"I10", "Z23"})
    assert sum(row[header.index("tp")] for row in rows) == 1


@pytest.mark.parametrize("format", ["text", "json", "csv", "markdown", "latex"])
def test_no_format_passes_control_characters(format):
    name = "a\x1b[2J\x07\x7f\x9b\r\u202eb"
    gold = [{"id": 1, "site": name, "code": "I10"}]
    text = stylecode.formatted(stylecode.score(gold, gold, by="site"), format)
    assert "2J" in text
    assert text.replace("\n", "").isprintable()
    if format == "csv":
        assert len({len(row) for row in csv.reader(io.StringIO(text))}) == 1


def test_nor_does_a_commands_own_format_or_a_usage_error():
    made = command({"own": lambda _: "a\x1b[2J\n"})(lambda: stylecode.ceiling(0.5))
    assert CliRunner().invoke(made, ["--format", "own"], color=True).stdout == "a\\x1b[2J\n"
    assert "\x07" not in refusal("table", "table4", "extra\x07")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ceiling 0.5 > /dev/full", "no space left"),
        ("ceiling 0.5 -o /dev/full", "no space left"),
        ("--help > /dev/full", "no space left"),
        ("score --help > /dev/full", "no space left"),
        ("ceiling 0.5 >&-", "Standard output is closed"),
        (f"score - {X} <&-", "Standard input is closed"),
        (f"score loop {X} -o out.txt", "symbolic links"),
        ("table loop", "loop"),
        ("init loop", "loop"),
        ("ceiling 0.5 --no-such-option", "See `stylecode ceiling --help`"),
    ],
)
def test_a_fault_is_one_line_and_exit_2(line, words):
    Path("loop").symlink_to("loop")
    message = one_line(shell(f"{STYLECODE} {line}"))
    assert words in message
    assert "a bug" not in message


def test_a_broken_standard_error_changes_no_exit_code():
    assert shell(f"{STYLECODE} ceiling 0.5 2>&-").returncode == 0
    assert shell(f"{STYLECODE} ceiling 500 2>/dev/full").returncode == 2


def test_a_broken_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [*STYLECODE.split(), "ceiling", "0.5"]
    done = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert "broken pipe" in one_line(done)


@pytest.mark.parametrize("name", ["old.txt", "old.xlsx"])
def test_a_disk_that_fills_up_leaves_the_old_file(name):
    run("ceiling", 0.5, "-o", name)
    before = Path(name).read_bytes()
    done = shell(
        f"{STYLECODE} table table4 -o {name}",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert "too large" in one_line(done)
    assert ([path.name for path in Path().iterdir()], Path(name).read_bytes()) == ([name], before)


def with_ceiling_as(body):
    """A command line whose `ceiling` runs this code."""
    script = (
        "import stylecode, stylecode.cli, time, pathlib, concurrent.futures as futures\n"
        f"def ceiling(*_): exec({body!r})\n"
        "stylecode.ceiling = ceiling\n"
        "stylecode.cli.run()"
    )
    return [sys.executable, write("script.py", script), "ceiling", "0.5"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("{}['MRN 4711']", "a bug in stylecode: KeyError at cli/"),
        ("bytearray(1 << 60)", "out of memory"),
        ("import absent", "absent could not be loaded"),
    ],
)
def test_a_bug_or_a_lack_of_memory_quotes_no_data(body, words):
    message = one_line(subprocess.run(with_ceiling_as(body), capture_output=True, text=True))
    assert words in message
    assert "4711" not in message


def test_ctrl_c_waits_for_no_thread():
    body = (
        "with futures.ThreadPoolExecutor() as pool:\n"
        "    job = pool.submit(time.sleep, 600); print(flush=True); job.result()"
    )
    with subprocess.Popen(
        with_ceiling_as(body),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert (process.wait(30), process.stderr.read()) == (130, b"")
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("title: " + "x" * 5_000_000, "bytes, the limit"),
        ("include: [" + "a," * 300_000 + "]", "values, the limit"),
        ("title: " + "[" * 1_000_000, "nest"),
        ("title: " + "[" * 60 + "]" * 60, "nested too deeply"),
        (
            "a0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(20)),
            "values, the limit",
        ),
        (f"title: &t {'x' * 1_000_000}\ninclude: [{'*t,' * 10_000}]", "values, the limit"),
    ],
    ids=["large", "many", "very deep", "deep", "aliases", "aliases of a long text"],
)
def test_oversized_yaml_is_refused(content, words):
    assert words in refusal("table", write("big.yaml", content))


def test_deviations_go_under_their_means_in_a_table_that_is_too_wide():
    def lines(columns):
        table = grid(["System", *"F" * columns], [["m", *[Strong("74.6 ± 2.9")] * columns]])
        return [" ".join(line.split()) for line in latex.write([table], [], []).splitlines()]

    assert r"m & \textbf{74.6 $\pm$ 2.9} \\" in lines(1)
    assert "m" + r" & \textbf{74.6}" * 10 + r" \\" in lines(10)
    assert r"& $\pm$2.9 " * 10 + r"\\" in lines(10)


def test_text_is_not_written_under_the_name_of_a_page():
    assert "only `stylecode report` writes a page" in refusal("ceiling", "0.7", "-o", "x.html")


def test_a_file_of_options_lists_what_it_may_hold():
    message = refusal("score", A, X, "--options", write("options.yaml", "metric: map"))
    assert "metric: no such key. The shared options are level, codes" in message
    with pytest.raises(InputError, match="`options` takes the path"):
        stylecode.score(A, X, options={"level": "category"})


@pytest.mark.parametrize("option", ["-o", "--per-code"])
@pytest.mark.parametrize("target", ["dev_gold.csv", "dev_pred.csv"])
def test_a_development_set_is_an_input(option, target):
    files = {
        "gold.csv": "id,code\n1,I10\n",
        "pred.csv": "id,code,score\n1,I10,0.9\n",
        "dev_gold.csv": "id,code\n2,I10\n",
        "dev_pred.csv": "id,code,score\n2,I10,0.8\n",
    }
    gold, pred, *dev = (write(name, text) for name, text in files.items())
    assert "already uses" in refusal("score", gold, "absent.csv", "--tune", *dev, option, target)
    assert Path(target).read_text() == files[target]
    read = run_json("score", gold, pred, "--tune", *dev)["inputs"]
    assert [each["role"] for each in read] == ["gold", "pred", "dev_gold", "dev_pred"]
