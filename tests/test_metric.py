"""--metric and --audit choose the headline."""

import numpy as np
import pandas as pd
import pytest
from conftest import A, B, codings, refusal, run, run_json, said, write
from hypothesis import given
from pytest import approx

from stylecode import InputError, compare, score, worksheet

GOLD = {"1": ["I10", "E11.9"], "2": ["Z23"]}
RANKED = {"1": {"I10": 0.9, "Z23": 0.6, "E11.9": 0.3}, "2": {"Z23": 0.8, "I10": 0.1}}


@given(codings(2))
def test_each_set_measure_is_the_figure_of_its_name(pair):
    plain = score(*pair).to_dict()
    for average in ("sample", "micro", "macro"):
        for name, value in plain[average].items():
            found = score(*pair, metric=f"{average}_{name}")
            assert found.metric.value == approx(value)
            if found.interval.low is not None:
                assert average != "macro"
                assert found.interval.low <= value + 1e-12 <= found.interval.high + 2e-12


@pytest.mark.parametrize(
    ("typed", "value"),
    [("MAP", (5 / 6 + 1) / 2), ("p@2", 0.5), ("ranking.recall_at.1", 0.75), ("r-precision", 0.75)],
)
def test_ranking_measures(typed, value):
    assert score(GOLD, RANKED, metric=typed).metric.value == approx(value)


def test_a_ranking_without_a_cut_off_has_no_set_scores_and_passes_no_gate_on_them():
    files = write("gold.json", GOLD), write("ranked.json", RANKED)
    result = run_json("score", *files, "--at", "1,2")
    assert (result["sample"]["f1"], result["counts"], result["exact_match"]) == (None, None, None)
    assert result["ranking"]["precision_at"] == {"1": 1, "2": 0.5}
    assert "--threshold" in said("score", *files)
    assert "--metric map" in refusal("score", *files, "--fail-under", 10)
    assert "--threshold" in refusal("score", *files, "--metric", "micro_f1")
    assert "--threshold" in refusal("score", *files, "--per-code", "codes.csv")
    run("score", *files, "--metric", "map", "--fail-under", 91)


@pytest.mark.parametrize(
    ("metric", "way_out"),
    [("map", "ranked"), ("f2", "no measure"), ("principal", "both state"), ("audited_f1", "audit")],
)
def test_a_measure_that_cannot_be_had(metric, way_out):
    with pytest.raises(InputError, match=way_out):
        score(GOLD, GOLD, metric=metric)


def test_the_signature_tells_score_columns_and_metrics_apart():
    path = write("p.csv", "id,code,p,score\n1,I10,0.9,0.1\n")
    signed = {
        score(GOLD, path, threshold=0.5, **choice).signature
        for choice in ({"score_column": {"pred": "p"}}, {"score_column": {"pred": "score"}})
    }
    assert len(signed) == 2
    assert "metric:micro_f1" in score(GOLD, GOLD, metric="micro.f1").signature


def test_the_vendor_who_copies_a_rejected_code_loses_the_audit():
    gold = write("gold.json", {"1": ["I10", "99215"], "2": ["Z23"]})
    copier = write("copier.json", {"1": ["I10", "99215"], "2": ["Z23"]})
    sound = write("sound.json", {"1": ["I10", "99213"], "2": []})
    sheet = write("audit.csv", "id,code,verdict\n1,I10,required\n1,99215,wrong\n1,99213,required\n")
    assert [each.name for each in compare(gold, copier, sound).systems] == ["copier", "sound"]
    result = compare(gold, copier, sound, audit=sheet)
    assert [(each.name, each.value) for each in result.systems] == [("sound", 1), ("copier", 0.5)]
    assert result.encounters == 1
    assert said("score", gold, copier, "--audit", sheet).startswith("copier scores audited F1 50.0")
    run("score", gold, copier, "--audit", sheet, "--fail-under", 90, status=1)
    run("score", gold, sound, "--audit", sheet, "--fail-under", 90)
    run("compare", gold, sound, copier, "--audit", sheet, "--max-drop", 10, status=1)
    beside = run_json(
        "score", gold, copier, "--audit", sheet, "--second", sound, "--max-gap", 49, status=1
    )
    assert beside["metric"]["gap"] == beside["audited"]["humans"]["gap"] == 0.5


def test_a_sheet_of_disputed_encounters_gives_no_audited_score_and_passes_no_gate():
    sheet = worksheet(A, B, disputed=True).to_frame().assign(verdict="required")
    sheet.to_csv("audit.csv", index=False)
    assert run_json("score", A, B, "--audit", "audit.csv")["audited"] is None
    assert "no audited score" in said("score", A, B, "--audit", "audit.csv")
    assert "drop --audit" in refusal("score", A, B, "--audit", "audit.csv", "--fail-under", 1)


def test_auc_does_not_depend_on_the_cut_off():
    gold = {"1": ["I10"], "2": ["Z23"], "3": ["E11.9"]}
    scores = pd.DataFrame({"id": ["1", "2", "3"], "I10": [0.3, 0.4, 0.1], "E11.9": [0.2, 0.1, 0.9]})
    for threshold in (0.05, 0.5):
        result = score(gold, scores, codes=["I10", "E11.9"], threshold=threshold)
        assert result.ranking.auc_micro == 7 / 8


def test_several_teams_as_arrays():
    truth = np.eye(3, dtype=int)
    assert score(truth, truth[::-1], second=[truth, truth]).humans.coders == 3


def test_a_piped_code_list_applies_to_an_audit_too():
    gold = write("gold.json", {"1": ["I10", "Z23"]})
    sheet = write("audit.csv", "id,code,verdict\n1,I10,required\n1,Z23,wrong\n")
    result = run_json("score", gold, gold, "--audit", sheet, "--codes", "-", stdin="I10\n")
    assert result["audited"]["sample"]["f1"] == 1
