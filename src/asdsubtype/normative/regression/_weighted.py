"""Spline regression in which each response has its own weights, and perhaps its own warp.

The weights let the noise change with the covariates, and are 0 where a response is missing.
Arrays inside are (n, n_responses), as the kernels want them.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from asdsubtype._core import Floats, Ints
from asdsubtype.normative.regression._bfgs import minimise
from asdsubtype.normative.regression._design import Design
from asdsubtype.normative.regression._grid import MIN_FREEDOM
from asdsubtype.normative.regression._weighted_kernels import (
    invert,
    normal_equations,
    quadratic_forms,
)

# The parameters: logs of the curve's and sites' variances over the noise, the warp's skew and log
# tail weight, and the slopes of the log noise variance. Their priors' means and SDs keep a small
# reference group from extremes.
CURVE, SITE, SKEW, TAIL, SLOPES = 0, 1, 2, 3, slice(4, None)
PRIOR_MEANS, PRIOR_SDS, SLOPE_SD = (-3, -1.5, 0, 0), (3, 3, 1, 0.5), 0.2
# What one row tells of skew, tail and a slope: the optimiser's first guess.
INFORMATION = (0.2, 0.4, 0.5)
FLAT_PRECISION = 1e-6
# A gross outlier holds nearly all the information on the tail, and one step would overshoot.
MIN_LEFT = 0.25


@dataclass(frozen=True)
class WeightedFit:
    """Each response's parameters, and the posterior of its coefficients."""

    parameters: Floats
    noise: Floats
    noise_limits: Floats
    coefficients: Floats
    covariance: Floats
    of_sites: Floats

    def predict(self, design: Design) -> tuple[Floats, Floats, Floats]:
        """Give the mean, the noise variance and the mean's variance, as (n_responses, n)."""
        dense = np.hstack([design.linear, design.curves])
        terms = np.clip(_noise_terms(design), *self.noise_limits)
        noise = np.exp(self.parameters[:, SLOPES] @ terms.T) * self.noise[:, None]
        covariance = self.covariance.astype(np.float64)
        doubt = _variances(dense, design.sites, covariance, self.of_sites) * self.noise
        return _means(dense, design.sites, self.coefficients).T, noise, doubt.T

    def hyperparameters(self) -> pd.DataFrame:
        """Tabulate the choices, with variances as multiples of the noise."""
        table = pd.DataFrame(np.exp(self.parameters[:, :SKEW]))
        return table.set_axis(["curve_variance", "site_variance"], axis=1).assign(
            noise_variance=self.noise
        )


def fit_weighted(
    design: Design, shares: Floats, Y: Floats, *, flexible: bool
) -> tuple[WeightedFit, Floats]:
    """Fit (n_responses, n) standardised values with NaN. Also give their leave-one-out z.

    Only if `flexible` are the values warped, and the noise let vary.
    """
    problem = _Problem(design, shares, Y)
    sds = np.append(PRIOR_SDS, np.full(problem.terms.shape[1], SLOPE_SD))
    means = np.pad(PRIOR_MEANS, (0, problem.terms.shape[1]))
    per_row = np.append([0, 0, *INFORMATION[:2]], np.full(problem.terms.shape[1], INFORMATION[2]))
    curvature = np.outer(problem.counts, per_row) + sds**-2.0
    curvature[:, CURVE] += 0.5
    curvature[:, SITE] += (shares.size - 1) / 3
    if not flexible:
        curvature[:, SKEW:] = np.inf

    def objective(parameters: Floats, responses: Ints) -> tuple[Floats, Floats]:
        value, gradient = problem.solve(parameters, responses).cost()
        distances = (parameters - means) / sds
        return value + np.sum(distances**2, axis=1) / 2, gradient + distances / sds

    parameters = minimise(objective, np.tile(means, (len(Y), 1)), curvature)
    solution = problem.solve(parameters, np.arange(len(Y)))
    z = solution.left_out()
    if flexible:
        z += solution.unlearning(z, sds[SKEW:])
    return solution.fit(), np.where(problem.present > 0, z, np.nan).T


class _Problem:
    def __init__(self, design: Design, shares: Floats, Y: Floats) -> None:
        self.dense, self.sites = np.hstack([design.linear, design.curves]), design.sites
        self.terms = _noise_terms(design)
        self.shares = shares
        self.n_linear = design.linear.shape[1]
        self.present = np.ascontiguousarray(~np.isnan(Y.T), float)
        self.angles = np.arcsinh(np.nan_to_num(Y.T), order="C")
        self.counts = self.present.sum(axis=0)

    def solve(self, parameters: Floats, responses: Ints) -> "_Solution":
        return _Solution(self, parameters, responses)


