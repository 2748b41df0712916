import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import pearsonr

from asdsubtype.datasets import make_achievement_cohort
from asdsubtype.profiling import multiple_regression, predictor_stability
from asdsubtype.profiling._folds import FoldCounter

DATA = make_achievement_cohort(missing=0.05, random_state=0)
MEMORY = ["verbal_memory", "spatial_memory"]


@pytest.mark.parametrize("robust", [True, False])
def test_regression_equals_statsmodels_formula(robust):
    table = multiple_regression(DATA, "word_reading", MEMORY, covariates=["site"], robust=robust)
    fit = smf.ols("word_reading ~ verbal_memory + spatial_memory + site", DATA)
    fit = fit.fit(cov_type="HC3" if robust else "nonrobust", use_t=True)
    expected = np.column_stack([fit.params, fit.bse, fit.conf_int(), fit.pvalues])[[3, 4, 1, 2]]
    assert_allclose(table[["coefficient", "se", "low", "high", "pvalue"]], expected)
    assert_allclose(
        table.iloc[0][["r2", "n", "n_left_out"]], [fit.rsquared, fit.nobs, 210 - fit.nobs]
    )


def naive_verdicts(X, y, order, n_predictors):
    n, design = len(y), sm.add_constant(X)
    pvalues, predicted = [], np.empty((n, n_predictors))
    for fold in range(5):
        test = order[fold * n // 5 : (fold + 1) * n // 5]
        fit = sm.OLS(np.delete(y, test), np.delete(design, test, axis=0)).fit()
        pvalues.append(fit.pvalues[1 : 1 + n_predictors])
        predicted[test] = fit.params[1 : 1 + n_predictors] * X[test, :n_predictors]
    return np.median(pvalues, axis=0) < 0.05, [pearsonr(p, y).pvalue < 0.05 for p in predicted.T]


@settings(max_examples=25)
@given(
    n=st.integers(20, 70),
    p=st.integers(1, 6),
    origin=st.sampled_from([0, 5]),
    seed=st.integers(0, 99),
)
def test_each_split_is_judged_as_by_statsmodels(n, p, origin, seed):
    rng = np.random.default_rng(seed)
    X = (origin + rng.normal(size=(n, p)) + rng.normal(size=(n, 1))) * 10.0 ** rng.integers(
        -2, 3, p
    )
    y = X / X.std(axis=0) @ np.full(p, 2.5 / np.sqrt(n)) + rng.normal(size=n)
    orders, tested = np.array([rng.permutation(n) for _ in range(7)], np.uint32), min(p, 3)
    found = FoldCounter.of(X, y, tested).judge(orders)
    assert_array_equal(
        found[:2].transpose(2, 0, 1), [naive_verdicts(X, y, o, tested) for o in orders]
    )
    assert not found[2].any()


def test_gain_is_that_of_leave_one_out_and_workers_change_nothing():
    table = predictor_stability(DATA, "word_reading", MEMORY, covariates="site", random_state=0)
    full, reduced = (
        smf.ols(f"word_reading ~ site + spatial_memory {extra}", DATA)
        .fit()
        .get_influence()
        .ess_press
        for extra in ("+ verbal_memory", "")
    )
    assert table.at["verbal_memory", "gain"] == pytest.approx(1 - full / reduced)
    again = predictor_stability(
        DATA[::-1], "word_reading", MEMORY, covariates="site", n_jobs=2, random_state=0
    )
    pd.testing.assert_frame_equal(table, again)


def test_predictability_is_fooled_by_a_centred_bystander_and_the_pvalue_is_not():
    rng, tables = np.random.default_rng(0), []
    for _ in range(60):
        data = pd.DataFrame(rng.normal(size=(93, 2)) + rng.normal(size=(93, 1)), columns=[*"ab"])
        data["y"] = data["a"] + rng.normal(size=93)
        tables.append(
            predictor_stability(
                data, "y", [*"ab"], n_repeats=100, n_permutations=199, random_state=rng
            )
        )
    results = pd.concat(tables)
    assert np.mean(results.loc["b", "predictability"] > 0.95) > 0.3
    assert np.mean(results.loc["b", "pvalue"] <= 0.05) <= 0.1
    assert (results.loc["a", "pvalue"] == 0.005).all()


def test_splits_that_cannot_be_fitted_are_counted():
    data = DATA.dropna(subset="word_reading").copy()
    data.iloc[:2, data.columns.get_loc("site")] = "tiny"
    with pytest.warns(UserWarning, match=r"In \d\d of 200 splits"):
        table = predictor_stability(
            data, "word_reading", MEMORY, covariates="site", n_repeats=200, random_state=0
        )
    assert table.at["verbal_memory", "stability"] == 1


@pytest.mark.parametrize("function", [multiple_regression, predictor_stability])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (DATA.assign(x=1), "column 'x' is constant"),
        (DATA.assign(x="one"), "column 'x' is constant"),
        (DATA.assign(x=DATA["verbal_memory"]), "'x' follows from 'verbal_memory'"),
        (DATA.assign(x=DATA[MEMORY].sum(axis=1)), "'x' follows from 'verbal_memory', 'spatial_"),
        (DATA.assign(x=DATA["iq"] * 2), "'iq' follows from 'x'"),
        (DATA.assign(x=DATA["age"]).head(6), "Too few rows: 6"),
    ],
)
def test_a_model_that_cannot_be_fitted_names_the_cause(function, data, message):
    with pytest.raises(ValueError, match=message):
        function(data, "iq", MEMORY, covariates="x")
