"""Candidates with scores: their measures against trec_eval, and their cut-offs."""

import math

import numpy as np
import pytest
import pytrec_eval
from conftest import notes, write
from hypothesis import given
from hypothesis import strategies as st

import stylecode
from stylecode import InputError
from stylecode.align.load import against_gold, between_coders
from stylecode.core import ranking as core
from stylecode.core.result import settings_of
from stylecode.core.settings import Settings
from stylecode.measures.counts import tallies
from stylecode.measures.frequency import by_frequency
from stylecode.measures.rankings import ranks

CODES = ["E11.42", "E11.65", "E11.9", "I10", "J06.9", "R05.1", "R05.9", "Z23"]
SCORES = st.sampled_from([-math.inf, -2.5, 0.0, 0.25, 0.5, 0.75, math.inf])
AT = (1, 2, 5, 15)


def candidates(rows, name="pred.csv", column="score"):
    """A file with a line for each candidate, from a mapping of id to code to score."""
    lines = [f"{key},{code},{score}\n" for key, row in rows.items() for code, score in row.items()]
    return write(name, f"id,code,{column}\n" + "".join(lines))


def study_of(gold, pred, **settings):
    return against_gold(gold, [pred], settings=Settings(**settings), uncut=True)


def ranks_of(study, counted=None):
    [ranking] = study.rankings.values()
    return ranks(study.gold, ranking, np.ones(len(study), bool) if counted is None else counted)


def kept(gold, pred, **settings):
    [sets] = study_of(gold, pred, **settings).systems.values()
    return sets.to_dict()


def threshold_of(study):
    return settings_of(study.basis.signature).get("threshold")


@st.composite
def cases(draw):
    ids = [f"e{i}" for i in range(draw(st.integers(1, 8)))]
    gold = {key: sorted(draw(st.sets(st.sampled_from(CODES), max_size=4))) for key in ids}
    gold["e0"] = gold["e0"] or ["I10"]
    scored = st.dictionaries(st.sampled_from(CODES), SCORES)
    pred = {key: draw(scored) for key in ids}
    pred["e0"] = pred["e0"] | {"I10": 0.5, "R05.1": 0.25}
    return gold, pred


@given(cases(), st.sampled_from([16, 1 << 21]))
def test_the_measures_are_those_of_trec_eval(case, cells):
    gold, pred = case
    # trec_eval gives a tie to the name that sorts last, so it gets names that sort in reverse.
    name = {code: str(len(CODES) - i) for i, code in enumerate(CODES)}
    cuts = ",".join(map(str, AT))
    judge = pytrec_eval.RelevanceEvaluator(
        {key: {name[code]: 1 for code in codes} for key, codes in gold.items() if codes},
        {"map", "Rprec", f"P.{cuts}", f"recall.{cuts}"},
    )
    theirs = judge.evaluate({k: {name[c]: s for c, s in r.items()} for k, r in pred.items() if r})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(core, "CELLS", cells)
        study = study_of(gold, candidates(pred))
        found = ranks_of(study)
        ours = {"map": found.average_precision, "Rprec": found.r_precision}
    ours |= {f"P_{k}": found.precision_at(k) for k in AT}
    ours |= {f"recall_{k}": found.recall_at(k) for k in AT}
    ids = study.ids.to_pylist()
    for measure, ratio in ours.items():
        expected = [theirs.get(key, {}).get(measure, 0) for key in ids]
        assert ratio.top == pytest.approx(expected)
        assert ratio.bottom.tolist() == [bool(gold[key]) for key in ids]


@given(cases(), st.sampled_from([None, -3, 0, 0.5, math.inf]), st.sampled_from([None, 1, 2, 9]))
def test_cutoffs_keep_what_sorting_by_hand_keeps(case, threshold, top_k):
    gold, pred = case
    found = kept(gold, candidates(pred), threshold=threshold, top_k=top_k)
    for key, row in pred.items():
        best = sorted(row, key=lambda code: (-row[code], code))[:top_k]
        expected = [code for code in best if threshold is None or row[code] >= threshold]
        assert found.get(key, []) == sorted(expected)


def test_by_hand():
    gold = {"a": ["E11.9", "I10", "Z23"], "b": [], "c": ["I10"]}
    pred = {"a": {"I10": 0.9, "R05.9": 0.8, "E11.9": 0.7}, "b": {"I10": 0.2}}
    found = ranks_of(study_of(gold, candidates(pred)))
    scores = found.summary([2, 5])
    assert scores.map == pytest.approx((1 + 2 / 3) / 3 / 2)  # c has no prediction, and scores 0
    assert scores.r_precision == pytest.approx(2 / 3 / 2)
    assert scores.precision_at == pytest.approx({"2": 1 / 2 / 2, "5": 2 / 5 / 2})
    assert scores.recall_at == pytest.approx({"2": 1 / 3 / 2, "5": 2 / 3 / 2})
    assert (scores.auc_micro, scores.auc_macro, scores.without_gold) == (None, None, 1)
    assert notes(found) == {"without_gold": 1}


