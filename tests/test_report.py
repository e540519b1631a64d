import csv
import json
import os
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path

import pytest
from conftest import AUDIT, EXAMPLE, A, B, X, Y, codings, f1, refusal, run, run_json, write
from hypothesis import given

import stylecode
from stylecode.analysis import lookup
from stylecode.render.report import html, words

CLAIMS = [EXAMPLE / f"claims_{name}.csv" for name in ("gold", "vendor_a", "vendor_b")]
LONG_NAMES = [
    "Northern Autonomous Clinical Coding Platform v4.2",
    "HealthInformationManagement_Enterprise_Edition_2027_final",
    "Revenue Cycle Intelligence (inpatient and outpatient)",
    "Medical Language Understanding Suite for Hospitals",
    "Offshore Coding Services, the Second Shift of Three",
    "Computer-Assisted Coding with a Review by Exception",
]


def page(*arguments, stdin=None):
    run("report", *arguments, "-o", "report.html", stdin=stdin)
    return Path("report.html").read_text()


def text_of(markup):
    markup = re.sub(r"<(style|script)\b.*?</\1>|</?(dfn|b)>", "", markup, flags=re.S)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def part(markup, start, end="</section>"):
    return text_of(markup[markup.index(start) :].partition(end)[0].partition(">")[2])


def top(markup):
    return part(markup, "<header", "</header>")


def headline(*inputs, **options):
    return part(html(stylecode.report(*inputs, **options)), "<h1", "</h1>")


def coded(*runs):
    """Encounters e0, e1, ... from pairs of a count and the codes of that many encounters."""
    codes = [own for count, own in runs for _ in range(count)]
    return {f"e{i}": own for i, own in enumerate(codes) if own is not None}


RIGHT, WRONG, OTHER = "I10", "Z23", "E11.9"
GOLD = coded((100, RIGHT))


def right_in(count):
    return coded((count, RIGHT), (100 - count, WRONG))


def six_vendors():
    names = (argument for name in LONG_NAMES for argument in ("--name", name))
    more = "--second", B, "--audit", AUDIT, "--by", "clinic", "--with-encounters"
    return page(A, *[X, Y] * 3, *names, *more)


def one_vendor():
    return page(*CLAIMS[::2], "--by", "month", "--with-encounters")


# The figures


def test_its_figures_are_those_of_the_other_commands():
    result = stylecode.report(A, Y, X, second=B, audit=AUDIT, by="clinic")
    alone = stylecode.score(A, X, second=B, audit=AUDIT, by="clinic")
    assert result.systems[0].score.audited == alone.audited
    assert result.systems[0].score.groups == alone.groups
    assert result.systems[1].explanation.audit == stylecode.explain(A, Y, audit=AUDIT).audit
    assert result.systems[1].explanation.causes == stylecode.explain(A, Y, second=B).causes
    assert result.comparison.pairs == stylecode.compare(A, Y, X, second=B, audit=AUDIT).pairs
    assert result.split.intervals == stylecode.split(A, B, audit=AUDIT).intervals


def test_distribution_and_worst_encounters():
    gold = {"a": "I10", "b": "I10 Z23 R05.9", "c": "I10", "d": "I10 Z23"}
    pred = {"a": "I10", "b": "I10", "c": "Z23", "d": []}
    (found,) = stylecode.report(gold, pred, with_encounters=True).systems
    assert [band.encounters for band in found.distribution] == [2, 0, 0, 1, 0, 1]
    assert [each.encounter_id for each in found.worst] == ["c", "d", "b"]


