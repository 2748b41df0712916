"""The covariance functions among which each response chooses.

Each is a list of cells. The trend, whose coefficients have a flat prior, is projected out, and
what is left is described in an orthonormal `span` of the reference rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np
import pandas as pd
from scipy.linalg import null_space
from scipy.spatial.distance import cdist

from asdsubtype._core import NEGLIGIBLE, Floats
from asdsubtype.normative.regression._design import Design

# The variance between sites, over that of the curve.
SITE_RATIOS = np.logspace(-3, 3, 9)
# As shares of the smooth covariate's range. Waves of this period reproduce all to 1e-7.
LENGTH_SCALES, PERIOD, N_WAVES = (0.08, 0.14, 0.25, 0.45, 0.8), 6.0, 66
FREQUENCIES = 2 * np.pi / PERIOD * np.arange(1, N_WAVES + 1)
# The full grid: lengths for ten standardised covariates, and shares of the nonlinear part.
FULL_LENGTH_SCALES, NONLINEAR_SHARES = (1.5, 2.5, 4, 6.5, 10, 16), (0.1, 0.5, 0.9, 1)

# For a cell: new rows' covariances with the span, and their own variances.
Covariances: TypeAlias = Callable[[int], tuple[Floats, Floats]]


class Covariance(Protocol):
    """Cells of prior covariance, fitted to the reference rows."""

    cells: pd.DataFrame

    def trend(self, design: Design) -> Floats:
        """Give the trend's columns, which are orthonormal over the reference rows."""

    def within(self, cell: int) -> Floats:
        """Give a cell's matrix in the span."""

    def at(self, design: Design) -> Covariances:
        """Prepare to relate new rows to the reference rows."""


def site_indicators(design: Design, shares: Floats) -> Floats:
    """Give one column a site. The average site has each in proportion."""
    return np.vstack([np.eye(shares.size), shares])[design.sites]


def _features(design: Design, shares: Floats, is_spline: bool) -> Floats:
    curves = design.curves if is_spline else _waves(design)
    return np.hstack([curves, site_indicators(design, shares)])


def _waves(design: Design) -> Floats:
    # Further out, a wave would come round again.
    angles = np.outer(np.clip(design.place, 0.5 - PERIOD / 2, 0.5 + PERIOD / 2), FREQUENCIES)
    return np.hstack([np.cos(angles), np.sin(angles)])


def _wave_variances(length: float) -> Floats:
    """Give the spectrum of the squared-exponential covariance."""
    density = length * np.sqrt(2 * np.pi) * np.exp(-((length * FREQUENCIES) ** 2) / 2)
    return np.tile(2 * density / PERIOD, 2)


@dataclass
class LowRank:
    """Linear covariates, plus a random curve in the smooth one, plus a random shift by site."""

    cells: pd.DataFrame
    is_spline: bool
    shares: Floats
    variances: Floats
    whitening: Floats
    explained: Floats
    loadings: Floats

    @classmethod
    def fit(cls, design: Design, shares: Floats, is_spline: bool) -> tuple["LowRank", Floats]:
        """Give the covariance and its span."""
        spectra: dict[float, Floats] = {np.nan: np.ones(design.curves.shape[1])}
        if not is_spline:
            spectra = {length: _wave_variances(length) for length in LENGTH_SCALES}
        site_parts = SITE_RATIOS / (1 + SITE_RATIOS) if shares.size > 1 else [0.0]
        cells = pd.DataFrame(
            [(length, 1 - part, part) for length in spectra for part in site_parts],
            columns=["length_scale", "curve_variance", "site_variance"],
        )
        variances = [
            np.append((1 - part) * spectrum, np.full(shares.size, part))
            for spectrum in spectra.values()
            for part in site_parts
        ]
        trend, lengths, axes = np.linalg.svd(design.linear, full_matrices=False)
        kept = lengths > NEGLIGIBLE * lengths[0]
        features = _features(design, shares, is_spline)
        explained = trend[:, kept].T @ features
        features -= trend[:, kept] @ explained
        span, sizes, _ = np.linalg.svd(features, full_matrices=False)
        span = span[:, sizes > NEGLIGIBLE * lengths[0]]
        whitening = axes[kept].T / lengths[kept]
        loadings = features.T @ span
        return cls(
            cells, is_spline, shares, np.array(variances), whitening, explained, loadings
        ), span

    def trend(self, design: Design) -> Floats:
        return design.linear @ self.whitening

    def within(self, cell: int) -> Floats:
        return self.loadings.T * self.variances[cell] @ self.loadings

    def at(self, design: Design) -> Covariances:
        features = _features(design, self.shares, self.is_spline)
        features -= self.trend(design) @ self.explained
        own = self.variances @ (features**2).T
        return lambda cell: (features @ (self.variances[cell, :, None] * self.loadings), own[cell])


@dataclass
class FullRank:
    """A constant, plus a linear and a squared-exponential part in all covariates and sites."""

    cells: pd.DataFrame
    shares: Floats
    reference: Design
    span: Floats

    @classmethod
    def fit(cls, design: Design, shares: Floats) -> tuple["FullRank", Floats]:
        """Give the covariance and its span."""
        width = design.linear.shape[1] - 1 + shares.size * (shares.size > 1)
        cells = pd.DataFrame(
            [
                (length * np.sqrt(width / 10), share, (1 - share) / width)
                for length in FULL_LENGTH_SCALES
                for share in NONLINEAR_SHARES
            ],
            columns=["length_scale", "curve_variance", "linear_variance"],
        )
        span = null_space(np.ones((1, len(design))))
        return cls(cells, shares, design, span), span

    def trend(self, design: Design) -> Floats:
        return design.linear[:, :1] / np.sqrt(len(self.reference))

    def within(self, cell: int) -> Floats:
        return self.span.T @ self._to_reference(self.reference)(cell)[0] @ self.span

    def at(self, design: Design) -> Covariances:
        new, old = self._to_reference(design), self._to_reference(self.reference)

        def covariances(cell: int) -> tuple[Floats, Floats]:
            (between, own), means = new(cell), old(cell)[0].mean(axis=0)
            return (between - means) @ self.span, own - 2 * between.mean(axis=1) + means.mean()

        return covariances

    def _to_reference(self, design: Design) -> Covariances:
        new, old = self._points(design), self._points(self.reference)
        products, distances, cells = new @ old.T, cdist(new, old, "sqeuclidean"), self.cells.values

        def covariances(cell: int) -> tuple[Floats, Floats]:
            length, curved, linear = cells[cell]
            between = linear * products + curved * np.exp(distances * (-0.5 / length**2))
            return between, linear * np.sum(new**2, axis=1) + curved

        return covariances

    def _points(self, design: Design) -> Floats:
        if (shares := self.shares).size == 1:
            return design.linear[:, 1:]
        sites = (site_indicators(design, shares) - shares) / np.sqrt(shares * (1 - shares))
        return np.hstack([design.linear[:, 1:], sites])
