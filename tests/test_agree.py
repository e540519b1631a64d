import random

import pytest
from conftest import codings, notes, refusal, run_json, write
from hypothesis import given
from nltk.metrics import AnnotationTask, jaccard_distance, masi_distance
from pytest import approx

from stylecode import agree, describe
from stylecode.measures import alpha


@pytest.mark.parametrize(
    ("ours", "theirs"), [("masi", masi_distance), ("jaccard", jaccard_distance)]
)
@given(codings(3, min_size=3))
def test_alpha_matches_nltk(ours, theirs, three):
    """An empty set stands for an encounter that the coder did not see: NLTK cannot take one."""
    three = [{"x": {"I10"}, "y": {"J06.9"}, **{k: v for k, v in c.items() if v}} for c in three]
    data = [(i, key, frozenset(own)) for i, each in enumerate(three) for key, own in each.items()]
    assert agree(*three, distance=ours).alpha == approx(
        AnnotationTask(data, theirs).alpha(), abs=1e-9
    )


def random_teams(n):
    rng = random.Random(0)
    codes = [f"A{i:02}.{j}" for i in range(20) for j in range(5)]
    a = {str(i): ["I10"] if i % 2 else rng.sample(codes, 4) for i in range(n)}
    return a, {key: [*own[:3], *rng.sample(codes, rng.randrange(2))] for key, own in a.items()}


def test_alpha_matches_nltk_over_several_tiles(monkeypatch):
    monkeypatch.setattr(alpha, "_TILE", 16)
    teams = random_teams(200)
    data = [(i, key, frozenset(own)) for i, team in enumerate(teams) for key, own in team.items()]
    assert agree(*teams).alpha == approx(AnnotationTask(data, masi_distance).alpha(), abs=1e-9)


def test_sampled_alpha_is_labelled_and_right_to_the_printed_digit(monkeypatch):
    teams = random_teams(3000)
    exact = agree(*teams)
    monkeypatch.setattr(alpha, "EXACT_UP_TO", 100)
    sampled = agree(*teams)
    assert (exact.alpha_sampled, sampled.alpha_sampled) == (False, True)
    assert "alpha_sampled" in notes(sampled)
    assert sampled.alpha == approx(exact.alpha, abs=2.5e-4)


def test_empty_sets_and_constant_data():
    # Of the 12 ordered pairs among {}, {}, {I10}, {}, 6 differ; within encounters, 2 of 4 do.
    assert agree({"a": [], "b": "I10"}, {"a": [], "b": []}).alpha == approx(1 - (2 / 4) / (6 / 12))
    for same in ({"a": [], "b": []}, {"a": "I10", "b": "I10"}):
        result = agree(same, same)
        assert (result.jaccard, result.pooled_jaccard, result.alpha) == (1, 1, None)


def test_an_unseen_encounter_is_missing_not_empty():
    table = "item,coder,code\n1,A,I10\n1,B,I10\n1,C,R05.9\n2,A,I10\n2,B,\n3,C,I10\n"
    result = run_json("agree", write("all.csv", table))
    assert (result["encounters"], result["jaccard"]) == (2, approx((1 / 3 + 0) / 2))
    assert [(p["a"], p["b"], p["encounters"], p["jaccard"]) for p in result["pairs"]] == [
        ("A", "B", 2, 0.5),
        ("A", "C", 1, 0),
        ("B", "C", 1, 0),
    ]
    assert result["most_disputed"][0] == {"code": "I10", "disputed": 3, "agreed": 1}
    assert (result["identical"], result["disjoint"], result["pooled_jaccard"]) == (0, 1, 1 / 6)


def test_one_file_needs_a_coder_column():
    assert "coder" in refusal("agree", write("a.csv", "id,code\n1,I10\n"))


def test_describe_counts_kinds():
    coding = {"1": "R05.9 Z23 W19.XXXA E11", "2": "I10 99213"}
    measures = describe(coding).codings[0].measures
    assert {name: (each.count, each.of) for name, each in measures.items()} == {
        "codes_per_encounter": (6, 2),
        "symptom": (1, 5),
        "status": (1, 5),
        "external_cause": (1, 5),
        "unspecified": (2, 5),
        "non_billable": (1, 5),
    }


def test_describe_marks_a_habit_and_not_a_small_sample():
    plain = {str(i): ["I10"] for i in range(30)}
    result = describe(plain, {key: ["I10", "Z23"] for key in plain})
    assert {d.measure for d in result.differences if d.significant} == {
        "codes_per_encounter",
        "status",
    }
    large = {f"x{i}": ["Z23" if i % 20 == 0 else "I10"] for i in range(1000)}
    assert not any(
        d.significant for d in describe(dict(list(plain.items())[:12]), large).differences
    )
