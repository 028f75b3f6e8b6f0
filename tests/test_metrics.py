import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from sklearn.metrics import roc_auc_score, roc_curve

from tegata.errors import TegataError
from tegata.metrics import d_prime, det_points, eer, fnir_at_fpir, fnmr_at_fmr, judge_by_folds, roc_points

tied_scores = st.lists(st.integers(-4, 4).map(float), min_size=1, max_size=30)
scores = tied_scores | st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=30)


@given(scores, scores)
def test_eer_is_where_the_roc_of_scikit_learn_crosses_the_diagonal(genuine, impostor):
    truth = [1] * len(genuine) + [0] * len(impostor)
    fmr, tmr, _ = roc_curve(truth, genuine + impostor, drop_intermediate=False)
    steps = np.arange(len(fmr))
    crossing = brentq(lambda step: np.interp(step, steps, fmr + tmr - 1), 0, steps[-1])
    assert eer(genuine, impostor) == pytest.approx(np.interp(crossing, steps, fmr), abs=1e-9)


@given(scores, scores, st.floats(0.04, 1))
def test_fnmr_is_the_best_of_all_thresholds_that_keep_the_fmr(genuine, impostor, fmr):
    genuine, impostor = np.array(genuine), np.array(impostor)
    allowed = [each for each in [*genuine, *impostor, np.inf] if np.mean(impostor >= each) <= fmr]
    best = min(np.mean(genuine < threshold) for threshold in allowed)
    assert fnmr_at_fmr(genuine, impostor, fmr) == (best if 1 / len(impostor) <= fmr else None)


@pytest.mark.parametrize(
    ("genuine", "impostor", "expected"),
    [([2], [1], 0), ([1], [2], 1), ([1, 1], [1, 1, 1], 0.5), ([np.inf], [-np.inf, 0], 0)],
)
def test_eer_of_extreme_sets(genuine, impostor, expected):
    assert eer(genuine, impostor) == expected


def test_an_fmr_is_measurable_from_the_pair_that_makes_it_possible():
    assert fnmr_at_fmr([0.5], np.zeros(9_999), 1e-4) is None
    assert fnmr_at_fmr([0.5], np.r_[np.zeros(9_999), 1], 1e-4) == 0


@pytest.mark.parametrize(
    ("genuine", "impostor", "fmr", "cause"),
    [
        ([], [1], 1, "both kinds"),
        ([1], [], 1, "both kinds"),
        ([1], [np.nan, 0], 1, "NaN"),
        ([1], [0], 0, "FMR"),
    ],
)
def test_meaningless_input_is_refused(genuine, impostor, fmr, cause):
    with pytest.raises(TegataError, match=cause):
        fnmr_at_fmr(genuine, impostor, fmr)


@given(scores, scores)
def test_curve_points_are_those_of_scikit_learn_and_enclose_the_same_area(genuine, impostor):
    truth = [1] * len(genuine) + [0] * len(impostor)
    fmr, tmr, _ = roc_curve(truth, genuine + impostor, drop_intermediate=False)
    known = set(zip(fmr.round(9), (1 - tmr).round(9), strict=True))
    assert set(zip(*np.round(det_points(genuine, impostor), 9), strict=True)) <= known
    fmr, tmr = roc_points(genuine, impostor)
    assert np.trapezoid(tmr, fmr) == pytest.approx(roc_auc_score(truth, genuine + impostor))


@given(tied_scores, tied_scores)
def test_d_prime_follows_its_formula(genuine, impostor):
    spread = np.sqrt((np.var(genuine) + np.var(impostor)) / 2)
    expected = pytest.approx((np.mean(genuine) - np.mean(impostor)) / spread) if spread else None
    assert d_prime(genuine, impostor) == expected


@given(st.lists(st.tuples(st.integers(-4, 4), st.integers(1, 2)), min_size=1), tied_scores)
def test_fnir_is_the_best_of_all_thresholds_that_keep_the_fpir(searches, non_mated):
    mated, ranks = np.transpose(searches)
    allowed = [each for each in range(-4, 6) if np.mean(np.array(non_mated) >= each) <= 0.25]
    best = min(np.mean((mated < threshold) | (ranks > 1)) for threshold in allowed)
    assert fnir_at_fpir(mated, ranks, non_mated, 0.25) == (best if len(non_mated) >= 4 else None)


@pytest.mark.parametrize("seed", range(5))
def test_each_fold_is_judged_by_the_best_threshold_of_the_others(seed):
    random = np.random.default_rng(seed)
    genuine, folds = random.random(90) < 0.4, random.integers(4, size=90)
    scores = np.round(genuine + random.normal(0, 0.7, 90), 1)
    right = judge_by_folds(scores, genuine, folds)
    for own in (folds == fold for fold in range(4)):
        seen = sorted(set(scores[~own]))
        tried = [-np.inf, *np.convolve(seen, [0.5, 0.5], "valid"), np.inf]
        best = max(tried, key=lambda threshold: np.sum((scores >= threshold) == genuine, where=~own))
        assert right[own].tolist() == ((scores[own] >= best) == genuine[own]).tolist()
