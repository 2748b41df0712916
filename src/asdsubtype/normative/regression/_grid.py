"""Gaussian regression of many responses at once, on a grid of hyperparameters.

A response's covariance is noise x (I + strength x K), for one cell's K. Each K is decomposed once,
after which the likelihood of every strength and response is a matrix product.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from asdsubtype._core import Floats, Ints
from asdsubtype.normative.regression._covariance import Covariance
from asdsubtype.normative.regression._design import Design

STRENGTHS = np.logspace(-4, 4, 41)
# A row that alone determines a coefficient cannot be left out.
MIN_FREEDOM = 1e-12


@dataclass(frozen=True)
class GridFit:
    """Each response's cell, strength, noise variance and coefficients."""

    covariance: Covariance
    spectra: dict[int, tuple[Floats, Floats]]
    cells: Ints
    strengths: Floats
    noise: Floats
    trends: Floats
    weights: Floats

    def predict(self, design: Design) -> tuple[Floats, Floats, Floats]:
        """Give the mean, the noise variance and the mean's variance, as (n_responses, n)."""
        trend, covariances = self.covariance.trend(design), self.covariance.at(design)
        mean = self.trends @ trend.T
        doubt, of_trend = np.empty(mean.shape), np.sum(trend**2, axis=1)
        for cell, (values, rotation) in self.spectra.items():
            members = np.flatnonzero(self.cells == cell)
            between, own = covariances(cell)
            between, strength = between @ rotation, self.strengths[members, None]
            mean[members] += self.weights[members] @ between.T
            factors = [np.ones_like(strength), strength, -(strength**2) / (1 + strength * values)]
            parts = np.vstack([of_trend, own, between.T**2])
            doubt[members] = np.hstack(factors) * self.noise[members, None] @ parts
        return mean, self.noise[:, None], doubt

    def hyperparameters(self) -> pd.DataFrame:
        """Tabulate the choices, with variances as multiples of the noise."""
        table = self.covariance.cells.iloc[self.cells].reset_index(drop=True)
        table.iloc[:, 1:] *= self.strengths[:, None]
        return table.assign(noise_variance=self.noise)


class Grid:
    """The decompositions for one set of reference rows."""

    def __init__(self, covariance: Covariance, span: Floats, design: Design) -> None:
        self._covariance, self._span, self._trend = covariance, span, covariance.trend(design)
        self._dof = max(len(design) - self._trend.shape[1], 1)
        self._spectra, self._searches = [], []
        for cell in range(len(covariance.cells)):
            values, rotation = np.linalg.eigh(covariance.within(cell))
            values = np.maximum(values, 0)
            self._spectra.append((values, rotation))
            # Least residual sum times this volume is greatest likelihood, with no log a response.
            inflation = 1 + np.outer(np.append(values, 0), STRENGTHS)
            costs = np.exp(np.log(inflation).sum(axis=0) / self._dof) / inflation
            self._searches.append((rotation.astype(np.float32), costs.astype(np.float32)))

    def fit(self, Y: Floats) -> tuple[GridFit, Floats]:
        """Fit (n_responses, n) standardised values. Also give their leave-one-out z."""
        trends = Y @ self._trend
        residuals = Y - trends @ self._trend.T
        inside = residuals @ self._span
        outside = np.maximum(np.vecdot(residuals, residuals) - np.vecdot(inside, inside), 0)
        cells, strengths = self._search(inside, outside)

        spectra = {cell: self._spectra[cell] for cell in np.unique(cells).tolist()}
        weights, noise = np.empty(inside.shape), np.empty(len(Y))
        freedom = 1 - np.sum(self._trend**2, axis=1)
        for cell, (values, rotation) in spectra.items():
            members = np.flatnonzero(cells == cell)
            vectors, turned = (self._span @ rotation).T, inside[members] @ rotation
            kept = 1 / (1 + strengths[members, None] * values)
            weights[members] = strengths[members, None] * kept * turned
            noise[members] = (outside[members] + np.vecdot(kept, turned**2)) / self._dof
            variances = np.maximum(freedom - (1 - kept) @ vectors**2, MIN_FREEDOM)
            variances *= noise[members, None]
            errors = residuals[members] - (turned - kept * turned) @ vectors
            residuals[members] = errors / np.sqrt(variances)
        fit = GridFit(self._covariance, spectra, cells, strengths, noise, trends, weights)
        return fit, residuals

    def _search(self, inside: Floats, outside: Floats) -> tuple[Ints, Floats]:
        n_responses, rank = inside.shape
        inside = inside.astype(np.float32)  # enough to choose by, and twice as fast
        squares = np.empty((n_responses, rank + 1), np.float32)
        costs = np.empty((n_responses, len(self._searches), STRENGTHS.size), np.float32)
        for cell, (rotation, weights) in enumerate(self._searches):
            np.matmul(inside, rotation, out=squares[:, :-1])
            squares[:, -1] = np.sqrt(outside)
            squares *= squares
            np.matmul(squares, weights, out=costs[:, cell])
        cells, steps = np.divmod(costs.reshape(n_responses, -1).argmin(axis=1), STRENGTHS.size)
        return cells, STRENGTHS[steps]
