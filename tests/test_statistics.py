import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from stylecode.core.interval import Interval
from stylecode.measures import groups, statistics
from stylecode.measures.statistics import Ratio, estimate, paired_p_value


def scores(n, seed=0):
    return np.random.default_rng(seed).choice([0, 0.4, 1 / 2, 2 / 3, 1], n)


@pytest.mark.parametrize("n", [0, 10, 501, 200_000])
def test_sums_are_exact_in_any_order(n):
    rng = np.random.default_rng(n)
    values, group = rng.normal(size=n) * 10.0 ** rng.integers(-3, 4, n), rng.integers(3, size=n)
    order = rng.permutation(n)
    assert statistics.total(values) == statistics.total(values[order])
    assert statistics.total(values) == approx(math.fsum(values), rel=1e-15)
    sums = statistics.totals(values, group, 4).tolist()
    assert sums == statistics.totals(values[order], group[order], 4).tolist()
    assert sums == approx([math.fsum(values[group == i]) for i in range(4)], rel=1e-15)


@pytest.mark.parametrize("paired", [False, True])
def test_the_interval_is_the_normal_one_with_two_made_up_encounters(paired):
    a, b = scores(60), scores(60, 1)
    ratio = Ratio.mean(a) - Ratio.mean(b) if paired else Ratio.mean(a)
    padded = np.append(a - b, [-1, 1]) if paired else np.append(a, [0, 1])
    found = estimate(ratio, None)
    assert found.error == approx(stats.sem(padded))
    ends = stats.norm.interval(0.95, padded.mean(), stats.sem(padded))
    assert (found.interval.low, found.interval.high) == approx(ends)


def test_a_ratio_of_sums_matches_the_bootstrap_on_many_encounters():
    top, bottom = scores(2_000), 1 + scores(2_000, 1)
    options = {"method": "percentile", "paired": True, "n_resamples": 2_000, "random_state": 0}
    theirs = stats.bootstrap((top, bottom), lambda a, b, axis: a.sum(axis) / b.sum(axis), **options)
    ours = statistics.interval(Ratio(top, bottom), None)
    assert (ours.low, ours.high) == approx(theirs.confidence_interval, abs=0.001)


def test_five_perfect_encounters_and_one_leave_doubt():
    """With 0 and 1 added to five ones, the mean is 6/7 and its standard error 1/7."""
    found = statistics.interval(Ratio.mean(np.ones(5)), None)
    assert (found.low, found.high) == approx(((6 - 1.959964) / 7, 1))
    assert statistics.interval(Ratio.mean(np.ones(1)), None).low < 0.05
    assert estimate(Ratio(np.zeros(3), np.zeros(3)), None).interval == Interval()


def test_repeats_of_a_patient_add_nothing():
    values, patient = scores(20) - 0.2, np.repeat(np.arange(20), 5)
    once, repeated = Ratio.mean(values), Ratio.mean(values[patient])
    assert estimate(repeated, patient).error == approx(estimate(once, None).error)
    assert paired_p_value(repeated, patient) == approx(paired_p_value(once, None))


def test_a_count_has_an_open_scale():
    found = statistics.interval(Ratio(np.full(30, 7), np.ones(30, bool), (0, math.inf)), None)
    assert 6 < found.low < 7 < found.high < 8


@given(st.lists(st.sampled_from([-1, -2 / 3, -0.5, 0, 1 / 3, 0.4, 0.5, 1]), min_size=1, max_size=9))
def test_the_sign_flip_test_counts_every_flip(gaps):
    sums = np.array(list(product([-1, 1], repeat=len(gaps)))) @ gaps
    expected = np.mean(np.abs(sums) >= abs(sum(gaps)) - 1e-9)
    assert paired_p_value(Ratio.mean(np.array(gaps)), None) == approx(expected)


