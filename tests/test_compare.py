from unittest.mock import patch

from conftest import A, X, Y, codings, f1, run_json, said, write
from hypothesis import given
from pytest import approx

from stylecode import compare, explain

GOLD = {str(i): ["I10", "E11.9", "J06.9", "Z23"] for i in range(20)}
TERSE = {key: own[:3] for key, own in GOLD.items()}  # F1 6/7


def test_identical_files_give_p_1():
    (pair,) = run_json("compare", A, X, X)["pairs"]
    assert (pair["p_value"], pair["difference"], pair["ties"]) == (1, 0, 40)
    assert pair["verdict"] == "no clear difference"


def test_a_small_clear_gap_may_be_style():
    (pair,) = compare(GOLD, TERSE, GOLD, names=["terse", "full"], jaccard=0.73).pairs
    assert (pair.a, pair.wins, pair.difference) == ("full", 20, approx(1 / 7))
    assert pair.verdict == "full is better, but it may be style"
    assert not compare(GOLD, TERSE, GOLD, jaccard=0.9).pairs[0].may_be_style


def test_holm_covers_all_pairs():
    pairs = compare(GOLD, GOLD, TERSE, dict.fromkeys(GOLD, "I10")).pairs
    assert [pair.p_value for pair in pairs] == approx([3e-4] * 3)


def test_the_order_against_each_team():
    assert not compare(GOLD, GOLD, TERSE, second=TERSE).second.order_holds
    assert compare(GOLD, GOLD, TERSE, second=GOLD).second.order_holds


def test_files_of_one_name_are_told_apart():
    files = (write(f"{week}/pred.csv", Y.read_bytes()) for week in ("old", "new"))
    assert "old/pred and new/pred" in said("compare", A, *files)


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
    assert counts == {"near_miss": 2, "missed_status": 1, "missed_other": 2, "extra_other": 1}
    assert result.validity is None
    assert not any(item.gold_description for item in result.items)


def test_a_code_list_leaves_each_system_the_score_that_it_has_alone():
    gold, quiet = {"a": "I10", "b": "Z23"}, {"a": "I10", "b": "Z23"}
    result = compare(gold, quiet, {"a": "I10", "b": "I10"}, codes=["I10"])
    assert [system.f1 for system in result.systems] == [1, 0.5]


def test_missing_predictions_are_told_beside_the_score():
    gold, half = write("gold.json", {"a": "I10", "b": "Z23"}), write("half.json", {"a": "I10"})
    for command in (["compare", gold, gold, half], ["explain", gold, half]):
        assert "On the 1 that it has predictions for, it scores 100.0" in said(*command)
    assert "no prediction for 1 of them" in said("report", gold, half, "--format", "text")


@given(codings(3))
def test_working_in_blocks_changes_nothing(drawn):
    gold, pred, second = drawn
    whole = explain(gold, pred, second=second)
    with patch("stylecode.codesets.BLOCK", 2), patch("stylecode.arrays.BLOCK", 3):
        in_blocks = explain(gold, pred, second=second)
    assert in_blocks == whole
    assert whole.f1 == approx(sum(f1(gold[key], pred[key]) for key in gold) / len(gold))
