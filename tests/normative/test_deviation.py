import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from asdsubtype import NormativeDeviation, atypicality_index
from asdsubtype.datasets import make_cortical_maps

pytestmark = pytest.mark.filterwarnings("ignore:In .* rows .* lies outside")
MODELS = [{"model": m} for m in ("auto", "blr", "gp", "warped")] + [
    {"model": "gp", "gp_grid": "full"}
]
NOISES = {
    "gaussian": lambda mean, e: mean + e,
    "log-normal": lambda mean, e: 5000 * np.exp(0.5 * (mean + e)),
    "gamma": lambda mean, e: mean + stats.gamma.ppf(stats.norm.cdf(e), 4) / 2,
}


def cohort(n=300, n_responses=6, noise="gaussian", spreads=(1, 1, 1, 1), seed=0):
    rng = np.random.default_rng(seed)
    age, sex, site = rng.uniform(6, 30, n), rng.integers(2, size=n), np.arange(n) % len(spreads)
    mean = (np.log(age) + 0.3 * sex + 0.7 * site)[:, None]
    e = rng.normal(size=(n, n_responses)) * np.array(spreads)[site, None]
    table = pd.DataFrame(NOISES[noise](mean, e)).add_prefix("r")
    table = table.assign(age=age, sex=np.array(["F", "M"])[sex], site=[f"S{s}" for s in site])
    return table.set_axis([f"P{i}" for i in range(n)])


def norm(**parameters):
    return NormativeDeviation(["age", "sex"], **{"site": "site"} | parameters)


LEFT_OUT = "fit_transform gives leave-one-out z"


@estimator_checks.parametrize_with_checks(
    [NormativeDeviation([0], model=model) for model in ("auto", "gp")],
    expected_failed_checks=lambda _: {
        "check_transformer_general": LEFT_OUT,
        "check_transformer_data_not_an_array": LEFT_OUT,
    },
)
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
    check("NormativeDeviation", NormativeDeviation([0]))


@pytest.mark.parametrize("noise", NOISES)
def test_default_z_is_calibrated_and_warps_only_what_needs_it(noise):
    X, model = cohort(1400, 60, noise), norm(reference=True)
    z = model.fit_transform(X, np.arange(1400) < 400).to_numpy()
    assert model.warped_.mean() < 0.15 if noise == "gaussian" else model.warped_.all()
    for part in (z[:400], z[400:]):
        assert part.std() == pytest.approx(1, abs=0.025)
        assert abs(stats.skew(part.ravel())) < 0.25
        assert np.mean(np.abs(part) > 1.96) == pytest.approx(0.05, abs=0.007)


def test_warped_controls_have_the_tails_of_new_participants():
    z = norm(model="warped", reference=True).fit_transform(cohort(700, 600), np.arange(700) < 200)
    left_out, new = (np.mean(np.abs(part) > 3) for part in (z.values[:200], z.values[200:]))
    assert left_out == pytest.approx(new, rel=0.25)


@pytest.mark.parametrize("noise", ["gaussian", "log-normal"])
def test_left_out_z_is_nearer_to_a_refit_than_in_sample_z(noise):
    X = cohort(120, noise=noise)
    z, rows = (model := norm()).fit_transform(X), X.index[:25]
    refitted = pd.concat([norm().fit(X.drop(row)).transform(X.loc[[row]]) for row in rows])
    errors = [np.abs(t.loc[rows] - refitted).values.mean() for t in (z, model.transform(X))]
    assert errors[0] < min(0.02, errors[1] / 3)


def test_sites_get_their_own_spread_and_small_ones_are_shrunk():
    X = cohort(1600, 30, spreads=(0.6, 1, 1, 1.8))
    sds = norm().fit(X[:600]).evaluate(X[600:], by_site=True)["z_sd"].groupby("site").mean()
    assert_allclose(sds, 1, atol=0.06)
    assert norm(site_spread=False).fit(X[:600]).transform(X[603::4]).values.std() > 1.3

    X = cohort(300, 200).assign(site=["tiny"] * 2 + [*"abcdef"] * 49 + [*"abcd"])
    X.iloc[:, :200] = np.random.default_rng(1).normal(size=(300, 200))
    assert norm().fit(X).predict(X[:1]).values.std() < 0.3  # the mean of two has an SD of 0.7


