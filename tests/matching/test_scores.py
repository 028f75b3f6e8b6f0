import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.mixture import GaussianMixture

from tegata.matching.fusion import WEIGHTS, fit_fusion
from tegata.matching.mixture import MIXTURE, fit_mixture, seed_mixture
from tegata.matching.points.correspondences import Batch, Correspondences
from tegata.matching.points.ransac import remove_outliers
from tegata.matching.scores import concentration, count, count_sum
from tegata.metrics import eer


def correspondences(displacements, matched=None, reference=None):
    reference = np.zeros_like(displacements) if reference is None else reference
    matched = np.ones(len(displacements), bool) if matched is None else matched
    return Correspondences(reference, reference + displacements, matched, 20, 80)


def test_counts_follow_the_formulas():
    pair = correspondences(np.zeros((12, 2)), np.arange(12) < 10)
    assert count(pair) == pytest.approx(10**2 / (20 * 80))
    assert count_sum(pair) == pytest.approx(2 * 10 / (20 + 80))


@given(st.integers(5, 170), st.integers(0, 999))
def test_the_mixture_equals_plain_em(size, seed):
    random = np.random.default_rng(seed)
    points = np.float32(random.normal(0, random.choice([2, 30], (size, 1)), (size, 2)))
    weights, means, variances = seed_mixture(*points.T.copy())
    for _ in range(MIXTURE.rounds):
        shares = weights * norm.pdf(points[:, None], means, np.sqrt(variances)).prod(axis=2)
        shares /= shares.sum(axis=1, keepdims=True)
        totals = shares.sum(axis=0)[:, None] + 1e-6
        weights, means = totals[:, 0] / size, shares.T @ points / totals
        variances = (
            (shares[..., None] * (points[:, None] - means) ** 2).sum(axis=0) + MIXTURE.prior_scatter
        ) / totals

    fitted, alive = fit_mixture(points), weights > 0.02
    assert fitted.weights == pytest.approx(weights, abs=0.002)
    assert fitted.means[alive] == pytest.approx(means[alive], abs=0.05)
    assert fitted.variances[alive] == pytest.approx(variances[alive], rel=0.02)


def test_concentration_equals_scikit_learn_on_clear_clusters():
    random = np.random.default_rng(0)
    centres = np.repeat([[0, 0], [900, 0], [0, 900], [-900, 0], [0, -900]], [900, 400, 400, 400, 400], axis=0)
    points = centres + random.normal(0, (8, 12), centres.shape)
    oracle = GaussianMixture(5, covariance_type="diag", random_state=0).fit(points)
    expected = 1 / (2 * np.pi * np.sqrt(oracle.covariances_[oracle.weights_.argmax()].prod()))
    assert concentration(correspondences(points)) == pytest.approx(expected, rel=0.02)


def test_a_few_repeated_points_do_not_outscore_a_real_cluster():
    cluster = np.random.default_rng(0).normal(0, 1.5, (60, 2))
    assert 0 < concentration(correspondences(np.full((6, 2), 3.0))) < concentration(correspondences(cluster))


@pytest.mark.parametrize("size", [0, 4])
def test_too_few_points_have_no_mixture(size):
    assert fit_mixture(np.zeros((size, 2))) is None
    assert concentration(correspondences(np.zeros((size, 2)))) == 0


@given(st.floats(-0.25, 0.25), st.floats(0.87, 1.15), st.integers(0, 999))
def test_ransac_keeps_what_one_similarity_explains(angle, scale, seed):
    random = np.random.default_rng(seed)
    points = random.uniform(0, 160, (60, 2))
    turn = scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    outliers = random.permutation(60) < 30
    errors = outliers[:, None] * random.uniform(25, 70, (60, 2)) * random.choice([-1, 1], (60, 2))
    batch = Batch.of(correspondences(points @ turn + 7 - points + errors, reference=points))
    remove_outliers(batch.points, batch.sizes)
    assert batch.pair(0).reference == pytest.approx(points[~outliers])
    assert count_sum(batch) == pytest.approx([0.6])


def test_ransac_without_matches_keeps_nothing():
    batch = Batch.of(correspondences(np.zeros((9, 2)), np.zeros(9, bool)))
    remove_outliers(batch.points, batch.sizes)
    assert batch.sizes[0] == 0


def test_fusion_weighs_the_better_score_more():
    random = np.random.default_rng(0)
    impostor = np.exp(random.normal(0, 1, (2, 20000)))
    genuine = np.exp(random.normal([[3], [1]], 1, (2, 20000)))
    fusion, rates = fit_fusion(genuine, impostor)
    assert fusion.weight == pytest.approx(3 / (3 + 1), abs=0.08)  # the optimum for these Gaussians
    assert len(rates) == len(WEIGHTS)
    assert rates[[-1, 0]] == pytest.approx(
        [eer(genuine[0], impostor[0]), eer(genuine[1], impostor[1])], abs=1e-4
    )
    assert eer(fusion(*genuine), fusion(*impostor)) == pytest.approx(rates.min(), abs=1e-4)