@given(codings(4, min_size=2))
def test_what_can_be_looked_up_agrees_with_plain_sets(four):
    gold, x, y, second = four
    second = dict(list(second.items())[1:])
    result = stylecode.report(gold, x, y, names=["x", "y"], second=second, with_encounters=True)
    systems = {each.score.name: {"x": x, "y": y}[each.score.name] for each in result.systems}
    for code in result.codes:
        for own, missed, extra in zip(systems.values(), code.missed, code.extra, strict=True):
            assert missed == sum(code.code in gold[e] - own[e] for e in gold)
            assert extra == sum(code.code in own[e] - gold[e] for e in gold)
    assert {c.code for c in result.codes} == set().union(*gold.values(), *x.values(), *y.values())
    assert {each.encounter_id for each in result.encounters} == gold.keys()
    for each in result.encounters:
        for name, own in systems.items():
            ours, theirs = gold[each.encounter_id], own[each.encounter_id]
            assert {line.code for line in each.lines if name in line.given_by} == theirs
            assert {line.code for line in each.lines if name in line.causes} == ours ^ theirs
            assert each.f1[name] == pytest.approx(f1(ours, theirs))
    for system in result.systems:
        points = sum(words.causes(system.explanation).values())
        assert points == pytest.approx(1 - system.score.metric.value, abs=0.00051)
    assert "None" not in text_of(html(result))


def test_each_score_names_its_encounters_and_the_loss_completes_the_first():
    """Right in 60 of 100. On the first 50, the second team differs from both in 10."""
    second = coded((40, RIGHT), (10, OTHER))
    markup = html(stylecode.report(GOLD, right_in(60), second=second))
    assert "60.0 out of 100 on 100 encounters" in top(markup)
    assert "50 encounters that humans coded twice, they score 80.0 against each other" in top(
        markup
    )
    assert "it scores 90.0 against them" in top(markup)
    card = part(markup, '<section id="scorecard"')
    assert "reference on 100 encounters" in card
    assert "teams on the 50 encounters that humans coded twice" in card
    assert "on 100 encounters, it scores 60.0 and loses 40.0 points" in text_of(markup)
    assert "ceiling" not in text_of(markup)


def test_a_difference_is_that_of_the_printed_figures():
    """2/3 prints as 66.7 and 1/3 as 33.3, while their difference alone would print as 33.3."""
    thirds = coded((30, RIGHT)), coded((20, RIGHT), (10, WRONG)), coded((10, RIGHT), (20, WRONG))
    assert "It is 33.4 points above" in top(html(stylecode.report(*thirds)))


def test_parts_are_rounded_to_add_up():
    assert words.apportioned({"a": 1, "b": 1, "c": 1}, 100, 1) == {"a": 34, "b": 33, "c": 33}


def test_a_stated_agreement_gives_the_only_ceiling():
    markup = html(stylecode.report(GOLD, right_in(60), jaccard=0.6))
    assert "at most 75.0 against each other. It is 15.0 points under" in top(markup)
    assert "ceiling" not in text_of(page(A, X, "--jaccard", 0.6, "--audit", AUDIT)).lower()


# The first screen


@pytest.mark.parametrize(
    ("systems", "second", "expected"),
    [
        ([right_in(90), right_in(40)], None, "x clearly scores highest of the two systems."),
        ([right_in(61), right_in(60)], None, "The scores cannot tell which system is better."),
        (
            [right_in(60), right_in(20)],
            coded((95, RIGHT), (5, OTHER)),
            "x is the better of the two systems, but is behind human coders.",
        ),
        (
            [right_in(99), right_in(20)],
            coded((70, RIGHT), (30, OTHER)),
            "x is the better of the two systems, and is level with human coders.",
        ),
        (
            [right_in(99), right_in(50)],
            right_in(55),
            "Which system is better depends on whose coding is the reference. "
            "x is level with human coders.",
        ),
        (
            [right_in(90), right_in(60)],
            coded((62, RIGHT), (38, OTHER)),
            "x scores highest, but its lead may be only style. It is level with human coders.",
        ),
        (
            [right_in(90), coded((50, RIGHT))],
            None,
            "x scores highest, but not clearly so where all systems answered. "
            "y left encounters unanswered.",
        ),
        ([right_in(50)], right_in(95), "x is behind human coders."),
    ],
)
def test_the_headline_is_a_decision(systems, second, expected):
    assert headline(GOLD, *systems, names=["x", "y"][: len(systems)], second=second) == expected