@pytest.mark.parametrize("parameters", MODELS, ids=str)
def test_a_missing_value_is_as_if_its_row_were_absent(parameters):
    X = cohort(200)
    X.loc[X.index[:20], "r0"] = np.nan
    z = (model := norm(**parameters)).fit_transform(X)
    assert_array_equal(z.isna(), X[z.columns].isna())
    new = cohort(50, seed=1)
    expected = norm(**parameters).fit(X[20:]).transform(new)["r0"]
    assert np.abs(model.transform(new)["r0"] - expected).mean() < 0.03
    assert model.summary()["n"].tolist() == [180] + [200] * 5


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("parameters", MODELS, ids=str)
def test_inverse_centiles_and_metrics_agree_with_z(parameters, noise):
    X = cohort(500, noise=noise)
    model, new = norm(**parameters).fit(X[:300]), X[300:]
    z, Y = model.transform(new), new.iloc[:, :6]
    pd.testing.assert_frame_equal(model.inverse_transform(z), new)
    centiles = model.centiles(new[["site", "sex", "age"]], [0.9])
    assert_allclose(
        model.transform(new.assign(**centiles["value"].droplevel(2).unstack())), 1.2815516
    )
    assert (centiles["low"] < centiles["value"]).all()

    table, errors = model.evaluate(new), Y - model.predict(new)
    slopes = (model.transform(new.assign(**Y + 1e-6 * Y.std())) - z) / (1e-6 * Y.std())
    baseline = stats.norm.logpdf(Y, X.iloc[:300, :6].mean(), X.iloc[:300, :6].std(ddof=0))
    expected = {
        "ev": 1 - errors.var() / Y.var(),
        "smse": (errors**2).mean() / Y.var(ddof=0),
        "msll": (baseline - stats.norm.logpdf(z) - np.log(slopes)).mean(),
        "mace": sum(abs((z <= stats.norm.ppf(q)).mean() - q) for q in (0.05, 0.25, 0.5, 0.75, 0.95))
        / 5,
        **{"z_mean": z.mean(), "z_sd": z.std(), "z_skew": z.skew(), "z_kurtosis": z.kurt()},
    }
    assert_allclose(table[list(expected)], pd.DataFrame(expected), atol=1e-4)


def test_predictions_are_means_and_intervals_cover_the_true_centile():
    point = pd.DataFrame({"age": [15.0], "sex": "F", "site": "S0"})
    expected = norm().fit(cohort(1000, 40, "log-normal")).predict(point).values.mean()
    assert expected == pytest.approx(5000 * np.exp(np.log(15) / 2 + 0.125), rel=0.03)
    band, truth = norm(model="blr").fit(cohort(300, 600)).centiles(point, 0.95), np.log(15) + 1.645
    assert 0.92 < np.mean((band["low"] < truth) & (truth < band["high"])) < 0.995


def test_unseen_sites_are_refused_pooled_or_adapted():
    X, sites = cohort(1200, 200, spreads=[1]), np.arange(1200) % 6
    X.iloc[:, :200] += np.random.default_rng(0).normal(0, 1.3, (6, 200))[sites]
    X["site"] = np.array(["S0", "S1", "S2", "S3", "S4", "new"])[sites]
    old, new = X[X["site"] != "new"], X[X["site"] == "new"].copy()
    model = norm().fit(old)
    with pytest.raises(ValueError, match=r"no one with 'site' = 'new'.*adapt\(\)"):
        model.transform(new)
    with pytest.raises(ValueError, match="no one with 'site' = 'new'"):
        norm(reference=True).fit(X, X["site"] != "new")

    pooled = norm(unseen_site="pooled").fit(old)
    with pytest.warns(UserWarning, match="200 participants are from sites with no controls"):
        assert 0.85 < pooled.transform(new).values.std() < 1.1  # 1.7 unless it is widened
    assert pooled.flags(X)["pooled_site"].equals(X["site"] == "new")

    before, new.iloc[:, :200] = model.transform(old), 2 * new.iloc[:, :200] + 20
    z = model.adapt(new[:30]).transform(new[30:]).to_numpy()
    assert (z.mean(), z.std()) == pytest.approx((0, 1.05), abs=0.1)
    assert_array_equal(model.transform(old), before)
    for controls, message in [(old, "'S0' is in the reference group"), (new[:2], "has 2 control")]:
        with pytest.raises(ValueError, match=message):
            model.adapt(controls)


def test_a_model_without_sites_adapts_as_a_whole():
    X = cohort(800, 20, spreads=[1]).drop(columns="site")
    X.iloc[400:, :20] += 3
    z = norm(site=None).fit(X[:400]).adapt(X[400:425]).transform(X[425:]).to_numpy()
    assert (z.mean(), z.std()) == pytest.approx((0, 1), abs=0.1)


