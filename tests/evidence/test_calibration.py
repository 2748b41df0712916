"""A quick slice of benchmarks/calibration.py. Bounds allow for binomial error at these counts."""

import numpy as np
import pytest
from scipy.special import ndtr
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer, load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score, completeness_score
from sklearn.preprocessing import scale

from asdsubtype import SubtypeTest
from asdsubtype._core import Resampler
from asdsubtype.datasets import make_one_population, make_subtypes
from asdsubtype.evidence._examination import Examination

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


@pytest.mark.parametrize("shape", ["shelf", "correlated percentiles", "sigmoids", "long tail"])
def test_the_hardest_single_populations_are_rarely_separated(shape):
    cohorts = [make_one_population(shape, random_state=seed) for seed in range(100)]
    assert sum(Examination(X, None, Resampler(0)).is_separated for X in cohorts) <= 10


@pytest.mark.parametrize("shape", ["clinic percentiles", "heaped recall", "sigmoids", "shelf"])
@pytest.mark.parametrize("n_features", [1, 3])
def test_artefacts_of_a_scale_are_not_separated_in_a_large_cohort(shape, n_features):
    X = make_one_population(shape, n_samples=12_000, n_features=n_features, random_state=0)
    assert not Examination(X, None, Resampler(0)).is_separated


def test_a_clump_of_outliers_one_row_too_small_is_no_group():
    cohorts = [
        make_one_population("clumped outliers", n_samples=400, n_features=8, random_state=seed)
        for seed in range(10)
    ]
    assert not any(Examination(X, None, Resampler(0)).is_separated for X in cohorts)


@pytest.mark.parametrize(
    ("sizes", "centres"),
    [
        ([60] * 3, [(0, 0), (10, 0), (20, 0)]),
        ([300, 20], [(0, 0), (20, 20)]),
        ([300, 18], [[0] * 8, [9] * 8]),
    ],
    ids=["in line along one column", "small and far", "small and far in eight columns"],
)
def test_groups_that_show_at_a_glance_are_counted(sizes, centres):
    cohorts = [make_blobs(sizes, centers=centres, random_state=seed)[0] for seed in range(20)]
    assert sum(SubtypeTest().fit(X).n_clusters_ == len(sizes) for X in cohorts) >= 18


def test_neither_seed_nor_row_order_moves_the_evidence():
    X = make_one_population("counts", random_state=0)
    shuffles = [np.random.default_rng(seed).permutation(X) for seed in range(4)]
    evidence = [SubtypeTest(random_state=seed).fit(X).evidence_ for seed, X in enumerate(shuffles)]
    assert len({(e.p_structure, e.p_separation) for e in evidence}) == 1


@pytest.mark.parametrize(
    ("options", "k"),
    [
        ({"n_samples": 30_000, "separation": 3}, 2),
        (
            {
                "pattern": "one feature",
                "n_samples": 300,
                "n_features": 100,
                "separation": 6,
                "correlation": 0,
            },
            2,
        ),
        *(({"n_samples": 400, "n_subtypes": k, "separation": 8}, k) for k in (4, 6, 8)),
        (
            {
                "pattern": "simplex",
                "n_samples": 500,
                "n_features": 10,
                "n_subtypes": 8,
                "separation": 7,
            },
            8,
        ),
    ],
    ids=str,
)
def test_the_number_of_groups_is_right(options, k):
    X, truth = make_subtypes(**options, random_state=0)
    test = SubtypeTest().fit(X)
    assert test.n_clusters_ == k
    assert adjusted_rand_score(test.labels_, truth) > 0.7


@pytest.mark.parametrize("most", [2, 3, 8])
def test_groups_of_any_size_spread_and_spacing_are_found_up_to_the_limit(most):
    centres, sds = [(0, 0), (2.5, 0), (30, 4), (14, 25), (19, 19)], [0.3, 0.3, 3, 1, 0.5]
    X, truth = make_blobs([30, 60, 200, 80, 25], centers=centres, cluster_std=sds, random_state=0)
    test = SubtypeTest(max_clusters=most).fit(X)
    assert test.n_clusters_ == min(most, 5)
    assert completeness_score(truth, test.labels_) > 0.97


def test_groups_show_through_five_point_items():
    cohorts = [scale(make_subtypes(random_state=seed)[0]) for seed in range(30)]
    assert (
        sum(SubtypeTest().fit(np.round(1.2 * X).clip(-2, 2)).n_clusters_ == 2 for X in cohorts)
        >= 20
    )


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
