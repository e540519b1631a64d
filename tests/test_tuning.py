"""A threshold that is tuned on a development set."""

import shutil

import numpy as np
import pytest
from conftest import notes, write
from hypothesis import assume, given
from sklearn.metrics import f1_score
from test_matrices import matrices
from test_rankings import candidates, threshold_of

from stylecode import InputError
from stylecode.align.load import against_gold
from stylecode.core.settings import Settings

GOLD, PRED = {"a": ["I10"], "b": ["Z23"]}, {"a": {"I10": 0.35, "Z23": 0.25}, "b": {"Z23": 0.3}}
DEV_GOLD = {"c": ["I10", "E11.9"], "d": ["Z23"]}
DEV_PRED = {"c": {"I10": 0.9, "Z23": 0.5, "E11.65": 0.4}, "d": {"Z23": 0.3, "I10": 0.1}}


def tuned(gold, pred, tune, labels=None, **settings):
    return against_gold(gold, [pred], (), Settings(**settings), tune=tune, labels=labels)


@given(matrices())
def test_no_threshold_is_better_than_the_tuned_one(case):
    truth, scores, labels = case
    assume(truth.any())
    test = np.zeros((1, len(labels))), np.full((1, len(labels)), 0.5)
    found = tuned(*test, (truth, scores), labels).rankings["pred"].threshold
    f1s = {t: f1_score(truth.ravel(), scores.ravel() >= t) for t in np.unique(scores).tolist()}
    assert found == max(t for t, f1 in f1s.items() if f1 > max(f1s.values()) - 1e-12)


def test_the_threshold_is_applied_signed_and_told():
    # At 0.9, 0.5, 0.4, 0.3 and 0.1, micro F1 is 2/4, 2/5, 2/6, 4/7 and 4/8.
    study = tuned(GOLD, candidates(PRED), (DEV_GOLD, candidates(DEV_PRED, "dev.csv")))
    assert (threshold_of(study), study.systems["pred"].to_dict()) == ("0.3", GOLD)
    [note] = [note for note in study.basis.notes if note.kind == "tuned"]
    assert "0.3 is the best on 2 development encounters, where micro F1 is 57.1" in note.message


def test_the_signature_gives_the_same_codes_again():
    rng = np.random.default_rng(1)
    dev, test = rng.random((2, 40, 30)) < 0.2
    scores = (rng.random((40, 30)) + 0.4 * dev).astype(np.float32) / 2
    study = tuned(test, scores.copy(), (dev, scores))
    again = tuned(test, scores, None, threshold=threshold_of(study))
    assert np.float32(threshold_of(study)) in scores
    assert again.basis.signature == study.basis.signature
    assert again.systems["pred"].to_dict() == study.systems["pred"].to_dict()


def test_tuning_is_under_the_same_settings_but_for_the_list_of_encounters():
    dev = DEV_GOLD, candidates(DEV_PRED, "dev.csv")
    study = tuned(GOLD, candidates(PRED), dev, codes=["I10", "E11.9"], encounters=["a"])
    assert threshold_of(study) == "0.9"
    dev = {"c": ["I10", "E11.9"]}, dev[1]
    assert threshold_of(tuned(GOLD, candidates(PRED), dev)) == "0.9"
    assert threshold_of(tuned(GOLD, candidates(PRED), dev, level="category")) == "0.4"


def test_where_the_lowest_is_best():
    dev = {"c": ["I10"]}, candidates({"c": {"I10": 2, "Z23": 3}}, "dev.csv", "distance")
    pred = candidates({"a": {"I10": 1.5, "Z23": 2.5}, "b": {"Z23": 2}}, column="distance")
    study = tuned(GOLD, pred, dev)
    assert (threshold_of(study), study.systems["pred"].to_dict()) == ("2", GOLD)


def test_each_system_has_its_own_development_set():
    preds = [candidates(PRED, "x.csv"), candidates(PRED, "y.csv")]
    first, second = candidates(DEV_PRED, "dx.csv"), candidates({"c": {"I10": 0.2}}, "dy.csv")
    study = against_gold(GOLD, preds, tune=[(DEV_GOLD, first), (DEV_GOLD, second)])
    assert [ranking.threshold for ranking in study.rankings.values()] == [0.3, 0.2]
    assert notes(study.basis)["dev_missing"] == 1
    assert threshold_of(against_gold(GOLD, preds, tune=(DEV_GOLD, first))) == "0.3"
    with pytest.raises(InputError, match="3 development sets for 2 systems"):
        against_gold(GOLD, preds, tune=[(DEV_GOLD, first)] * 3)


def test_tuning_on_the_test_files_is_refused():
    gold, pred = write("gold.json", GOLD), candidates(PRED)
    copy = shutil.copy(pred, "copy.csv")
    for tune in (
        (gold, pred),
        (shutil.copy(gold, "copy.json"), copy),
        ({"a": ["i10"], "c": ["Z23"]}, copy),
        ({"a": ["Z23"], "b": ["I10"]}, pred),
    ):
        with pytest.raises(InputError, match="with the test set"):
            tuned(gold, pred, tune)


def test_tuning_on_the_test_arrays_is_refused():
    rng = np.random.default_rng(0)
    truth, scores = rng.random((20, 9)) < 0.3, rng.random((20, 9))
    for rows in (slice(None), slice(10), rng.permutation(20)):
        with pytest.raises(InputError, match="with the test set"):
            tuned(truth, scores, (truth[rows].copy(), scores[rows].copy()))


def test_sets_that_only_share_their_ids_or_their_file_are_apart():
    rng = np.random.default_rng(0)
    truth, scores = rng.random((2, 50, 2)) < [0.9, 0.1], rng.random((2, 50, 2))
    assert threshold_of(tuned(truth[0], scores[0], (truth[1], scores[1])))
    both = candidates(PRED | DEV_PRED)
    assert threshold_of(tuned(GOLD, both, (DEV_GOLD, both))) == "0.3"


def test_what_cannot_be_tuned_is_refused():
    pred, dev = candidates(PRED), candidates(DEV_PRED, "dev.csv")
    for given_pred, tune, settings, message in (
        (pred, (DEV_GOLD, dev), {"threshold": 0.5}, "finds the cut-off"),
        (pred, (DEV_GOLD, dev), {"top_k": 5}, "finds the cut-off"),
        (pred, dev, {}, "takes two inputs"),
        (pred, (DEV_GOLD, DEV_GOLD), {}, "needs a score beside each code"),
        (GOLD, (DEV_GOLD, dev), {}, "no input has one"),
        (pred, ({"c": ["K21.9"]}, dev), {}, "no gold code of the development set has a score"),
        (pred, (DEV_GOLD, "absent.csv"), {}, "development set: absent.csv"),
    ):
        with pytest.raises(InputError, match=message):
            tuned(GOLD, given_pred, tune, **settings)


def test_logits_and_probabilities_share_no_threshold():
    logits = {"c": {"I10": 2.2, "Z23": -3.0}, "d": {"Z23": 0.4}}
    with pytest.raises(InputError, match=r"look like logits, and those of pred like probabilities"):
        tuned(GOLD, PRED, (DEV_GOLD, logits))