def test_undecided_says_what_would_settle_it_and_the_margin_can_move_it():
    inputs = GOLD, coded((10, WRONG), (90, RIGHT))
    second = coded((85, RIGHT), (15, OTHER))
    said = top(html(stylecode.report(*inputs, second=second)))
    assert "cannot tell whether pred is level" in said
    assert re.search(r"Undecided\..* About [\d,]+ encounters in all would show", said)
    said = top(html(stylecode.report(*inputs, second=second, parity=20)))
    assert "pred is level with human coders" in said
    assert "under 20 points counts as level" in said


def test_upcoding_is_in_the_headline_whatever_the_score():
    gold = coded((40, "I10 99213"))
    upcoder, careless = coded((25, "I10 99213"), (15, "I10 99215")), coded((40, "Z23 99213"))
    markup = html(stylecode.report(gold, upcoder, careless, names=["up", "poor"]))
    assert part(markup, "<h1", "</h1>").endswith("up leans to higher visit levels.")
    assert "above the reference's in 15 of 40 visits and below in 0" in top(markup)
    assert "Nothing that these files show" in top(html(stylecode.report(gold, careless)))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--level", "category"], "Only the first three characters"),
        (["--shared"], "an unanswered one costs nothing"),
        (["--codes", "codes.txt"], "Only the codes on a chosen list"),
        (["--where", "gold=clinic:cardiology"], "by a filter"),
    ],
)
def test_a_setting_that_loosens_the_score_is_at_the_top(options, expected):
    write("codes.txt", "I10\nE11.9\n")
    markup = page(A, X, *options)
    assert expected in top(markup)
    assert "--" not in text_of(markup)
    assert "in mind" not in top(page(A, X))


def test_no_jargon_before_the_methods_and_no_command_line_anywhere():
    text = text_of(page(A, X, Y, "--second", B, "--audit", AUDIT, "--by", "clinic"))
    assert not re.search(r"(?i)\b(gold|F1|Jaccard|Holm|micro|p =)\b", text.rpartition("Methods")[0])
    assert "--" not in text


def test_a_section_with_nothing_to_say_is_absent():
    def sections(*arguments):
        markup = page(*arguments)
        found = re.findall('<section id="(.*?)"', markup)
        assert re.findall('href="#(.*?)"', markup) == found[1:]
        return " ".join(found)

    assert sections(A, A) == "scorecard codes methods"
    assert sections(A, X) == "scorecard loss codes methods"
    assert sections(A, X, Y, "--audit", AUDIT, "--by", "clinic", "--with-encounters") == (
        "scorecard loss errors decisions groups codes encounters methods"
    )


# With an audit

AUDITED_GOLD = {"a": "99215", "b": "I10 Z79.84", "c": "I10", "d": "I10"}
CORRECT = {"a": "99213", "b": "I10", "c": "I10", "d": "Z23"}
VERDICTS = (
    "encounter_id,code,verdict\n"
    "a,99215,wrong\na,99213,required\nb,I10,required\nb,Z79.84,optional\nc,I10,required\n"
)


def test_the_audited_score_leads_on_the_audited_encounters():
    """The copy has gold's wrong level. The other loses 1 to that error, and 1/3 to style."""
    audit = write("audit.csv", VERDICTS)
    result = stylecode.report(AUDITED_GOLD, AUDITED_GOLD, CORRECT, names=["copy", "x"], audit=audit)
    markup = html(result)
    assert "x scores highest, with 100.0 out of 100 on 3 audited encounters" in top(markup)
    assert "The audit shows none to be its own error, on 3 audited encounters" in top(markup)
    assert "75% is the reference's errors and 25% is style" in top(markup)
    assert "Audited score on 3 audited encounters x 100.0" in part(markup, '<section id="scorec')
    said = top(html(stylecode.report(AUDITED_GOLD, AUDITED_GOLD, audit=audit)))
    assert "both gave 1 wrong code, and left out 1 required code" in said
    careless = CORRECT | {"c": []}  # which loses 1 more, by an error of its own
    said = top(html(stylecode.report(AUDITED_GOLD, careless, audit=audit)))
    assert "43% of its difference from the reference" in said
    assert [(m.wrong, m.right) for m in result.mistakes["copy"].listed] == [("99215", "99213")]


