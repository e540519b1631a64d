from statistics import fmean, stdev

import pytest
from conftest import A, X, Y, codings, f1, refusal, run, run_json, said, write
from hypothesis import given
from pytest import approx

from stylecode import compare, formatted

GOLD = {str(i): ["I10", "E11.9", "J06.9", "Z23"] for i in range(20)}
TERSE = {key: own[:3] for key, own in GOLD.items()}  # F1 6/7


def test_identical_files_give_p_1():
    (pair,) = run_json("compare", A, X, X)["pairs"]
    assert (pair["p_value"], pair["difference"], pair["ties"]) == (1, 0, 40)
    assert pair["verdict"] == "no clear difference"


def test_from_a_known_jaccard_a_small_clear_gap_may_be_style():
    (pair,) = compare(GOLD, TERSE, GOLD, names=["terse", "full"], jaccard=0.73).pairs
    assert (pair.a, pair.wins, pair.difference) == ("full", 20, approx(1 / 7))
    assert pair.verdict == "full is better, but it may be style"
    assert not compare(GOLD, TERSE, GOLD, jaccard=0.9).pairs[0].may_be_style


def test_holm_covers_all_pairs():
    pairs = compare(GOLD, GOLD, TERSE, dict.fromkeys(GOLD, "I10")).pairs
    assert [pair.p_value for pair in pairs] == approx([3 * 2 / 2**20] * 3)


def test_a_lead_that_reverses_with_the_gold_is_not_called_better():
    result = compare(GOLD, GOLD, TERSE, second=TERSE, names=["full", "terse"])
    (pair,) = result.pairs
    assert (pair.significant, pair.may_be_style, result.second.order_holds) == (True, True, False)
    assert pair.against[0].difference == approx(-1 / 7)
    assert "better" not in pair.verdict
    assert "terse is ahead" in " ".join(formatted(result).split())


def test_a_small_lead_that_holds_against_every_team_is_no_style():
    stray = {key: [*own, "A00.9"] for key, own in GOLD.items()}
    far = {key: own[:1] for key, own in GOLD.items()}  # so the ceiling is only 40
    result = compare(GOLD, GOLD, stray, second=[TERSE, far])
    assert (result.pairs[0].may_be_style, result.second.order_holds) == (False, True)


def test_a_lead_must_be_significant_against_each_team():
    few = dict(list(GOLD.items())[:3])
    (pair,) = compare(GOLD, GOLD, TERSE, second=[GOLD, few], names=["x", "y"]).pairs
    assert [each.significant for each in pair.against] == [True, False]
    assert pair.verdict == "x leads against gold, but it may be style"


def test_no_order_is_said_to_hold_without_a_clear_lead():
    result = compare(GOLD, GOLD, GOLD | {"0": ["I10"]}, second=TERSE)
    assert result.second.order_holds is None
    assert formatted(result).startswith("There is no clear difference")
    assert result.pairs[0].to_settle.encounters > 20


def test_systems_that_answered_different_encounters():
    picky = write("picky.json", dict(list(GOLD.items())[:10]))
    arguments = "compare", write("gold.json", GOLD), picky, write("terse.json", TERSE)
    result = run_json(*arguments)
    assert [(s["name"], s["answered"]) for s in result["systems"]] == [("terse", 1), ("picky", 0.5)]
    (pair,) = result["shared"]["pairs"]
    assert (pair["a"], pair["difference"]) == ("picky", approx(1 / 7))
    assert "10 that all answered: picky is probably ahead of terse, by 14" in said(*arguments)


def test_files_of_one_name_are_told_apart():
    files = (write(f"{week}/pred.csv", Y.read_bytes()) for week in ("old", "new"))
    assert "old/pred and new/pred" in said("compare", A, *files)


def test_a_code_list_leaves_each_system_the_score_that_it_has_alone():
    gold, quiet = {"a": "I10", "b": "Z23"}, {"a": "I10", "b": "Z23"}
    result = compare(gold, quiet, {"a": "I10", "b": "I10"}, codes=["I10"])
    assert [system.f1 for system in result.systems] == [1, 0.5]


def test_the_metric_sets_the_order_the_test_and_the_gate():
    mostly = {key: own if int(key) < 12 else ["A00.9"] for key, own in GOLD.items()}  # F1 0.6
    files = [write(f"{n}.json", c) for n, c in (("g", GOLD), ("terse", TERSE), ("mostly", mostly))]
    assert run_json("compare", *files, "--max-drop", 5, status=1)["systems"][0]["name"] == "terse"
    result = run_json("compare", *files, "--metric", "exact_match", "--max-drop", 0)
    (pair,) = result["pairs"]
    assert (pair["a"], pair["difference"], pair["p_value"]) == ("mostly", 0.6, approx(2 / 2**12))


def test_a_measure_without_a_test_says_so():
    result = compare(GOLD, GOLD, TERSE, metric="macro_f1")
    assert (result.pairs[0].difference, result.pairs[0].p_value) == (0.25, None)
    assert "has no test" in formatted(result)


def test_a_drop_within_chance_passes_only_on_request():
    files = write("g.json", GOLD), write("a.json", GOLD), write("b.json", GOLD | {"0": []})
    run("compare", *files, "--max-drop", 1, status=1)
    run("compare", *files, "--max-drop", 1, "--beyond-chance")


@pytest.mark.parametrize("metric", ["sample_f1", "micro_f1"])
@given(codings(4, min_size=2))
def test_files_of_one_name_are_runs(metric, drawn):
    gold, *preds = ({**each, "all": {"I10"}} for each in drawn)

    def value(pred):
        if metric == "sample_f1":
            return fmean(f1(gold[key], pred[key]) for key in gold)
        return f1(*({(key, code) for key in side for code in side[key]} for side in (gold, pred)))

    result = compare(gold, *preds, names=["a", "a", "b"], metric=metric)
    values, found = list(map(value, preds)), {each.name: each for each in result.systems}
    assert (found["a"].runs, found["b"].sd) == (2, None)
    assert (found["a"].value, found["a"].sd) == approx((fmean(values[:2]), stdev(values[:2])))
    assert result.pairs[0].difference == approx(abs(fmean(values[:2]) - values[2]))


def test_runs_of_a_single_system():
    arguments = "compare", A, X, Y, "--name", "model"
    assert "over 2 runs" in said(*arguments)
    assert "runs of one" in refusal(*arguments, "--max-drop", 1)


def test_latex_is_one_table_with_the_best_in_bold():
    latex = formatted(compare(GOLD, GOLD, TERSE, names=["full", "terse"]), "latex")
    body = "\n".join(line for line in latex.splitlines() if not line.startswith("%"))
    assert body.count(r"\begin{tabular}") == 1
    assert r"\textbf{100.0}" in body
    assert "85.7" in body and r"\textbf{85.7}" not in body
    assert "ahead" not in body


def test_runs_can_lead_a_single_run_on_a_micro_score():
    gold = {str(i): ["I10", "E11.9", "J06.9", "Z23"] for i in range(60)}
    half = {key: own[:2] for key, own in gold.items()}
    result = compare(gold, gold, gold, half, names=["a", "a", "b"], metric="micro_f1")
    assert result.pairs[0].significant
