"""The cases of benchmarks/simulate.py, with fewer trials. They are seeded, so they never flake."""

from functools import partial
from runpy import run_path
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import ROOT

simulate = SimpleNamespace(**run_path(str(ROOT / "benchmarks" / "simulate.py")))
SETTINGS = [
    simulate.Setting(n, f1, visits)
    for n in simulate.SIZES
    for f1 in simulate.SLIPS
    for visits in simulate.VISITS
]


def test_the_simulated_scores_are_as_labelled():
    for f1 in simulate.SLIPS:
        assert simulate.truth("Sample F1", f1) == pytest.approx(float(f1), abs=0.005)


@pytest.mark.parametrize("figure", simulate.FIGURES)
def test_intervals_hold_the_truth(figure):
    for setting in SETTINGS:
        assert simulate.rate(partial(simulate.covers, figure, setting), 400) >= 0.93, setting


@pytest.mark.parametrize("name", simulate.SCORE_ALARMS)
def test_equal_scores_are_seldom_called_different(name):
    """Pooled over the sizes, since few trials of one size cannot tell 5% from 7%."""
    for kind in {(each.f1, each.visits) for each in SETTINGS}:
        cases = [
            partial(simulate.SCORE_ALARMS[name], simulate.Setting(n, *kind)) for n in (10, 30, 100)
        ]
        assert np.mean([simulate.rate(case, 60) for case in cases]) <= 0.07, kind


@pytest.mark.parametrize("name", simulate.CODER_ALARMS)
def test_alike_coders_are_seldom_called_different(name):
    trials = 20 if simulate.is_slow(name) else 100
    level = 0.05 if "parity" in name else 0.07
    assert simulate.pooled_rate(simulate.CODER_ALARMS[name], 100, trials) <= level


def test_many_strays_on_many_encounters_are_not_systematic():
    """Shuffling alone calls about a fifth of these pairs systematic."""
    coders = [simulate.Coder(0.05, 0.05), simulate.Coder(0.3, 0.5)]
    assert simulate.rate(partial(simulate.is_systematic, coders, 400, "1"), 60) <= 0.05


def test_style_is_found():
    assert simulate.rate(partial(simulate.STYLE, 300, "1"), 30) >= 0.8
