import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from asdsubtype import ConjunctiveClauseEA, read_cohort
from asdsubtype._core import Shuffler
from asdsubtype.clauses._significance import _best_of_shuffles
from asdsubtype.clauses.search._problem import Problem
from asdsubtype.datasets import make_interaction

quiet = pytest.mark.filterwarnings("ignore:No clause is selected")


def quick(**parameters):
    budgets = {"max_evaluations": 20_000, "max_exact_steps": 4e8, "random_state": 0}
    return ConjunctiveClauseEA(**budgets | parameters)


@pytest.fixture
def cohort():
    rng, n = np.random.default_rng(0), 300
    X = pd.DataFrame(
        {
            "2nd IQ (full) <= $x$": rng.normal(100, 15, n).round(),
            "site": rng.choice(["Leeds", "York", "Hull", None], n),
            "severity": pd.Categorical(
                rng.choice(["low", "mid", "high"], n), ["low", "mid", "high"], True
            ),
            "verbal": rng.random(n) < 0.5,
        },
        index=[f"P{i}" for i in range(n)],
    )
    return X, ((X.iloc[:, 0] <= 103) & X["site"].isin(["Leeds", "Hull"])).astype(int)


@pytest.mark.filterwarnings("ignore:No clause is selected", "ignore:Constant or empty")
@estimator_checks.parametrize_with_checks([quick(select="top", max_order=2, n_permutations=0)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
def test_scikit_learn_checks_of_data_frames(check):
    check("ConjunctiveClauseEA", quick(select="top", max_order=2))


def test_rules_read_in_the_users_terms_and_predict_new_rows(cohort):
    X, y = cohort
    model = pickle.loads(pickle.dumps(quick().fit(X, y)))
    # The bound lies half-way, as nobody has an IQ of 104.
    assert model.rules_["rule"].tolist() == [
        "2nd IQ (full) <= $x$ <= 104 and site in {Hull, Leeds}"
    ]
    pd.testing.assert_frame_equal(model.transform(X), X.iloc[:, :2])
    new = X[:4].assign(**{X.columns[0]: [80, 80, 80, np.nan]}, site=["hull", "Bath", None, "Hull"])
    assert model.predict(new).tolist() == [1, 0, 0, 0]
    as_polars = pl.DataFrame(X.astype(object).where(X.notna(), None).to_dict("list"))
    assert_array_equal(model.predict(as_polars), y)
    with pytest.raises(ValueError, match="holds -9999"):
        model.predict(new.assign(**{X.columns[0]: -9999}))


def test_an_ordered_category_gives_intervals(cohort):
    X, _ = cohort
    clauses = quick(max_order=1).fit(X, X["severity"] != "mid").clauses_
    assert {"severity = low", "severity = high"} == {r for r in clauses["rule"] if "severity" in r}


def test_several_classes_each_get_rules():
    X = np.random.default_rng(0).uniform(size=(900, 5))
    y = np.where(X[:, 0] < 0.4, "a", np.where(X[:, 1] < 0.5, "b", "c"))
    model = quick().fit(X[:600], y[:600])
    assert set(model.rules_["target"]) == {"a", "b", "c"}
    assert model.score(X[600:], y[600:]) > 0.95
    assert set(quick(target="B").fit(X, y).clauses_["target"]) == {"b"}


def test_workers_and_the_order_of_rows_change_nothing(cohort):
    X, y = cohort
    first = quick(n_restarts=3).fit(X, y)
    second = quick(n_restarts=3, n_jobs=2).fit(X[::-1], y[::-1])
    pd.testing.assert_frame_equal(first.clauses_, second.clauses_)
    assert first.n_evaluations_ == 60_000


def test_clauses_are_picked_by_order_and_feature():
    X, y, _ = make_interaction("noise", n_samples=21, n_features=289, random_state=0)
    model = ConjunctiveClauseEA.from_paper(
        orders=3, containing=X.columns[:13], max_evaluations=50_000
    )
    picked = model.set_params(random_state=0).fit(X, y).clauses_.query("selected")
    assert picked["order"].tolist() == [3] * 8
    assert all(X.columns[:13].isin(features).any() for features in picked["features"])
    assert not model.clauses_["certified"].any()


def test_perfect_clauses_in_noise_are_not_selected_and_it_says_why():
    X, y, _ = make_interaction("noise", n_samples=21, n_features=289, random_state=0)
    with pytest.warns(
        UserWarning, match="(?s)chance explains.*too small for any clause of order 1, 2"
    ):
        model = quick().fit(X, y)
    assert model.clauses_.loc[0, ["order", "ppv", "coverage", "pvalue"]].tolist() == [2, 1, 1, 1]
    assert (model.transform(X).shape, model.predict(X).sum()) == ((21, 0), 0)
    X, y, _ = make_interaction("noise", n_samples=200, n_features=5, random_state=0)
    with pytest.warns(UserWarning, match="chance explains"):
        assert "too small" not in quick().fit(X, y).verdict()


def test_each_shuffle_is_searched_as_fully_as_the_data():
    rng, y = np.random.default_rng(3), np.arange(70) < 25
    codes = np.where(rng.random((4, 70)) < 0.1, 255, rng.integers(5, size=(4, 70))).astype(np.uint8)
    problem, shuffler = Problem.of(codes, np.arange(4) == 0, np.ones(4, bool), y), Shuffler(y, None)
    null = _best_of_shuffles(
        problem, shuffler, 2, -2.0, np.inf, size=30, rng=np.random.default_rng(0)
    )
    model = quick(
        max_order=2, max_evaluations=0, select="top", min_sensitivity=None, categorical=[0]
    )
    X = np.where(codes.T == 255, np.nan, codes.T)
    refits = [
        model.set_params(n_permutations=0)
        .fit(X, labels)
        .clauses_.query("order == 2")["fitness"]
        .min()
        for labels in y[shuffler.draw(30, np.random.default_rng(0))]
    ]
    assert 5 < np.sum(np.array(refits) < -2) < 30
    assert null == pytest.approx(np.minimum(refits, -2))


@quiet
@pytest.mark.parametrize("n_permutations", [0, 199])
def test_noise_is_rarely_selected(n_permutations):
    selected = 0
    for seed in range(60):
        X, y, _ = make_interaction("noise", n_samples=40, n_features=6, random_state=seed)
        model = quick(max_order=2, max_evaluations=0, archive_size=2, n_permutations=n_permutations)
        selected += model.fit(X.mask(X > 0.8), y).get_support().any()
    assert selected <= 5


@quiet
@pytest.mark.parametrize("n_permutations", [0, 999])
def test_groups_stop_sites_and_families_from_passing_for_rules(n_permutations):
    model = quick(n_permutations=n_permutations, max_order=2, max_evaluations=0, archive_size=3)
    sites, families, selected = np.arange(400) % 4, np.repeat(np.arange(30), 8), []
    for rng in map(np.random.default_rng, range(10)):
        X, y = rng.normal(size=(400, 3)) + sites[:, None], rng.random(400) < 0.1 + 0.25 * sites
        for table, labels, groups in (X, y, sites), (X[families], families % 2, families):
            selected.append(
                [model.fit(table, labels, groups=g).get_support().any() for g in (None, groups)]
            )
    without_groups, with_groups = np.sum(selected, axis=0)
    assert (without_groups, with_groups <= 3) == (20, True)
    X[:, 0] += 2 * y
    assert model.fit(X, y, groups=sites).get_support()[0]


@quiet
def test_gaps_in_one_sites_controls_and_a_required_feature_select_nothing():
    rng, sites, y = np.random.default_rng(0), np.arange(160) % 2, np.arange(160) // 2 % 2
    X = rng.normal(size=(160, 3)) + 3 * sites[:, None]
    X[(sites == 0) & (y == 0), 0] = np.nan
    assert not quick().fit(X, y, groups=sites).get_support().any()
    assert (
        not quick(containing=[2])
        .fit(np.c_[y + X[:, 1], rng.normal(size=(160, 2))], y + X[:, 1] > 2)
        .get_support()
        .any()
    )


def test_mismatched_columns_and_labels_are_refused():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=[10, 20])
    model = quick().fit(X, X[10] > 0)
    with pytest.raises(ValueError, match="columns of fit, in order: 10, 20"):
        model.predict(X[[20, 10]])
    with pytest.raises(ValueError, match="for y = True, but y holds only 'TD'"):
        model.clauses_["clause"][0].evaluate(X, ["TD"] * 200)


def test_selection_inside_the_folds_is_at_chance_and_outside_is_not():
    neighbours, scores = make_pipeline(StandardScaler(), KNeighborsClassifier(3)), []
    selector = quick(select="top", max_order=2, max_evaluations=0, n_permutations=0, archive_size=8)
    for seed in range(5):
        X, y, _ = make_interaction("noise", n_samples=24, n_features=100, random_state=seed)
        routes = (
            (make_pipeline(selector, neighbours), X),
            (neighbours, selector.fit_transform(X, y)),
        )
        scores.append(
            [
                balanced_accuracy_score(y, cross_val_predict(m, t, y, cv=LeaveOneOut()))
                for m, t in routes
            ]
        )
    inside, outside = np.mean(scores, axis=0)
    assert 0.35 < inside < 0.6 < outside


def test_degenerate_input(cohort):
    X, y = cohort
    assert quick().fit(X[["site"]], y).summary()["rule"].tolist() == ["site in {Hull, Leeds}"]
    with pytest.warns(UserWarning, match="play no part: 'same', 'none', 'blank'"):
        assert quick().fit(X.assign(same=1, none=np.nan, blank=None), y).get_support().sum() == 2
    many = X.assign(town=[f"T{i % 100}" for i in range(300)])
    assert quick().fit(many, y).score(many, y) == 1
    for table, labels, message in [
        (X, 0 * y, "only one class"),
        (X.assign(same=1)[["same"]], y, "at least one feature that varies"),
        (X.reset_index(), y.to_numpy(), "'index' holds 300 different texts"),
        (X.assign(age=["?", *map(str, range(299))]), y, "'age' holds text.*'\\?'"),
        (X.assign(age=np.inf), y, "'age' holds infinity"),
        (X, y.mask(y.index == "P3"), "y is missing.*P3"),
        (X, y[::-1], "another index"),
    ]:
        with pytest.raises(ValueError, match=message):
            quick().fit(table, labels)


def test_questionnaire_items_are_selected_on_a_screening_table(cohorts):
    data = read_cohort(cohorts / "screening" / "Autism_Data.arff", missing_values="?")
    X, y = data.drop(columns=["result", "age_desc", "Class/ASD"]), data["Class/ASD"]
    model = quick().fit(X[::2], y[::2])
    assert all(
        name.endswith("_Score")
        for row in model.summary().index[:10]
        for name in model.clauses_.at[row, "features"]
    )
    assert model.score(X[1::2], y[1::2]) > 0.85


def test_a_clause_that_beats_every_shuffle_is_not_held_at_their_least_pvalue():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), columns=[*"abcd"])
    model = ConjunctiveClauseEA(max_order=1, random_state=0).fit(X, X["a"] > 0)
    assert model.searches_["test"].tolist() == ["permutation"]
    assert model.clauses_["pvalue"].iloc[0] < 1e-40