def test_harmonizing_removes_the_site_and_keeps_age():
    X = cohort(1200, spreads=(0.6, 1, 1, 1.8))
    model = norm().fit(X)
    by_site = model.harmonize(X).groupby(X["site"])
    assert np.ptp(by_site.mean().mean(axis=1)) < 0.15
    assert np.ptp(by_site.std().mean(axis=1)) < 0.15
    assert model.harmonize(X).corrwith(X["age"]).min() > 0.25
    assert_allclose(model.harmonize(X[::4], site="s0"), X.iloc[::4, :6])


def test_ages_outside_the_range_are_flagged_and_get_wider_norms():
    model, new = norm().fit(cohort()), cohort(2).assign(age=[15, 70], sex="F", site="S0")
    with pytest.warns(UserWarning, match="In 1 rows 'age' lies outside"):
        widths = model.centiles(new, [0.05, 0.95])["value"].unstack().diff(axis=1)[0.95]
    assert (widths["P1"] > 1.1 * widths["P0"]).all()
    assert model.flags(new)["out_of_range"].tolist() == [False, True]


def test_only_training_controls_set_the_norm_under_cross_validation():
    X, y = cohort(), np.where(np.arange(300) % 3, "control", "autism")
    X.loc[y == "autism", "r0"] += 2
    pipeline = make_pipeline(norm(reference="Control"), LogisticRegression())
    folds = cross_validate(pipeline, X, y, cv=3, return_estimator=True, return_indices=True)
    for fitted, train in zip(folds["estimator"], folds["indices"]["train"], strict=True):
        alone = norm().fit(X.iloc[train][y[train] == "control"])
        assert_allclose(fitted[0].transform(X), alone.transform(X))
    assert folds["test_score"].mean() > 0.8
    search = GridSearchCV(norm(), {"model": ["blr", "auto"]}, cv=2).fit(cohort(noise="log-normal"))
    assert search.best_params_ == {"model": "auto"}


def test_every_form_of_table_gives_the_same_deviations(tmp_path):
    X = cohort()
    z = norm().fit(X).transform(X)
    assert_allclose(norm().fit(pl.DataFrame(X.to_dict("list"))).transform(X), z)
    numbered = X.rename(columns={f"r{j}": j for j in range(6)})
    assert_allclose(pickle.loads(pickle.dumps(norm(n_jobs=2).fit(numbered))).transform(numbered), z)
    respelt = X.assign(sex=X["sex"].str.lower(), site=X["site"].astype("category"))
    assert_allclose(norm().fit(X).transform(respelt), z)
    through = norm(passthrough=True).fit(X).transform(X)
    pd.testing.assert_frame_equal(through, X.assign(**z))

    coded = X.assign(sex=X["sex"] == "M", site=X["site"].str[1].astype(int)).to_numpy(np.float32)
    np.save(tmp_path / "maps.npy", coded)
    mapped = np.load(tmp_path / "maps.npy", mmap_mode="r")
    model = NormativeDeviation([6, 7], site=8, passthrough=True).fit(mapped)
    found = model.transform(mapped)
    assert found.dtype == np.float32
    assert_allclose(found, np.c_[z, coded[:, 6:]], atol=1e-3)
    assert_allclose(model.inverse_transform(found), coded, atol=1e-4)
    assert_allclose(atypicality_index(found), atypicality_index(z), atol=1e-3)
    with pytest.raises(ValueError, match="Column 6 is far from 0"):
        atypicality_index(np.asarray(found))
    model.set_params(passthrough=False)
    assert_allclose(model.inverse_transform(model.transform(mapped)[::-1]), coded[::-1], atol=1e-4)


def test_blocks_workers_and_row_order_change_nothing():
    X = cohort(200, 3000, "gamma")
    z = norm().fit_transform(X)
    assert_array_equal(norm(n_jobs=2).fit_transform(X), z)
    few = X.iloc[::-1, -8:]
    assert_allclose(norm().fit_transform(few)[::-1], z.iloc[:, -5:], atol=1e-5)


def test_many_participants_need_no_square_matrix():
    X = cohort(15_000, 4)
    tracemalloc.start()
    z = norm(model="gp").fit_transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6  # a square one would take 1.8 GB
    assert_allclose(z.std(), 1, atol=0.01)


