"""What holds for every subtyper."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from asdsubtype import (
    ConsensusSubsampler,
    GapStatisticSelector,
    SpectralSubtypes,
    SubtypeTest,
    ValidityIndexVote,
)
from asdsubtype.datasets import make_one_population, make_subtypes

SUBTYPERS = [
    SubtypeTest(),
    SubtypeTest("ward"),
    GapStatisticSelector(n_references=20, n_subsamples=20),
    ConsensusSubsampler(n_subsamples=300),
    ValidityIndexVote(n_subsamples=20),
    SpectralSubtypes(),
]


@pytest.fixture(params=SUBTYPERS, ids=str)
def subtyper(request):
    return clone(request.param).set_params(random_state=0)


def results(fitted):
    """Every public result, in a form that can be compared."""
    return {name: value for name, value in vars(fitted).items() if name.endswith("_")}


def assert_same(first, second):
    if isinstance(first, dict):
        assert first.keys() == second.keys()
        for key in first:
            assert_same(first[key], second[key])
    elif isinstance(first, pd.Series):
        pd.testing.assert_series_equal(first, second, check_exact=True)
    else:
        assert_array_equal(first, second)


@estimator_checks.parametrize_with_checks(SUBTYPERS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
def test_scikit_learn_checks_of_data_frames(subtyper, check):
    check(type(subtyper).__name__, subtyper)


def test_workers_change_nothing(subtyper):
    X = make_subtypes(separation=4.5, random_state=0)[0].round(1)
    if isinstance(subtyper, GapStatisticSelector | ValidityIndexVote):
        subtyper.set_params(n_subsamples=300)  # several blocks
    one, two = (clone(subtyper).set_params(n_jobs=n_jobs).fit(X) for n_jobs in (1, 2))
    assert_same(results(one), results(two))


def test_order_of_tied_rows_changes_nothing(subtyper):
    X = pd.DataFrame(make_subtypes(separation=5, random_state=1)[0].round())
    order = np.random.default_rng(0).permutation(len(X))
    first, second = clone(subtyper).fit(X), subtyper.fit(X.iloc[order])
    assert first.evidence_ == second.evidence_
    assert_array_equal(first.labels_[order], second.labels_)
    assert_array_equal(first.candidate_labels_[order], second.candidate_labels_)
    pd.testing.assert_frame_equal(first.summary(), second.summary())


def test_planted_groups_are_found_and_a_continuum_is_not(subtyper):
    X, truth = make_subtypes(
        "simplex", n_subtypes=3, separation=9, shares=[3, 2, 1], random_state=0
    )
    assert_array_equal(subtyper.fit_predict(X), truth)
    assert subtyper.fit(make_one_population("tight continuum", random_state=0)).n_clusters_ == 1


def test_pipeline_grid_search_and_pickle(subtyper):
    X, truth = make_subtypes(separation=7, random_state=0)
    X = pd.DataFrame(X, index=[f"P{i}" for i in range(114)], columns=[*"abcd"])
    pipeline = make_pipeline(StandardScaler(), subtyper).set_output(transform="pandas")
    grid = {f"{pipeline.steps[-1][0]}__n_clusters": [1, 2]}
    best = pickle.loads(pickle.dumps(GridSearchCV(pipeline, grid, cv=2).fit(X).best_estimator_))
    assert_array_equal(best.predict(X), truth)
    memberships = best.transform(X)
    assert memberships.columns.tolist() == ["subtype_0", "subtype_1"]
    assert memberships.index.equals(X.index)


@pytest.mark.parametrize("estimator", SUBTYPERS, ids=str)
@settings(max_examples=25)
@given(
    X=arrays(float, st.tuples(st.integers(10, 34), st.integers(1, 4)), elements=st.integers(0, 3)),
    scale=st.sampled_from([1e-60, 1, 1e60]),
)
def test_degenerate_tables_give_valid_labels(estimator, X, scale):
    X[0, 0], X[1, 0] = 0, 1  # something must vary
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Constant columns")
        fitted = clone(estimator).set_params(random_state=0).fit(X * scale)
    sizes = np.bincount(fitted.labels_[fitted.labels_ >= 0])
    assert sizes.size == fitted.n_clusters_
    assert (np.diff(sizes) <= 0).all()
    assert np.isfinite(fitted.transform(X * scale)).all()
