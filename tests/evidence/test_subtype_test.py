import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import DBSCAN, KMeans
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score

from asdsubtype import BaseSubtyper, Evidence, SubtypeTest
from asdsubtype.datasets import make_one_population, make_subtypes
from asdsubtype.evidence.stages._flat_null import _cache_for

X, TRUTH = make_subtypes(separation=7, random_state=0)
NOISE = make_one_population(random_state=0)


class Given(BaseSubtyper):
    def __init__(self, proposals):
        super().__init__(random_state=0)
        self.proposals = proposals

    def propose_partitions(self, X, context):
        return self.proposals


@pytest.mark.parametrize(
    ("p_structure", "p_separation", "grade"),
    [(0.9, 0.05, "separated"), (0.05, 0.051, "overlapping"), (0.051, 1, "one population")],
)
def test_grade_follows_the_two_pvalues(p_structure, p_separation, grade):
    evidence = Evidence(p_structure, p_separation, 100, 100, 0, 4, seed=7)
    assert evidence.grade == grade
    assert all(part in str(evidence) for part in (grade, "seed 7", "Next step"))


def test_one_population_gives_one_group_and_a_candidate_split():
    test = SubtypeTest(random_state=0).fit(NOISE)
    assert (test.n_clusters_, set(test.labels_), set(test.predict(X))) == (1, {0}, {0})
    assert np.unique(test.candidate_labels_).size >= 2
    assert_array_equal(test.transform(NOISE[:2]), [[1], [1]])
    assert test.score(NOISE) == 0
    assert test.verdict().startswith("One group of 114 participants.\nNo evidence of subtypes.")


def test_new_participants_are_assigned_one_at_a_time():
    test = SubtypeTest(random_state=0).fit(X)
    new, truth = make_subtypes(separation=7, random_state=1)
    assert_array_equal([test.predict([row])[0] for row in new], truth)
    assert_allclose(test.transform(new).sum(axis=1), 1)
    assert test.score(new) > 0.3
    assert_allclose(test.centers_, [X[g == TRUTH].mean(axis=0) for g in (0, 1)])


def test_units_of_the_columns_do_not_matter():
    first, second = (SubtypeTest(random_state=0).fit(Y) for Y in (X, X * [1e-8, 1, 1e9, 3] + 5))
    assert_array_equal(first.labels_, second.labels_)
    assert first.evidence_ == second.evidence_


def test_recorded_seed_repeats_the_result_with_or_without_the_cached_null():
    tied = make_subtypes(separation=4, random_state=2)[0].round()
    first = SubtypeTest(random_state=np.random.default_rng(0)).fit(tied)
    _cache_for.cache_clear()
    assert SubtypeTest(random_state=first.evidence_.seed).fit(tied).evidence_ == first.evidence_


@pytest.mark.parametrize("clusterer", [None, "ward", "kmeans", KMeans()], ids=str)
def test_forced_groups_are_called_strata_and_the_evidence_still_shows(clusterer):
    test = SubtypeTest(clusterer, n_clusters=3, random_state=0).fit(NOISE)
    assert (test.n_clusters_, test.evidence_.grade) == (3, "one population")
    assert test.verdict().startswith("3 descriptive strata")


def test_require_sets_the_grade_that_is_needed():
    curve = make_one_population("parabola", n_samples=300, random_state=0)
    strict, relaxed, skipped = (
        SubtypeTest(require=require, random_state=0).fit(curve)
        for require in ("separated", "overlapping", None)
    )
    assert (strict.evidence_.grade, strict.n_clusters_) == ("overlapping", 1)
    assert_array_equal(relaxed.labels_, strict.candidate_labels_)
    assert skipped.evidence_ is None
    assert skipped.n_clusters_ > 1


def test_an_oversplit_partition_is_merged_back():
    test = SubtypeTest(KMeans(5), random_state=0).fit(X)
    assert np.unique(test.candidate_labels_).size == 5
    assert_array_equal(test.labels_, TRUTH)


