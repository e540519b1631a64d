import numpy as np
import pytest
from pytest import approx
from scipy import stats

from stylecode.measures import statistics


def scores(rng, n):
    """The F1 of encounters with about two codes: mostly 0, 1/2, 2/3 or 1. Its mean is 0.5833."""
    return rng.choice([0, 1 / 2, 2 / 3, 1], n, p=[0.25, 0.2, 0.2, 0.35])


@pytest.mark.parametrize("paired", [False, True])
def test_intervals_cover_about_95_percent_at_110_encounters(paired, monkeypatch):
    monkeypatch.setattr(statistics, "DRAWS", 1_999)
    rng, truth = np.random.default_rng(1), 0 if paired else 0.1 + 0.4 / 3 + 0.35
    found = [statistics.interval(scores(rng, 110) - paired * scores(rng, 110)) for _ in range(2000)]
    assert 0.93 <= np.mean([each.low <= truth <= each.high for each in found]) <= 0.97


def test_equal_systems_are_seldom_called_different(monkeypatch):
    monkeypatch.setattr(statistics, "DRAWS", 1_999)
    rng = np.random.default_rng(2)
    gaps = [scores(rng, 110) - scores(rng, 110) for _ in range(2000)]
    p = np.array([statistics.p_value(each.sum(), statistics.flipped_sums(each)) for each in gaps])
    assert 0.03 <= np.mean(p < 0.05) <= 0.06


@pytest.mark.parametrize("n", [60, 2_500])
def test_intervals_match_scipy(n):
    rng = np.random.default_rng(3)
    top, bottom = scores(rng, n), 1 + scores(rng, n)
    options = {"method": "percentile", "paired": True, "batch": 500, "random_state": 0}
    for ours, statistic in (
        (statistics.interval(top), lambda a, _, axis: a.mean(axis)),
        (statistics.interval(top, bottom), lambda a, b, axis: a.sum(axis) / b.sum(axis)),
    ):
        theirs = stats.bootstrap((top, bottom), statistic, **options).confidence_interval
        assert (ours.low, ours.high) == approx(theirs, abs=0.04 / n**0.5)


def test_the_sign_flip_test_matches_exact_counts():
    """Five equal gaps of one sign: 2 of 32 flips are as extreme. 9,000 gaps: a binomial test."""
    few = np.array([0.5] * 5 + [0] * 20)
    assert statistics.p_value(2.5, statistics.flipped_sums(few)) == approx(2 / 32, abs=0.006)
    many = np.array([1.0] * 4580 + [-1.0] * 4420)
    expected = stats.binomtest(4580, 9000).pvalue
    assert statistics.p_value(160, statistics.flipped_sums(many)) == approx(expected, abs=0.01)


def test_the_shuffle_test_matches_an_exact_count():
    """Both ones among 2 drawn of 6: 1 of 15 draws."""
    null = statistics.shuffled_sums(np.array([1.0, 1, 0, 0, 0, 0]), 2)
    assert statistics.p_value(2 - 2 / 3, null) == approx(1 / 15, abs=0.006)


def test_holm():
    assert statistics.holm([0.04, 0.01, 0.03, 0.6]) == approx([0.09, 0.04, 0.09, 0.6])
