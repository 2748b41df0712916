import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import adjusted_rand_score

from asdsubtype.cluster import _trees, linkage, partitions
from asdsubtype.cluster._distance_kernels import as_points, in_single_precision
from asdsubtype.cluster._linkage_kernels import merge_in_rounds
from asdsubtype.cluster._trees import METHODS, Trees


@pytest.fixture(params=["rounds", "chain", "centroids"])
def algorithm(request, monkeypatch):
    """Send small inputs down each of the routes that are otherwise chosen by size."""
    if request.param != "rounds":
        monkeypatch.setattr(_trees, "MAX_ROWS_IN_ROUNDS", 0)
    if request.param == "centroids":
        monkeypatch.setattr(_trees, "MAX_ROWS_FOR_WARD_MATRIX", 0)


def textbook_distance(A, B, method):
    if method == "ward":
        return np.sqrt(2 / (1 / len(A) + 1 / len(B))) * np.linalg.norm(A.mean(0) - B.mean(0))
    return {"complete": np.max, "average": np.mean, "single": np.min}[method](cdist(A, B))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n", [2, 3, 15, 16, 17, 64, 129])
def test_tree_equals_scipy(algorithm, method, n):
    X = np.random.default_rng(n).normal(size=(n, 1 + n % 6))
    assert_allclose(linkage(X, method), hierarchy.linkage(X, method), rtol=1e-9)


@pytest.mark.parametrize("method", METHODS)
def test_large_tree_equals_scipy(method):
    X = np.random.default_rng(0).normal(size=(4200, 3))
    assert_allclose(linkage(X, method), hierarchy.linkage(X, method), rtol=1e-9)


@pytest.mark.parametrize("method", METHODS)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(rows=st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=12))
def test_every_merge_of_tied_scores_joins_a_closest_pair(algorithm, method, rows):
    X = np.array(rows, float)
    clusters = {i: X[[i]] for i in range(len(X))}
    for node, (a, b, height, size) in enumerate(linkage(X, method), start=len(X)):
        closest = min(textbook_distance(*ab, method) for ab in combinations(clusters.values(), 2))
        A, B = clusters.pop(a), clusters.pop(b)
        assert_allclose([height, textbook_distance(A, B, method)], closest, atol=1e-9)
        clusters[node] = np.vstack([A, B])
        assert len(clusters[node]) == size


@pytest.mark.parametrize("method", METHODS)
def test_cuts_equal_scipy(algorithm, method):
    X = np.random.default_rng(1).normal(size=(70, 3))
    tree = hierarchy.linkage(X, method)
    for k, labels in partitions(X, method, max_clusters=70).items():
        assert adjusted_rand_score(labels, hierarchy.cut_tree(tree, k)[:, 0]) == 1


@pytest.mark.parametrize("method", METHODS)
def test_identical_rows_are_cut_by_merge_count(algorithm, method):
    labels = partitions(np.ones((20, 2)), method, max_clusters=5)
    assert labels.nunique().tolist() == [2, 3, 4, 5]


@pytest.mark.parametrize("name", ["iris", "usarrests", "cohort_one", "cohort_two"])
@pytest.mark.parametrize("r_method", ["complete", "ward.D2", "average"])
def test_agrees_with_r(algorithm, r_reference, name, r_method):
    data, method = r_reference["datasets"][name], r_method.removesuffix(".D2")
    expected = data["linkage"][r_method]
    labels = partitions(data["X"], method, max_clusters=9)
    for k, change_rate in enumerate(expected["row_order_change_rate"], start=2):
        if change_rate == 0:
            assert adjusted_rand_score(labels[k], expected["labels"][str(k)]) == 1
    if not any(expected["row_order_change_rate"]):
        assert_allclose(linkage(data["X"], method)[:-10:-1, 2], expected["top_heights"])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n_features", [3, 30])
def test_subsets_are_clustered_as_if_alone(method, n_features):
    rng = np.random.default_rng(2)
    X = rng.normal(size=(40, n_features))
    subsets = np.sort([rng.permutation(40)[:33] for _ in range(6)]).astype(np.uint32)
    trees = Trees.of_subsets(X, subsets, METHODS[method])
    for subset, labels in zip(subsets, trees.cut(4), strict=True):
        expected = hierarchy.fcluster(hierarchy.linkage(X[subset], method), 4, "maxclust")
        assert adjusted_rand_score(labels[3], expected) == 1


@pytest.mark.parametrize("method", METHODS)
def test_single_precision_gives_the_same_cuts(method):
    sets = as_points(np.random.default_rng(3).random((100, 91, 4), np.float32))
    single, double = (Trees.of_points(s, 91, METHODS[method]) for s in (sets, sets.astype(float)))
    assert_array_equal(single.cut(8), double.cut(8))


def test_single_precision_keeps_exact_ties_and_is_not_used_if_rows_would_coincide():
    X = np.random.default_rng(0).integers(60, 140, (50, 3)) + 1e9
    ratios = pdist(in_single_precision(X), "sqeuclidean") / pdist(X, "sqeuclidean")
    assert (in_single_precision(X).dtype, np.unique(ratios).size) == (np.float32, 1)
    X[:10] += 1e12
    assert in_single_precision(X) is X


def test_a_circle_of_preferences_from_rounding_still_ends():
    D, tree = np.ones((96, 48)), (np.empty((2, 2), np.uint32), np.empty(2))
    D[1, 0] = D[2, 1] = D[0, 2] = 1 - 1e-15
    merge_in_rounds(D, METHODS["average"], *tree)
    assert tree[0].tolist() == [[0, 1], [0, 2]]
    assert_allclose(tree[1], 1)


@pytest.mark.parametrize("method", ["ward", "single"])
def test_ward_and_single_linkage_need_no_distance_matrix(method):
    X = np.random.default_rng(4).normal(size=(6000, 2))
    linkage(X, method)  # compiling takes memory too
    tracemalloc.start()
    linkage(X, method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000**2 * 8 / 50


def test_a_matrix_too_large_is_refused():
    with pytest.raises(ValueError, match=r"at most 20,000 rows; got 20,001\. Use 'ward'"):
        linkage(np.arange(20_001.0)[:, None], "complete")
