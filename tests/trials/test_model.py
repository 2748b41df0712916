import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from formulaic import model_matrix
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, GroupKFold

from asdsubtype import HierarchicalTrialModel, SubtypeTest
from asdsubtype.datasets import make_transitive_inference
from asdsubtype.trials import Priors, _posterior

TRIALS = make_transitive_inference(random_state=0)


def model(formula="t", **parameters):
    return HierarchicalTrialModel(formula, **{"random_state": 0} | parameters)


@pytest.fixture(scope="module")
def speed():
    return model(diagnoses=["ASD", "CD"], split_by="ASD", family="lognormal").fit(
        TRIALS, TRIALS["rt"]
    )


def test_tables_are_in_the_users_units_and_hold_the_truth(speed):
    summary = speed.summary()
    contrast = speed.contrasts().loc[("1 - 0", "Intercept")]
    means = np.log(TRIALS["rt"]).groupby(TRIALS["ASD"]).mean()
    assert 0 < contrast["low_95"] < contrast["low_80"] < means[1] - means[0] < contrast["high_80"]
    assert_allclose(
        summary.loc["population_mean"].xs("t", level="term")["mean"], -0.002, atol=0.0012
    )
    assert_allclose(summary.loc["residual_median", "mean"], 0.5, atol=0.06)
    people = speed.participant_summary().xs("Intercept", level="term")["mean"]
    assert_allclose(
        summary.loc["pool_intercept", "mean"],
        people.groupby(speed.participants_["pool"]).mean(),
        atol=0.01,
    )
    assert speed.diagnoses_.tolist() == ["CD"]
    assert speed.to_arviz()["posterior"]["population_sd"].sel(pool=1, term="t").shape == (4, 1000)


def test_coefficients_are_each_participants_own_and_so_make_no_subtypes(speed):
    own = TRIALS.groupby("id").apply(
        lambda g: pd.Series(np.polyfit(g["t"], np.log(g["rt"]), 1)[::-1])
    )
    assert_allclose(speed.coefficients(), own)
    assert speed.coefficients(shrunk=True)["t"].std() < speed.coefficients()["t"].std()
    accuracy = model(split_by="ASD").fit(TRIALS, "correct")
    pd.testing.assert_frame_equal(
        accuracy.coefficients(), model().fit(TRIALS, "correct").coefficients()
    )
    assert SubtypeTest(random_state=0).fit(accuracy.coefficients()).n_clusters_ == 1


def test_predictions_and_simulations_for_known_and_new_participants(speed):
    assert speed.predict(TRIALS).mean() == pytest.approx(TRIALS["rt"].mean(), rel=0.02)
    assert_allclose(speed.predict(TRIALS[["id", "t"]][5:9]), speed.predict(TRIALS)[5:9])
    new = make_transitive_inference(n_copies=4, random_state=1).assign(id=lambda t: "new" + t["id"])
    assert speed.predict(new).mean() == pytest.approx(new["rt"].mean(), rel=0.2)
    assert_allclose(speed.predict(new[-1:]), speed.predict(new)[-1:])
    for table, tolerance in ((TRIALS, 0.02), (new, 0.06)):
        low, high = np.quantile(
            speed.sample_predictive(table, 400, random_state=0), [0.1, 0.9], axis=0
        )
        assert table["rt"].between(low, high).mean() == pytest.approx(0.8, abs=tolerance)
    assert (
        speed.score(TRIALS, "rt") > speed.loo(TRIALS, "rt")["elpd"].mean() > speed.score(new, "rt")
    )
    with pytest.raises(ValueError, match="were not in fit, so their diagnoses are needed"):
        speed.predict(new.drop(columns="CD"))


def test_loo_is_near_refitting_without_the_trial():
    few = TRIALS.query("t < 12").reset_index(drop=True)
    fit = model(family="gaussian", n_draws=1000).fit(few, few["rt"] ** 0.2)
    rows = fit.loo(few, few["rt"] ** 0.2).query("pareto_k < 0.5").nlargest(3, "p_loo")
    for row, elpd in rows["elpd"].items():
        rest, own = few.drop(row), few.loc[[row]]
        refit = clone(fit).fit(rest, rest["rt"] ** 0.2).score(own, own["rt"] ** 0.2)
        assert elpd == pytest.approx(refit, abs=0.25)


def test_correlation_with_a_score(speed):
    intercepts = speed.coefficients(shrunk=True)["Intercept"]
    score = (intercepts + np.random.default_rng(0).normal(0, 1.5, 40))[:2:-1]
    result, expected = speed.correlate(score), stats.spearmanr(score, intercepts[score.index])
    assert (result["rho"], result["n"]) == pytest.approx((expected.statistic, 37))
    assert result["pvalue"] == pytest.approx(expected.pvalue, abs=0.015)
    assert result["low_95"] < result["rho"] < result["high_95"]


def test_workers_row_order_and_the_form_of_a_table_change_nothing(speed):
    shuffled = TRIALS.sample(frac=1, random_state=0).assign(CD=lambda t: t["CD"] == 1)
    for table in (shuffled.set_index("id"), pl.DataFrame(shuffled.to_dict("list"))):
        again = pickle.loads(
            pickle.dumps(clone(speed).set_params(n_jobs=2).fit(table, table["rt"]))
        )
        for name, draws in speed.posterior_.items():
            assert_array_equal(again.posterior_[name], draws)


