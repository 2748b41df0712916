"""A quick slice of benchmarks/calibration.py. Bounds allow for binomial error at these counts."""

import numpy as np
import pytest
from scipy.special import ndtr
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.metrics import adjusted_rand_score

from asdsubtype import SubtypeTest
from asdsubtype.datasets import make_one_population, make_subtypes

COPULAS = ["gaussian", "integer", "five-point", "floor", "log-normal", "mixed types"]
CONTINUA = ["continuum", "tight continuum", "severity", "parabola", "half circle", "percentiles"]


def grades(shapes, n_runs):
    return [
        SubtypeTest(random_state=seed).fit(make_one_population(shape, random_state=seed)).evidence_
        for seed, shape in enumerate(shapes * n_runs)
    ]


def test_one_population_is_rarely_given_a_higher_grade():
    evidence = grades(COPULAS, 40)
    assert np.mean([e.meets("separated") for e in evidence]) <= 0.02
    assert np.mean([e.meets("overlapping") for e in evidence]) <= 0.08


def test_a_continuum_has_structure_but_is_rarely_separated():
    evidence = grades(CONTINUA, 20)
    assert np.mean([e.meets("separated") for e in evidence]) <= 0.05
    assert np.mean([e.meets("overlapping") for e in evidence]) >= 0.4


@pytest.mark.parametrize(
    ("pattern", "k"),
    [("level", 2), ("profile", 2), ("one feature", 2), ("simplex", 3), ("level", 3)],
)
def test_planted_subtypes_are_recovered(pattern, k):
    recovered = []
    for seed in range(15):
        X, truth = make_subtypes(pattern, n_subtypes=k, separation=5.5, random_state=seed)
        test = SubtypeTest(random_state=seed).fit(X)
        recovered.append(test.n_clusters_ == k and adjusted_rand_score(test.labels_, truth) > 0.85)
    assert sum(recovered) >= 12


@pytest.mark.parametrize("clusterer", ["ward", KMeans(4)], ids=str)
def test_an_outside_partition_of_a_continuum_is_not_reported(clusterer):
    cohorts = [make_one_population("tight continuum", random_state=seed) for seed in range(20)]
    assert sum(SubtypeTest(clusterer, random_state=0).fit(X).n_clusters_ > 1 for X in cohorts) <= 2


def test_siblings_fake_no_subtypes_once_they_are_declared():
    rng, families = np.random.default_rng(0), np.repeat(np.arange(15), 8)
    cohorts = rng.normal(size=(10, 15, 3))[:, families] + rng.normal(0, 0.05, (10, 120, 3))
    assert sum(SubtypeTest(random_state=0).fit(X).n_clusters_ > 1 for X in cohorts) >= 5
    assert all(
        SubtypeTest(random_state=0).fit(X, groups=families).n_clusters_ == 1 for X in cohorts
    )


@pytest.mark.parametrize("groups", [((97, 4), (50, 5)), ((100, 1), (90, 1.5))])
def test_a_ceiling_does_not_hide_a_gap_further_down(groups):
    rng = np.random.default_rng(0)
    accuracy = np.concatenate([rng.normal(*group, 150) for group in groups]).round().clip(max=100)
    X = np.column_stack([accuracy, rng.normal(size=(300, 2))])
    labels = SubtypeTest(random_state=0).fit_predict(X)
    assert adjusted_rand_score(labels, np.arange(300) < 150) > 0.95


def test_a_score_beside_its_own_percentile_makes_no_subtypes():
    cohorts = np.random.default_rng(0).normal(size=(15, 300, 2))
    tables = [np.column_stack([15 * Z, 100 * ndtr(Z[:, 0])]).round() for Z in cohorts]
    assert all(SubtypeTest(random_state=0).fit(X).n_clusters_ == 1 for X in tables)


def test_setosa_stands_apart_but_tumours_form_a_continuum():
    iris = load_iris()
    assert (
        adjusted_rand_score(SubtypeTest(random_state=0).fit_predict(iris.data), iris.target > 0)
        == 1
    )
    tumours = SubtypeTest(random_state=0).fit(load_breast_cancer().data)
    assert (tumours.evidence_.grade, tumours.n_clusters_) == ("overlapping", 1)
