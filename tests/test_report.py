import json
import os
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path

import pytest
from conftest import AUDIT, A, B, X, Y, run, write

import stylecode

SECTIONS = [
    "Scores on the human scale",
    "Where the points went",
    "Error and style between the human teams",
    "Scores by encounter",
    "Comparison",
    "The costliest codes",
    "The worst encounters",
    "Method",
]
# Runs beside the page, in a frame of a given width, and writes down what the browser made of it.
PROBE = """<iframe style="width: %dpx; border: 0" src="report.html" onload="
  const page = this.contentDocument;
  document.body.textContent = JSON.stringify({
    width: page.documentElement.scrollWidth,
    requests: this.contentWindow.performance.getEntriesByType('resource').length,
    active: page.querySelectorAll('script, img, i, a').length,
    dots: [...page.querySelectorAll('.dot')].map(d => d.offsetLeft / d.parentNode.clientWidth),
    text: page.body.innerText})"></iframe>"""


def page(*arguments):
    run("report", *arguments, "-o", "report.html")
    return Path("report.html").read_text()


def in_browser(width):
    if not (browser := shutil.which("chromium")):
        pytest.skip("no chromium")
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom "
        f"--hide-scrollbars --user-data-dir={Path('profile').resolve()}"
    ).split()
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    probe = write("probe.html", PROBE % width).resolve().as_uri()
    done = subprocess.run([browser, *flags, probe], capture_output=True, text=True, timeout=120)
    return json.loads(unescape(re.search("<body>(.*)</body>", done.stdout, re.S)[1]))


def test_sections_in_order():
    html = page(A, X, Y, "--second", B, "--audit", AUDIT)
    assert re.findall("<h2>(.*?)</h2>", html) == SECTIONS
    assert "would fill" not in html


def test_a_section_without_input_says_what_would_fill_it():
    html = page(A, X)
    assert html.count("would fill") == 2
    assert "no human scale" in html


def test_its_figures_are_those_of_the_other_commands():
    result = stylecode.report(A, Y, X, second=B, audit=AUDIT)
    assert result.systems[0].score.second == stylecode.score(A, X, second=B).second
    assert result.systems[1].explanation.causes == stylecode.explain(A, Y, second=B).causes
    assert result.comparison.pairs == stylecode.compare(A, Y, X, second=B).pairs
    assert result.split.intervals == stylecode.split(A, B, audit=AUDIT).intervals


def test_distribution_and_worst_encounters():
    gold = {"a": "I10", "b": "I10 Z23 R05.9", "c": "I10", "d": "I10 Z23"}
    (found,) = stylecode.report(gold, {"a": "I10", "b": "I10", "c": "Z23", "d": []}).systems
    assert [band.encounters for band in found.distribution] == [2, 0, 0, 1, 0, 1]
    assert [each.encounter_id for each in found.worst] == ["c", "d", "b"]


@pytest.mark.parametrize("width", [360, 1100])
def test_it_fits_the_screen_and_plots_the_scores(width):
    page(A, X, Y, "--second", B, "--audit", AUDIT)
    seen = in_browser(width)
    assert (seen["width"], seen["requests"]) == (width, 0)
    expected = [stylecode.score(A, each).sample.f1 for each in (X, Y, B)]
    assert seen["dots"] == pytest.approx(expected, abs=0.01)


def test_markup_stays_text_and_notes_stay_out():
    gold = write("gold.csv", "id,code,note\n<img src=x>,I10,Private matter\n2,<i>x<i>,Private\n")
    page(gold, write("<script>.json", {"2": "I10"}))
    seen = in_browser(1100)
    assert seen["active"] == 0
    assert all(text in seen["text"] for text in ("<img src=x>", "<I>X<I>", "<script>"))
    assert "Private" not in seen["text"]
