"""How much wider each site's scores are than the model says, and where a new site lies."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, softmax

from asdsubtype._core import Floats, Ints

# How many participants the common spread may count for, beside a site's own.
PRIOR_ROWS = np.array([4, 8, 16, 32, 64, 128, 512])
# The odds that a site is unlike the others, however alike they are.
ODD_SITE = 0.1


@dataclass(frozen=True)
class SiteEffects:
    """Each is (n_responses, n_codes): the fitted sites, the average, the pooled, then the adapted.

    Attributes
    ----------
    counts, squares : ndarray
        The number of reference rows, and the sum of their squared z before `spread` is applied.
    shift, doubt : ndarray
        What to add to the model's mean, and to its variance.
    spread : ndarray
        What to multiply that variance by.
    rows : ndarray
        The number of participants that `spread` is worth.
    """

    counts: Floats
    squares: Floats
    shift: Floats
    doubt: Floats
    spread: Floats
    rows: Floats

    @classmethod
    def fit(
        cls, z: Floats, sites: Ints, n_sites: int, by_site: bool
    ) -> tuple["SiteEffects", Floats]:
        """Calibrate leave-one-out `z`. Also give it calibrated, each row by all the others."""
        members = (sites[:, None] == np.arange(n_sites + 2)).astype(float)
        own, missing = z**2, np.isnan(z)
        if missing.any():
            own[missing], counts = 0, ~missing @ members
        else:
            counts = np.tile(members.sum(axis=0), (len(z), 1))
        squares, n = own @ members, counts.sum(axis=1, keepdims=True)
        total = squares.sum(axis=1, keepdims=True)
        # The common spread's share in each site's. Sites that are not told apart have no other.
        prior = _prior_rows(counts, squares) if by_site and n_sites > 1 else np.full(n.shape, 1e12)
        # Two fewer, as an estimated variance leaves z with Student's: then its SD is 1.
        spread = (prior * total / (n - 2) + squares) / (prior + counts)
        rows = np.minimum(prior + counts, n)

        without_one = (prior * total / (n - 3) + squares) / (prior + counts - 1)
        own *= -((prior / (n - 3) + 1) / (prior + counts - 1))[:, sites]
        own += without_one[:, sites]
        shift, doubt = np.zeros((2, *counts.shape))
        return cls(counts, squares, shift, doubt, spread, rows), z / np.sqrt(own)

    def with_site(
        self, code: int, n_sites: int, residuals: Floats, variances: Floats, by_site: bool
    ) -> "SiteEffects":
        """Estimate a site from its controls' residuals about the average site."""
        weights = np.where(np.isnan(residuals), 0, 1 / variances)
        count, precision = np.count_nonzero(weights, axis=1), weights.sum(axis=1)
        precision[count == 0] = np.nan
        mean = np.nansum(weights * residuals, axis=1) / precision
        square = np.nansum(weights * (residuals - mean[:, None]) ** 2, axis=1)
        dof, spread = np.maximum(count - 1, 0), self.spread[:, n_sites]
        rows = self.counts[:, :n_sites].sum(axis=1)
        if by_site:
            counts = np.column_stack([self.counts[:, :n_sites], dof])
            squares = np.column_stack([self.squares[:, :n_sites], square])
            prior = _prior_rows(counts, squares, spread[:, None])[:, -1]
            spread, rows = (prior * spread + square) / (prior + dof), prior + dof
        # Shrink towards the known sites, unless this one plainly lies beyond them.
        error = spread / precision
        between = np.fmax(self.doubt[:, n_sites + 1], np.maximum(mean**2 - error, error))
        trust = between / (between + error)
        new = (count, square, trust * mean, trust / precision, spread, rows)
        return SiteEffects(
            *(
                np.column_stack([old[:, :code], column, old[:, code + 1 :]])
                for old, column in zip(vars(self).values(), new, strict=True)
            )
        )


def _prior_rows(counts: Floats, squares: Floats, common: Floats | None = None) -> Floats:
    """Judge how like the others each site's variance is, under an inverse gamma distribution."""
    if common is None:
        common = squares.sum(axis=1, keepdims=True) / counts.sum(axis=1, keepdims=True)
    prior = PRIOR_ROWS[:, None, None]
    before, rate = prior / 2 + 1, prior * common / 2
    after = before + (counts[:1] if (counts == counts[0]).all() else counts) / 2
    evidence = gammaln(after) - gammaln(before) + before * np.log(rate)
    evidence = evidence - after * np.log(rate + squares / 2)
    shared = softmax(evidence.sum(axis=2, keepdims=True), axis=0)
    own = (shared + ODD_SITE / PRIOR_ROWS.size) * np.exp(evidence - evidence.max(axis=0))
    return np.exp(np.tensordot(np.log(PRIOR_ROWS), own, 1) / own.sum(axis=0))
