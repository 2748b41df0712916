import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from asdsubtype.evidence.stages._components import components, orthonormal_frame
from asdsubtype.evidence.stages._prepare import choose_rows, most_components, prepare
from asdsubtype.evidence.stages._ties import (
    is_coarse,
    normal_scores,
    rounding_step,
    tie_draws,
    truncated_normal,
    unsqueeze,
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("n", "p", "m"), [(10, 4, 1), (47, 34, 3), (114, 4, 4), (300, 40, 10)])
def test_components_are_limited_by_rows_and_columns(n, p, m):
    assert most_components(n, p) == m


def test_a_limited_number_of_rows_and_one_of_each_family_are_tested(rng):
    assert np.unique(prepare(rng.normal(size=(60_000, 2)), None).rows).size == 50_000
    order = rng.permutation(5000)
    families = np.arange(5000) % 700
    assert_array_equal(np.sort(families[choose_rows(order, families, 2000, rng)]), np.arange(700))
    with pytest.raises(ValueError, match=r"groups has 3 distinct values.*not a site"):
        choose_rows(order, families % 3, 2000, rng)


def test_normal_scores_equal_scipy(rng):
    X = rng.exponential(size=(50, 3))
    assert_allclose(normal_scores(X), stats.norm.ppf((stats.rankdata(X, axis=0) - 0.5) / 50))


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([10, 25, 30, 25, 10], True),
        ([40, *[1] * 60], True),
        ([*[1] * 40, 20, *[1] * 40], False),
        ([5] * 20, False),
        ([7, 7], False),
    ],
    ids=["short scale", "floor", "pile in the middle", "long scale", "few rows"],
)
def test_coarse_columns(counts, expected):
    assert is_coarse(np.array(counts)) == expected


def test_fine_scores_move_by_under_half_a_step_and_continuous_ones_stay(rng):
    X = np.column_stack([5 * rng.integers(40, size=300), rng.normal(size=300)])
    smooth, _ = next(tie_draws(X, 2, rng))
    assert np.unique(smooth[:, 0]).size == 300
    assert 2.4 < np.abs(smooth - X)[:, 0].max() <= 2.5
    assert_array_equal(smooth[:, 1], X[:, 1])


def test_heaps_set_the_step_but_sharp_groups_do_not(rng):
    months = rng.normal(30, 8, 3000)
    heaped = np.where(rng.random(3000) < 0.4, 6 * np.round(months / 6), months.round())
    groups = np.round(10 * rng.integers(4, size=3000) + rng.normal(0, 0.5, 3000))
    assert rounding_step(*np.unique(heaped, return_counts=True)) == 6
    assert rounding_step(*np.unique(groups, return_counts=True)) == 1


def test_only_columns_that_crowd_against_both_limits_are_stretched(rng):
    z, group = rng.normal(size=1000), np.arange(1000) % 2
    X = np.column_stack([stats.norm.cdf(1.5 * z), z, np.exp(z), z + 8 * group])
    stretched = unsqueeze(X)
    assert np.corrcoef(stretched[:, 0], z)[0, 1] > 0.98 > np.corrcoef(X[:, 0], z)[0, 1]
    assert_array_equal(stretched[:, 1:], X[:, 1:])


def test_imputation_restores_the_correlation_behind_binary_items(rng):
    X = (rng.multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 2000) > 0).astype(float)
    smooth, normal = next(tie_draws(X, 2, rng))
    assert np.corrcoef(X.T)[0, 1] < 0.65
    assert np.corrcoef(normal.T)[0, 1] == pytest.approx(0.8, abs=0.05)
    assert smooth[X[:, 0] == 0, 0].max() <= smooth[X[:, 0] == 1, 0].min()


@pytest.mark.parametrize(("low", "high"), [(-1, 2), (-np.inf, -3), (20, np.inf)])
def test_truncated_normal_follows_scipy_even_in_the_far_tail(rng, low, high):
    drawn = truncated_normal(np.ones(2000), 2, np.full(2000, low), np.full(2000, high), rng)
    assert (
        stats.kstest(drawn, stats.truncnorm((low - 1) / 2, (high - 1) / 2, 1, 2).cdf).pvalue > 0.01
    )


@pytest.mark.parametrize("p", [6, 200])
def test_components_equal_whitened_pca(rng, p):
    X = rng.random((60, p)) @ rng.random((p, p))
    expected = scale(PCA(3, svd_solver="full").fit_transform(scale(X)))
    assert_allclose(np.abs(components(X, 3, min_group_size=1).scores), np.abs(expected), atol=1e-7)


def test_a_sum_column_adds_no_component(rng):
    X = rng.normal(size=(60, 2))
    assert components(np.column_stack([X, X.sum(axis=1)]), 3, 5).scores.shape[1] == 2


@pytest.mark.parametrize(("n_far", "n_set_aside"), [(0, 0), (3, 3), (9, 9), (12, 0)])
def test_outliers_are_set_aside_but_never_a_whole_group(rng, n_far, n_set_aside):
    X = rng.random((200, 2))
    X[:n_far, 0] += 50
    kept = components(X, 2, min_group_size=10).kept
    assert len(kept) == 200 - n_set_aside
    assert set(kept) >= set(range(n_far, 200))


def test_null_frames_are_white_like_components(rng):
    frame = orthonormal_frame(rng.random((30, 4)))
    assert_allclose(frame.mean(axis=0), 0, atol=1e-12)
    assert_allclose(np.cov(frame.T, ddof=0), np.eye(4), atol=1e-12)
