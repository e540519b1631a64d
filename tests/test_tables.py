from pathlib import Path

import pytest
from conftest import A, X, refusal, run, run_json, said, write
from pytest import approx

from stylecode import init, table, verify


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
