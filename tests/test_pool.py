from functools import cache
from itertools import combinations

import numpy as np
import pytest
from conftest import A, X, codings, notes, refusal, run, run_json, write
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from stylecode import InputError, pool, score
from stylecode.analysis.pool import Part, pooled_interval
from stylecode.core.arrays import texts
from stylecode.core.sketch import overlap, sketch


@given(codings(2, min_size=3), st.integers(2, 3))
def test_pooling_the_shards_equals_scoring_the_whole(pair, count):
    shards = [[dict(list(side.items())[i::count]) for side in pair] for i in range(count)]
    pooled, whole = pool(*(score(*shard) for shard in shards)), score(*pair)
    assert pooled.encounters == whole.encounters
    assert (pooled.mean, pooled.micro_f1) == approx((whole.sample.f1, whole.micro.f1))


@pytest.mark.parametrize(
    "table",
    [
        "name,encounters,score\nA,1000,0.5\nB,3000,0.009\n",
        'Test set,n,F1\nA,"1,000",50\nB,"3,000",0.9%\nTotal,"4,000",\n',
        "Results\nsite;Encounters;Sample F1\nA;1000;50%\nB;3000;0,9 %\n",
        "A\t1000\t50\nB\t3000\t0.9%\n",
    ],
)
def test_a_table_has_one_scale(table):
    result = run_json("pool", write("sets", table))
    assert (result["encounters"], result["mean"]) == (4000, approx((500 + 27) / 4000))
    assert [each["name"] for each in result["sets"]] == ["A", "B"]


def test_a_missing_set_leaves_the_pool_undefined():
    assert pool(write("sets", "name,encounters,score\nA,1,50\nB,1,\n")).mean is None


def test_refusals():
    run("score", A, X, "-o", "a.json")
    run("score", A, X, "-o", "b.json", "--level", "category")
    run("ceiling", 0.73, "-o", "c.json")
    assert "level:category" in refusal("pool", "a.json", "b.json")
    assert "2 times" in refusal("pool", "a.json", "a.json")
    assert "not a result of" in refusal("pool", "a.json", "c.json")
    assert "line 2" in refusal("pool", write("sets", "name,encounters,score\nA,-3,50\n"))


@pytest.mark.parametrize("name", ["Totals", "All sites", "Overall (weighted)", ""])
def test_a_summary_row_is_no_test_set(name):
    result = pool(write("t.csv", f"Site,Charts,F1\nAll Saints,100,50\nB,300,70\n{name},400,60\n"))
    assert (result.encounters, result.mean) == (400, approx(0.65))


def test_shards_of_predictions_against_all_of_gold_are_refused():
    gold = {f"e{i}": "I10" for i in range(20)}
    halves = [score(gold, dict(list(gold.items())[i::2])) for i in (0, 1)]
    with pytest.raises(ValueError, match="Shard gold too"):
        pool(*halves)


@pytest.mark.parametrize("metric", ["micro_recall", "exact_match", "sample_jaccard"])
@given(codings(2, min_size=4))
def test_any_sum_over_encounters_pools(metric, pair):
    pair = [{key: own | {"A00.9"} for key, own in side.items()} for side in pair]
    shards = [[dict(list(side.items())[i::2]) for side in pair] for i in range(2)]
    whole = score(*pair, metric=metric).metric.value
    assert pool(*(score(*shard, metric=metric) for shard in shards)).mean == approx(whole)
    assert pool(*(score(*shard) for shard in shards), metric=metric).mean == approx(whole)


def test_rankings_pool_by_the_encounters_that_have_gold_codes():
    first = score({"1": "I10", "2": []}, {"1": {"I10": 0.9}, "2": {"I10": 0.9}})
    second = score({"3": "I10"}, {"3": {"Z23": 0.9, "I10": 0.1}})
    result = pool(first, second)
    assert (result.metric, result.mean) == ("map", 0.75)


def test_measures_that_do_not_pool():
    results = (
        score({"1": "I10"}, {"1": "I10"}),
        score({"2": "I10"}, {"2": "I10"}, metric="micro_f1"),
    )
    for metric, words in (
        (None, "lead with"),
        ("macro_f1", "does not pool"),
        ("map", "has no map"),
    ):
        with pytest.raises(ValueError, match=words):
            pool(*results, metric=metric)


def test_a_threshold_pools_however_it_was_typed():
    results = [
        score({key: "I10"}, {key: {"I10": 0.9, "Z23": 0.1}}, threshold=typed).to_dict()
        for key, typed in enumerate((0.5, "50%", 50))
    ]
    results[2]["signature"] = "stylecode:0.1.0|level:code|codes:all|encounters:gold|threshold:50"
    assert pool(*results).mean == 1


