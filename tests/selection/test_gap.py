import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from sklearn.cluster import AgglomerativeClustering

from asdsubtype import GapStatisticSelector
from asdsubtype.datasets import make_one_population, make_subtypes
from asdsubtype.selection._gap_rules import RULES, select_k

DATASETS = ["iris", "usarrests", "cohort_one", "cohort_two"]


def fit(X, clusterer="complete", **parameters):
    defaults = {"n_subsamples": 0, "require": None, "random_state": 0}
    return GapStatisticSelector(clusterer, **defaults | parameters).fit(X)


def naive_log_w(X, labels, power=1):
    clusters = [X[labels == label] for label in set(labels)]
    return np.log(sum((pdist(C) ** power).sum() / (2 * len(C)) for C in clusters))


def stable_ks(expected):
    return np.array([0, *expected["row_order_change_rate"][:7]]) == 0


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("r_method", ["complete", "ward.D2", "average"])
@pytest.mark.parametrize("name", DATASETS)
def test_log_w_equals_r(r_reference, name, r_method, power):
    data = r_reference["datasets"][name]
    expected = data["linkage"][r_method]
    log_w = fit(data["X"], r_method.removesuffix(".D2"), power=power).curve_["log_w"]
    stable = stable_ks(expected)
    assert_allclose(log_w[stable], np.array(expected["logW"][f"d_power_{power}"])[stable])


@pytest.mark.parametrize("name", DATASETS)
def test_reference_distribution_equals_r_within_monte_carlo_error(r_reference, name):
    data = r_reference["datasets"][name]
    for run in data["clusgap"]:
        reference = {"scaledPCA": "pca", "original": "box"}[run["space"]]
        curve = fit(data["X"], reference=reference, power=run["d_power"], n_references=5000).curve_
        error = curve["se"] * np.sqrt(1 / run["B"] + 1 / 5000)
        assert (np.abs(curve["expected_log_w"] - run["E_logW"]) < 4 * error).all()
        assert_allclose(curve["se"], run["SE_sim"], rtol=0.12)


@pytest.mark.parametrize("rule", RULES)
def test_rules_equal_r(r_reference, rule):
    for case in r_reference["maxSE_cases"]:
        gap, se = np.array(case["gap"]), case["SE_factor"] * np.array(case["SE"])
        assert select_k(gap, se, rule) == case["k"][rule]
    for data in r_reference["datasets"].values():
        for run in data["clusgap"]:
            assert (
                select_k(np.array(run["gap"]), np.array(run["SE_sim"]), rule) == run["maxSE"][rule]
            )


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("clusterer", ["kmeans", "single"])
def test_log_w_equals_a_naive_twin_at_a_large_offset(clusterer, power):
    X = make_one_population(n_samples=70, random_state=0) + 1e6
    gap = fit(X, clusterer, power=power)
    for k, labels in gap.partitions_.items():
        assert gap.curve_.at[k, "log_w"] == pytest.approx(naive_log_w(X, labels, power), abs=1e-7)


@pytest.mark.parametrize("reference", ["pca", "box"])
def test_a_scikit_learn_clusterer_gives_the_same_curve(reference):
    X = 100 + make_subtypes(n_samples=40, random_state=0)[0] * [1, 5, 2, 9]
    ours, theirs = (
        fit(X, clusterer, max_clusters=3, n_references=300, reference=reference).curve_
        for clusterer in ("ward", AgglomerativeClustering())
    )
    assert_allclose(ours["log_w"], theirs["log_w"])
    assert (np.abs(ours["gap"] - theirs["gap"]) < 4 * ours["se"] * np.sqrt(2 / 300)).all()


def test_dominance_equals_a_naive_loop_within_monte_carlo_error():
    X, rng = make_subtypes(n_samples=30, separation=3, random_state=3)[0], np.random.default_rng(0)

    def curve(Y):
        tree = linkage(Y, "complete")
        return np.array([naive_log_w(Y, fcluster(tree, k, "maxclust")) for k in (1, 2, 3)])

    choices = []
    for _ in range(300):
        Y = rng.permutation(X)[:24]
        references = [curve(rng.uniform(Y.min(0), Y.max(0), Y.shape)) for _ in range(10)]
        choices.append(np.argmax(np.mean(references, axis=0) - curve(Y)))
    expected = np.bincount(choices, minlength=3) / 300
    settings = {"max_clusters": 3, "n_references": 10, "reference": "box", "rule": "globalmax"}
    assert expected.max() < 0.9  # or agreement would be trivial
    assert_allclose(fit(X, n_subsamples=3000, **settings).dominance_, expected, atol=0.09)


def test_the_paper_finds_clusters_in_percentiles_and_the_default_does_not():
    cohorts = [make_one_population("percentiles", random_state=seed) for seed in range(10)]
    paper = GapStatisticSelector.from_paper(n_subsamples=0, random_state=0)
    default = GapStatisticSelector(n_subsamples=0, random_state=0)
    assert sum(paper.fit(X).n_clusters_ > 1 for X in cohorts) >= 6
    assert sum(default.fit(X).n_clusters_ > 1 for X in cohorts) <= 1
    assert (paper.evidence_, paper.dominance_) == (None, None)


def test_from_paper_is_the_published_protocol():
    paper = GapStatisticSelector.from_paper()
    assert (paper.clusterer, paper.n_subsamples, paper.subsample) == ("complete", 10_000, 0.8)


def test_clusters_of_identical_rows_are_selected():
    gap = fit(np.repeat([[0.0, 1], [5, 4], [9, 9]], [9, 8, 7], axis=0), n_subsamples=20)
    assert_array_equal(gap.labels_, np.repeat([0, 1, 2], [9, 8, 7]))


@pytest.mark.parametrize(
    "bad", [{"rule": "elbow"}, {"power": 3}, {"n_references": 1}, {"subsample": 80}], ids=str
)
def test_bad_parameters_are_named(bad):
    ((name, value),) = bad.items()
    with pytest.raises(ValueError, match=f"{name} must.*got {value!r}"):
        fit(make_one_population(random_state=0), **bad)
