"""The sampler against NUTS, the prior, exact moments and simulated truth."""

import numba
import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from numpy.testing import assert_allclose
from scipy import stats
from scipy.signal import lfilter
from scipy.special import expit

from asdsubtype import HierarchicalTrialModel
from asdsubtype.trials import Priors
from asdsubtype.trials.sampler._diagnostics import diagnose
from asdsubtype.trials.sampler._logistic_kernels import polya_gamma
from asdsubtype.trials.sampler._polya_gamma import envelope


@numba.njit
def many_draws(logit, strips, state, n):
    return np.array([polya_gamma(logit, strips, state) for _ in range(n)])


@pytest.mark.parametrize("logit", [1e-2, -0.93, 2.5, 7.06, -31.99, 32, 200])
def test_polya_gamma_draws(logit):
    draws, c = many_draws(float(logit), envelope(), np.ones(1, np.uint64), 1_000_000), abs(logit)
    variance = (np.sinh(c) - c) / (4 * c**3 * np.cosh(c / 2) ** 2)
    assert draws.mean() == pytest.approx(np.tanh(c / 2) / (2 * c), abs=4e-3 * variance**0.5)
    assert draws.var() == pytest.approx(variance, rel=0.012)
    # The defining sum of exponentials, with the mean of its far terms.
    weights = 1 / (2 * np.pi**2 * (np.arange(400) + 0.5) ** 2 + c**2 / 2)
    naive = np.random.default_rng(0).exponential(size=(20_000, 400)) @ weights
    assert (
        stats.ks_2samp(draws[:200_000], naive + np.tanh(c / 2) / (2 * c) - weights.sum()).pvalue
        > 0.001
    )


def internal(posterior, scaling, is_rt):
    """Undo the user's units by the formulas for (1, t, distance, their product)."""
    centre, scale = (scaling["log_rt_mean"], scaling["log_rt_sd"]) if is_rt else (0, 1)
    of_t = [[1, scaling["t_mean"]], [0, scaling["t_sd"]]]
    T = np.kron(np.diag([1, scaling["distance_sd"]]), of_t) / scale
    sds = posterior["population_sd"]
    covariance = (
        T @ (posterior["population_correlation"] * sds[..., None] * sds[..., None, :]) @ T.T
    )
    tau = np.sqrt(np.einsum("...jj->...j", covariance))
    draws = {
        "gamma": (posterior["population_mean"] - [centre, 0, 0, 0]) @ T.T,
        "u": (posterior["participant"] - [centre, 0, 0, 0]) @ T.T,
        "theta": posterior["diagnosis_effect"] / scale,
        "tau": tau,
        "corr": (covariance / tau[..., None] / tau[..., None, :])[..., *np.tril_indices(4, -1)],
    }
    if is_rt:
        draws["m"] = np.log(posterior["residual_median"] / scale)
        draws["s"] = posterior["residual_log_sd"]
        draws["ls"] = np.log(posterior["participant_residual_sd"] / scale)
    return draws


@pytest.mark.parametrize(
    ("name", "family", "y"), [("accuracy", "bernoulli", "correct"), ("log_rt", "lognormal", "rt")]
)
def test_posterior_is_that_of_nuts(reference, reference_trials, name, family, y):
    model = HierarchicalTrialModel.from_paper(
        split_by="ASD", family=family, n_draws=5000, random_state=0
    )
    draws = internal(model.fit(reference_trials, y).posterior_, reference["scaling"], y == "rt")
    assert draws.keys() == reference["posterior"][name].keys()
    for parameter, nuts in reference["posterior"][name].items():
        ours = draws[parameter].reshape(4, 5000, -1).transpose(2, 0, 1)
        errors = np.hypot(
            ours.std(axis=(1, 2)) / np.sqrt(diagnose(ours)[:, 1]), np.ravel(nuts["mcse_mean"])
        )
        assert np.abs((ours.mean(axis=(1, 2)) - np.ravel(nuts["mean"])) / errors).max() < 4
        assert_allclose(ours.std(axis=(1, 2)), np.ravel(nuts["sd"]), rtol=0.05)


