"""Fit a block of responses, each by the quickest route that suits it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import chdtri

from asdsubtype._core import Bools, Floats, Ints, Progress, basis, in_parallel, share
from asdsubtype.normative.maps._maps import Maps, spans
from asdsubtype.normative.regression._covariance import FullRank, LowRank
from asdsubtype.normative.regression._design import Design
from asdsubtype.normative.regression._grid import Grid, GridFit
from asdsubtype.normative.regression._norm import Norm
from asdsubtype.normative.regression._sites import SiteEffects
from asdsubtype.normative.regression._warp import Reshaping, Warp, starting_warp
from asdsubtype.normative.regression._weighted import SKEW, TAIL, WeightedFit, fit_weighted

Model = Literal["auto", "blr", "gp", "warped"]
Parts = list[tuple[Ints, GridFit | WeightedFit]]

MIN_ROWS = 10
# Noise with less than this share of a response's variance is rounding error.
MIN_NOISE = 1e-12
# A response is warped if its z departs from the Gaussian at this level, and by enough to matter:
# a skew of 0.15 costs this many nats a row.
WARP_LEVEL, MIN_GAIN = 0.01, 0.002
# A warp would chase a value that so many share, as zero volumes do, and stretch z without limit.
PILE_SHARE, MIN_PILED = 0.15, 4
# The weighted fit keeps a dozen arrays of this many cells, and its normal equations, in cache.
WEIGHTED_CELLS, MIN_WEIGHTED = 2**15, 32


@dataclass
class Fitter:
    """What the blocks share: the reference rows' design, and the decompositions of it."""

    design: Design
    strata: Floats
    model: Model
    is_full_grid: bool
    spread_by_site: bool

    def __post_init__(self) -> None:
        self.shares = np.bincount(self.design.sites) / len(self.design)
        self._complete = self._grid(self.design)
        self._noise_terms = basis(np.hstack([self.design.linear, self.design.curves[:, :1]]))

    def fit_all(
        self, maps: Maps, rows: Bools, n_jobs: int | None, progress: Progress
    ) -> Iterator[tuple[slice, tuple[Norm, Floats]]]:
        """Yield each block of responses, with its fit to the reference `rows`."""
        blocks, shared = list(maps.blocks(len(self.design), self.is_full_grid)), share(self)
        calls = ((shared, maps.values(block).T.compress(rows, 1)) for block in blocks)
        sizes = [block.stop - block.start for block in blocks]
        fits = progress.track(in_parallel(Fitter.fit, calls, n_jobs), sizes, "responses")
        return zip(blocks, fits, strict=True)

    def fit(self, Y: Floats) -> tuple[Norm, Floats]:
        """Fit (n_responses, n) values with NaN. Also give their leave-one-out z."""
        # Responses with no norm are NaN throughout, and trial steps of the optimiser may overflow.
        with np.errstate(all="ignore"):
            return self._fit(Y)

    def _fit(self, Y: Floats) -> tuple[Norm, Floats]:
        counts, baseline = _moments(Y)
        extremes = np.array([np.fmin.reduce(Y, axis=1), np.fmax.reduce(Y, axis=1)])
        usable = (counts >= MIN_ROWS) & (extremes[0] < extremes[1])
        if (gappy := counts < Y.shape[1]).any():
            usable[gappy] &= (~np.isnan(Y[gappy]) @ self.strata >= 2).all(axis=1)
        baseline[:, ~usable] = np.nan
        warp = Warp.standardising(*baseline[:, :, None])
        values, z = warp(Y), np.full(Y.shape, np.nan)
        parts = self._plain(values, usable, counts == Y.shape[1], z)
        for members, fit in parts:
            z[members[~(fit.noise > MIN_NOISE)]] = np.nan
        effects, calibrated = self._calibrate(z)

        reshapings = []
        if self.model in ("auto", "warped"):
            chosen = effects.counts.sum(axis=1) > 0
            if self.model == "auto":
                chosen &= _misshapen(calibrated, self._noise_terms)
            chosen[chosen] = ~_has_pile(Y[chosen], counts[chosen])
            if chosen.any():
                parts += self._warped(Y, np.flatnonzero(chosen), warp, z)
                effects, calibrated = self._calibrate(z)
                members = np.flatnonzero(chosen)
                reshapings = _reshapings(calibrated, members[_misshapen(calibrated[members])])
        effects.spread[~effects.counts.any(axis=1)] = np.nan
        norm = Norm(warp, parts, effects, reshapings, self.shares.size, extremes, baseline)
        effects.doubt[:, -1] = self._between_sites(norm)
        return norm, calibrated

    def _plain(self, values: Floats, usable: Bools, complete: Bools, z: Floats) -> Parts:
        parts: Parts = []
        if (members := np.flatnonzero(usable & complete)).size:
            fit, z[members] = self._complete.fit(values[members])
            parts.append((members, fit))
        members = np.flatnonzero(usable & ~complete)
        if self.model != "gp":
            return parts + self._weighted(values[members], members, z, flexible=False)
        patterns, which = np.unique(~np.isnan(values[members]), axis=0, return_inverse=True)
        for number, rows in enumerate(patterns):
            cells = np.ix_(members[which.ravel() == number], rows)
            fit, z[cells] = self._grid(self.design[rows]).fit(values[cells])
            parts.append((cells[0][:, 0], fit))
        return parts

    def _warped(self, Y: Floats, members: Ints, warp: Warp, z: Floats) -> Parts:
        start = starting_warp(Y[members])
        for name, values in vars(start).items():
            getattr(warp, name)[members] = values
        parts = self._weighted(start(Y[members]), members, z, flexible=True)
        for some, fit in parts:
            assert isinstance(fit, WeightedFit)
            warp.skew[some, 0] = fit.parameters[:, SKEW]
            warp.tail[some, 0] = np.exp(fit.parameters[:, TAIL])
        return parts

    def _weighted(self, values: Floats, members: Ints, z: Floats, flexible: bool) -> Parts:
        parts: Parts = []
        for some in _batches(members, z):
            fit, z[members[some]] = fit_weighted(
                self.design, self.shares, values[some], flexible=flexible
            )
            parts.append((members[some], fit))
        return parts

    def _grid(self, design: Design) -> Grid:
        if self.is_full_grid:
            return Grid(*FullRank.fit(design, self.shares), design)
        return Grid(*LowRank.fit(design, self.shares, is_spline=self.model != "gp"), design)

    def _calibrate(self, z: Floats) -> tuple[SiteEffects, Floats]:
        return SiteEffects.fit(z, self.design.sites, self.shares.size, self.spread_by_site)

    def _between_sites(self, norm: Norm) -> Floats:
        """Give the variance of one more site's mean about the average, or NaN if too few tell."""
        n_sites, design = self.shares.size, self.design
        if n_sites < 3:
            return np.full(len(norm.baseline[0]), np.nan)
        typical = design[np.full(n_sites + 1, np.argmin(np.sum(design.linear**2, axis=1)))]
        mean, _, doubt = norm.unadjusted(replace(typical, sites=np.arange(n_sites + 1)))
        squares = (mean[:, :-1] - mean[:, -1:]) ** 2 + np.abs(doubt[:, :-1] - doubt[:, -1:])
        return squares.mean(axis=1) * (n_sites + 1) / (n_sites - 2)


