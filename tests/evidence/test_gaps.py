import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.isotonic import isotonic_regression
from sklearn.metrics import adjusted_rand_score

from asdsubtype.cluster import as_points
from asdsubtype.datasets import make_one_population, make_subtypes
from asdsubtype.evidence._assigner import Assigner
from asdsubtype.evidence.stages._components import orthonormal_frame
from asdsubtype.evidence.stages._gaps import Gaps
from asdsubtype.evidence.stages._search import clearest_columns, gap_cells, search

BINS = np.linspace(-1, 2, 61)


def naive_valley(counts):
    """The valley's z, and that of the missing tails, with SciPy's densities and isotonic fit."""
    shares = np.array([BINS < 0.51, BINS > 0.49], float)
    for _ in range(15):
        rows = counts * (shares + 1e-9) / (shares + 1e-9).sum(axis=0)
        sizes = rows.sum(axis=1)
        means = rows @ BINS / sizes
        squares = np.sum(rows * (BINS - means[:, None]) ** 2, axis=1)
        variances = (squares + 20 * squares.sum() / sizes.sum()) / (sizes + 20)
        sds = np.sqrt(variances).clip(0.025)
        shares = 0.05 * sizes[:, None] * stats.norm.pdf(BINS, means[:, None], sds[:, None])
    curve = shares.sum(axis=0)
    top = curve.argmax()
    filled = np.r_[
        isotonic_regression(curve[:top]), isotonic_regression(curve[top:], increasing=False)
    ]
    ratio = counts @ np.log((curve + 1e-3) / (filled + 1e-3))
    share = (curve.cumsum() - curve / 2) / curve.sum()
    outer = abs(share - 0.5) > 0.46
    tails = 2 * max(np.sqrt(curve[outer].sum()) - np.sqrt(counts[outer].sum()), 0)
    return np.sign(ratio) * np.sqrt(2 * abs(ratio)) - min(tails, 1), tails


def naive_signs(offsets, t):
    """The bend and the unevenness of the rows around the line."""
    m, bend = offsets.shape[1], 0
    start, middle, end = (offsets[rows] for rows in (t < 0.25, abs(t - 0.5) <= 0.25, t > 0.75))
    if min(len(start), len(middle), len(end)):
        shift = np.linalg.norm(middle.mean(0) - (start.mean(0) + end.mean(0)) / 2)
        error = np.sqrt(1 / len(middle) + 0.25 / len(start) + 0.25 / len(end))
        bend = max(0, shift / error - np.sqrt(m - 1))
    lengths = np.linalg.norm(offsets, axis=1)
    for side in (t > 0.5, t <= 0.5):
        lengths[side] /= np.sqrt(np.mean(lengths[side] ** 2))
    if_normal = stats.chi(m - 1).var() / (m - 1)
    return bend, abs(np.log(lengths.var() / if_normal)) * np.sqrt(t.size / 2)


def naive_gaps(U, labels, k, d):
    """The shortfall, valley and score of each edge, by dense linear algebra."""
    m = U.shape[1]
    means = np.array([U[labels == g].mean(axis=0) for g in range(k)])
    within = 1.0001 * np.eye(m) - means.T * (np.bincount(labels) / len(U)) @ means
    whiten = np.linalg.inv(np.linalg.cholesky(within)).T
    V, centres = U @ whiten, means @ whiten * (np.arange(m) < d)
    results = {}
    for a, b in zip(*minimum_spanning_tree(cdist(centres, centres)).nonzero(), strict=True):
        axis, relative = centres[b] - centres[a], np.vstack([V, centres]) - centres[a]
        length, t = np.linalg.norm(axis), relative @ axis / (axis @ axis)
        offsets = relative - np.outer(t, axis)
        used = np.isin(labels, (a, b)) | (abs(t[:-k] - 0.5) <= 0.5)
        for along, aside in zip(t[-k:], offsets[-k:], strict=True):
            if (far := np.linalg.norm(aside)) > 0.45 * length and abs(along - 0.5) < 1.25:
                used &= offsets[:-k] @ aside / far <= max(far / 2, 0.45 * length)
        t, offsets = t[:-k][used], offsets[:-k][used]
        counts = np.bincount(np.abs(t[:, None] - BINS).argmin(axis=1), minlength=61)
        x = np.array([0, 1, 0.4, 0.5, 0.6])
        f = 0.25 + counts @ np.exp(-((BINS[:, None] - x) ** 2) / (2 * 0.11**2))
        shortfall = 2 * np.max(np.sqrt(f[0] ** (1 - x[2:]) * f[1] ** x[2:]) - np.sqrt(f[2:]))
        (valley, tails), (bend, uneven) = naive_valley(counts), naive_signs(offsets, t)
        doubts = tails / 2 + 1.25 * bend + min(uneven / 3, 1)
        results[frozenset((a, b))] = shortfall - doubts, valley, valley - bend
    return results