@pytest.mark.parametrize(("wins", "losses"), [(40, 0), (530, 470), (4_580, 4_420)])
def test_equal_gaps_make_it_the_sign_test(wins, losses):
    found = paired_p_value(Ratio.mean(np.repeat([1.0, -1], [wins, losses])), None)
    expected = stats.binomtest(wins, wins + losses).pvalue
    assert found == approx(expected, rel=1e-9 if wins < 1_000 else 0.03)


def test_encounters_where_two_ratios_are_alike_are_no_evidence():
    """One encounter differs, and either of its two signs is as extreme."""
    whole = np.full(30, 4)
    worse = Ratio(np.append(whole[1:], 2), np.append(whole[1:], 6))
    assert paired_p_value(Ratio(whole, whole) - worse, None) == 1


def test_a_drawn_p_value_counts_ties_and_goes_past_its_draws():
    rng = np.random.default_rng(0)
    assert statistics.drawn_p_value(1, np.ones, 1) == 1
    found = [statistics.drawn_p_value(x, lambda n: rng.chisquare(4, n), 1) for x in (9.488, 80)]
    assert found[0] == approx(0.05, abs=0.01)
    assert stats.chi2.sf(80, 4) < found[1] < 1e-6


def test_holm():
    assert statistics.holm([0.04, 0.01, 0.03, 0.6]) == approx([0.09, 0.04, 0.09, 0.6])


@pytest.mark.parametrize("clusters", [None, np.arange(90) // 4])
def test_a_group_has_the_estimate_of_its_encounters(clusters):
    ratio, group = Ratio(scores(90), 1 + scores(90, 1)), np.arange(90) % 3
    for i, found in enumerate(groups.by_group(ratio, group, 4, clusters)):
        alone = estimate(ratio.on(group == i), clusters)
        assert (found.value, found.interval.low) == approx((alone.value, alone.interval.low))
    assert found.value is None


@pytest.mark.parametrize(("n", "count"), [(300, 3), (3_000, 2), (3_000, 6)])
def test_groups_differ_about_as_by_analysis_of_variance(n, count):
    group = np.arange(n) % count
    values = scores(n) + (group == 0) * 2 / n**0.5
    expected = stats.f_oneway(*(values[group == i] for i in range(count))).pvalue
    assert np.log(groups.differ(Ratio.mean(values), group, None)) == approx(np.log(expected), 0.2)


def test_many_small_groups_that_differ_are_found():
    group = np.arange(3_000) // 5
    values = scores(3_000) * 0.7 + 0.3 * scores(1_000, 1)[group]
    assert groups.differ(Ratio.mean(values), group, None) < 0.001
    assert groups.differ(Ratio.mean(scores(3_000)), group, None) > 0.05


def test_the_trend_is_that_of_least_squares():
    month = np.arange(600) % 12 * 1.0
    values = scores(600) + 0.01 * month
    slope, p_value = groups.trend(Ratio.mean(values), month, None)
    expected = stats.linregress(month, values)
    assert slope == approx(expected.slope)
    assert np.log(p_value) == approx(np.log(expected.pvalue), 0.15)
    undated = Ratio.mean(np.append(values, 0)), np.append(month, np.nan)
    assert groups.trend(*undated, None) == approx((slope, p_value))


def test_one_group_and_equal_scores_show_nothing():
    same, group = Ratio.mean(np.full(9, 0.1)), np.arange(9) % 3
    assert groups.differ(same, group, None) == 1
    assert groups.trend(same, group * 1.0, None) == (0, 1)
    assert groups.differ(same, group * 0, None) is None
    assert groups.trend(same, group * 0.0, None) is None


def test_equal_shares_out_of_unequal_numbers_raise_few_false_alarms():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(300):
        few, many = np.full(40, 2), np.full(40, 4)
        a, b = (Ratio(rng.binomial(sizes, 0.005), sizes) for sizes in (few, many))
        alarms += statistics.paired_p_value(a - b, None) < 0.05
    assert alarms <= 0.07 * 300