def test_responses_with_no_norm_are_nan_with_one_warning():
    X = cohort().assign(wall=0.0, absent=np.nan, months=lambda table: 12 * table["age"])
    X["one_sex"] = X["r0"].where(X["sex"] == "F")
    with pytest.warns(UserWarning, match="4 responses get no norm.*'wall'") as caught:
        z = (model := norm()).fit_transform(X)
    assert len(caught) == 1
    assert model.fitted_.tolist() == [True] * 6 + [False] * 4
    for result in (z, model.transform(X), model.predict(X), model.evaluate(X).T[:8]):
        assert_array_equal(result.notna().all(), model.fitted_)
        assert_array_equal(result.notna().any(), model.fitted_)


@pytest.mark.parametrize("share", [0.05, 0.12, 0.2, 0.5, 0.9])
def test_a_pile_of_zeros_gives_no_wild_z(share):
    X = cohort(700, 20, spreads=[1])
    X.iloc[:, :20] = np.maximum(X.iloc[:, :20] - X.iloc[:, :20].quantile(share), 0)
    z = norm().fit(X[:200]).transform(X[200:]).to_numpy()
    assert z.std() == pytest.approx(1, abs=0.1)
    assert np.abs(z).max() < 20


def put(column, value):
    return lambda X: X.assign(**{column: X[column].mask(X.index == "P7", value)})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (put("age", np.nan), "'age' holds NaN.*P7"),
        (put("age", -9999), "'age' holds -9999"),
        (put("r1", -9999), "'r1' holds -9999"),
        (put("r1", np.inf), "'r1' holds infinity"),
        (put("site", None), "'site' is missing.*P7"),
        (put("sex", "X"), "'sex'.*'X'"),
        (lambda X: X.assign(r2="autism"), "'r2' holds text"),
        (lambda X: X.assign(r2=X["r2"].where((X["site"] != "S3") | (X.index == "P7"))), None),
    ],
)
def test_bad_input_is_named(spoil, message):
    X = cohort()
    if message is None:  # only a patient has this response at the site
        with pytest.raises(
            ValueError, match="P7 has a value of 'r2', but no control from its site"
        ):
            norm(reference=True).fit_transform(spoil(X), X.index != "P7")
        return
    for call in (norm().fit, norm().fit(X).transform):
        with pytest.raises(ValueError, match=message):
            call(spoil(X))


def test_misuse_is_explained():
    X = cohort().assign(sex=lambda table: 1 + (table["sex"] == "M"))
    with pytest.raises(ValueError, match="'sex' holds 0, but the model was fitted on 1, 2"):
        norm().fit(X).transform(X.assign(sex=X["sex"] - 1))
    with pytest.raises(ValueError, match="reference, a value of y, must be among 1, 2; got 'TD'"):
        norm(reference="TD").fit(X, X["sex"])
    with pytest.raises(ValueError, match="another index"):
        norm(reference=1).fit(X, X["sex"][::-1])
    with pytest.raises(ValueError, match="'months' follows from 'age'"):
        NormativeDeviation(["age", "months"], site="site").fit(X.assign(months=12 * X["age"]))
    with pytest.raises(ValueError, match="at most 2,000 reference rows"):
        NormativeDeviation.from_paper(covariates=["age", "sex"], site="site").fit(cohort(2001))


@settings(max_examples=15)
@given(
    noise=st.sampled_from(list(NOISES)),
    scale=st.sampled_from([1e-30, 3.0, 1e30]),
    seed=st.integers(0, 99),
)
def test_units_change_nothing_and_z_rises_with_the_value(noise, scale, seed):
    X = cohort(80, 3, noise, seed=seed)
    rescaled = X.assign(**scale * X.iloc[:, :3], age=12 * X["age"])
    z = (model := norm()).fit_transform(X)
    assert_allclose(norm().fit_transform(rescaled), z, atol=1e-5)
    assert (model.transform(X.assign(**1.1 * X.iloc[:, :3].abs())) > model.transform(X)).all(
        axis=None
    )


def test_adapting_takes_only_the_controls_when_y_marks_them():
    X, group, _ = make_cortical_maps(side=3, random_state=0)
    known, is_new = X["site"] != "S1", X["site"] == "S1"
    fits = [
        NormativeDeviation(["age", "sex"], site="site", reference="control").fit(
            X[known], group[known]
        )
        for _ in range(2)
    ]
    first = fits[0].adapt(X[is_new], group[is_new]).transform(X[is_new])
    second = fits[1].adapt(X[is_new & (group == "control")]).transform(X[is_new])
    pd.testing.assert_frame_equal(first, second)
    assert "participants with y = 'control'" in fits[0].verdict()