def test_only_counted_encounters_count():
    gold, pred = {"a": ["I10"], "b": ["I10"]}, {"a": {"I10": 0.9}, "b": {"I10": 0.1, "Z23": 0.2}}
    ratio = ranks_of(study_of(gold, candidates(pred)), np.array([False, True])).average_precision
    assert (ratio.top.tolist(), ratio.bottom.tolist()) == ([0, 0.5], [False, True])


@pytest.mark.parametrize("dotted", ["E11.9", "E119"])
@pytest.mark.parametrize("other", ["E11.65", "E1165"])
def test_a_tie_does_not_depend_on_the_dots(dotted, other):
    path = candidates({"a": {"E119": 0.5, other: 0.5}})
    assert ranks_of(study_of({"a": [dotted]}, path)).average_precision.value == 0.5
    assert kept({"a": [dotted]}, path, top_k=1) == {"a": [other]}


def test_cutoffs_come_after_the_code_list_and_the_level():
    gold, path = {"a": ["I10"]}, candidates({"a": {"E11.9": 0.9, "E11.65": 0.8, "I10": 0.7}})
    assert kept(gold, path, top_k=2, level="category") == {"a": ["E11", "I10"]}
    assert kept(gold, path, top_k=1, codes=["I10", "Z23"]) == {"a": ["I10"]}


@pytest.mark.parametrize(
    ("scores", "typed", "meant"),
    [
        ((0.1, 0.9), 0.5, "0.5"),
        ((0.1, 0.9), 50, "0.5"),
        ((0.1, 0.9), "50%", "0.5"),
        ((0.1, 1.0000001), 50, "0.5"),
        ((-0.2, 0.9), "50%", "0.5"),
        ((-4, 7), 2, "2"),
        ((10, 90), "50%", "50"),
        ((10, 90), 50, "50"),
        ((0.1, 0.9), 0.123456789012, "0.123456789012"),
    ],
)
def test_a_threshold_is_on_the_scale_of_the_scores(scores, typed, meant):
    path = candidates({"a": dict(zip(["Z23", "I10"], scores, strict=True))})
    study = study_of({"a": ["I10"]}, path, threshold=typed)
    assert threshold_of(study) == meant
    assert study.systems["pred"].to_dict() == {"a": ["I10"]}


def test_a_percentage_is_not_taken_for_a_logit():
    path = candidates({"a": {"I10": 0.3, "Z23": -4.0}})
    with pytest.raises(InputError, match=r"logits.*threshold=0\."):
        study_of({"a": ["I10"]}, path, threshold="50%")


def test_ranks_that_are_all_1_are_no_probabilities():
    path = candidates({"a": {"I10": 1}}, column="rank")
    assert kept({"a": ["I10"]}, path, threshold=3, score_column={"pred": "rank"}) == {"a": ["I10"]}


def test_each_system_can_have_its_own_cutoff():
    rows = {"a": {"I10": 0.9, "Z23": 0.4}}
    preds = [candidates(rows, "x.csv"), candidates(rows, "y.csv"), {"a": ["I10"]}]
    study = against_gold({"a": ["I10"]}, preds, (), Settings(threshold={"": 0.5, 3: 0.3}))
    assert [len(sets.keys) for sets in study.systems.values()] == [1, 2, 1]
    assert [ranking.threshold for ranking in study.rankings.values()] == [0.5, 0.3]
    assert threshold_of(study) == "2=0.5,3=0.3"
    assert notes(study.basis)["unranked"] == 1


def test_a_ranking_is_no_set_without_a_cutoff():
    gold, path = {"a": ["I10"]}, candidates({"a": {"I10": 0.9, "Z23": 0.1}})
    assert study_of(gold, path).uncut == {"pred"}
    for load in (
        lambda: against_gold(gold, [path]),
        lambda: against_gold(gold, [gold], [path], uncut=True),
        lambda: between_coders([gold, path]),
    ):
        with pytest.raises(InputError, match="ranking"):
            load()


def test_a_ranking_among_coders_takes_a_cutoff():
    path = candidates({"a": {"I10": 0.9, "Z23": 0.1}})
    study = between_coders([{"a": ["I10"]}, path], Settings(threshold=0.5))
    assert study.seconds[0].to_dict() == {"a": ["I10"]}