class _Solution:
    """The posterior of some responses' coefficients, given their parameters."""

    def __init__(self, problem: _Problem, parameters: Floats, responses: Ints) -> None:
        self.problem, self.parameters, self.counts = problem, parameters, problem.counts[responses]
        dense, sites, width = problem.dense, problem.sites, problem.dense.shape[1]
        self.present = problem.present.take(responses, axis=1)
        self.stretched = problem.angles.take(responses, axis=1) * np.exp(parameters[:, TAIL])
        rising = np.exp(self.stretched + parameters[:, SKEW])
        self.sinh = (rising - 1 / rising) / 2
        self.cosh = rising - self.sinh
        self.weights = np.exp(-problem.terms @ parameters[:, SLOPES].T) * self.present

        size = width + problem.shares.size
        self.groups = {CURVE: slice(problem.n_linear, width), SITE: slice(width, size)}
        self.precisions = np.full((size, responses.size), FLAT_PRECISION)
        for parameter, group in self.groups.items():
            self.precisions[group] = np.exp(-parameters[:, parameter])
        self.covariance = np.zeros((size, size, responses.size))
        self.diagonal = self.covariance.reshape(size * size, -1)[:: size + 1]
        self.diagonal += self.precisions
        right, self.pivots = np.zeros((2, size, responses.size))
        normal_equations(dense, sites, self.weights, self.sinh, self.covariance, right)
        invert(self.covariance, self.pivots)

        self.coefficients = np.einsum("jkb,kb->jb", self.covariance, right)
        self.residuals = self.sinh - _means(dense, sites, self.coefficients)
        self.leverages = _variances(dense, sites, self.covariance, self.diagonal[width:].copy())
        self.leverages *= self.weights
        self.pulls = self.weights * self.residuals
        self.sizes = self.precisions * self.coefficients**2
        self.noise = (_sums(self.pulls, self.residuals) + self.sizes.sum(axis=0)) / self.counts

    def cost(self) -> tuple[Floats, Floats]:
        """Give the negative log marginal likelihood, less constants, and its gradient."""
        terms, parameters, pulls = self.problem.terms, self.parameters, self.pulls / self.noise
        totals = self.present.T @ terms
        value = (
            self.counts * (np.log(self.noise) / 2 - parameters[:, TAIL])
            + np.log(self.pivots / self.precisions).sum(axis=0) / 2
            + np.vecdot(totals, parameters[:, SLOPES]) / 2
            - _sums(np.log(self.cosh), self.present)
        )
        gradient = np.empty(parameters.shape)
        used = self.sizes / self.noise + self.precisions * self.diagonal
        for parameter, group in self.groups.items():
            gradient[:, parameter] = np.sum(1 - used[group], axis=0) / 2
        by_angle = pulls * self.cosh - self.present * self.sinh / self.cosh
        gradient[:, SKEW] = by_angle.sum(axis=0)
        gradient[:, TAIL] = _sums(by_angle, self.stretched) - self.counts
        gradient[:, SLOPES] = (totals - (self.leverages + pulls * self.residuals).T @ terms) / 2
        return value, gradient

    def fit(self) -> WeightedFit:
        """Keep what prediction needs, with the average site as one more."""
        width, shares, terms = self.problem.dense.shape[1], self.problem.shares, self.problem.terms
        of_average = np.tensordot(shares, self.covariance[width:], 1)
        return WeightedFit(
            self.parameters,
            self.noise,
            np.array([terms.min(axis=0), terms.max(axis=0)]),
            np.vstack([self.coefficients, shares @ self.coefficients[width:]]),
            np.vstack([self.covariance[:, :width], of_average[None, :width]], dtype=np.float32),
            np.vstack([self.diagonal[width:], shares @ of_average[width:]]),
        )

    def left_out(self, values: Floats | None = None) -> Floats:
        """Give the leave-one-out residuals of the warped values, or of others, as z-scores."""
        residuals, dense, sites = self.residuals, self.problem.dense, self.problem.sites
        if values is not None:
            right = np.zeros(self.coefficients.shape)
            normal_equations(dense, sites, self.weights, values, self.covariance * 0, right)
            residuals = values - _means(
                dense, sites, np.einsum("jkb,kb->jb", self.covariance, right)
            )
        variances = np.maximum(1 - self.leverages, MIN_FREEDOM) * self.noise
        return residuals * np.sqrt(self.weights / variances)

    def unlearning(self, z: Floats, prior_sds: Floats) -> Floats:
        """Estimate how each z would change had its row no say in the warp and the noise's slopes.

        A warp is bent to pull in its own outliers, so controls would look more typical than new
        participants do. This takes one Newton step, with the scores' products as the Hessian.
        """
        terms, tanh = self.problem.terms.T[:, :, None], self.sinh / self.cosh
        moves = np.concatenate(
            [[self.left_out(self.cosh), self.left_out(self.cosh * self.stretched)], -z * terms / 2]
        )
        # The overall spread follows every parameter.
        moves -= z * (np.einsum("pib,ib->pb", moves, z) / _sums(z, z))[:, None]
        scores = z * moves
        scores[0] -= tanh
        scores[1] -= tanh * self.stretched
        scores[2:] += terms / 2
        scores -= (np.einsum("pib,ib->pb", scores, self.present) / self.counts)[:, None]
        scores = np.ascontiguousarray((scores * self.present).transpose(2, 0, 1))
        steps = np.linalg.inv(scores @ scores.swapaxes(1, 2) + np.diag(prior_sds**-2.0)) @ scores
        steps /= np.maximum(1 - np.sum(steps * scores, axis=1), MIN_LEFT)[:, None]
        return np.einsum("bpi,pib->ib", steps, moves)


def _noise_terms(design: Design) -> Floats:
    return np.hstack([design.linear[:, 1:], design.curves[:, :1]])


def _means(dense: Floats, sites: Ints, coefficients: Floats) -> Floats:
    return dense @ coefficients[: dense.shape[1]] + coefficients[dense.shape[1] + sites]


def _variances(dense: Floats, sites: Ints, covariance: Floats, of_sites: Floats) -> Floats:
    variances = np.empty((len(dense), of_sites.shape[1]))
    quadratic_forms(dense, sites, covariance, of_sites, variances)
    return variances


def _sums(first: Floats, second: Floats) -> Floats:
    return np.einsum("ib,ib->b", first, second)
