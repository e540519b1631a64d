"""What is the same in every public function: keywords, files of options, errors and display."""

import inspect
import re
from dataclasses import fields
from html.parser import HTMLParser

import click
import pytest
import yaml
from conftest import AUDIT, A, B, X, Y, refusal, run_json, write

import stylecode
from stylecode import InputError
from stylecode.cli import main
from stylecode.config import read_options
from stylecode.core.settings import OPTIONS, Settings, flag

FUNCTIONS = [name for name in stylecode.__all__ if inspect.isfunction(getattr(stylecode, name))]
READERS = [
    name for name, command in main.commands.items() if "options" in (p.name for p in command.params)
]
# Gates, formats and files of results belong to the command line.
ONLY_IN_THE_CLI = {
    *("format", "target", "per_encounter", "per_code"),
    *("fail_under", "max_gap", "max_drop", "beyond_chance"),
}
ONLY_IN_PYTHON = {"labels", "output"}
# These take whole codes, or give no interval.
NOT_TAKEN = {
    "describe": {"level"},
    "worksheet": {"level"},
    "split": {"level"},
    "profile": {"level", "cluster"},
}


def parameters(name):
    return inspect.signature(getattr(stylecode, name)).parameters


@pytest.mark.parametrize("name", FUNCTIONS)
def test_keywords_are_explicit(name):
    assert all(each.kind != each.VAR_KEYWORD for each in parameters(name).values())


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_argument_is_documented(name):
    arguments = (inspect.getdoc(getattr(stylecode, name)) or "").partition("Args:")[2]
    labels = re.findall(r"^    ([\w*, ]+): \S", arguments, re.M)
    assert sorted(re.findall(r"\w+", " ".join(labels))) == sorted(parameters(name))


@pytest.mark.parametrize("name", READERS)
def test_a_function_that_reads_codings_takes_every_setting(name):
    for setting in fields(Settings):
        if setting.name not in NOT_TAKEN.get(name, ()):
            assert parameters(name)[setting.name].default is (
                False if setting.default is False else None
            )
    assert parameters(name)["options"].default is None


@pytest.mark.parametrize("name", main.commands)
def test_options_and_keywords_correspond(name):
    given = main.commands[name].params
    options = {each.name for each in given if isinstance(each, click.Option)}
    keywords = {key for key, each in parameters(name).items() if each.kind == each.KEYWORD_ONLY}
    assert options - ONLY_IN_THE_CLI <= parameters(name).keys()
    assert keywords - ONLY_IN_PYTHON - NOT_TAKEN.get(name, set()) <= {each.name for each in given}


@pytest.mark.parametrize("name", main.commands)
def test_an_option_that_takes_one_value_refuses_a_second(name):
    for option in main.commands[name].params:
        if isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            once = [option.opts[0], *["1"] * option.nargs]
            again = [option.opts[-1], *["2"] * option.nargs]
            assert f"{option.opts[-1]} takes one value" in refusal(name, *once, *again)


@pytest.mark.parametrize("name", [n for n, o in OPTIONS.items() if o.per_input and not o.repeats])
@pytest.mark.parametrize("input", ["", "pred="])
def test_so_does_a_setting_for_one_input(name, input):
    twice = flag(name), f"{input}1", flag(name), f"{input}2"
    assert f"{flag(name)} takes one value" in refusal("score", A, X, *twice)


EVERY_OPTION = """
level: category
codes: codes.txt
encounters: ids.txt
strict: true
shared: yes
cluster: none
id_column: [patient, visit]
code-column: {gold: x, 2: [y, z]}
--score-column: pred=p
coder_column: who
ignore_column: [a, pred=b]
where: pred=status:accepted
header: {pred: none}
sheet: 2024
extract: true
ranked: true
threshold: 0.50
top_k: {pred: 8}
"""


@pytest.mark.parametrize("name", OPTIONS)
def test_a_file_can_set_every_shared_option(name):
    takes = OPTIONS[name].takes
    value = takes.split("|")[-1] if "|" in takes else "a:b" if ":" in takes else "1"
    assert Settings(**read_options(write("options.yaml", {name: value}))).given() == [name]


def test_the_forms_that_a_file_of_options_may_use():
    settings = Settings(**read_options(write("sub/options.yaml", EVERY_OPTION)))
    assert (settings.level, settings.cluster, settings.shared) == ("category", "none", True)
    assert (str(settings.codes), str(settings.encounters)) == ("sub/codes.txt", "sub/ids.txt")
    assert {
        name: settings.values(name, "pred", 2) for name in OPTIONS if OPTIONS[name].per_input
    } == {
        "id_column": ["patient", "visit"],
        "code_column": ["y", "z"],
        "score_column": ["p"],
        "coder_column": ["who"],
        "ignore_column": ["b", "a"],
        "where": ["status:accepted"],
        "header": ["none"],
        "sheet": ["2024"],
        "threshold": ["0.50"],
        "top_k": ["8"],
    }
    assert settings.values("code_column", "gold", 1) == ["x"]
    assert settings.values("where", "gold", 1) == []


