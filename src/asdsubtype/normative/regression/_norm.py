"""The fitted norms of a block of responses, and the distributions that they predict."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.polynomial.hermite_e import hermegauss

from asdsubtype._core import Floats, Ints
from asdsubtype.normative.regression._design import Design
from asdsubtype.normative.regression._grid import GridFit
from asdsubtype.normative.regression._sites import SiteEffects
from asdsubtype.normative.regression._warp import Reshaping, Warp
from asdsubtype.normative.regression._weighted import WeightedFit

QUADRATURE_POINTS = 9


@dataclass(frozen=True)
class Prediction:
    """Distributions that are Gaussian once warped. Arrays are (n_responses, n)."""

    norm: "Norm"
    sites: Ints
    mean: Floats
    sd: Floats
    doubt: Floats

    def z(self, Y: Floats) -> Floats:
        """Give the deviations of values."""
        z = self._first_z(Y)
        for reshaping in self.norm.reshapings:
            reshaping.apply(z)
        return z

    def log_slope(self, Y: Floats) -> Floats:
        """Give the log of the derivative of z, which turns a density of z into one of `Y`."""
        slopes = self.norm.warp.log_slope(Y) - np.log(self.sd)
        for reshaping in self.norm.reshapings:
            slopes[reshaping.members] += reshaping.log_slope(self._first_z(Y))
        return slopes

    def values(self, z: Floats | float) -> Floats:
        """Give the values that have these deviations."""
        scores = np.array(
            np.broadcast_to(z, (len(self.mean), np.shape(z)[-1] if np.ndim(z) else 1))
        )
        for reshaping in self.norm.reshapings:
            reshaping.undo(scores)
        return self.norm.warp.inverse(self.mean + scores * self.sd)

    def expected(self) -> Floats:
        """Give the mean in the responses' own units."""
        if not self.norm.warp.is_curved.any():
            return self.values(0.0)
        # A heavy tail on a log scale has no mean, so none is followed far beyond what was seen.
        low, high = self.norm.extremes[:, :, None]
        middle, reach = self.values(0.0), 2 * (high - low)
        points, weights = hermegauss(QUADRATURE_POINTS)
        with np.errstate(over="ignore"):
            return middle + sum(
                weight * np.clip(self.values(point) - middle, -reach, reach)
                for point, weight in zip(points, weights / weights.sum(), strict=True)
            )

    def error_of_centile(self, z: float) -> Floats:
        """Give the standard error of the centile at `z`, in units of z, with the warp as given."""
        effects = self.norm.effects
        of_mean = (self.doubt + effects.doubt[:, self.sites]) * effects.spread[:, self.sites]
        return np.sqrt(of_mean / self.sd**2 + z**2 / (2 * effects.rows[:, self.sites]))

    def _first_z(self, Y: Floats) -> Floats:
        z = self.norm.warp(Y)
        z -= self.mean
        z /= self.sd
        return z


@dataclass(frozen=True)
class Norm:
    """Everything known of some responses. Those that no part holds have no norm.

    Attributes
    ----------
    parts : list of (members, fit)
        A later part overrides an earlier one.
    extremes, baseline : ndarray of shape (2, n_responses)
        The reference group's least and greatest values, and its mean and SD.
    """

    warp: Warp
    parts: list[tuple[Ints, GridFit | WeightedFit]]
    effects: SiteEffects
    reshapings: list[Reshaping]
    n_sites: int
    extremes: Floats
    baseline: Floats

    def predict(self, design: Design) -> Prediction:
        """Give each row's distribution."""
        sites, effects = design.sites, self.effects
        mean, variance, doubt = self.unadjusted(design)
        if (sites > self.n_sites).any():
            mean += effects.shift[:, sites]
            variance += effects.doubt[:, sites]
        variance *= effects.spread[:, sites]
        return Prediction(self, sites, mean, np.sqrt(variance), doubt)

    def unadjusted(self, design: Design) -> tuple[Floats, Floats, Floats]:
        """Give the regression's mean, whole variance and mean's variance. New sites are average."""
        design = replace(design, sites=np.minimum(design.sites, self.n_sites))
        size = len(self.baseline[0])
        if len(self.parts) == 1 and self.parts[0][0].size == size:
            mean, noise, doubt = self.parts[0][1].predict(design)
            return mean, noise + doubt, doubt
        mean, variance, doubt = np.full((3, size, len(design)), np.nan)
        for members, fit in self.parts:
            mean[members], noise, of_mean = fit.predict(design)
            variance[members], doubt[members] = noise + of_mean, of_mean
        return mean, variance, doubt

    def adapted(self, code: int, design: Design, Y: Floats, by_site: bool) -> "Norm":
        """Add or replace one site, from its controls."""
        mean, variance, _ = self.unadjusted(design)
        effects = self.effects.with_site(code, self.n_sites, self.warp(Y) - mean, variance, by_site)
        return replace(self, effects=effects)

    def hyperparameters(self) -> pd.DataFrame:
        """Tabulate each response's warp and variances."""
        warp = {name: values[:, 0] for name, values in vars(self.warp).items()}
        fits = [fit.hyperparameters().set_axis(members) for members, fit in self.parts]
        table = pd.concat(fits or [pd.DataFrame()])
        return pd.DataFrame(warp).join(table[~table.index.duplicated(keep="last")])
