import random

import pytest
from conftest import codings, notes, refusal, run, run_json, said, write
from hypothesis import given
from nltk.metrics import AnnotationTask, jaccard_distance, masi_distance
from pytest import approx

from stylecode import agree, ceiling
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


COMMON = ["I10", "E11.9", "J06.9", "M54.50", "F41.1", "K21.9"]


def team(extra=lambda i: [], n=60):
    return {str(i): [COMMON[i % 6], *extra(i)] for i in range(n)}


def test_a_repeated_substitution_is_systematic():
    """Each of the two codes is disputed 20 times, always one way: T = 20 + 20."""
    a, b = (team(lambda i, c=code: [c] * (i < 20)) for code in ("K59.00", "K59.09"))
    files = write("a.json", a), write("b.json", b)
    found = run_json("agree", *files)["pairs"][0]["systematic"]
    assert (found["statistic"], found["significant"]) == (40, True)
    assert found["codes"][0] == {"code": "K59.00", "only_a": 20, "only_b": 0, "both": 0}
    assert "repeated error" in said("agree", *files)


def test_one_code_that_only_one_coder_uses_is_systematic():
    assert agree(team(), team(lambda i: ["Z23"] * (i % 2))).pairs[0].systematic.significant


def test_random_omission_is_not_systematic():
    rng = random.Random(0)
    full = {str(i): rng.sample(COMMON, 4) for i in range(500)}
    careless = {key: [c for c in own if rng.random() < 0.6] for key, own in full.items()}
    files = write("a.json", full), write("b.json", careless)
    assert not agree(*files).pairs[0].systematic.significant
    assert "no evidence that there is none" in said("agree", *files)


def test_one_patient_is_not_again_and_again():
    def table(name, code):
        rows = (f"e{i},p{i // 20},I10;{code if i < 20 else 'Z23'}\n" for i in range(60))
        return write(name, "encounter_id,patient_id,codes\n" + "".join(rows))

    files = table("a.csv", "K59.00"), table("b.csv", "K59.09")
    result, unclustered = agree(*files), agree(*files, cluster="none")
    assert (result.pairs[0].systematic.p_value, result.clusters.count) == (1, 3)
    assert unclustered.pairs[0].systematic.significant
    assert result.intervals["f1"].low < unclustered.intervals["f1"].low
    assert ceiling(*files).interval == result.intervals["ceiling"]


def test_order_changes_no_p_value():
    rng = random.Random(1)
    a, b = (
        {str(i): rng.choices(COMMON, [1, 1, 1, 1, 1, w], k=2) for i in range(80)} for w in (1, 2)
    )
    p_value = agree(a, b).pairs[0].systematic.p_value
    assert 0.01 < p_value < 0.99
    assert agree(dict(reversed(b.items())), a).pairs[0].systematic.p_value == p_value


def test_pairs_are_corrected_for():
    a, b = (team(lambda i, c=code: [c] * (i < 6)) for code in ("K59.00", "K59.09"))
    alone = agree(a, b).pairs[0].systematic.p_value
    assert alone == approx(2 / 64, abs=0.01)
    assert agree(a, b, a).pairs[0].systematic.p_value == approx(3 * alone)


def test_each_of_three_coders_has_a_line():
    usual, odd = team(lambda i: ["R05.9"] * (i < 30)), team(lambda i: ["Z23"] * (i < 30))
    files = write("a.json", usual), write("b.json", usual), write("c.json", odd)
    a, _, c = agree(*files).by_coder
    assert (a.jaccard, c.jaccard, c.others_jaccard) == approx((5 / 6, 2 / 3, 1))
    assert (a.stands_out, c.stands_out) == (False, True)
    assert (c.gives_more, c.gives_less) == (("Z23",), ("R05.9",))
    text = said("agree", *files)
    assert "beyond chance: c." in text
    assert "ceiling" not in text


def test_coders_who_take_turns_may_differ_by_case_mix():
    rows = (
        f"{i},{coder},{'Z23' if coder == 'C' else 'I10'}\n"
        for i in range(60)
        for coder in ("AB", "BC", "CA")[i % 3]
    )
    table = write("all.csv", "id,coder,code\n" + "".join(rows))
    assert [(c.stands_out, c.same_encounters) for c in agree(table).by_coder] == [
        (False, False),
        (False, False),
        (True, False),
    ]
    assert "case mix" in said("agree", table)


def test_coders_who_never_meet_are_not_tested():
    result = agree({"1": "I10", "2": "I10"}, {"1": "I10"}, {"2": "Z23"})
    assert (result.pairs[2].encounters, result.pairs[2].systematic.p_value) == (0, None)
    assert result.by_coder[0].p_value is None


@pytest.mark.parametrize("command", ["agree", "ceiling"])
def test_beyond_chance_fails_only_a_whole_interval(command):
    files = write("a.json", team(n=10)), write("b.json", team(lambda i: ["Z23"] * (i < 4), 10))
    assert "95% interval" in run(command, *files, "--fail-under", 90, status=1).stderr
    run(command, *files, "--fail-under", 90, "--beyond-chance")
    run(command, *files, "--fail-under", 99.9, "--beyond-chance", status=1)


def test_the_two_aci_teams_differ_systematically(reference):
    result = agree(reference / "aci-y" / "code_test.csv", reference / "aci-m" / "codes.csv")
    found = result.pairs[0].systematic
    assert found.statistic == approx(92.6667, abs=1e-4)
    assert found.p_value == approx(0.013, abs=0.005)


def test_a_column_for_each_coder():
    table = write("all.csv", "id,coder_a,coder_b\n1,I10,I10\n2,Z23,R05.9\n")
    result = agree(table)
    assert (len(result.coders), result.jaccard) == (2, 0.5)