def test_a_second_team_outside_the_audit_is_not_set_beside_it():
    result = stylecode.report(
        AUDITED_GOLD, CORRECT, second={"d": "I10"}, audit=write("audit.csv", VERDICTS)
    )
    assert "No audited encounter was coded by a second team" in top(html(result))


def test_unjudged_codes_are_in_the_headline():
    system = CORRECT | {"c": "I10 Z23"}
    said = headline(AUDITED_GOLD, system, audit=write("audit.csv", VERDICTS))
    assert said.endswith("Codes that the audit did not judge count as wrong.")
    audit = [{"id": each, "code": RIGHT, "verdict": "required"} for each in GOLD]
    said = top(html(stylecode.report(GOLD, GOLD, right_in(50), audit=audit)))
    assert "clearly scores highest" in said
    assert "Verdicts on the unjudged codes could change it" in said


def test_a_sheet_of_disputed_encounters_gives_no_audited_score():
    run("worksheet", A, B, "--disputed", "-o", "sheet.csv")
    with Path("sheet.csv").open(encoding="utf-8-sig") as sheet:
        write("audit.json", [row | {"verdict": "optional"} for row in csv.DictReader(sheet)])
    markup = page(A, X, "--second", B, "--audit", "audit.json")
    assert "gives no score of its own" in top(markup)
    assert "audited score" not in part(markup, '<section id="scorecard"').lower()


def test_an_audit_at_another_level_reads_standard_input_once():
    options = "--second", B, "--audit", AUDIT, "--level", "category"
    found = run_json("report", A, "-", *options, stdin=Y.read_text())
    (system,) = found["systems"]
    assert system["score"]["sample"]["f1"] == stylecode.score(A, Y, level="category").sample.f1
    whole = stylecode.explain(A, Y, audit=AUDIT).audit
    assert system["whole_codes"]["audit"]["system_error"] == whole.system_error
    assert found["split"]["parts"]["error"] == stylecode.split(A, B, audit=AUDIT).parts.error
    assert "findings are on whole codes" in top(page(A, Y, *options))


def test_another_measure_and_another_code_table():
    assert "the same first-listed code" in top(page(*CLAIMS, "--metric", "principal"))
    assert "cannot be tested" in top(page(A, X, Y, "--metric", "macro_f1"))
    table = write("tables/own.csv", "code,description\nI10,High blood pressure\nZ23,A jab today\n")
    markup = page(A, X, "--code-table", table)
    assert "High blood pressure" in markup
    assert "not in own.csv" in top(markup)
    assert "tables" not in text_of(markup)


def test_what_a_report_cannot_take():
    ranking = write("ranked.csv", "id,code,score\nSYN01,I10,0.9\nSYN01,Z23,0.2\n")
    assert "--threshold" in refusal("report", A, ranking)
    assert "different names" in refusal("report", A, X, Y, "--name", "x", "--name", "x")


# What it gives away


def private_files(id_column="encounter_id"):
    def coding(path, *ids):
        rows = "".join(f"{each},PT{each[-1]}77,I10\n{each},PT{each[-1]}77,I10\n" for each in ids)
        return write(path, f"{id_column},patient_name,code\n{rows}").resolve()

    audit = f"{id_column},code,verdict,comment\nSECRET1,I10,wrong,Saw PT177\nSECRET2,I10,yes,\n"
    return [
        coding("hidden_a/codes.csv", "SECRET1", "SECRET2", "SECRET3"),
        coding("hidden_b/codes.csv", "SECRET1", "SECRET'4", "SECRET5"),
        coding("hidden_c/hidden_b/codes.csv", "SECRET2"),
        *("--second", coding("hidden_d/team.csv", "SECRET1", "SECRET2", "SECRET6")),
        *("--audit", write("hidden_e/audit.csv", audit).resolve()),
        *("--audit", write("hidden_f/audit.csv", audit).resolve()),
    ]


@pytest.mark.parametrize("format", ["html", "json", "text", "markdown", "csv", "latex"])
def test_by_default_it_names_no_encounter_patient_or_folder(format, tmp_path):
    output = run("report", *private_files(), "--format", format).stdout
    assert not re.search(rf"SECRET|PT\d77|hidden\\?_|{tmp_path.parent.name}", output)
    assert "lacks 2 encounters" in " ".join(output.split())


