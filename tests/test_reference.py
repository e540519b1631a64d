"""Other people's annotations, against figures that their authors published or that were computed
with plain Python sets, scikit-learn, SciPy or NLTK."""

import csv

import pytest
from conftest import notes, refusal, said
from pytest import approx

import stylecode


def near(value):
    return approx(value, abs=1e-6)


@pytest.fixture
def y(reference):
    return reference / "aci-y" / "code_test.csv"


@pytest.fixture
def m(reference):
    return reference / "aci-m" / "codes.csv"


@pytest.fixture
def g(reference):
    return reference / "aci-predictions" / "gpt-5-mini.jsonl"


@pytest.fixture
def codiesp(reference):
    folder = reference / "codiesp"
    return folder / "testD.tsv", folder / "predictions_tree_search_gpt35.tsv"


def sets(path, key, code):
    found = {}
    for row in csv.DictReader(path.read_text().splitlines()):
        found.setdefault(row[key], set()).add(row[code])
    return found


def test_score(y, g):
    result = stylecode.score(y, g)
    assert (result.encounters, *vars(result.counts).values()) == (120, 157, 107, 90)
    assert (result.sample.f1, result.sample.jaccard) == near((0.574237, 0.506237))
    assert (result.interval.low, result.interval.high) == approx((0.506, 0.642), abs=0.01)
    micro = result.micro
    assert (micro.precision, micro.recall, micro.f1) == approx((0.595, 0.636, 0.614), abs=5e-4)
    assert stylecode.score(y, g, level="category").sample.f1 == near(0.812219)


def test_the_two_teams(y, m):
    result = stylecode.agree(y, m)
    assert (result.encounters, result.identical, result.disjoint) == (117, 71, 17)
    assert (result.jaccard, result.f1, result.ceiling) == near((0.725865, 0.763289, 0.841161))
    assert result.alpha == near(0.655188)
    assert stylecode.agree(y, m, distance="jaccard").alpha == near(0.714634)
    coarse = stylecode.agree(y, m, level="category")
    assert (coarse.jaccard, coarse.f1) == near((0.864143, 0.892125))
    bounds = stylecode.ceiling(y, m)
    assert (bounds.floor, bounds.measured_f1, bounds.ceiling) == near(
        (0.725865, 0.763289, 0.841161)
    )
    counts = stylecode.score(y, m, shared=True).counts
    assert (counts.tp + counts.fn, counts.tp + counts.fp) == (242, 241)


@pytest.mark.parametrize(
    ("split", "figures"), [("valid", (20, 0.661667)), ("train.partial", (51, 0.439869))]
)
def test_the_teams_agree_less_on_the_other_splits(reference, m, split, figures):
    result = stylecode.agree(reference / "aci-y" / f"code_{split}.csv", m)
    assert (result.encounters, result.jaccard) == near(figures)


def test_the_human_scale(y, g, m):
    second = stylecode.score(y, g, second=m).second
    assert (second.encounters, second.system_f1, second.f1) == near((117, 0.571867, 0.763289))
    assert stylecode.score(m, g, shared=True).sample.f1 == near(0.548236)
    text = said("score", y, g, "--second", m)
    assert all(part in text for part in ("57.4", "117", "76.3"))


def test_beside_the_humans(y, g, m):
    humans = stylecode.score(y, g, second=m).humans
    assert (humans.f1, humans.system_f1, humans.gap) == near((0.763289, 0.560051, 0.203237))
    assert (humans.interval.low, humans.interval.high) == approx((0.13, 0.28), abs=0.01)
    assert (humans.coders, humans.encounters, humans.verdict) == (2, 117, "behind")


def test_the_teams_differ_systematically(y, m):
    (pair,) = stylecode.agree(y, m).pairs
    assert pair.systematic.statistic == approx(92.6667, abs=1e-4)
    assert pair.systematic.p_value == approx(0.013, abs=0.005)


def test_planning(y, g, m):
    """The figures are from plain standard deviations. The made-up encounters add a few."""
    for options, plain in (
        ({"within": 5}, 228),
        ({"within": 5, "second": m}, 251),
        ({"detect": 10, "second": m}, 128),
    ):
        assert plain - 2 <= stylecode.plan(y, g, **options).encounters <= plain * 1.12


def test_team_against_model(y, g, m):
    (pair,) = stylecode.compare(y, m, g, shared=True).pairs
    assert pair.difference == near(0.191422)
    assert (pair.interval.low, pair.interval.high) == approx((0.108, 0.271), abs=0.01)
    assert pair.p_value < 0.001


def test_the_itemised_loss(y, g, m):
    alone, beside = stylecode.explain(y, g), stylecode.explain(y, g, second=m)
    assert (alone.loss, alone.causes["near_miss"]) == near((0.425763, 0.228916))
    causes = [beside.causes[c] for c in ("contested_extra", "contested_missed", "near_miss")]
    assert [beside.loss, *causes] == near([0.428133, 0.023139, 0.048078, 0.194200])
    teams = stylecode.explain(y, m, shared=True)
    assert (teams.loss, teams.causes["near_miss"]) == near((0.236711, 0.125499))


def test_miscodes_are_not_shown_as_style(y, m):
    """A made-up audit rejects every code that only the second team has."""
    ours, theirs = sets(y, "Document ID", "ICD10"), sets(m, "encounter_id", "code")
    audit = [
        {"id": key, "code": code, "verdict": code in ours[key]}
        for key in ours.keys() & theirs.keys()
        for code in ours[key] | theirs[key]
    ]
    result = stylecode.split(y, m, audit=audit)
    assert (result.disputed.rejected, result.disputed.codes) == (52, 105)
    assert (result.jaccard_after, result.error_share) == near((0.759829, 0.123896))
    assert result.parts.error == near(0.484931)


def test_drift_between_splits(reference, y):
    result = stylecode.describe(reference / "aci-y" / "code_train.partial.csv", y)
    found = [coding.measures["external_cause"] for coding in result.codings]
    assert [(each.count, each.of) for each in found] == [(19, 113), (0, 247)]
    assert [each.measure for each in result.differences if each.significant] == ["external_cause"]


def test_codiesp(codiesp):
    result = stylecode.score(*codiesp)
    assert (result.encounters, *vars(result.counts).values()) == (250, 633, 3028, 2209)
    figures = result.sample.f1, result.micro.f1, result.macro.f1
    assert figures == near((0.172441, 0.194679, 0.086747))
    assert stylecode.score(*codiesp, macro_over="gold").macro.f1 == near(0.171292)


def test_codiesp_on_the_published_code_list(reference, codiesp):
    result = stylecode.score(*codiesp, codes=reference / "codiesp" / "icd10cm-fy2021-leaves.txt")
    micro = result.micro
    assert (micro.precision, micro.recall, micro.f1) == approx((0.173, 0.241, 0.201), abs=5e-4)
    assert "unlisted_codes" in notes(result)


def test_codiesp_ids_that_end_in_txt_are_shown(reference, codiesp):
    folder = reference / "codiesp"
    assert "-1.txt'" in refusal("score", codiesp[0], folder / "predictions_gpt_35.json")


def test_krippendorffs_example(reference):
    result = stylecode.agree(reference / "agreement" / "krippendorff_4x12.csv")
    assert result.alpha == near(0.743421)
