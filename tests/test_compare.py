from conftest import A, X, Y, run_json, said, write
from pytest import approx

from stylecode import compare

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


def test_a_code_list_leaves_each_system_the_score_that_it_has_alone():
    gold, quiet = {"a": "I10", "b": "Z23"}, {"a": "I10", "b": "Z23"}
    result = compare(gold, quiet, {"a": "I10", "b": "I10"}, codes=["I10"])
    assert [system.f1 for system in result.systems] == [1, 0.5]


def test_missing_predictions_are_told_beside_the_score():
    gold, half = write("gold.json", {"a": "I10", "b": "Z23"}), write("half.json", {"a": "I10"})
    for command in (["compare", gold, gold, half], ["explain", gold, half]):
        assert "On the 1 that it has predictions for, it scores 100.0" in said(*command)
    assert "no prediction for 1 of them" in said("report", gold, half, "--format", "text")