def test_its_json_has_no_hashes_of_ids():
    assert "sketch" not in run_json("report", A, X)["systems"][0]["score"]


def test_an_input_that_is_a_folder_is_not_named():
    write("hidden.v2/a.json", ["I10"])
    assert (
        "hidden"
        not in run("report", write("g.json", {"a": "I10"}), "hidden.v2", "--format", "json").stdout
    )


@pytest.mark.parametrize("column", ["encounter_id", "patient_id"])
def test_groups_cannot_name_encounters_or_patients(column):
    assert "would name encounters or patients" in refusal("report", *CLAIMS, "--by", column)


def test_encounters_are_added_on_request_and_the_top_says_so():
    markup = page(*private_files(), "--with-encounters")
    assert "lists single encounters" in top(markup)
    assert "SECRET1" in markup
    assert "hidden_" not in markup
    assert "single encounters" not in page(A, X)


def test_a_patients_id_gives_way_to_its_line():
    gold = write("gold.csv", "mrn,code\nSECRET1,I10\nSECRET2,Z23\n")
    pred = write("pred.csv", "mrn,code\nSECRET1,I10\nSECRET3,Z23\n")
    markup = page(gold, pred, "--with-encounters")
    assert "SECRET" not in markup
    assert re.findall("<summary><b>(line .)", markup) == ["line 3", "line 2"]


def test_past_a_limit_it_keeps_the_worst_and_says_so():
    size = lookup.MOST_ENCOUNTERS
    gold, pred = coded((size + 50, RIGHT)), coded((size + 40, RIGHT), (10, WRONG))
    result = stylecode.report(gold, pred, with_encounters=True)
    assert [each.f1["pred"] for each in result.encounters] == [0] * 10 + [1] * (size - 10)
    assert f"only the {size} worst of the {size + 50} encounters" in text_of(html(result))


def test_on_the_real_notes(reference):
    gold, pred = reference / "aci-y/code_test.csv", reference / "aci-predictions/gpt-5-mini.jsonl"
    markup = page(gold, pred, "--second", reference / "aci-m/codes.csv", "--with-encounters")
    assert "57.4 out of 100 on 120 encounters" in top(markup)
    assert "No, it is 20.3 points behind" in top(markup)
    assert "117 encounters that humans coded twice, they score 76.3 against each other" in top(
        markup
    )
    assert "it scores 56.0 against them" in top(markup)
    assert len(markup.encode()) < 300_000


# In a browser

# Runs a script beside the page, in a frame of a given width, and writes down what it returns.
PROBE = """<body><script>function probe(frame) {
  const page = frame.contentDocument, view = frame.contentWindow;
  const all = (query, within = page) => [...within.querySelectorAll(query)];
  const shown = query => all(query).filter(each => each.checkVisibility());
  const texts = query => shown(query).map(each => each.innerText.trim());
  const set = (id, value) => {
    page.getElementById(id).value = value;
    page.getElementById(id).dispatchEvent(new Event("input", {bubbles: true}));
  };
  const openAll = () => all("details").forEach(d => { d.removeAttribute("name"); d.open = true; });
  document.body.textContent = JSON.stringify((() => { %s })());
}</script><iframe %s style="width: %dpx; border: 0" src="report.html" onload="probe(this)">"""


def chromium(*arguments):
    if not (browser := shutil.which("chromium")):
        pytest.skip("no chromium")
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --allow-file-access-from-files "
        f"--hide-scrollbars --user-data-dir={Path('profile').resolve()}"
    ).split()
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [browser, *flags, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120).stdout


def in_browser(script, width=1100, scripts=True):
    sandbox = "" if scripts else 'sandbox="allow-same-origin"'
    probe = write("probe.html", PROBE % (script, sandbox, width)).resolve()
    dumped = chromium("--dump-dom", probe.as_uri())
    return json.loads(unescape(re.search("<body>(.*)</body>", dumped, re.S)[1]))


