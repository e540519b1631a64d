"""A system beside human coders: the figures, the three verdicts, and the gates on them."""

from itertools import combinations
from statistics import fmean

import pytest
from conftest import A, B, X, codings, f1, notes, refusal, run, run_json, said, write
from hypothesis import given
from pytest import approx

from stylecode import score

CODES = ["I10", "E11.9", "J06.9", "Z23"]


def coder(size, slips):
    """Four codes for each encounter, but only three in the first `slips` of every ten."""
    return {str(i): CODES[: 3 if i % 10 < slips else 4] for i in range(size)}


def files(size, second, system):
    return (
        write("gold.json", coder(size, 0)),
        write("system.json", system if isinstance(system, dict) else coder(size, system)),
        "--second",
        write("second.json", coder(size, second)),
    )


@given(codings(4, min_size=4))
def test_both_face_the_same_references(drawn):
    gold, pred, second, third = drawn
    second, third = dict(list(second.items())[:-1]), dict(list(third.items())[1:-1])
    result = score(gold, pred, second=[second, third])
    saw = {key: [each[key] for each in (gold, second, third) if key in each] for key in second}
    theirs = fmean(fmean(f1(a, b) for a, b in combinations(own, 2)) for own in saw.values())
    ours = fmean(fmean(f1(each, pred[key]) for each in own) for key, own in saw.items())
    found = result.humans
    assert (found.coders, found.encounters) == (3, len(saw))
    assert (found.f1, found.system_f1, found.gap) == approx((theirs, ours, theirs - ours))
    assert result.second.f1 == approx(
        fmean(fmean(f1(own[0], each) for each in own[1:]) for own in saw.values())
    )
    assert result.second.system_f1 == approx(fmean(f1(gold[key], pred[key]) for key in saw))


def test_behind():
    # One code of four scores 0.4 against either human, and they agree on everything.
    arguments = files(200, 0, {str(i): CODES[:1] for i in range(200)})
    assert said("score", *arguments).startswith("system is behind human coders by 60 points (")
    assert run_json("score", *arguments, "--parity", 5, status=1)["humans"]["verdict"] == "behind"


def test_level_depends_on_the_margin():
    arguments = files(400, 0, 2)  # a gap of 1/7 in a fifth of the encounters: 2.9 points
    assert said("score", *arguments, "--parity", 5).startswith("system is level with human coders")
    assert run_json("score", *arguments, "--parity", 3, status=1)["humans"]["verdict"] == "behind"


@pytest.mark.parametrize("size", [1, 5, 20])
def test_a_few_perfect_encounters_do_not_show_parity(size):
    text = said("score", *files(size, 0, 0), "--parity", 5, status=1)
    assert text.startswith("These data cannot tell")
    assert "encounters in all would show" in text


def test_an_undecided_verdict_quotes_what_plan_gives():
    settling = run_json("score", A, X, "--second", B)["humans"]["to_settle"]
    planned = run_json("plan", A, X, "--second", B, "--detect", 100 * settling["detect"])
    assert planned["encounters"] == settling["encounters"]


def test_a_human_coding_is_not_set_beside_itself():
    result = score(A, B, second=B)
    assert (result.humans, notes(result)["system_is_human"]) == (None, 1)
    run("score", A, B, "--second", B, "--parity", 50, status=1)


def test_parity_needs_humans():
    assert "--second" in refusal("score", A, X, "--parity", 5)
    assert "0 to 100" in refusal("score", A, X, "--second", B, "--parity", -1)


def test_beyond_chance_fails_only_a_whole_interval():
    arguments = files(10, 0, 10)  # F1 is 6/7 on each encounter
    for gate in (["--fail-under", 90], ["--max-gap", 10]):
        assert "95% interval" in run("score", *arguments, *gate, status=1).stderr
        run("score", *arguments, *gate, "--beyond-chance")
        run("score", *files(500, 0, 10), *gate, "--beyond-chance", status=1)
        arguments = files(10, 0, 10)
    macro = "--metric", "macro_f1", "--fail-under", 1, "--beyond-chance"
    assert "needs an interval" in refusal("score", *arguments, *macro)


def test_gates_follow_the_metric():
    arguments = files(10, 1, 5)  # F1 is 13/14, and half match exactly, against the team's 90%
    run("score", *arguments, "--fail-under", 90, "--max-gap", 10)
    run("score", *arguments, "--metric", "exact_match", "--fail-under", 51, status=1)
    result = run_json("score", *arguments, "--metric", "exact_match", "--max-gap", 39, status=1)
    assert result["metric"]["gap"] == approx(0.4)
    bounded = "--jaccard", 0.7, "--metric", "micro_f1", "--max-gap", 5
    assert "does not bound micro F1" in refusal("score", *arguments[:2], *bounded)