def _misshapen(z: Floats, noise_terms: Floats | None = None) -> Bools:
    """Apply a score test of skew, kurtosis and, if given, variance that follows `noise_terms`."""
    terms = np.empty((z.shape[1], 0)) if noise_terms is None else noise_terms
    counts, (mean, sd) = _moments(z)
    z = (z - mean[:, None]) / sd[:, None]
    squares = z**2
    if (missing := np.isnan(z)).any():
        z[missing], squares[missing] = 0, 1
    skew, kurtosis = np.vecdot(squares, z) / counts, np.vecdot(squares * z, z) / counts - 3
    trends = np.sum((squares @ terms) ** 2, axis=1) * z.shape[1] / counts
    score = counts * (skew**2 / 6 + kurtosis**2 / 24) + trends / 2
    return score > np.maximum(chdtri(2 + terms.shape[1], WARP_LEVEL), 2 * MIN_GAIN * counts)


def _has_pile(Y: Floats, counts: Ints) -> Bools:
    ascending, reach = np.sort(Y), np.maximum(PILE_SHARE * counts, MIN_PILED).astype(int)
    later = np.minimum(np.arange(Y.shape[1]) + reach[:, None] - 1, Y.shape[1])
    padded = np.pad(ascending, ((0, 0), (0, 1)), constant_values=np.nan)
    return (np.take_along_axis(padded, later, axis=1) == ascending).any(axis=1)


def _reshapings(z: Floats, members: Ints) -> list[Reshaping]:
    """Warp the members' z-scores in place, as responses with no covariates."""
    n, found = z.shape[1], []
    blank = Design(np.ones((n, 1)), np.zeros(n), np.empty((n, 0)), np.zeros(n, int))
    for some in (members[batch] for batch in _batches(members, z)):
        fit, z[some] = fit_weighted(blank, np.ones(1), z[some], flexible=True)
        (mean, noise, doubt), zeros = fit.predict(blank[:1]), np.zeros((some.size, 1))
        skew, tail = fit.parameters[:, [SKEW]], np.exp(fit.parameters[:, [TAIL]])
        warp = Warp(zeros, zeros, zeros + 1, skew, tail)
        found.append(Reshaping(some, warp, mean, np.sqrt(noise + doubt)))
    return found


def _batches(members: Ints, z: Floats) -> Iterator[slice]:
    return spans(members.size, max(WEIGHTED_CELLS // z.shape[1], MIN_WEIGHTED))


def _moments(Y: Floats) -> tuple[Ints, Floats]:
    """Count each row's values, and give their mean and SD. numpy's nanstd is far slower."""
    missing = np.isnan(Y)
    if not missing.any():
        mean = Y.mean(axis=1)
        counts, centred = np.full(len(Y), Y.shape[1]), Y - mean[:, None]
    else:
        counts = Y.shape[1] - missing.sum(axis=1)
        mean = np.where(missing, 0, Y).sum(axis=1) / counts
        centred = np.where(missing, 0, Y - mean[:, None])
    return counts, np.array([mean, np.sqrt(np.vecdot(centred, centred) / counts)])
