from pathlib import Path

import pytest
from conftest import A, X, refusal, run, run_json, said, write
from pytest import approx

from stylecode import InputError, init, pool, score, table, verify


def cells(config):
    return {(cell.row, cell.column): cell for cell in table(config).cells}


def test_table_4():
    found = cells("table4")
    assert (found["matched", "ACI-Y"].value, found["matched", "ACI-Y"].origin) == (
        0.696,
        "reported",
    )
    assert (found["oracle", "EHR"].value, found["oracle", "EHR"].origin) == (None, "unknown")
    assert found["oracle", "Outpatient"].value is None
    pooled = found["no style", "Five sets"]
    assert (pooled.value, pooled.origin) == (approx(0.4182, abs=5e-5), "derived")
    assert (pooled.encounters, len(pooled.covers)) == (1093, 5)


def test_table_6():
    found = cells("table6")
    gain = found["Zero-shot", "Five sets: gain"]
    assert (gain.value, gain.reported, gain.within_rounding) == (
        approx(0.1438, abs=5e-5),
        0.144,
        True,
    )
    assert found["Yuan-Verify", "Outpatient: gain"].value == approx(0.1606, abs=5e-5)
    assert found["Yuan-Verify", "Five sets: matched"].value is None
    spread = found["Spread", "Five sets: no style"]
    assert (spread.value, spread.partial) == (approx(0.105), True)


def test_measured_cells_pool_and_stand_beside_reported_ones():
    write("t/gold1.json", {"a": "I10"})
    write("t/gold2.json", {"a": "I10", "b": "E11.9", "c": "Z23"})
    write("t/pred.json", {"a": "I10"})
    config = """
sets: {One: {gold: gold1.json}, Two: {gold: gold2.json}}
scopes: {Both: [One, Two]}
predictions: {m: {c: {One: pred.json, Two: pred.json}}}
reported: {m: {c: {One: 0.9}}, theirs: {c: {One: 80}}}
rows: [{name: R, method: m}, {name: G, method: m, gain_over: theirs}]
"""
    found = cells(write("t/table.yaml", config))
    one = found["R", "One"]
    assert (one.origin, one.value, one.reported, one.difference) == (
        "measured",
        1,
        0.9,
        approx(0.1),
    )
    assert (found["R", "Both"].value, found["R", "Both"].basis) == (approx(2 / 4), "measured")
    assert found["G", "One"].value == approx(0.1)  # reported less reported, never measured less it


def test_a_pool_of_measured_and_reported_cells_says_so():
    write("gold.json", {"a": "I10"})
    config = """
sets: {One: {gold: gold.json}, Two: {encounters: 3}}
scopes: {Both: [One, Two]}
predictions: {m: {c: {One: gold.json}}, idle: {c: {One: gold.json}}}
reported: {m: {c: {Two: 60}}}
rows: [{name: R, method: m}]
"""
    text = said("table", write("t.yaml", config))
    assert "R 100.0 m 60.0 r 70.0 dmr" in text
    assert "No cell uses the predictions of: idle" in text


def test_a_row_can_be_added_to_a_bundled_table():
    config = f"""
include: table4
sets: {{ACI-Y: {{gold: {A}}}}}
predictions: {{mine: {{no_style: {{ACI-Y: {X}}}}}}}
rows: [{{name: Mine, method: mine, condition: no_style}}]
"""
    found = cells(write("mine.yaml", config))
    assert [found[row, "ACI-Y"].origin for row in ("matched", "Mine")] == ["reported", "measured"]
    assert "already uses" in refusal("table", "mine.yaml", "-o", "mine.yaml")


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("include: table4\nrows: [{name: x, methd: y}]", "rows[0].methd: no such key"),
        ("include: table4\nrows: [{method: zeroshot}]", "method: 'zeroshot' is not one of"),
        ("include: table4\nreported: {m: {c: {EHR: high}}}", "reported.m.c.EHR: should be a score"),
        ("include: table4\nreported: {m: {c: {HER: 1}}}", "reported.m.c.HER"),
        ("include: absent", "include: absent: no such file"),
        ("title: a\ntitle: b", "line 2: 'title' is given twice"),
        ("title: !!python/object/apply:os.system [touch ran]", "plain values"),
        ("title: [", "not valid YAML"),
        ("rows: &r [*r]", "nested too deeply"),
        ("", "empty"),
    ],
)
def test_errors_give_the_key(config, words):
    assert words in refusal("table", write("t.yaml", config))
    assert not Path("ran").exists()


def test_the_papers_claims():
    claims = {claim.name: claim for claim in verify("claims").claims}
    statuses = [claim.status for claim in claims.values()]
    assert (statuses.count("known_discrepancy"), statuses.count("fails")) == (3, 0)
    share = claims["Share closed by the audit (low estimate of error)"]
    assert (share.low, share.high) == approx((3 / 26.5, 5 / 27.5))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("audit: 0.73", "audit: 0.75"),
        ("CONV: 59.1", "CONV: 61.1"),
        ("ehr_listed: 450", "ehr_listed: 451"),
        ("aci_listed: 193", "aci_listed: 194"),
        ("table7_matched: 67.5", "table7_matched: 57.5"),
    ],
)
def test_editing_a_figure_fails_a_claim(old, new):
    init()
    run("verify", "configs/claims.yaml")
    assert "give its path: configs/claims.yaml" in said("verify", "claims")
    write("data/paper.yaml", Path("data/paper.yaml").read_text().replace(old, new))
    assert run_json("verify", "configs/claims.yaml", status=1)["failures"] > 0
    assert "exists, and differs" in refusal("init")


