from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_diabetes, load_wine
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import StratifiedKFold, cross_val_score

from asdsubtype import ProximityForestClassifier, ProximityForestRegressor, read_cohort
from asdsubtype.datasets import make_case_control
from asdsubtype.forest.trees import _proximity, _recipe, _table

X, Y, _ = make_case_control(effect=1, random_state=0)


def every_cut(column, is_category):
    """Each way to send rows left, by brute force."""
    missing = np.isnan(column)
    if is_category:
        levels = np.nan_to_num(column, nan=-1)
        subsets = (s for size in range(1, 5) for s in combinations(np.unique(levels), size))
        return [np.isin(levels, subset) for subset in subsets]
    return [(column <= cut) | side for cut in column[~missing] for side in (missing, False)]


def error(targets, weights, left):
    return sum(
        weights[side] @ ((targets[side] - np.average(targets[side], 0, weights[side])) ** 2).sum(1)
        for side in (left, ~left)
    )


@pytest.mark.parametrize("small_node", [0, 80], ids=["by rank", "by comparison"])
@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    n=st.sampled_from([6, 17, 64, 65]),
    n_classes=st.sampled_from([0, 2, 3]),
    leaf=st.integers(1, 3),
    seed=st.integers(0, 999),
)
def test_every_node_takes_the_best_cut_that_there_is(
    monkeypatch, small_node, n, n_classes, leaf, seed
):
    for module in (_recipe, _table):
        monkeypatch.setattr(module, "SMALL_NODE", small_node)
    rng = np.random.default_rng(seed)
    A = np.column_stack([rng.normal(size=n), rng.integers(-2, 3, n), rng.integers(4, size=n)])
    A[1:][rng.random((n - 1, 3)) < seed % 2 / 4] = np.nan
    # Ordering categories by their means is exact for one output and no limit on leaves.
    categorical = [2] if n_classes < 3 and leaf == 1 else []
    y = np.arange(n) % n_classes if n_classes else rng.normal(size=n)
    targets = np.eye(n_classes)[y] if n_classes else y[:, None]
    model = (ProximityForestClassifier if n_classes else ProximityForestRegressor)(
        1, max_features=3, min_samples_leaf=leaf, categorical=categorical, random_state=seed
    ).fit(A, y)
    nodes, copies, leaves = model._forest.nodes, model._forest.in_bag[0] * 1.0, model.apply(A)[:, 0]

    def below(node):
        child = int(nodes["child"][node])
        return leaves == node if nodes["feature"][node] < 0 else below(child) | below(child + 1)

    for node in range(len(nodes)):
        rows = below(node) & (copies > 0)
        T, w = targets[rows], copies[rows]
        cuts = [cut for f in range(3) for cut in every_cut(A[rows, f], f in categorical)]
        errors = [error(T, w, cut) for cut in cuts if min(w[cut].sum(), w[~cut].sum()) >= leaf]
        if nodes["feature"][node] < 0:
            assert not errors or np.ptp(T, axis=0).max() == 0
            assert_allclose(model._forest.means[node, -1], np.average(T[:, -1], weights=w))
        else:
            chosen = error(T, w, below(int(nodes["child"][node]))[rows])
            assert chosen == pytest.approx(min(errors), abs=1e-4)


def test_cuts_lie_midway_and_unseen_gaps_follow_the_majority():
    model = ProximityForestClassifier(50, random_state=0).fit(
        [[0]] * 30 + [[10]] * 70, [0] * 30 + [1] * 70
    )
    assert model.predict([[4.99], [5.01], [np.nan]]).tolist() == [0, 1, 1]


def test_one_row_goes_the_way_it_goes_among_many():
    gappy = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    model = ProximityForestClassifier(50, random_state=0).fit(gappy, Y)
    assert_array_equal(
        np.vstack([model.apply(gappy[i : i + 1]) for i in range(105)]), model.apply(gappy)
    )


def test_accuracy_and_size_are_those_of_scikit_learn():
    for data, ours, theirs in (
        (load_wine, ProximityForestClassifier(), RandomForestClassifier(300, max_features=4)),
        (
            load_diabetes,
            ProximityForestRegressor(min_samples_leaf=1),
            RandomForestRegressor(300, max_features=3),
        ),
    ):
        A, y = data(return_X_y=True)
        ours.set_params(random_state=0).fit(A, y)
        theirs.set_params(random_state=0, oob_score=True).fit(A, y)
        assert ours.oob_score_ == pytest.approx(theirs.oob_score_, abs=0.025)
        n_nodes = np.mean([tree.tree_.node_count for tree in theirs])
        assert len(ours._forest.nodes) / 500 == pytest.approx(n_nodes, rel=0.05)


def test_auc_on_real_anatomy_is_that_of_scikit_learn(cohorts):
    anatomy = read_cohort(cohorts / "impac/anatomy.csv", "subject_id")
    y = read_cohort(cohorts / "impac/participants.csv", "subject_id").loc[anatomy.index, "asd"]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    ours, theirs = (
        cross_val_score(forest(200, random_state=0), anatomy, y, cv=folds, scoring="roc_auc").mean()
        for forest in (ProximityForestClassifier, RandomForestClassifier)
    )
    assert ours == pytest.approx(theirs, abs=0.02)


