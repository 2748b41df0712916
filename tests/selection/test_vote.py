import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans
from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score, silhouette_score

from asdsubtype import ValidityIndexVote, metrics
from asdsubtype._core import Subsampler
from asdsubtype.datasets import make_one_population, make_subtypes

X = make_subtypes(n_samples=60, separation=7, random_state=0)[0]
TABLE = pd.DataFrame(X, columns=[*"abcd"])
DETERMINANTS = {"CCC", "Scott", "Marriot", "Friedman"}


def fit(X, clusterer="ward", **parameters):
    defaults = {"n_subsamples": 0, "require": None, "random_state": 0}
    return ValidityIndexVote(clusterer, **defaults | parameters).fit(X)


@pytest.mark.parametrize("clusterer", ["average", "kmeans"])
def test_scores_equal_scikit_learn_beyond_sixteen_partitions(clusterer):
    vote = fit(X, clusterer, max_clusters=20)
    for k, labels in vote.partitions_.items():
        expected = [
            f(X, labels) for f in (calinski_harabasz_score, davies_bouldin_score, silhouette_score)
        ]
        assert_allclose(vote.scores_.loc[k, ["CH", "DB", "Silhouette"]], expected, rtol=1e-6)
        assert vote.scores_.at[k, "Gamma"] == pytest.approx(metrics.gamma(X, labels))


@pytest.mark.parametrize("k", [2, 3, 5])
def test_most_indices_find_planted_groups(k):
    Y = make_subtypes("simplex", n_subtypes=k, separation=10, correlation=0, random_state=k)[0]
    vote = fit(Y)
    assert vote.n_clusters_ == k
    assert vote.votes_[k] >= 15
    assert vote.votes_.sum() + len(vote.abstentions_) == 30


def test_corrected_rules_follow_their_definitions():
    vote = fit(make_subtypes("simplex", n_subtypes=4, separation=4, random_state=0)[0])
    scores, choices = vote.scores_, vote.choices_
    assert choices["Hartigan"] == (scores["Hartigan"] <= 10).idxmax()
    assert choices["Marriot"] == scores["Marriot"].idxmin()
    assert choices["Friedman"] == scores["Friedman"].diff().abs().idxmax()
    assert choices["Rubin"] == scores["Rubin"].diff().diff().shift(-1).idxmin()


@pytest.mark.parametrize("variant", ["corrected", "nbclust"])
def test_dominance_equals_refitting_each_subsample(variant, monkeypatch):
    Y, drawn, draw = make_one_population(n_samples=50, random_state=1), [], Subsampler.draw

    def record(self, size, rng):
        stacks = draw(self, size, rng)
        drawn.extend(self.order[stacks[0]])
        return stacks

    monkeypatch.setattr(Subsampler, "draw", record)
    settings = {"variant": variant, "indices": [n for n in metrics.NBCLUST_INDICES if n != "Gap"]}
    dominance = fit(Y, n_subsamples=40, **settings).dominance_
    winners = [fit(Y[rows], **settings).best_k_ for rows in drawn]
    assert len(set(winners)) > 1
    assert_allclose(dominance, np.bincount(winners, minlength=9)[2:] / 40)


def test_the_paper_always_finds_clusters_in_noise_and_the_default_does_not():
    noise = make_one_population(random_state=0)
    assert ValidityIndexVote.from_paper(n_subsamples=0).fit(noise).n_clusters_ > 1
    assert ValidityIndexVote(n_subsamples=0, random_state=0).fit(noise).n_clusters_ == 1


@pytest.mark.parametrize("variant", ["corrected", "nbclust"])
@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (TABLE.assign(total=TABLE.sum(axis=1)), "'total' follows from 'a', 'b', 'c', 'd'"),
        (TABLE.assign(copy=TABLE["b"]), "'copy' follows from 'b'"),
        (np.tile(X, 20), "more rows than columns, and there are 60 x 80"),
    ],
    ids=["sum", "duplicate", "wide"],
)
def test_indices_that_fail_abstain_and_the_rest_decide(table, reason, variant):
    vote = fit(table, variant=variant, n_subsamples=10)
    assert all(reason in vote.abstentions_[name] for name in DETERMINANTS)
    assert vote.choices_[list(DETERMINANTS)].isna().all()
    assert (vote.n_clusters_, vote.dominance_[2]) == (2, 1)


def test_a_constant_column_changes_no_score():
    with pytest.warns(UserWarning, match="Constant columns"):
        assert_allclose(fit(TABLE.assign(flat=3.3)).scores_, fit(TABLE).scores_)


@pytest.mark.parametrize("variant", ["corrected", "nbclust"])
def test_singleton_clusters_and_a_single_column(variant):
    vote = fit(
        np.vstack([X, X[:2] * [[40], [-40]]])[:, :1], "single", variant=variant, n_subsamples=5
    )
    assert np.bincount(vote.partitions_[3]).min() == 1
    assert vote.votes_.sum() >= 24


def test_indices_of_splits_abstain_if_partitions_are_not_nested():
    vote = fit(
        make_one_population(random_state=0), KMeans(n_init=1), min_clusters=3, max_clusters=3
    )
    assert "nested" in vote.abstentions_["Duda"]
    assert vote.votes_.index.tolist() == [3]


@pytest.fixture
def table_of_indices():
    yield
    for name in set(metrics.VALIDITY_INDICES) - set(metrics.NBCLUST_INDICES):
        del metrics.VALIDITY_INDICES[name]


def test_a_users_index_votes_and_one_that_fails_abstains(table_of_indices):
    metrics.register_index("Near five", lambda X, labels: abs(labels.max() - 4), best="min")
    metrics.register_index("Broken", lambda X, labels: 1 / 0, best="max")
    vote = fit(X)
    assert vote.choices_["Near five"] == 5
    assert vote.abstentions_["Broken"] == "division by zero"
    assert fit(X, indices="Near five", n_subsamples=5).dominance_[5] == 1
    assert ValidityIndexVote.from_paper(n_subsamples=0).fit(X).scores_.shape == (7, 30)
    with pytest.warns(UserWarning, match="Every index abstains"):
        fit(X, indices=["Broken"])
    with pytest.raises(ValueError, match="'CH' is a built-in"):
        metrics.register_index("CH", len, best="max")