@pytest.mark.parametrize("width", [390, 760])
@pytest.mark.parametrize("make", [one_vendor, six_vendors])
def test_nothing_is_cut_off_on_a_small_screen(make, width):
    make()
    seen = in_browser(
        """openAll();
        const spills = each => each.scrollWidth > each.clientWidth + 1;
        const outside = each => {
          const box = each.getBoundingClientRect();
          return box.left < 0 || box.right > view.innerWidth;
        };
        return {
          width: page.documentElement.scrollWidth,
          requests: view.performance.getEntriesByType("resource").length,
          cut: [...shown("body *").filter(outside), ...shown("td, th, summary").filter(spills)]
            .map(each => each.outerHTML.slice(0, 99)),
        };""",
        width,
    )
    assert seen == {"width": width, "requests": 0, "cut": []}


def test_the_dots_stand_at_the_scores():
    page(write("g.json", GOLD), write("x.json", right_in(80)), write("y.json", right_in(30)))
    seen = in_browser(
        """const middle = each => (b => b.left + b.width / 2)(each.getBoundingClientRect());
        const ticks = all("#scorecard text"), [a, b] = [ticks[0], ticks.at(-1)];
        const scale = (b.textContent - a.textContent) / (middle(b) - middle(a));
        return all("#scorecard circle").map(c =>
          Number(a.textContent) + (middle(c) - middle(a)) * scale);"""
    )
    assert seen == pytest.approx([80, 30], abs=0.3)


def test_any_code_can_be_searched_and_tables_sorted():
    many = [f"A{n:02}.{d}" for n in range(20) for d in range(3)]
    gold = write("g.json", {"a": [*many, "E11.9"], "b": ["E11.9", "I10"], "c": ["I10"]})
    x = write("x.json", {"a": ["E11.9"], "b": ["E11.9", "I10"], "c": ["I10"]})
    page(gold, x, write("y.json", {"a": ["Z23"], "b": ["Z23"], "c": ["E11.9"]}))
    seen = in_browser(
        """const rows = () => all("#code-table tbody tr").map(row =>
          [row.querySelector("b"), ...all(".n", row)].map(each => each.innerText).join(" "));
        const found = {first: rows().length};
        page.getElementById("code-more").click();
        found.more = rows().length;
        all("#code-table th button")[1].click();
        found.sorted = rows().slice(0, 2);
        set("code-search", "e119");
        found.bare = rows();
        set("code-system", "y");
        found.other = rows();
        set("code-search", "essential HYPERTENSION");
        found.words = rows();
        set("code-search", "no such thing");
        found.none = texts("#code-count");
        const sorter = all("#scorecard th button")[1];
        sorter.click(), sorter.click();
        found.card = texts("#scorecard .card tbody th");
        return found;"""
    )
    assert sorted(seen.pop("sorted")) == ["E11.9 2 0 0", "I10 2 0 0"]
    assert seen == {
        "first": 10,
        "more": 60,
        "bare": ["E11.9 2 0 0"],
        "other": ["E11.9 2 2 1"],
        "words": ["I10 2 2 0"],
        "none": ["No code matches."],
        "card": ["y", "x"],
    }


def test_an_encounter_opens_and_they_are_filtered_by_cause():
    files = (write(f"{name}.json", codes) for name, codes in [("g", AUDITED_GOLD), ("x", CORRECT)])
    second = write("h.json", {"a": "99213", "d": "I10"})
    page(*files, "--second", second, "--audit", write("audit.csv", VERDICTS), "--with-encounters")
    seen = in_browser(
        """const listed = () => texts(".encounter > summary b"), found = {all: listed()};
        set("encounter-cause", "missed_status");
        found.status = listed();
        found.closed = shown(".encounter tr").length;
        shown(".encounter > summary")[0].click();
        found.open = shown(".encounter tr").map(row =>
          [...row.cells].map(cell => (cell.querySelector("b") ?? cell).innerText).join(" "));
        set("encounter-cause", ""), set("encounter-search", "z23");
        return {...found, searched: listed()};"""
    )
    assert seen == {
        "all": ["a", "d", "b", "c"],
        "status": ["b"],
        "closed": 0,
        "open": ["Code g h x Auditor", "I10 ✓ ? ✓ required", "Z79.84 ✓ ? \N{EN DASH} optional"],
        "searched": ["d"],
    }


