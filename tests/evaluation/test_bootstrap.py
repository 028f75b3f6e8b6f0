import numpy as np
import pytest

from tegata import metrics
from tegata.evaluation.bootstrap import Bootstrap, Trials, interval


def draw_trials(random, identities, pairs=10):
    """Identities differ much more than the pairs of one do. Both kinds have a variance of 1."""
    who = np.repeat(np.arange(identities), pairs)
    genuine = 2 + 0.8 * random.normal(size=identities)[who] + 0.6 * random.normal(size=len(who))
    first, second = np.triu_indices(identities, 1)
    lambs = random.normal(size=identities)
    impostor = 0.5 * (lambs[first] + lambs[second]) + 0.5**0.5 * random.normal(size=len(first))
    return Trials(genuine, who), Trials(impostor, first, second)


def eer_interval(bootstrap, genuine, impostor, identities):
    replicates = [curve.eer() for curve in bootstrap.curves([genuine], [impostor])]
    return interval(metrics.eer(genuine.scores, impostor.scores), replicates, identities)


def test_a_replicate_is_the_evaluation_of_the_identities_drawn():
    genuine, impostor = draw_trials(np.random.default_rng(0), 12)
    bootstrap = Bootstrap(12)
    for curve, draws in zip(bootstrap.curves([genuine], [impostor])[:20], bootstrap._draws.T, strict=False):
        repeated = (
            np.repeat(genuine.scores, draws[genuine.identities]),
            np.repeat(impostor.scores, draws[impostor.identities] * draws[impostor.others]),
        )
        assert curve.eer() == pytest.approx(metrics.eer(*repeated))
        assert curve.fnmr_at_fmr(0.25) == metrics.fnmr_at_fmr(*repeated, 0.25)


def test_intervals_cover_the_true_rate_though_pairs_fail_together():
    random, bootstrap = np.random.default_rng(0), Bootstrap(40)
    intervals = [eer_interval(bootstrap, *draw_trials(random, 40), 40) for _ in range(30)]
    assert sum(low < 0.1587 < high for low, high in intervals) >= 26


def test_repeating_pairs_does_not_narrow_an_interval():
    genuine, impostor = draw_trials(np.random.default_rng(0), 20)
    repeated = Trials(np.tile(genuine.scores, 5), np.tile(genuine.identities, 5))
    once, often = (eer_interval(Bootstrap(20), each, impostor, 20) for each in (genuine, repeated))
    assert often == pytest.approx(once)


def test_without_errors_the_number_of_identities_sets_the_bound():
    assert interval(0, [0] * 1000, 100) == pytest.approx((0, 0.037), abs=1e-4)
    assert interval(1, [1] * 1000, 100) == pytest.approx((0.963, 1), abs=1e-4)


def test_a_single_error_gets_the_upper_end_that_resampling_would_miss():
    shares = Bootstrap(100).shares(np.arange(100) == 0, np.arange(100))
    assert np.quantile(shares, 0.975) <= 0.04
    assert interval(0.01, shares, 100).high == pytest.approx(0.0545, abs=0.005)  # The binomial's exact end.
