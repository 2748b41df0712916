import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist

from asdsubtype import datasets


@pytest.mark.parametrize("n_features", [1, 5])
@pytest.mark.parametrize("shape", datasets.ONE_POPULATION_SHAPES)
def test_every_shape_has_the_size_asked_for_and_repeats(shape, n_features):
    first, again = (
        datasets.make_one_population(shape, n_samples=30, n_features=n_features, random_state=0)
        for _ in range(2)
    )
    assert first.shape == (30, n_features)
    assert np.isfinite(first).all()
    assert_array_equal(first, again)


def test_gaussian_has_the_stated_covariance():
    X = datasets.make_one_population(n_samples=50_000, random_state=0)
    assert_allclose(np.cov(X.T), 0.6 + 0.4 * np.eye(4), atol=0.03)


@pytest.mark.parametrize("pattern", datasets.SUBTYPE_PATTERNS)
def test_neighbours_lie_at_the_stated_mahalanobis_distance(pattern):
    X, labels = datasets.make_subtypes(
        pattern, n_samples=60_000, n_subtypes=3, separation=4, shares=[3, 2, 1], random_state=0
    )
    centres = np.array([X[labels == group].mean(axis=0) for group in range(3)])
    within = np.cov((X - centres[labels]).T)
    distances = pdist(centres, "mahalanobis", VI=np.linalg.inv(within))
    assert_allclose(distances, [4, 4 if pattern == "simplex" else 8, 4], rtol=0.02)
    assert_allclose(within, 0.4 + 0.6 * np.eye(4), atol=0.03)
    assert np.bincount(labels).tolist() == [30_000, 20_000, 10_000]


def test_achievement_cohort_has_a_lower_subtype_and_missing_scores():
    cohort = datasets.make_achievement_cohort(n_cases=2000, missing=0.1, random_state=0)
    scores = cohort[list(datasets.ACHIEVEMENT_SCORES)]
    means = scores.groupby(cohort["true_subtype"]).mean()
    assert (means.loc["higher"] - means.loc["lower"] > 15).all()
    assert scores.isna().mean(axis=None) == pytest.approx(0.1, abs=0.02)