def two_sets(more="", two="", one_pred="p1.json", two_pred="p2.json"):
    """By hand: One has F1 1, and 1 of 1 codes found. Two has F1 2/3 and 0, and 1 of 3 found."""
    write("g1.json", {"a": ["I10"]})
    write("p1.json", {"a": ["I10"]})
    write("g2.json", {"b": ["I10", "Z23"], "c": ["E11.9"]})
    write("p2.json", {"b": ["I10"], "c": []})
    config = f"""
sets: {{One: {{gold: g1.json}}, Two: {{gold: g2.json, options: {{{two}}}}}}}
scopes: {{Both: [One, Two]}}
predictions:
  m: {{c: {{One: {one_pred}, Two: {two_pred}}}}}
  best: {{c: {{One: g1.json, Two: g2.json}}}}
rows:
  - {{name: R, method: m}}
  - {{name: Best, method: best}}
  - {{name: Lead, method: best, gain_over: m}}
  - {{name: Spread, spread: [m, best]}}
{more}
"""
    return write("t.yaml", config)


@pytest.mark.parametrize(
    ("options", "refused"),
    [
        ({"level": "category"}, True),
        ({"codes": "codes.txt"}, True),
        ({"shared": True}, True),
        ({"threshold": 0.5}, True),
        ({"top_k": 1}, True),
        ({"strict": True}, False),
        ({"encounters": "ids.txt"}, False),
    ],
)
def test_a_table_refuses_to_pool_what_pool_refuses(options, refused):
    write("codes.txt", "I10\nE11.9\n")
    write("ids.txt", "b\nc\n")
    write("ranked.csv", "id,code,score\nb,I10,0.9\nc,Z23,0.7\n")
    pred = "ranked.csv" if options.keys() & {"threshold", "top_k"} else "p2.json"
    config = two_sets(two=str(options)[1:-1], two_pred=pred)
    config.write_text(config.read_text().partition("  - {name: Best")[0])
    scores = score("g1.json", "p1.json"), score("g2.json", pred, **options)
    if refused:
        assert "scopes.Both: One has" in refusal("table", config)
        with pytest.raises(InputError):
            pool(*scores)
    else:
        assert cells(config)["R", "Both"].value == approx(5 / 9) == pool(*scores).mean


@pytest.mark.parametrize(
    ("metric", "two", "both"),
    [
        ("f1", 1 / 3, 5 / 9),
        ("exact_match", 0, 1 / 3),
        ("micro_recall", 1 / 3, 2 / 4),
        ("micro_f1", 2 / 4, 4 / 6),
    ],
)
def test_a_metric_pools_as_on_the_sets_joined(metric, two, both):
    found = cells(two_sets(f"metric: {metric}"))
    assert (found["R", "Two"].value, found["R", "Both"].value) == approx((two, both))
    assert found["Lead", "Both"].value == approx(1 - both)


def test_metrics_that_a_table_cannot_give():
    assert "does not pool" in refusal("table", two_sets("metric: macro_f1"))
    assert "metric: there is no measure" in refusal("table", two_sets("metric: bleu"))
    assert "no audit" in refusal("table", two_sets("metric: audited_f1"))


def test_a_ranking_needs_no_cut_off_and_stands_beside_no_reported_f1():
    write("gold.json", {"a": ["I10"], "b": ["Z23"]})
    write("ranked.csv", "id,code,score\na,I10,0.9\na,Z23,0.1\nb,I10,0.8\nb,Z23,0.3\n")
    config = """
include: table4
metric: map
sets: {ACI-Y: {gold: gold.json}}
predictions: {zero_shot: {matched: {ACI-Y: ranked.csv}}}
"""
    result = table(write("t.yaml", config))
    (known,) = (cell for cell in result.cells if cell.value is not None)
    assert known.value == approx((1 + 1 / 2) / 2)
    assert all(cell.reported is None for cell in result.cells)
    assert result.signature.endswith("|metric:map")
    assert "this table of MAP has none" in said("table", "t.yaml")


def test_a_list_of_files_is_runs_of_one_system():
    config = two_sets(two_pred="[p2.json, g2.json]")
    found = cells(config)
    cell = found["R", "Two"]
    assert (cell.runs, cell.value) == (2, approx(2 / 3))
    assert cell.sd == approx((2 / 3) / 2**0.5)
    assert found["R", "Both"].value == approx((1 + 2 * 2 / 3) / 3)
    assert found["R", "Both"].sd is found["R", "One"].sd is None
    assert "66.7 ± 47.1 m" in said("table", config)
    assert r"66.7 $\pm$ 47.1" in said("table", config, "--format", "latex")
    assert "given twice" in refusal("table", two_sets(two_pred="[p2.json, ./p2.json]"))


@pytest.mark.parametrize("runs", ["part.json", "[p2.json, part.json]"])
def test_incomplete_predictions_mark_all_that_rests_on_them(runs):
    assert "*" not in said("table", two_sets())
    write("part.json", {"b": ["I10"]})
    config = two_sets(two_pred=runs)
    marked = {at for at, cell in cells(config).items() if cell.incomplete}
    assert marked == {(row, set) for row in ("R", "Lead", "Spread") for set in ("Two", "Both")}
    assert "55.6 dm*" in said("table", config)
    assert "*: it rests on predictions that lack" in said("table", config)


def test_shared_encounters_hide_no_missing_prediction():
    write("part.json", {"b": ["I10"]})
    found = cells(two_sets("columns: [{set: Two}]", "shared: true", two_pred="part.json"))
    assert (found["R", "Two"].incomplete, found["Best", "Two"].incomplete) == (True, False)