def test_without_scripts_it_reads_and_shows_one_system_at_a_time():
    page(A, X, Y, "--with-encounters")
    seen = in_browser(
        """const open = () => texts("#loss .part[open] > summary b"), before = open();
        all("#loss .part > summary")[1].click();
        return [before, open(), ...["input, select, button", ".encounter", "#code-table tbody tr"]
          .map(query => shown(query).length)];""",
        scripts=False,
    )
    assert seen == [["system_x"], ["system_y"], 0, 40, 10]


def test_every_control_takes_the_keyboard():
    six_vendors()
    seen = in_browser(
        """const controls = shown("a, summary, input, select, button");
        return [controls.length, controls.filter(each => {
          each.focus();
          return page.activeElement !== each || each.tabIndex < 0;
        }).length, all("input, select").filter(each => !each.labels.length).length];"""
    )
    assert seen[0] > 30
    assert seen[1:] == [0, 0]


def test_users_text_stays_text_and_notes_stay_out():
    said, name = "</script><img src=x> and more", '"><img src=x><!--'
    gold = {"<img src=x>": ["I10", "Z23", "E11.9"], "2": ["I10"]}
    rows = [
        {"id": key, "site": "<u>site", "code": each, "note": "A private matter"}
        for key, own in gold.items()
        for each in own
    ]
    audit = write("audit.csv", "id,code,verdict,comment\n2,I10,wrong,<u>why\n")
    options = {"by": "site", "audit": audit, "with_encounters": True, "output": "report.html"}
    options["code_table"] = {"I10": said, "Z23": "A vaccination"}
    stylecode.report(rows, {"2": ["I10"]}, gold, names=[name, "</select>"], **options)
    seen = in_browser(
        """openAll(), set("code-search", "script");
        return [all("img, u").length, all("script").length, texts("#code-table tbody small"),
          page.body.innerText];"""
    )
    assert seen[:3] == [0, 2, [said]]
    assert all(text in seen[3] for text in ("<img src=x>", "<u>site", "<u>why", name, "</select>"))
    assert "private" not in Path("report.html").read_text()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="no pdftotext")
@pytest.mark.parametrize(("make", "paper"), [(one_vendor, "Letter"), (six_vendors, "A4")])
def test_it_prints_whole_on_a_few_pages(make, paper):
    sized = make().replace("</style>", f"@page {{ size: {paper} }}</style>")
    target = f"--print-to-pdf={Path('report.pdf').resolve()}"
    chromium(target, "--no-pdf-header-footer", write("sized.html", sized).resolve().as_uri())
    command = ["pdftotext", "-bbox", "report.pdf", "-"]
    pages = subprocess.run(command, capture_output=True, text=True).stdout.split("<page ")[1:]
    assert 2 <= len(pages) <= 9
    for each in pages:
        width = float(re.match(r'width="([\d.]+)"', each)[1])
        assert max(map(float, re.findall(r'xMax="([\d.]+)"', each))) < width - 42  # the margin
        assert not re.search(r">(Scorecard|Methods|Groups|Encounters|went)</word>\s*</page>", each)
    (card,) = (each for each in pages if ">Scorecard<" in each)
    assert ">System<" in card
    assert card.count(">Behind<") == (6 if make is six_vendors else 0)


def test_a_lead_whose_range_holds_zero_is_only_probable():
    gold = {str(i): ["I10", "E11.9", "J06.9", "Z23"] for i in range(10)}
    result = stylecode.report(gold, gold, {key: own[:3] for key, own in gold.items()})
    assert result.comparison.pairs[0].significant
    assert "its lead is probably more than chance" in html(result)


def test_a_team_that_the_audit_did_not_judge_is_said_to_have_no_score():
    sheet = write("audit.csv", "id,code,verdict\n1,I10,required\n")
    result = stylecode.report({"1": "I10"}, {"1": "I10"}, second={"1": "Z23"}, audit=sheet)
    assert "did not judge all of the second team" in html(result)
