import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from sklearn.utils.estimator_checks import parametrize_with_checks

from asdsubtype import (
    ForestImputer,
    MissingnessFilter,
    ProximityForestClassifier,
    ProximityForestRegressor,
    RFProximityCommunities,
)
from asdsubtype._core import Outcome
from asdsubtype.datasets import make_case_control
from asdsubtype.forest.communities import _links
from asdsubtype.forest.communities._task import make_task
from asdsubtype.forest.trees._table import Table

X, Y, TRUTH = make_case_control(effect=3, random_state=0)
QUICK = {"n_splits": 2, "n_permutations": 19, "random_state": 0}


def fit(X, y=None, groups=None, **parameters):
    return RFProximityCommunities(**QUICK | parameters).fit(X, y, groups=groups)


@pytest.fixture(scope="module")
def model():
    return RFProximityCommunities(random_state=0).fit(X, Y)


@pytest.mark.filterwarnings("ignore:.*pattern of missing values")
@parametrize_with_checks(
    [
        ProximityForestClassifier(30),
        ProximityForestRegressor(30),
        ForestImputer(5),
        MissingnessFilter(0.5),
        RFProximityCommunities(300, **QUICK),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_planted_subgroups_are_found_within_their_class(model):
    assert_array_equal(model.labels_, TRUTH)
    assert model.subgroup_classes_.tolist() == ["autism"] * 3 + ["control"]
    assert np.unique(model.candidate_labels_[47:]).size > 1
    assert (model.model_pvalue_, model.case_) == (0.005, "autism")
    assert set(model.tested_features_["autism"]) >= set(X.columns[:15])
    assert model.subject_accuracy_.index.equals(X.index)
    assert "autism: 3 subgroups" in model._repr_mimebundle_()["text/html"]


def test_new_participants_are_assigned(model):
    new, y, truth = make_case_control(effect=3, random_state=1)
    assert np.mean(model.predict(new) == truth) > 0.9
    assert (model.predict(new, ["control"] * 105) == 3).all()
    assert model.predict(new[:1]).tolist() == [0]
    assert np.mean(model.predict(new, y) == truth) > 0.97


def test_graph_and_percentiles(model):
    graph, P = model.to_networkx(3), model.proximity_
    assert graph.nodes["P0030"] == {"subgroup": 1, "group": "autism"}
    assert graph["P0001"][X.index[P[0].argmax()]]["weight"] == P[0].max()
    table = model.percentiles(n_features=15)
    assert set(table.index.unique("score")) == set(X.columns[:15])
    expected = 100 * X["task_06"].rank(pct=True)[TRUTH == 1].median()
    assert table.at[(1, "task_06"), "median"] == pytest.approx(expected)


def test_workers_change_nothing_and_fit_predict_passes_y_on(model):
    other = RFProximityCommunities(n_jobs=2, random_state=0)
    assert_array_equal(other.fit_predict(X, Y), model.labels_)
    assert_array_equal(other.candidate_labels_, model.candidate_labels_)
    assert_array_equal(other.null_scores_, model.null_scores_)
    assert other.performance_.equals(model.performance_)


def test_scores_of_a_split_equal_scikit_learn():
    rng = np.random.default_rng(0)
    y, outputs = rng.integers(2, size=50), rng.integers(9, size=(1, 30)) / 9
    scores, _ = Outcome.of_classes(y).assess(outputs, np.arange(20, 50), positive=0)
    truth, guess = y[20:], outputs[0] > 0.5
    expected = [
        metrics.accuracy_score(truth, guess),
        metrics.balanced_accuracy_score(truth, guess),
        *metrics.recall_score(truth, guess, average=None),
        metrics.roc_auc_score(truth, outputs[0]),
    ]
    assert_allclose(list(scores.values()), expected)


def test_splits_are_stratified_and_keep_groups_on_one_side():
    rng, outcome = np.random.default_rng(0), Outcome.of_classes(Y)
    table, families = Table(np.zeros((1, 105), "f4"), np.zeros(1, bool)), np.arange(105) // 3
    train, _ = make_task(table, outcome, None, None, rng).split(rng)
    assert np.bincount(outcome.values[train]).tolist() == [28, 34]
    train, test = make_task(table, outcome, families, None, rng).split(rng)
    assert not set(families[train]) & set(families[test])


def test_noise_rarely_gives_a_model_or_subgroups():
    fits = [
        fit(*make_case_control(effect=0, random_state=s)[:2], n_estimators=500, random_state=s)
        for s in range(60)
    ]
    assert sum(f.model_pvalue_ <= 0.05 for f in fits) <= 6
    assert sum(f.n_clusters_ > 2 for f in fits) <= 2


def test_many_noise_columns_cannot_be_picked_into_a_gap():
    cohorts = [
        make_case_control(subgroup_sizes=[47], n_features=1500, random_state=s) for s in range(6)
    ]
    assert [fit(X, y).n_clusters_ for X, y, _ in cohorts] == [2] * 6


def test_the_papers_planted_groups_are_usually_found():
    scores = []
    for seed in range(20):
        X, y, truth = make_case_control(random_state=seed)
        scores.append(metrics.adjusted_rand_score(fit(X, y).labels_[:47], truth[:47]))
    assert np.mean(scores) > 0.8


def test_repeat_visits_fool_the_model_check_unless_they_are_declared():
    rng, people = np.random.default_rng(0), np.arange(120) // 4
    visits = rng.normal(size=(30, 8))[people] + rng.normal(0, 0.2, (120, 8))
    assert fit(visits, people % 2).model_score_ > 0.95
    honest = fit(visits, people % 2, groups=people)
    assert honest.model_pvalue_ > 0.05
    assert honest.n_clusters_ == 2


def test_a_continuous_outcome_and_none():
    cases, truth = X[:47], TRUTH[:47]
    regression = fit(cases, truth + np.random.default_rng(0).normal(0, 0.2, 47))
    assert regression.performance_.columns.tolist() == ["mean_absolute_error", "r2"]
    for model in (regression, fit(cases)):
        assert metrics.adjusted_rand_score(model.labels_, truth) > 0.8
        assert (list(model.evidence_), model.proximity_.shape) == (["all"], (47, 47))


def test_a_large_class_is_sampled_and_its_proximity_is_sparse(monkeypatch):
    monkeypatch.setattr(_links, "MAX_NODES", 35)
    monkeypatch.setattr(_links, "MAX_DENSE_CELLS", 100)
    model = fit(X, Y)
    assert metrics.adjusted_rand_score(model.labels_, TRUTH) > 0.9
    assert abs(model.proximity_ - model.proximity_.T).max() == 0


def test_a_model_that_reads_only_the_gaps_says_so():
    noise = make_case_control(effect=0, random_state=0)[0]
    noise.iloc[:35, :4] = np.nan
    with pytest.warns(UserWarning, match="Only the pattern of missing values"):
        assert "Only the pattern" in fit(noise, Y).verdict()


def test_from_paper_filters_imputes_and_pools():
    gappy = make_case_control(effect=3, missing=0.02, random_state=0)[0].assign(lost=np.nan)
    gappy.iloc[0, :10] = np.nan
    paper = RFProximityCommunities.from_paper(n_estimators=100, n_splits=20, random_state=0).fit(
        gappy, Y
    )
    assert (paper.excluded_.tolist(), paper.excluded_features_.tolist()) == (["P0001"], ["lost"])
    assert (paper.labels_[0], paper.evidence_) == (-1, None)
    assert metrics.adjusted_rand_score(paper.labels_[1:47], TRUTH[1:47]) > 0.9
    assert_array_equal(np.diag(paper.proximity_)[1:], 1)
    assert paper.performance_["accuracy"].mean() > 0.9
    assert paper.null_performance_["accuracy"].mean() == pytest.approx(0.5, abs=0.07)
    assert paper.predict(gappy[1:2]).tolist() == [0]


@pytest.mark.parametrize(
    ("table", "y", "message"),
    [
        (X, ["autism"] * 105, "only one class"),
        (X, ["rare"] * 2 + ["common"] * 103, "Class 'rare' has 2 participants, too few to split"),
        (X.assign(lost=np.nan), Y, "'lost' is missing in every row"),
        (X, pd.Series(Y).shift(), "y is missing in 1 of 105 rows"),
    ],
)
def test_bad_input_is_explained(table, y, message):
    with pytest.raises(ValueError, match=message):
        fit(table, y)
