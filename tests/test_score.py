import random
from statistics import fmean

import pandas as pd
import pytest
from conftest import INPUTS, codings, f1, jaccard, notes, refusal, run, said, write
from hypothesis import given
from pytest import approx
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

import stylecode
from stylecode import InputError, score

CASES = {
    "both-empty": 1,
    "leading-zeros": 0.5,
    "duplicate-code": 2 / 3,
    "diagnosis-vs-procedure": 0.5,
    "icd9-undotted": 1,
    "pcs-looks-like-number": 0.5,
    "missing-encounter": 0.5,
    "extra-encounter": 1,
    "unseen-code": 0.8,
    "cpt-modifier": 0.5,
}


@pytest.mark.parametrize(("case", "expected"), CASES.items())
def test_mistakes_of_other_scorers(case, expected):
    files = (INPUTS / "cases" / f"{case}.{side}.csv" for side in ("gold", "pred"))
    assert score(*files).sample.f1 == approx(expected)


@given(codings(2))
def test_matches_plain_sets(pair):
    gold, pred = pair
    result = score(gold, pred)
    assert result.sample.f1 == approx(fmean(f1(gold[k], pred[k]) for k in gold))
    assert result.sample.jaccard == approx(fmean(jaccard(gold[k], pred[k]) for k in gold))
    assert result.exact_match == approx(fmean(gold[k] == pred[k] for k in gold))
    assert result.counts.fp == sum(len(pred[k] - gold[k]) for k in gold)
    assert result.codes_per_encounter.gold == approx(fmean(map(len, gold.values())))


@given(codings(2))
def test_matches_scikit_learn(pair):
    gold, pred = ({k: side[k] for k in side if pair[0][k] or pair[1][k]} for side in pair)
    gold["both"] = pred["both"] = {"I10", "J06.9"}  # scikit-learn needs two labels
    binarizer = MultiLabelBinarizer().fit([*gold.values(), *pred.values()])
    truth, guess = binarizer.transform(gold.values()), binarizer.transform(pred.values())
    result = score(gold, pred).to_dict()
    for ours, theirs in (("sample", "samples"), ("micro", "micro"), ("macro", "macro")):
        for name in ("precision", "recall", "f1", "jaccard"):
            expected = getattr(metrics, f"{name}_score")(
                truth, guess, average=theirs, zero_division=0
            )
            assert result[ours][name] == approx(expected)


def test_matches_plain_sets_past_one_block_and_32_bits():
    rng = random.Random(0)
    codes = [f"A{i // 1000:02}.{i % 1000:03}" for i in range(70_000)]
    gold = {str(i): set(rng.choices(codes, k=9)) for i in range(40_000)}
    pred = {key: {*sorted(own)[:6], *rng.choices(codes, k=2)} for key, own in gold.items()}
    rows = [f"{key},{code}\n" for key, own in pred.items() for code in [*own, min(own)]]
    rng.shuffle(rows)
    result = score(gold, write("pred.csv", "id,code\n" + "".join(rows)))
    assert result.sample.f1 == approx(fmean(f1(gold[k], pred[k]) for k in gold), abs=1e-12)
    assert notes(result)["repeated_codes"] == 40_000


@given(codings(2))
def test_mean_f1_lies_between_floor_and_ceiling(pair):
    result = stylecode.ceiling(*pair)
    assert result.floor - 1e-12 <= result.measured_f1 <= result.ceiling + 1e-12


@given(codings(3))
def test_row_order_changes_nothing(three):
    def results(gold, pred, second):
        found = [
            score(gold, pred, second=second),
            stylecode.compare(gold, pred, second),
            stylecode.agree(gold, pred, second),
            stylecode.explain(gold, pred, second=second),
            stylecode.describe(gold, pred),
            stylecode.report(gold, pred),
        ]
        return [each.to_dict() for each in found]

    forwards = ({key: sorted(own) for key, own in each.items()} for each in three)
    backwards = ({key: sorted(each[key])[::-1] for key in reversed(each)} for each in three)
    assert results(*forwards) == results(*backwards)


def test_a_bare_string_is_not_split_into_characters():
    assert vars(score({"a": "I10"}, {"a": ["I10"]}).counts) == {"tp": 1, "fp": 0, "fn": 0}


def test_a_misspelt_option_is_an_error():
    with pytest.raises(TypeError, match="levle"):
        score({"a": "I10"}, {"a": "I10"}, levle="category")


def test_all_empty():
    result = score({"a": [], "b": []}, {"a": [], "b": []})
    assert (result.sample.f1, result.micro.f1, result.macro.f1) == (1, 1, None)


GOLD = {"a": "I10", "b": "E11.9", "c": "J06.9"}
PRED = {"a": "I10", "b": "E11.65", "z": "I10"}


def test_gold_defines_the_test_set():
    result = score(GOLD, PRED)
    assert (result.encounters, result.sample.f1) == approx((3, 1 / 3))
    assert (result.shared.encounters, result.shared.f1) == (2, 0.5)
    assert notes(result) == {"missing": 1, "extra": 1}
    assert score(GOLD, PRED, shared=True).sample.f1 == 0.5
    with pytest.raises(InputError, match=r"lacks 1 encounter \('c'\)"):
        score(GOLD, PRED, strict=True)


