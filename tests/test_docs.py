"""The manual's offline examples run, and print what it says. "..." stands for any text."""

import re
import shlex

import pytest
from conftest import ROOT, run, write

import stylecode
from stylecode.align.load import between_coders
from stylecode.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p)], ids=lambda page: page.name)
def test_examples(page):
    stylecode.init()
    namespace = {}
    for language, text in blocks(page):
        if language == "python":
            exec(text, namespace)
        elif language == "yaml" and (named := re.match(r"# (\S+\.yaml)", text)):
            write(named[1], text)
        elif language in ("csv", "json"):
            coding = between_coders([write("layout", text)], scope="own").gold
            assert coding.to_dict() == {"1001": ["E11.9", "I10"], "1002": []}
        elif language == "console":
            for command, expected in re.findall(
                r"^\$ stylecode (.*)\n((?:[^$].*\n|\n)*)", text, re.M
            ):
                pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n", expected)))
                output = run(*shlex.split(command)).stdout
                assert re.fullmatch(pattern, output, re.S), output


def test_the_manual_and_the_commands_have_the_same_options():
    text = "".join(page.read_text() for page in PAGES)
    real = {
        name for c in main.commands.values() for p in c.params for name in p.opts if "--" in name
    }
    assert real <= set(re.findall(r"--[a-z1-]+", text))
    used = re.findall(r"stylecode [^`\n]*", text)
    assert {name for line in used for name in re.findall(r"--[a-z1-]+", line)} <= real | {"--help"}
    assert all(f"`{name}" in (ROOT / "docs" / "commands.md").read_text() for name in main.commands)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
        target = page.parent / path
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
