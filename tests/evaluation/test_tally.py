import operator
from functools import reduce
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tegata import metrics
from tegata.evaluation import tally
from tegata.evaluation.tally import ScoreCounts, Tally

score = st.floats(width=32, allow_nan=False) | st.sampled_from([-0.0, 0.0, 1.0])
scores = st.lists(score, min_size=1, max_size=40).map(np.float32)


@given(scores, scores)
def test_counts_give_exactly_the_rates_of_the_scores(genuine, impostor):
    curve = ScoreCounts.of(genuine, impostor).curve()
    assert curve.eer() == pytest.approx(metrics.eer(genuine, impostor), abs=1e-15)
    assert curve.fnmr_at_fmr(0.2) == metrics.fnmr_at_fmr(genuine, impostor, 0.2)


@given(scores, scores, st.permutations(range(5)))
def test_parts_add_up_to_the_same_in_any_order_even_when_bits_are_dropped(genuine, impostor, order):
    with mock.patch.object(tally, "MAX_LEVELS", 6):
        whole = ScoreCounts.of(genuine, impostor)
        total = reduce(operator.add, [ScoreCounts.of(genuine[part::5], impostor[part::5]) for part in order])
    assert len(total.levels) <= 6
    np.testing.assert_equal(vars(total), vars(whole))


def test_more_scores_than_levels_hardly_move_the_rates():
    random = np.random.default_rng(0)
    genuine, impostor = np.float32(random.normal(5, 1, 20_000)), np.float32(random.normal(0, 1, 1_000_000))
    counts = ScoreCounts.of(genuine, impostor)
    assert counts.dropped_bits > 0
    assert counts.curve().eer() == pytest.approx(metrics.eer(genuine, impostor), rel=1e-3)
    assert 0 <= counts.curve().fnmr_at_fmr(1e-4) - metrics.fnmr_at_fmr(genuine, impostor, 1e-4) < 2e-4


@pytest.mark.parametrize(("threshold", "errors"), [(1.0, (1, 0)), (1 + 1e-12, (0, 1))])
def test_decisions_accept_at_the_threshold_and_not_a_hair_below(threshold, errors):
    counted = Tally.of(np.float32([1]), np.float32([1]), threshold)
    assert (counted.false_matches, counted.false_non_matches) == errors
