import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import orth
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score

from asdsubtype.cluster import as_points
from asdsubtype.datasets import make_one_population, make_subtypes
from asdsubtype.evidence._assigner import Assigner
from asdsubtype.evidence._components import orthonormal_frame
from asdsubtype.evidence._gaps import Gaps
from asdsubtype.evidence._search import gap_cells, search


def naive_gaps(U, labels, k, d):
    """The score and depth of each edge, by dense linear algebra."""
    m = U.shape[1]
    means = np.array([U[labels == g].mean(axis=0) for g in range(k)])
    within = 1.0001 * np.eye(m) - means.T * (np.bincount(labels) / len(U)) @ means
    whiten = np.linalg.inv(np.linalg.cholesky(within)).T
    V, centres = U @ whiten, means @ whiten * (np.arange(m) < d)
    span = orth((centres[1:] - centres[0]).T, rcond=1e-8)
    results = {}
    for a, b in zip(*minimum_spanning_tree(cdist(centres, centres)).nonzero(), strict=True):
        axis = centres[b] - centres[a]
        t = (V - centres[a]) @ axis / (axis @ axis)
        aside = np.linalg.norm((V - centres[a] - np.outer(t, axis)) @ span, axis=1)
        tube = aside <= 0.45 * np.linalg.norm(axis)
        x = np.array([0, 1, 0.4, 0.5, 0.6])
        f = 0.25 + np.exp(-((t[tube, None] - x) ** 2) / (2 * 0.11**2)).sum(axis=0)
        left, right = np.minimum(f[:2], 1.75 * f[:2].min())
        score = np.max(np.sqrt(left ** (1 - x[2:]) * right ** x[2:]) - np.sqrt(f[2:]))
        start, middle, end = (V[tube & (np.abs(t - at) < 0.25)] for at in (0, 0.5, 1))
        if min(len(start), len(middle), len(end)):
            offset = middle.mean(0) - (start.mean(0) + end.mean(0)) / 2
            offset -= axis * (offset @ axis) / (axis @ axis)
            error = np.sqrt(1 / len(middle) + 0.25 / len(start) + 0.25 / len(end))
            score -= 0.5 * max(0, np.linalg.norm(offset) / error - np.sqrt(m - 1))
        results[frozenset((a, b))] = score, f[2:].min() / f[:2].min()
    return results


@given(
    shape=st.sampled_from(["gaussian", "half circle", "parabola", "shelf"]),
    k=st.integers(2, 5),
    d=st.integers(1, 4),
    seed=st.integers(0, 1000),
)
def test_gap_scores_equal_a_naive_twin(shape, k, d, seed):
    U = orthonormal_frame(make_one_population(shape, n_samples=80, random_state=seed))
    labels = KMeans(k, n_init=1, random_state=0).fit_predict(U[:, :d])
    gaps, expected = Gaps.measure(as_points(U), labels, k, d), naive_gaps(U, labels, k, d)
    assert len(expected) == k - 1
    for edge, score, depth in zip(gaps.edges, gaps.scores, gaps.depths, strict=True):
        assert_allclose((score, depth), expected[frozenset(edge)], atol=1e-8)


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


def test_assigner_equals_linear_discriminant_analysis():
    X, truth = make_subtypes(
        "simplex", n_subtypes=3, separation=2, shares=[1, 2, 4], random_state=0
    )
    X = X * [1, 100, 0.01, 5] + 50
    lda = LinearDiscriminantAnalysis(solver="lsqr").fit(X, truth)
    assigner = Assigner.fit(X, truth)
    assert_allclose(assigner.probabilities(X), lda.predict_proba(X), atol=1e-3)
    assert_array_equal(assigner.predict(X), lda.predict(X))