@given(
    shape=st.sampled_from(["gaussian", "half circle", "parabola", "shelf"]),
    k=st.integers(2, 5),
    d=st.integers(1, 4),
    seed=st.integers(0, 1000),
)
def test_gap_measures_equal_a_naive_twin(shape, k, d, seed):
    U = orthonormal_frame(make_one_population(shape, n_samples=150, random_state=seed))
    labels = KMeans(k, n_init=1, random_state=0).fit_predict(U[:, :d])
    gaps, expected = Gaps.measure(as_points(U), labels, k, d), naive_gaps(U, labels, k, d)
    assert len(expected) == k - 1
    for edge, *measures in zip(gaps.edges, gaps.shortfalls, gaps.valleys, gaps.scores, strict=True):
        assert_allclose(measures, expected[frozenset(edge)], atol=0.01)


def test_depth_is_the_valley_over_the_lower_peak():
    X, _ = make_subtypes(
        n_samples=200_000, n_features=1, separation=4, shares=[1, 1], random_state=0
    )
    gaps = Gaps.measure(as_points(orthonormal_frame(X)), (X[:, 0] > 2).astype(int), 2, 1)
    blurred = stats.norm(scale=np.hypot(1, 0.11 * 4))
    assert gaps.depths[0] == pytest.approx(2 * blurred.pdf(2) / blurred.pdf(0), abs=0.02)


def test_clearest_columns_are_those_with_a_gap():
    X, truth = make_subtypes(
        "one feature", n_features=40, separation=9, correlation=0, random_state=0
    )
    columns, above = clearest_columns(np.roll(X, 7, axis=1), 6, 3)
    assert columns[0] == 7
    assert_array_equal(above[0], truth)


def test_groups_are_merged_across_the_cut_that_has_no_gap():
    X, truth = make_subtypes(n_samples=600, n_features=1, separation=8, random_state=0)
    oversplit = np.where((truth == 0) & (X[:, 0] < 0), 2, truth)
    gaps = Gaps.measure(as_points(orthonormal_frame(X)), oversplit, 3, 1)
    assert adjusted_rand_score(gaps.merge(oversplit, keep=gaps.clear), truth) == 1


def test_cells_cover_up_to_six_groups():
    assert gap_cells(1).tolist() == [[1, 2], [1, 3]]
    assert dict(gap_cells(10).tolist()) == {1: 3, 2: 3, 4: 5, 10: 6}


def test_search_is_as_good_as_kmeans_and_reports_its_own_fit():
    X, _ = make_subtypes("simplex", n_samples=200, n_subtypes=4, random_state=0)
    U, cells = orthonormal_frame(X), gap_cells(4)
    found = search(as_points(U), 200, cells, np.random.default_rng(0))
    for (d, k), labels, explained in zip(cells, *found, strict=True):
        within = sum(U[labels == g, :d].var(0).sum() * np.sum(labels == g) for g in range(k))
        assert explained == pytest.approx(1 - within / (200 * d), abs=1e-4)
        assert within <= 1.06 * KMeans(k, n_init=10, random_state=0).fit(U[:, :d]).inertia_


def test_assigner_equals_linear_discriminant_analysis_if_groups_spread_alike():
    X, truth = make_subtypes(
        "simplex", n_samples=20_000, n_subtypes=3, separation=2, shares=[1, 2, 4], random_state=0
    )
    X = X * [1, 100, 0.01, 5] + 50
    lda = LinearDiscriminantAnalysis(solver="lsqr").fit(X, truth)
    assert_allclose(Assigner.fit(X, truth).probabilities(X), lda.predict_proba(X), atol=0.06)


def test_assigner_follows_bayes_rule_if_one_group_is_tighter():
    X, truth = make_subtypes(
        n_samples=20_000, n_features=1, spreads=[0.5, 2], shares=[1, 1], random_state=0
    )
    densities = stats.norm.pdf(X, [0, 5], [0.5, 2])
    assert np.mean(Assigner.fit(X, truth).predict(X) == densities.argmax(axis=1)) > 0.998