def test_noise_and_tiny_clusters_are_left_unspecified():
    far = np.vstack([X, X[:3] + np.array([12, -12, 0, 0])])
    test = SubtypeTest(DBSCAN(eps=2.5, min_samples=2), random_state=0).fit(far)
    assert_array_equal(test.labels_, [*TRUTH, -1, -1, -1])
    assert "Left unspecified: 3." in test.verdict()


def test_a_partition_that_misses_the_gap_is_not_reported():
    given = Given([(X[:, 0] > X[:, 1]).astype(int)]).fit(X)
    assert (given.evidence_.grade, given.n_clusters_) == ("separated", 1)
    assert "does not follow it" in given.verdict()


@pytest.mark.parametrize("proposals", [[], TRUTH, [TRUTH[1:]], [TRUTH / 2]])
def test_a_subclass_is_told_what_to_return(proposals):
    with pytest.raises(ValueError, match="Return a list of label arrays"):
        Given(proposals).fit(X)


@pytest.mark.parametrize("seed", range(5))
def test_random_labels_are_not_reported_although_their_axis_crosses_a_gap(seed):
    class RandomHalves(BaseSubtyper):
        def propose_partitions(self, X, context):
            return [context.resampler.rng("halves").integers(2, size=len(X))]

    X, _ = make_subtypes(separation=8, n_features=2, random_state=seed)
    assert RandomHalves(random_state=seed).fit(X).n_clusters_ == 1


def test_a_subclass_is_told_to_pass_the_parameters_on():
    class Forgetful(Given):
        def __init__(self): ...

    with pytest.raises(TypeError, match=r"must call super\(\).__init__, which sets check_codes"):
        Forgetful().fit(X)


@pytest.mark.parametrize(("n", "p"), [(6000, 3), (120, 600)])
def test_long_and_wide_tables(n, p):
    Y, truth = make_subtypes(n_samples=n, n_features=p, separation=8, random_state=0)
    assert adjusted_rand_score(SubtypeTest(random_state=0).fit_predict(Y), truth) > 0.95


def test_constant_columns_are_named_and_change_nothing():
    with pytest.warns(UserWarning, match=r"Constant columns.*'flat'"):
        test = SubtypeTest(random_state=0).fit(pd.DataFrame(X, columns=[*"abcd"]).assign(flat=0.1))
    assert_array_equal(test.labels_, TRUTH)
    with pytest.raises(ValueError, match="Every row is the same"):
        SubtypeTest().fit(np.ones((20, 2)))


def test_a_failed_refit_does_not_pass_for_the_old_fit():
    test = SubtypeTest(random_state=0).fit(X)
    with pytest.raises(ValueError, match="Too few rows"):
        test.fit(X[:5])
    with pytest.raises(NotFittedError):
        test.predict(X)


def test_notebook_shows_the_verdict_and_escapes_names():
    test = SubtypeTest(random_state=0).fit(pd.DataFrame(X, columns=["<i>a", *"bcd"]))
    page = test._repr_mimebundle_()["text/html"]
    assert "2 subtypes, of 72 and 42 participants." in page
    assert "<i>a" not in page


class FixedCut(BaseSubtyper):
    """Cuts the first score at 1.5, whatever the data."""

    def propose_partitions(self, X, context):
        return [X[:, 0] > 1.5]


def test_a_cut_through_a_peak_is_moved_to_the_valley():
    rng, truth = np.random.default_rng(0), np.arange(800) < 300
    X = rng.normal(size=(800, 2)) + np.outer(np.where(truth, 2, -5), [1, 0])
    model = FixedCut().fit(X)
    assert np.mean(model.candidate_labels_ == truth) < 0.9
    assert np.mean(model.labels_ == truth) > 0.99


def test_with_no_gap_the_candidates_are_usually_the_halves_of_the_main_axis():
    cohorts = [make_one_population("continuum", random_state=seed) for seed in range(10)]
    fits = [(X.mean(axis=1), SubtypeTest().fit(X).candidate_labels_) for X in cohorts]
    assert sum(k.max() == 1 and abs(np.corrcoef(level, k)[0, 1]) > 0.75 for level, k in fits) >= 6
