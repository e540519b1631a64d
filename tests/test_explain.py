from unittest.mock import patch

from conftest import codings, f1
from hypothesis import given
from pytest import approx

from stylecode import explain

GOLD = {str(i): ["I10", "E11.9", "J06.9", "Z23"] for i in range(20)}
TERSE = {key: own[:3] for key, own in GOLD.items()}  # F1 6/7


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


@given(codings(3))
def test_working_in_blocks_changes_nothing(drawn):
    gold, pred, second = drawn
    whole = explain(gold, pred, second=second)
    with patch("stylecode.core.codesets.BLOCK", 2), patch("stylecode.core.arrays.BLOCK", 3):
        in_blocks = explain(gold, pred, second=second)
    assert in_blocks == whole
    assert whole.f1 == approx(sum(f1(gold[key], pred[key]) for key in gold) / len(gold))
