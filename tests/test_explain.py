from unittest.mock import patch

from conftest import codings, f1, refusal, run, said, write
from hypothesis import given
from pytest import approx

from stylecode import explain


@given(codings(3))
def test_causes_add_up_to_the_loss(three):
    gold, pred, second = three
    loss = 1 - sum(f1(gold[key], pred[key]) for key in gold) / len(gold)
    for result in (explain(gold, pred), explain(gold, pred, second=second)):
        assert sum(result.causes.values()) == approx(loss, abs=1e-12) == result.loss
        assert sum(result.codes.values()) == sum(len(gold[key] ^ pred[key]) for key in gold)


def test_each_code_takes_the_first_cause_that_fits():
    gold = {"a": "I10 E11.9 K59.00 Z23 M17.11"}
    pred = {"a": "I10 E11.65 E11.42 K59.09 R05.9 W19.XXXA"}
    second = {
        "a": "I10 E11.9 K59.04 R05.9 M17.11"
    }  # K59.04 replaces K59.00, so does not contest it
    result = explain(gold, pred, second=second, encounter="a")
    assert {cause: round(11 * loss) for cause, loss in result.causes.items() if loss} == {
        "contested_extra": 1,
        "contested_missed": 1,
        "near_miss": 4,
        "extra_external_cause": 1,
        "extra_other": 1,
        "missed_other": 1,
    }
    pair = next(item for item in result.items if item.gold == "K59.00")
    assert (pair.pred, pair.loss) == ("K59.09", approx(2 / 11))
    assert pair.gold_description == "Constipation, unspecified"
    line = next(line for line in result.lines if line.code == "Z23")
    assert (line.gold, line.pred, line.second, line.cause) == (
        True,
        False,
        False,
        "contested_missed",
    )


def test_codes_that_are_not_in_the_table_or_not_billable():
    found = explain({"a": "I10", "b": "I10"}, {"a": "E11 I10.9 M60-M79", "b": "E11 I10"}).validity
    assert (found.checked, found.not_in_table, found.not_billable) == (5, 2, 2)
    assert found.edition.startswith("ICD-10-CM ")


def test_other_systems_get_a_coarser_answer():
    result = explain({"a": ["401.9", "V58.61", "99213", "cat"]}, {"a": "401.1 99215"})
    counts = {cause: count for cause, count in result.codes.items() if count}
    assert counts == {"near_miss": 4, "missed_status": 1, "missed_other": 1}
    assert result.validity is None
    assert not any(item.gold_description for item in result.items)


@given(codings(3))
def test_working_in_blocks_changes_nothing(drawn):
    gold, pred, second = drawn
    whole = explain(gold, pred, second=second)
    with patch("stylecode.core.codesets.BLOCK", 2), patch("stylecode.core.arrays.BLOCK", 3):
        in_blocks = explain(gold, pred, second=second)
    assert in_blocks == whole
    assert whole.f1 == approx(sum(f1(gold[key], pred[key]) for key in gold) / len(gold))


def counts(result):
    return {cause: count for cause, count in result.codes.items() if count}


def test_a_wrong_level_or_modifier_is_a_near_miss():
    result = explain({"a": "99213 20610-RT 99283"}, {"a": "99215-25 20610-LT 99203"})
    pairs = {(item.gold, item.pred) for item in result.items if item.cause == "near_miss"}
    assert pairs == {("99213", "99215-25"), ("20610-RT", "20610-LT")}


def test_codes_cut_short_are_paired_first_and_counted():
    gold = {"a": "J45.20 J45.909 E11.9", "b": "S93.401A"}
    result = explain(gold, {"a": "J45.90 E11.65", "b": "S93.4"})
    assert (result.cut_short.codes, result.cut_short.loss) == (2, approx((2 / 5 + 1) / 2))
    assert [item.gold for item in result.cut_short.items] == ["S93.401A", "J45.909"]
    assert counts(result) == {"near_miss": 6, "missed_other": 1}
    assert explain({"a": "J45.90"}, {"a": "J45.909"}).cut_short.codes == 0


def test_an_unanswered_encounter_has_its_own_cause():
    gold = {"a": "I10 Z23", "b": "I10", "c": "I10"}
    result = explain(gold, {"b": [], "c": "I10"}, second={"a": "I10", "b": "I10", "c": "I10"})
    assert counts(result) == {"unanswered": 2, "missed_other": 1}
    assert result.causes["unanswered"] == approx(1 / 3)


def test_any_team_that_coded_the_encounter_can_contest_a_code():
    gold = dict.fromkeys("abc", "I10 Z23")
    pred = dict.fromkeys("abc", "I10 R05.9")
    result = explain(gold, pred, second=[{"a": "I10 Z23 R05.9", "b": "I10 Z23"}, {"a": "I10"}])
    assert result.encounters == 2
    assert counts(result) == dict.fromkeys(
        ["contested_extra", "contested_missed", "extra_symptom", "missed_status"], 1
    )


def test_the_detail_has_every_item_and_each_encounters_causes():
    gold = {"a": [f"Z{n}" for n in range(20, 35)], "b": ["E11.9", "I10"]}
    result = explain(gold, {"a": [], "b": ["E11.65", "I10"]})
    assert result.item_counts["missed_status"] == len(result.detail.items("missed_status")) == 15
    assert sum(item.cause == "missed_status" for item in result.items) == 10
    losses = result.detail.by_encounter()
    assert (losses["missed_status"].tolist(), losses["near_miss"].tolist()) == ([1, 0], [0, 0.5])


def test_a_code_is_missing_from_an_edition_and_not_just_invalid():
    files = write("g.json", {"a": "I10"}), write("p.json", {"a": "I10 I10.9"})
    assert "1 not in the April 2026 edition" in said("explain", *files)
    table = write("2030.csv", "code,description\nI10,Hypertension\nI10.9,A code of the future\n")
    text = said("explain", *files, "--code-table", table)
    assert "0 not in 2030.csv" in text
    assert "A code of the future" in text


def test_a_patients_id_is_never_echoed():
    gold = write("g.csv", "mrn,code\n4471923,I10\n5550001,Z23\n")
    pred = write("p.csv", "mrn,code\n4471923,I10\n5550001,R05.9\n")
    for format in ("text", "json", "csv"):
        output = run("explain", gold, pred, "--encounter", "5550001", "--format", format).output
        assert "5550001" not in output
        assert "line 3" in output
    assert "9990001" not in refusal("explain", gold, pred, "--encounter", "9990001")