@settings(max_examples=6)
@given(
    formula=st.sampled_from(["t * answer", "t + t:distance", "C(block) + np.log(t + 1)", "1"]),
    scale=st.sampled_from([1e-6, 1e6]),
)
def test_any_formula_gives_least_squares_when_the_noise_is_slight(formula, scale):
    rng, table = np.random.default_rng(0), TRIALS[:1000]
    X = model_matrix(formula, table, context={}).to_numpy(float)
    people = pd.factorize(table["id"])[0]
    truth = scale * rng.normal(1, 0.3, (12, X.shape[1])) / np.maximum(X.std(axis=0), 1)
    y = np.vecdot(X, truth[people]) + rng.normal(0, 1e-3 * scale, 1000)
    fit = model(formula, family="gaussian").fit(table, y)
    assert_allclose(fit.coefficients(shrunk=True), truth, atol=5e-3 * scale)


def test_grid_search_over_participants():
    search = GridSearchCV(
        model(family="lognormal"), {"diagnoses": [(), ("ASD",)]}, cv=GroupKFold(2)
    )
    assert search.fit(TRIALS, TRIALS["rt"], groups=TRIALS["id"]).best_params_ == {
        "diagnoses": ("ASD",)
    }


def test_chains_are_extended_thinned_or_said_to_have_failed(monkeypatch):
    fit = model(n_draws=50).fit(TRIALS, "correct")
    assert fit.converged_
    assert fit.posterior_["participant"].shape[1] in (200, 400, 800)
    with pytest.warns(ConvergenceWarning, match="did NOT converge"):
        assert not model(n_draws=50, max_draws=100).fit(TRIALS, "correct").converged_
    monkeypatch.setattr(_posterior, "MAX_VALUES", 120_000)
    fit = model(n_chains=1, n_draws=300).fit(TRIALS, "correct")
    assert (fit.converged_, fit.posterior_["participant"].shape[1]) == (True, 600)


def put(column, value):
    return TRIALS.assign(**{column: TRIALS[column].mask(TRIALS.index == 7, value)})


@pytest.mark.parametrize(
    ("parameters", "table", "y", "message"),
    [
        ({"family": "lognormal"}, put("rt", 0), "rt", "'rt' holds 0 in row 7.*above 0"),
        ({"family": "lognormal"}, put("rt", np.nan), "rt", "'rt' holds nan in row 7"),
        ({"family": "gaussian"}, put("rt", -9999), "rt", "missing-value code"),
        ({"family": "gaussian"}, TRIALS, "IQ", "never varies for participant 'P001'"),
        ({}, put("correct", 2), "correct", "'correct' holds 2 in row 7.*0 or 1"),
        ({"diagnoses": "AD"}, put("AD", 1), "correct", "'AD' varies within participant 'P001'"),
        ({"diagnoses": "AD"}, TRIALS.assign(AD=TRIALS["AD"] + 1), "correct", "'AD' holds 2"),
        ({"split_by": "AD"}, TRIALS.assign(AD=0), "correct", "'AD' leaves a pool empty"),
        ({"split_by": "AD"}, put("AD", np.nan), "correct", "'AD' is missing.*row 7"),
        (
            {"formula": "t * distanse"},
            TRIALS,
            "correct",
            "no column 'distanse'. Did you mean 'distance'",
        ),
        ({"formula": "correct ~ t"}, TRIALS, "correct", "only predictors"),
        ({"formula": "t *"}, TRIALS, "correct", "cannot be used"),
        ({"formula": "t + pair"}, TRIALS, "correct", "22 terms"),
        ({"formula": "t + c"}, TRIALS.assign(c=3), "correct", "'c' is constant"),
        ({"formula": "np.log(t)"}, TRIALS, "correct", "holds infinity"),
        ({"formula": "t + ASD", "split_by": "ASD"}, TRIALS, "correct", "one role"),
        (
            {"diagnoses": ["ASD", "TD"]},
            TRIALS.assign(TD=1 - TRIALS["ASD"]),
            "correct",
            "'TD' follows",
        ),
        ({}, put("t", np.nan), "correct", "'t' holds NaN.*row 7"),
        ({}, put("id", None), "correct", "'id' is missing"),
        ({}, TRIALS, TRIALS["correct"][::-1], "another index"),
    ],
)
def test_bad_input_is_named(parameters, table, y, message):
    with pytest.raises(ValueError, match=message):
        model(**parameters).fit(table, y)


def test_transforms_and_dotted_names():
    table = TRIALS.rename(columns={"distance": "rank.gap"})
    fit = model("scale(t) + rank.gap + I(`rank.gap` ** 2)").fit(table, "correct")
    assert_allclose(fit.predict(table[:3]), fit.predict(table)[:3])


def test_new_levels_and_bad_priors_are_refused():
    fit = model("answer + C(block)").fit(TRIALS, "correct")
    for table, message in (
        (put("answer", "up"), "'answer' holds 'up'"),
        (put("block", 5), "cannot be applied"),
    ):
        with pytest.raises(ValueError, match=message):
            fit.predict(table)
    with pytest.raises(ValueError, match="lkj must be a number above 0"):
        Priors(lkj=0)


def test_it_converges_on_real_trials_near_ceiling(cohorts):
    words = pd.read_csv(cohorts / "fhch2010.csv")
    assert model("stimulus * frequency").fit(words.query("task == 'lexdec'"), "correct").converged_
    right = words.query("correct")
    fit = model("stimulus * frequency", split_by="task", family="lognormal").fit(right, "rt")
    cells = (
        np.log(right["rt"])
        .groupby([right[c] for c in ("task", "stimulus", "frequency", "id")])
        .mean()
    )
    expected = cells.groupby(level=[0, 1, 2]).mean().xs(("nonword", "high"), level=[1, 2])
    assert_allclose(
        fit.posterior_["population_mean"][..., 0].mean(axis=(0, 1)), expected, atol=0.01
    )