def shard(start, right):
    keys = [f"e{start + i}" for i in range(len(right))]
    answers = {key: "I10" if is_right else "Z23" for key, is_right in zip(keys, right, strict=True)}
    return score(dict.fromkeys(keys, "I10"), answers)


def test_sets_that_share_encounters_are_told_and_narrow_no_interval():
    right = [i % 2 for i in range(200)]
    alone, apart = shard(0, right), pool(shard(0, right), shard(200, right))
    assert not apart.overlapping
    assert apart.interval.high - 0.5 == approx(1.96 * 0.5 / 400**0.5, abs=0.001)
    twice = pool(alone, shard(0, right))
    assert "shared_encounters" in notes(twice)
    assert vars(twice.interval) == approx(vars(alone.interval))
    assert pool(alone, shard(150, right)).overlapping == (("set 1", "set 2"),)


def test_a_sketch_rarely_sees_an_overlap_that_is_not_there():
    sketches = [sketch(texts([f"visit-number-{i}-{j}" for j in range(300)])) for i in range(60)]
    assert sum(overlap(a, b) for a, b in combinations(sketches, 2)) <= 0.003 * 60 * 59 / 2


@pytest.mark.parametrize("truth", [0.57, 0.98])
@pytest.mark.parametrize("sizes", [(5, 5), (10,) * 20, (30, 100)])
def test_the_pooled_interval_holds_the_truth(truth, sizes):
    rng, held = np.random.default_rng(0), 0
    stored = cache(lambda size, hits: shard(0, np.arange(size) < hits).metric)
    for _ in range(1000):
        found = [stored(size, rng.binomial(size, truth)) for size in sizes]
        parts = [
            Part(
                str(i),
                each.encounters,
                each.value,
                each.out_of,
                each.encounters,
                each.standard_error,
            )
            for i, each in enumerate(found)
        ]
        interval = pooled_interval(parts, ())
        held += interval.low <= truth <= interval.high
    assert held >= 930


TRUE = np.array([[1, 0, 1], [0, 1, 0], [0, 0, 0], [1, 0, 0]])
PROBABLE = np.array([[0.9, 0.8, 0.7], [0.1, 0.6, 0.2], [0.3, 0.2, 0.1], [0.4, 0.6, 0.1]])


def scored(rows, scale=1, **options):
    return score(TRUE[rows], scale * PROBABLE[rows], **options)


def test_a_ranking_pools_under_any_headline_and_any_cut_offs():
    shards = [scored([0], top_k=1), scored([1, 2, 3], threshold=0.5)]
    pooled = pool(shards, metric="map")
    assert (pooled.encounters, pooled.mean) == (3, approx(((1 + 2 / 3) / 2 + 1 + 1 / 2) / 3))
    assert pooled.micro_f1 is None
    assert pool(*shards, metric="p@5").mean == approx(4 / 15)


def test_cut_offs_pool_however_they_were_typed():
    assert pool(scored([0], top_k={"pred": 1}), scored([1], top_k="01")).micro_f1 == 4 / 5
    assert pool(scored([0], threshold="50%"), scored([1], 100, threshold="50%")).micro_f1 == 6 / 7
    with pytest.raises(InputError, match=r"threshold:0\.5 and set 2 has threshold:60"):
        pool(scored([0], threshold="50%"), scored([1], 100, threshold="60%"))


def test_row_numbers_are_no_shared_encounters():
    first = scored([0, 1], top_k=1)
    assert not pool(first, scored([2, 3], top_k=1)).overlapping
    assert pool(first, scored([0, 1], 2, top_k=1)).overlapping


def test_the_first_release_took_the_best_codes_before_the_level():
    def stored(level):
        result = score({"a": ["I10"]}, {"a": {"I10": 0.9}}, top_k=1, level=level).to_dict()
        old = f"stylecode:0.1.0|level:{level}|codes:all|encounters:gold|top_k:1"
        return result | {"signature": old}, result

    assert pool(*stored("code")).mean == 1
    with pytest.raises(InputError, match="before the code list and the level"):
        pool(*stored("category"))


def test_a_ranking_pools_under_a_code_list():
    options = {"labels": ["I10", "E11.9", "Z23"], "codes": ["I10", "Z23"], "threshold": 0.5}
    pooled = pool(scored([0, 1, 2], **options), scored([3], **options), metric="p@5")
    assert (pooled.encounters, pooled.mean) == (2, approx(3 / 10))


def test_patients_ids_are_not_even_hashed_into_a_result():
    visits = write("visits.csv", "mrn,code\n7001234,I10\n")
    assert score(visits, visits).sketch == ""
