import pytest
from conftest import A, X, codings, refusal, run, run_json, write
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from stylecode import pool, score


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
        'Test set,n,F1\nA,"1,000",50\nB,"3,000",0.9\nTotal,"4,000",\n',
        "Results\nsite;Encounters;Sample F1\nA;1000;50%\nB;3000;0,9 %\n",
        "A\t1000\t50\nB\t3000\t0.9\n",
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