@pytest.mark.parametrize(
    ("options", "typed"),
    [
        ({"code_column": {"gold": "x", "pred": "y"}}, "--code-column gold=x --code-column pred=y"),
        (
            {"code_column": ["x", "pred=y"], "level": "category"},
            "--code-column x --code-column pred=y --level category",
        ),
    ],
)
def test_a_file_of_options_is_as_good_as_typing_them(options, typed):
    both = write("both.csv", "id,x,y\n1,E11.9,E11.65\n2,I10,I10\n")
    file = write("options.yaml", yaml.safe_dump(options))
    result = run_json("score", both, both, "--options", file)
    assert result["sample"]["f1"] == (1 if "level" in options else 0.5)
    assert result == run_json("score", both, both, *typed.split())
    assert result == stylecode.score(both, both, options=file).to_dict()


def test_a_typed_option_replaces_the_files():
    file = write("options.yaml", "level: category")
    assert "level:chapter" in stylecode.score(A, X, level="chapter", options=file).signature


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("treshold: 0.5", "treshold: no such key"),
        ("level: block", "level: Input should be 'code'"),
        ("strict: perhaps", "strict: Input should be a valid boolean"),
        ("code_column: {gold: {a: b}}", "code_column.gold[0]: Input should be a valid string"),
        ("code_column: {golden: x}", "'golden' is not one of the inputs"),
        ("top_k: 1\ntop-k: 2", "given twice"),
        ("id,code\n1,I10", "should hold keys and values"),
    ],
)
def test_a_faulty_file_of_options(content, words):
    assert words in refusal("score", A, X, "--options", write("options.yaml", content))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: stylecode.score(A, X, second=B, jaccard=0.7), "`second` or `jaccard`"),
        (lambda: stylecode.score(A, X, top_k=0), "`top_k` must be"),
        (lambda: stylecode.score(A, {"SYN01": "I10"}, strict=True), "`strict`"),
        (
            lambda: stylecode.score(A, write("p.csv", "id,x,y\n1,I10,Z23\n")),
            "code_column={'pred': ",
        ),
        (lambda: stylecode.ceiling(0.7, baseline=50), "`baseline` needs `f1`"),
        (lambda: stylecode.split(A, B), "audit=FILE"),
    ],
)
def test_errors_name_pythons_arguments(call, words):
    with pytest.raises(InputError) as raised:
        call()
    assert words in str(raised.value)
    assert "--" not in str(raised.value)
    assert "--" in raised.value.message


@pytest.mark.parametrize(
    ("message", "in_python"),
    [
        ("Add --where 'pred=my status:ok'.", "Add where={'pred': 'my status:ok'}."),
        ("Add --where status:ok, or --header none.", "Add where='status:ok', or header='none'."),
        ("Try --threshold 0.5, or --top-k N.", "Try threshold=0.5, or top_k=N."),
        ("Add --ignore-column '2024'.", "Add ignore_column='2024'."),
        (
            "Keep gold's rows (--shared), or the teams' codes.",
            "Keep gold's rows (`shared`), or the teams' codes.",
        ),
        ("--top-k: a.csv, its file, has none.", "`top_k`: a.csv, its file, has none."),
        ("a --strict b.csv: drop --strict.", "a --strict b.csv: drop `strict`."),
    ],
)
def test_how_an_option_becomes_an_argument(message, in_python):
    assert str(InputError(message)) == in_python


@pytest.mark.parametrize("text", ["--strict", "a --top-k 5", "it's --level x", "--sheet.csv"])
def test_users_text_is_never_rewritten(text):
    for call, shown in [
        (lambda: stylecode.score(A, X, code_column=text), repr(text)),
        (lambda: stylecode.score(A, X, threshold=text), repr(text)),
        (lambda: stylecode.score(A, f"{text}.csv"), f"{text}.csv"),
        (lambda: stylecode.score(A, text), text),
        (lambda: stylecode.table(write("t.yaml", {"include": f"{text}.yaml"})), f"{text}.yaml"),
    ]:
        with pytest.raises(InputError) as raised:
            call()
        assert shown in str(raised.value)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize(
    "call",
    [
        lambda: stylecode.score(A, X, second=B),
        lambda: stylecode.compare(A, X, Y),
        lambda: stylecode.explain(A, X),
        lambda: stylecode.describe(A, B),
        lambda: stylecode.split(A, B, audit=AUDIT),
        lambda: stylecode.report(A, X, second=B),
        lambda: stylecode.table("table4"),
        lambda: stylecode.verify("claims"),
    ],
)
def test_a_result_is_tables_in_a_notebook_and_one_line_at_the_prompt(call):
    result = call()
    page = Page(result._repr_html_())
    assert "table" in page.tags
    assert result.signature in page.texts
    assert re.fullmatch(rf"<{type(result).__name__}: .{{10,200}}>", repr(result))


def test_users_text_stays_text_in_a_notebook():
    gold = [{"id": 1, "site": "<script>&amp;", "code": "I10"}]
    page = Page(stylecode.score(gold, gold, by="site")._repr_html_())
    assert "script" not in page.tags
    assert "<script>&amp;" in page.texts


def test_an_option_that_is_given_replaces_the_files():
    options = write("options.yaml", "level: category\nwhere: pred=status:accepted\n")
    pred = write("pred.csv", "id,code,status\n1,E11.65,accepted\n1,I10,rejected\n")
    arguments = "score", write("gold.json", {"1": "E11.9"}), pred, "--options", options
    assert run_json(*arguments)["sample"]["f1"] == 1
    assert run_json(*arguments, "--level", "code")["sample"]["f1"] == 0
