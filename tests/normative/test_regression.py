"""The batched fits against dense algebra, one response at a time."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize, rosen, rosen_der
from scipy.spatial.distance import cdist

from asdsubtype.normative.regression._bfgs import minimise
from asdsubtype.normative.regression._covariance import FullRank, LowRank
from asdsubtype.normative.regression._design import Coding
from asdsubtype.normative.regression._grid import STRENGTHS, Grid
from asdsubtype.normative.regression._sites import SiteEffects
from asdsubtype.normative.regression._weighted import _Problem

N, FLAT = 60, 1e6


@pytest.fixture(scope="module")
def cohort():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.uniform(6, 30, 80), "sex": rng.integers(2, size=80)})
    sites = np.arange(80) % 4
    design = Coding.learn(table[:N], True).design(table, sites)
    trend = np.sin(table["age"].to_numpy() / 4) + 0.4 * sites
    Y = rng.normal(size=(5, 80)) + np.outer(np.arange(5) / 2, trend)
    return design, np.full(4, 0.25), Y[:, :N] - Y.mean()


def dense_kernel(kind, design, parameters):
    """The prior covariance of all rows over the noise, without the trend; and the trend."""
    if kind == "full":
        dummies = (np.eye(4)[design.sites] - 0.25) / np.sqrt(0.25 * 0.75)
        x = np.hstack([design.linear[:, 1:], dummies])
        curved = np.exp(-0.5 * (cdist(x, x) / parameters["length_scale"]) ** 2)
        K = parameters["linear_variance"] * x @ x.T + parameters["curve_variance"] * curved
        return K, design.linear[:, :1]
    curved = design.curves @ design.curves.T
    if kind == "low-rank":
        steps = np.subtract.outer(design.place, design.place) / parameters["length_scale"]
        curved = np.exp(-0.5 * steps**2)
    same_site = np.equal.outer(design.sites, design.sites)
    K = parameters["curve_variance"] * curved + parameters["site_variance"] * same_site
    return K, design.linear


def dense_prediction(C, y, train, test):
    gain = np.linalg.solve(C[np.ix_(train, train)], C[np.ix_(train, test)]).T
    return gain @ y[train], np.diag(C[np.ix_(test, test)] - gain @ C[np.ix_(train, test)])


def brute_force_z(C, y, rows):
    pairs = [dense_prediction(C, y, rows[rows != row], [row]) for row in rows]
    means, variances = np.array(pairs)[..., 0].T
    return (y[rows] - means) / np.sqrt(variances)


def grid_fit(kind, cohort):
    design, shares, Y = cohort
    if kind == "full":
        covariance, span = FullRank.fit(design[:N], shares)
    else:
        covariance, span = LowRank.fit(design[:N], shares, is_spline=kind == "spline")
    return Grid(covariance, span, design[:N]).fit(Y)


@pytest.mark.parametrize("kind", ["spline", "low-rank", "full"])
def test_grid_equals_a_dense_gaussian_process_and_brute_force(cohort, kind):
    (design, _, Y), (fit, z) = cohort, grid_fit(kind, cohort)
    mean, noise, doubt = fit.predict(design[N:])
    for j, parameters in fit.hyperparameters().iterrows():
        K, trend = dense_kernel(kind, design, parameters)
        C = parameters["noise_variance"] * (K + np.eye(80) + FLAT * trend @ trend.T)
        expected = dense_prediction(C, Y[j], np.arange(N), np.arange(N, 80))
        assert_allclose([mean[j], noise[j] + doubt[j]], expected, atol=1e-5)
        assert_allclose(z[j], brute_force_z(C, Y[j], np.arange(N)), atol=1e-5)


@pytest.mark.parametrize("kind", ["spline", "low-rank", "full"])
def test_grid_finds_the_greatest_restricted_likelihood(cohort, kind):
    (design, _, Y), (fit, _) = cohort, grid_fit(kind, cohort)
    y, costs = Y[3], {}
    for cell, parameters in fit.covariance.cells.iterrows():
        K, trend = dense_kernel(kind, design[:N], parameters)
        for strength in STRENGTHS:
            C = np.eye(N) + strength * K + FLAT * trend @ trend.T
            misfit = (N - trend.shape[1]) * np.log(y @ np.linalg.solve(C, y))
            costs[cell, strength] = (misfit + np.linalg.slogdet(C)[1]) / 2
    assert costs[fit.cells[3], fit.strengths[3]] == pytest.approx(min(costs.values()), abs=1e-3)


def test_weighted_fit_equals_dense_algebra_with_a_warp_and_gaps(cohort):
    design, shares, Y = cohort
    rng, Y = np.random.default_rng(1), Y.copy()
    Y[rng.random(Y.shape) < 0.1] = np.nan
    parameters, problem = rng.normal(0, 0.3, (5, 7)), _Problem(design[:N], shares, Y)
    solution = problem.solve(parameters, np.arange(5))
    (mean, noise, doubt), costs = solution.fit().predict(design[N:]), []
    terms = np.c_[design.linear[:, 1:], design.curves[:, 0]]
    terms = np.clip(terms, terms[:N].min(axis=0), terms[:N].max(axis=0))
    for j, (curve, site, skew, tail, *slopes) in enumerate(parameters):
        rows, angles = np.flatnonzero(~np.isnan(Y[j])), np.exp(tail) * np.arcsinh(Y[j]) + skew
        variances = {"curve_variance": np.exp(curve), "site_variance": np.exp(site)}
        K, trend = dense_kernel("spline", design, variances)
        C, g = K + np.diag(np.exp(terms @ slopes)) + FLAT * trend @ trend.T, np.sinh(angles)
        own = C[np.ix_(rows, rows)]
        scale = g[rows] @ np.linalg.solve(own, g[rows]) / rows.size
        expected = dense_prediction(scale * C, g, rows, np.arange(N, 80))
        assert_allclose([mean[j], noise[j] + doubt[j]], expected, atol=1e-5)
        assert_allclose(solution.left_out()[rows, j], brute_force_z(scale * C, g, rows), atol=1e-5)
        jacobian = np.sum(tail + np.log(np.cosh(angles[rows])))
        costs.append(np.linalg.slogdet(scale * own)[1] / 2 - jacobian)

    value, gradient = solution.cost()
    assert_allclose(value, costs, atol=1e-5)
    for k, step in enumerate(1e-5 * np.eye(7)):
        up, down = (problem.solve(parameters + s, np.arange(5)).cost()[0] for s in (step, -step))
        assert_allclose(gradient[:, k], (up - down) / 2e-5, atol=1e-5)


def test_optimiser_reaches_scipys_minima_and_holds_fixed_parameters():
    starts = np.random.default_rng(0).uniform(0, 2, (6, 3))

    def objective(points, problems):
        return 10 * rosen(points.T), 10 * np.array([rosen_der(point) for point in points])

    found = minimise(objective, starts, np.tile([50, 50, np.inf], (6, 1)))
    assert_allclose(found[:, 2], starts[:, 2])
    for point in found:
        best = minimize(lambda x, last=point[2]: 10 * rosen(np.append(x, last)), point[:2])
        assert 10 * rosen(point) - best.fun < 0.01


def test_no_row_has_a_say_in_the_spread_that_scales_it():
    z, sites = np.random.default_rng(0).normal(size=(3, 40)), np.arange(40) % 2
    calibrated = SiteEffects.fit(z, sites, 2, by_site=False)[1]
    for row in range(40):
        without = SiteEffects.fit(np.delete(z, row, 1), np.delete(sites, row), 2, False)[0]
        assert_allclose(calibrated[:, row], z[:, row] / np.sqrt(without.spread[:, sites[row]]))