@pytest.mark.parametrize("family", ["bernoulli", "gaussian"])
def test_with_no_data_it_returns_the_prior(family):
    # Columns with mean 0 and SD 1, so that the user's units are the priors'.
    table = pd.DataFrame(1.0 - 2 * (np.arange(64)[:, None] >> np.arange(4) & 1), columns=[*"abcy"])
    table = table.assign(id=np.arange(64) // 16, d=np.arange(64) // 32)
    priors = Priors(intercept=3, slope=0.7, diagnosis=2, slope_sd=0.2, lkj=1.5, log_residual=0.4)
    model = HierarchicalTrialModel(
        "a + b + c", diagnoses="d", family=family, priors=priors, prior_only=True
    )
    y = table["y"] > 0 if family == "bernoulli" else table["y"]
    draws = model.set_params(n_draws=10_000, random_state=0).fit(table, y).posterior_
    assert_allclose(draws["population_mean"].std(axis=(0, 1, 2)), [3, 0.7, 0.7, 0.7], rtol=0.02)
    assert draws["diagnosis_effect"].std() == pytest.approx(2, rel=0.02)
    assert_allclose(
        draws["population_sd"].mean(axis=(0, 1, 2)), 0.798 * np.array([1, 0.2, 0.2, 0.2]), rtol=0.02
    )
    assert_allclose(
        draws["population_correlation"][..., 0, *np.tril_indices(4, -1)].var(axis=(0, 1)),
        1 / 6,
        rtol=0.03,
    )
    if family == "gaussian":
        assert np.log(draws["residual_median"]).std() == pytest.approx(0.4, rel=0.03)
        assert draws["residual_log_sd"].mean() == pytest.approx(0.399, rel=0.03)


def test_intervals_cover_truth_drawn_from_the_prior():
    rng, covered = np.random.default_rng(0), []
    ids = np.repeat(np.arange(18), 2 * rng.integers(1, 15, 18))  # unequal, and more than one vector
    table = pd.DataFrame({"id": ids, "x": 1.0 - 2 * (np.arange(ids.size) % 2), "d": ids % 2})
    model = HierarchicalTrialModel(
        "x", diagnoses="d", priors=Priors(intercept=1), n_chains=2, n_warmup=100, n_draws=600
    )
    for seed in range(120):
        means = rng.normal(size=2)
        sds = np.abs(rng.normal(0, [1, 0.5]))
        shift = rng.normal()
        rho = 2 * rng.beta(2, 2) - 1
        own = rng.multivariate_normal(means, np.outer(sds, sds) * [[1, rho], [rho, 1]], 18)[ids]
        y = rng.random(ids.size) < expit(
            own[:, 0] + shift * (table["d"] - 0.5) + own[:, 1] * table["x"]
        )
        rows = model.set_params(random_state=seed).fit(table, y).summary()[:6]
        truth = [*means, *sds, shift, rho]
        covered.append([(rows[f"low_{p}"] < truth) & (truth < rows[f"high_{p}"]) for p in (80, 95)])
    assert_allclose(np.mean(covered, axis=(0, 2)), [0.8, 0.95], atol=0.035)


@pytest.mark.parametrize("n_draws", [200, 1001])
def test_diagnostics_are_arvizs(n_draws):
    noise = np.random.default_rng(0).standard_t(3, (4, 4, n_draws))
    draws = np.array(
        [lfilter([1], [1, -r], x) for r, x in zip((-0.3, 0, 0.6, 0.9), noise, strict=True)]
    )
    draws[2, 0] *= 2
    sizes = (
        array_stats.ess(draws, method="bulk"),
        array_stats.ess(draws, method="tail", prob=(0.05, 0.95)),
    )
    assert_allclose(diagnose(draws)[:, 0], array_stats.rhat(draws), atol=1e-4)
    assert_allclose(diagnose(draws)[:, 1:], np.transpose(sizes), rtol=0.01)