def test_categories_need_no_order_and_a_new_one_counts_as_missing():
    table = pd.DataFrame({"site": np.resize([*"abcdef"], 120)})
    y = table["site"].isin([*"ace"]) | (table["site"] == "f")
    model = ProximityForestClassifier(20, random_state=0).fit(table, y)
    assert len(model._forest.nodes) == 3 * 20
    assert model.predict(pd.DataFrame({"site": ["b", "c", "new", None]})).tolist() == [0, 1, 1, 1]


def test_categories_match_in_any_spelling_and_unknown_ones_are_announced():
    table = pd.DataFrame({"site": [1, 2] * 10, "sex": ["M", "m", "F", "f "] * 5})
    y = (table["site"] == 1) & table["sex"].isin(["M", "m"])
    with pytest.warns(UserWarning, match="In 'sex', 'f ' is read as 'F'"):
        model = ProximityForestClassifier(20, categorical="site", random_state=0).fit(table, y)
    respelt = pd.DataFrame({"site": ["1", "1.0", "2"], "sex": ["m", "F", "M"]})
    assert model.predict(respelt).tolist() == [True, False, False]
    with pytest.warns(UserWarning, match="No value of column 'site'"):
        model.predict(respelt.assign(site="north"))


def test_balancing_draws_classes_equally_and_families_stay_whole():
    y, families = np.arange(105) < 15, np.arange(105) // 3
    model = ProximityForestClassifier(class_weight="balanced", random_state=0).fit(
        X, y, groups=families
    )
    in_bag = model._forest.in_bag
    assert in_bag[:, y].sum() / in_bag.sum() == pytest.approx(0.5, abs=0.02)
    assert_array_equal(in_bag[:, ::3].repeat(3, axis=1), in_bag)


def test_importance_is_the_error_of_a_shuffled_column():
    A = np.random.default_rng(0).uniform(size=(2000, 3))
    model = ProximityForestRegressor(50, max_features=3, random_state=0).fit(
        A, 3 * A[:, 0] + A[:, 1]
    )
    assert_allclose(
        model.permutation_importance()["importance"], [2 * 9 / 12, 2 / 12, 0], atol=0.04
    )


@pytest.fixture(scope="module")
def forest():
    return ProximityForestClassifier(60, min_samples_leaf=2, random_state=0).fit(X[::2], Y[::2])


@pytest.mark.parametrize("new", [None, X[1::2]], ids=["own rows", "new rows"])
@pytest.mark.parametrize("kind", ["rfgap", "oob", "original"])
def test_proximities_equal_their_definitions(forest, kind, new):
    own, copies = forest.apply(X[::2]), forest._forest.in_bag.T
    query = own if new is None else forest.apply(new)
    expected = np.zeros((len(query), len(own)))
    for i, leaves in enumerate(query):
        trees = copies[i] == 0 if new is None and kind != "original" else np.ones(60, bool)
        same, counts = (own == leaves)[:, trees], copies[:, trees]
        expected[i] = {
            "original": same.mean(axis=1),
            "oob": (same & (counts == 0)).sum(1) / np.maximum((counts == 0).sum(1), 1),
            "rfgap": (same * counts / (same * counts).sum(axis=0)).mean(axis=1),
        }[kind]
    assert_allclose(forest.proximity(new, kind=kind), expected, atol=1e-12)
    assert_allclose(forest.proximity(new, kind=kind, sparse=True).toarray(), expected, atol=1e-12)


def test_rfgap_weights_give_the_predictions(forest):
    is_control = Y[::2] == "control"
    assert_allclose(
        forest.proximity() @ is_control, forest.oob_decision_function_[:, 1], atol=1e-14
    )
    assert_allclose(forest.proximity(X) @ is_control, forest.predict_proba(X)[:, 1], atol=1e-14)


def test_a_large_proximity_is_cut_to_neighbours_or_refused(forest, monkeypatch):
    monkeypatch.setattr(_proximity, "MAX_ENTRIES", 200)
    with pytest.raises(ValueError, match="n_neighbors=100"):
        forest.proximity(sparse=True)
    strongest = forest.proximity(sparse=True, n_neighbors=3)
    assert_allclose(strongest.sum(axis=1), np.sort(forest.proximity())[:, -3:].sum(axis=1))


def test_workers_change_nothing():
    A = np.random.default_rng(0).normal(size=(9000, 5))
    one, two = (
        ProximityForestRegressor(40, n_jobs=n, random_state=0).fit(A, A[:, 0]) for n in (1, 2)
    )
    assert_array_equal(one.predict(A), two.predict(A))
    assert one.oob_score_ > 0.9


@pytest.mark.parametrize(
    ("table", "y", "message"),
    [
        (X, ["autism"] * 105, "only one class, 'autism'"),
        (X.assign(lost=np.nan), Y, "'lost' is missing in every row"),
        (X.reset_index(), Y.to_numpy(), "'id' holds 105 different texts.*Put an ID in the index"),
        (X.assign(id=pd.Categorical(X.index)), Y, "'id' has 105 categories.*at most 63"),
        (X.assign(iq=X["task_01"].astype(str).shift(fill_value="?")), Y, "'iq' holds text"),
        (X.assign(iq=X["task_01"].shift(fill_value=-9999).shift()), Y, "'iq' holds -9999"),
        (X, Y[::-1], "another index"),
    ],
)
def test_bad_input_is_explained(table, y, message):
    with pytest.raises(ValueError, match=message):
        ProximityForestClassifier().fit(table, y)