@pytest.mark.parametrize("listing", ["a\nb\nd\n", "hadm_id\na\nb\nd\n", "site,id\nx,a\nx,b\ny,d\n"])
def test_a_list_of_encounters_sets_them_outright(listing):
    result = score(GOLD, PRED, encounters=write("ids.txt", listing))
    assert (result.encounters, result.sample.f1) == approx((3, 2 / 3))


def test_a_second_team_covers_only_its_own_encounters():
    second = {"a": ["I10", "R05.9"], "q": "I10"}
    for listed in (None, ["a", "b", "c"]):
        result = score(GOLD, PRED, second=second, encounters=listed)
        assert (result.encounters, result.second.encounters) == (3, 1)
        found = result.second
        assert (found.jaccard, found.f1, found.system_f1) == approx((1 / 2, 2 / 3, 1))
        assert found.gap == approx(-1 / 3)


@pytest.mark.parametrize(
    "listing",
    ["I10\ne119\n", "code,name\nI10,High\nE11.9,Sugar\n", "I10  Hypertension\nE119  Type 2\n"],
)
def test_a_code_list_leaves_out_what_it_empties(listing):
    result = score(
        GOLD, {"a": "I10", "b": "E11.65", "c": "J06.9"}, codes=write("list.txt", listing)
    )
    assert (result.encounters, result.sample.f1) == (2, 0.5)
    assert notes(result)["emptied"] == 1


def test_macro_over_gold():
    assert score(GOLD, PRED).macro.f1 == 1 / 4
    assert score(GOLD, PRED, macro_over="gold").macro.f1 == approx(1 / 3)


def test_by_a_column_of_gold():
    gold = write("gold.csv", "id,site,code\na,North,I10\na,,R05.9\nb,North,E11.9\nc,,J06.9\n")
    result = score(gold, PRED, by="Site")
    groups = [(group.name, group.encounters, group.f1) for group in result.groups]
    assert groups == [("(blank)", 1, 0), ("North", 2, approx(1 / 3))]
    assert "Weighted total 3 22.2" in said("score", gold, write("p.json", PRED), "--by", "site")
    write("gold.csv", "id,site,code\na,North,I10\na,South,R05.9\n")
    assert "line 3" in refusal("score", gold, "p.json", "--by", "site")


def test_detail_files():
    files = write("g.json", GOLD), write("p.json", PRED)
    run("score", *files, "--per-encounter", "e.csv", "--per-code", "c.csv")
    encounters = pd.read_csv("e.csv", keep_default_na=False)
    assert encounters[["encounter_id", "f1", "missed", "extra"]].to_numpy().tolist() == [
        ["a", 1, "", ""],
        ["b", 0, "E11.9", "E11.65"],
        ["c", 0, "J06.9", ""],
    ]
    assert pd.read_csv("c.csv").set_index("code").fp.to_dict() == {
        "E11.65": 1,
        "E11.9": 0,
        "I10": 0,
        "J06.9": 0,
    }
    assert score(GOLD, PRED).per_encounter().tp.tolist() == [1, 0, 0]


@pytest.mark.parametrize("typed", [0.73, 73, "73%", "0.73", " 73 % ", "0,73"])
def test_ceiling_of_a_typed_jaccard(typed):
    result = stylecode.ceiling(typed, f1=69.6, baseline="0.477")
    assert (result.floor, result.ceiling) == approx((0.73, 146 / 173))
    assert result.gap_closed == approx(0.219 / (146 / 173 - 0.477))


def test_gap_closed_is_not_clamped_and_may_be_undefined():
    assert stylecode.ceiling(1 / 3, f1=0.75, baseline=0.25).gap_closed == approx(2)
    assert stylecode.ceiling(1 / 3, f1=0.75, baseline=0.5).gap_closed is None


@pytest.mark.parametrize("typed", ["-0.2", "101", "nan", "inf", "high"])
def test_a_jaccard_out_of_range(typed):
    assert "from 0 to 1" in refusal("ceiling", typed)


@pytest.mark.parametrize("error", ['"timeout"', '{"message": "timeout", "code": 500}', "true"])
def test_a_failed_call_is_a_missing_prediction(error):
    gold = {"1": ["I10"], "2": ["Z23"], "3": ["R05"]}
    pred = write(
        "pred.jsonl",
        f'{{"id": 1, "codes": null, "error": {error}}}\n'
        '{"id": 2, "codes": ["Z23"], "error": null}\n{"id": 3, "codes": [], "error": null}\n',
    )
    result = score(gold, pred)
    assert (result.sample.f1, notes(result)["failed_rows"]) == (approx(1 / 3), 1)
    assert score(gold, pred, shared=True).sample.f1 == 1 / 2
    with pytest.raises(InputError, match="lacks 1 encounter"):
        score(gold, pred, strict=True)
