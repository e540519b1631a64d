import math

import numpy as np
import pytest
from conftest import A, B, X, Y, refusal, run_json, said, write
from pytest import approx

import stylecode
from stylecode import plan
from stylecode.core.interval import Interval
from stylecode.measures.planning import Settling, to_settle
from stylecode.measures.statistics import Estimate


def test_without_files_it_gives_the_textbook_figures():
    """(1.96 * 0.5 / 0.05)² is 384.1, and (2.8016 * 0.5 / 0.1)² is 196.2."""
    assert (plan(within=5).encounters, plan(detect="10").encounters) == (385, 197)
    assert plan(within=0.5).encounters == 38_415
    assert said("plan", "--within", 5).startswith("It takes about 385 encounters")


def test_a_pilot_gives_the_spread():
    gold = {str(i): "I10" for i in range(98)}
    result = plan(gold, {key: "I10" if int(key) < 79 else "Z23" for key in gold}, within=5)
    spread = np.std([1] * 80 + [0] * 20, ddof=1) * math.sqrt(98 / 100)
    assert result.spread == approx(spread)
    assert result.encounters == math.ceil((1.96 * spread / 0.05) ** 2)
    # A share of 0.8 has a kurtosis of 3.25, so its log variance is good to sqrt(2.28 / 99).
    assert result.range.high / result.range.low == approx(math.exp(2 * 1.2816 * 0.1518), 0.01)


def test_a_perfect_pilot_still_takes_encounters():
    gold = {str(i): "I10" for i in range(10)}
    assert plan(gold, gold, within=5).encounters > 100


def test_patients_who_repeat_take_more_encounters():
    rows = "".join(f"e{i},p{i // 5},I10\n" for i in range(200))
    gold = write("gold.csv", "encounter_id,patient_id,code\n" + rows)
    pred = {f"e{i}": "I10" if i < 100 else "Z23" for i in range(200)}
    alone = plan(gold, pred, within=5, cluster="none").encounters
    assert plan(gold, pred, within=5).encounters == approx(5 * alone, 0.05)


def test_an_undecided_verdict_quotes_the_plan():
    some = {"encounters": write("some.txt", "\n".join(_first_ids(12)))}
    humans = stylecode.score(A, X, second=B, **some).humans
    assert humans.verdict == "undecided"
    result = plan(A, X, second=B, detect=100 * humans.to_settle.detect, **some)
    assert (result.figure, result.encounters) == ("gap", humans.to_settle.encounters)


def _first_ids(count):
    return sorted({line.split(",")[0] for line in A.read_text().splitlines()[1:]})[:count]


def test_a_second_system_makes_it_a_plan_for_the_lead():
    assert run_json("plan", A, X, Y, "--detect", 5)["figure"] == "lead"
    assert plan(A, X, X, detect=5).spread < plan(A, X, detect=5).spread


@pytest.mark.parametrize(
    ("value", "bounds", "expected"),
    [
        (0.01, (0, 0.05), Settling(1_227, 0.04)),  # (2.8016 * 0.5 / 0.04)² is 1226.4
        (-0.0678, (0,), Settling(438, 0.067)),
        (0.3, (0,), Settling(201, 0.099)),  # never fewer than twice those at hand
        (0, (0,), None),
    ],
)
def test_what_settles_a_verdict(value, bounds, expected):
    assert to_settle(Estimate(value, Interval(), 0.05), 100, bounds) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Give one goal"),
        (("--within", 5, "--detect", 5), "Give one goal"),
        (("--within", 0), "over 0"),
        (("--detect", "nan"), "over 0"),
        ((A, "--within", 5), "both gold and a system"),
        (("--second", B, "--within", 5), "both gold and a system"),
        ((A, X, Y, "--second", B, "--within", 5), "one gap at a time"),
        (("--within", 5, "--level", "category"), "--level"),
    ],
)
def test_refusals(arguments, message):
    assert message in refusal("plan", *arguments)


def test_the_aci_pilot(reference):
    y, m = reference / "aci-y" / "code_test.csv", reference / "aci-m" / "codes.csv"
    g = reference / "aci-predictions" / "gpt-5-mini.jsonl"
    assert plan(y, g, within=5).encounters == approx(228, abs=3)
    assert 251 <= plan(y, g, second=m, within=5).encounters <= 276
    assert 128 <= plan(y, g, second=m, detect=10).encounters <= 141
