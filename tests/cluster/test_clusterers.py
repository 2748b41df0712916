import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from asdsubtype.cluster import partitions
from asdsubtype.cluster._distance_kernels import as_points
from asdsubtype.cluster._kmeans_kernels import LABEL, lloyd, workspace


def inertia(X, labels):
    return sum(((X[labels == g] - X[labels == g].mean(0)) ** 2).sum() for g in set(labels))


@pytest.mark.parametrize(
    "clusterer", ["ward", "complete", "average", "single", "kmeans", KMeans(n_init=1)], ids=str
)
def test_shuffling_tied_scores_changes_nothing(clusterer):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(0, 7, (150, 3)))
    expected = partitions(X, clusterer, random_state=0)
    for _ in range(5):
        shuffled = X.sample(frac=1, random_state=rng)
        assert partitions(shuffled, clusterer, random_state=0).sort_index().equals(expected)


@pytest.mark.parametrize("n", [15, 16, 17, 100])
def test_lloyd_follows_the_textbook_steps(n):
    X = np.random.default_rng(n).normal(size=(n, 5))
    expected = X[:3, :2]
    for _ in range(2):
        labels = cdist(X[:, :2], expected).argmin(axis=1)
        expected = np.array([X[labels == c, :2].mean(axis=0) for c in range(3)])

    points, centres = as_points(X), X[:3, :2].T.copy()
    work = workspace(points, n)
    lloyd(points, n, centres, 2, work)
    assert_allclose(centres.T, expected)
    assert_array_equal(work[LABEL, :n], labels)


def test_lloyd_revives_a_centre_that_has_no_points():
    points, centres = as_points(np.array([[0.0], [1], [10], [11]])), np.array([[5.0, 100]])
    assert lloyd(points, 4, centres, 10, workspace(points, 4)) == 1


def test_kmeans_is_as_good_as_scikit_learn():
    X = load_iris().data
    for k, labels in partitions(X, "kmeans", random_state=0).items():
        assert inertia(X, labels) <= 1.03 * KMeans(k, n_init=10, random_state=0).fit(X).inertia_


def test_kmeans_keeps_identical_rows_together():
    X = np.repeat([[0.0], [1], [5]], 10, axis=0)
    assert partitions(X, "kmeans", max_clusters=5).nunique().tolist() == [2, 3, 3, 3]


def test_scikit_learn_clusterer_stands_in_for_a_compiled_one():
    X = np.random.default_rng(1).normal(size=(60, 3))
    assert partitions(X, AgglomerativeClustering()).equals(partitions(X, "ward"))


def test_pipeline_may_pick_columns_by_name_and_end_in_a_mixture():
    rng = np.random.default_rng(2)
    truth = np.arange(90) % 3
    X = pd.DataFrame(
        {"noise": 100 * rng.normal(size=90), "signal": 9 * truth + rng.normal(size=90)}
    )
    pipeline = make_pipeline(
        make_column_transformer((StandardScaler(), ["signal"])), GaussianMixture()
    )
    labels = partitions(X, pipeline, max_clusters=3, random_state=0)
    assert adjusted_rand_score(labels[3], truth) == 1


@pytest.mark.parametrize(
    ("clusterer", "message"),
    [
        ("Ward", "one of 'ward', 'complete'.*got 'Ward'"),
        (KMeans, "such as KMeans\\(\\)"),
        (StandardScaler(), "with fit_predict"),
        (DBSCAN(), "DBSCAN has no n_clusters.*SubtypeTest"),
    ],
)
def test_unusable_clusterers_are_explained(clusterer, message):
    with pytest.raises(ValueError, match=message):
        partitions(np.eye(10), clusterer)