def test_a_cutoff_for_all_spares_a_second_coder():
    gold, rows = {"a": ["I10"]}, {"a": {"I10": 0.9, "Z23": 0.1}}
    pred, sure = candidates(rows), candidates(rows, "second.csv", "confidence")
    study = against_gold(gold, [pred], [sure], Settings(threshold=0.5))
    assert study.seconds[0].to_dict() == {"a": ["I10", "Z23"]}
    with pytest.raises(InputError) as refused:
        against_gold(gold, [pred], [pred], Settings(threshold=0.5))
    assert "--threshold second=SCORE" in refused.value.message
    study = against_gold(gold, [pred], [pred], Settings(threshold={"": 0.05, "second": 0.5}))
    assert study.seconds[0].to_dict() == {"a": ["I10"]}


def test_systems_of_one_name_are_runs():
    gold = {"a": ["I10"]}
    study = against_gold(gold, [gold] * 3, names=["X", "Y", "X"], runs=True)
    assert study.runs == {"X": ("X (run 1)", "X (run 2)"), "Y": ("Y",)}
    assert list(study.systems) == ["X (run 1)", "Y", "X (run 2)"]
    with pytest.raises(InputError, match="different names"):
        against_gold(gold, [gold] * 2, names=["X", "X"])


@given(st.lists(st.sampled_from(["gold", "second", "X", "X (run 1)"]), min_size=1, max_size=4))
def test_no_two_codings_share_a_name(names):
    gold, second = write("gold.json", {"a": ["I10"]}), write("second.json", {"a": ["I10"]})
    study = against_gold(gold, [{"a": []}] * len(names), [second], names=names, runs=True)
    assert len({*study.humans, *study.systems}) == len(names) + 2
    assert list(study.runs) == list(dict.fromkeys(names))


def test_a_coder_called_pred_is_no_system():
    path = write("all.csv", "id,coder,code\n1,pred,I10\n1,ann,I10\n")
    study = between_coders([path], by_coder=True)
    assert (set(study.humans), study.systems, study.runs) == ({"ann", "pred"}, {}, {})


def test_scores_by_frequency_in_training():
    gold = {"a": ["I10", "E11.9"], "b": ["I10", "Z23"]}
    pred = {"a": ["I10", "E11.9"], "b": ["R05.9", "E11.9"]}
    train = {f"t{i}": ["I10", *["e119"] * (i < 5), "J06.9"] for i in range(6)}
    study = against_gold(gold, [pred], train=train)
    bands = by_frequency(tallies(study.gold, study.systems["pred"])[1], study.training)
    assert [(band.name, band.codes, band.gold) for band in bands] == [
        ("unseen", 2, 1),
        ("1-5", 1, 1),
        ("6-50", 1, 2),
    ]
    assert [band.micro.precision for band in bands] == [0, 0.5, 1]
    assert [band.macro.recall for band in bands] == [0, 1, 0.5]


def test_training_counts_encounters_at_the_level():
    train = {"t1": ["E11.9", "E11.65"], "t2": ["E11.42"]}
    gold = {"a": ["E11.9"]}
    study = against_gold(gold, [gold], (), Settings(level="category"), train=train)
    assert dict(zip(study.gold.codes, study.training.tolist(), strict=True)) == {"E11": 2}


def test_a_wrong_training_set_is_told():
    gold = {"a": ["I10"], "b": ["Z23"]}
    assert notes(against_gold(gold, [gold], train=gold).basis) == {"trained_on_test": 2}
    with pytest.raises(InputError, match="none of gold's codes"):
        against_gold(gold, [gold], train={"t": ["E11.9"]})


def test_a_codiesp_run_in_the_order_of_its_rows(reference):
    paths = [reference / "codiesp" / f"{n}.tsv" for n in ("testD", "predictions_tree_search_gpt35")]
    gold, run = {}, {}
    for found, path in zip((gold, run), paths, strict=True):
        for place, line in enumerate(path.read_text().splitlines()):
            key, code = line.split("\t")
            found.setdefault(key, {}).setdefault(code.lower(), 1 if found is gold else -place)
    theirs = pytrec_eval.RelevanceEvaluator(gold, {"map", "Rprec", "P.5"}).evaluate(run).values()
    expected = [sum(each[name] for each in theirs) / len(gold) for name in ("map", "Rprec", "P_5")]
    ours = stylecode.score(*paths, ranked=True).ranking
    assert [ours.map, ours.r_precision, ours.precision_at["5"]] == pytest.approx(expected)
