"""Whitened principal components: the space in which groups are sought."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from asdsubtype._core import Bools, Floats, Ints, principal_axes, z_scores

# A Gaussian cohort of any size has this many rows beyond the outlier limit, on average.
EXPECTED_OUTLIERS = 0.1
# The worst outliers inflate the variance and hide the next worst.
OUTLIER_PASSES = 2


@dataclass(frozen=True)
class Components:
    """Component scores of the rows that were kept.

    Attributes
    ----------
    scores : ndarray of shape (n_kept, m)
        Mean 0, variance 1 and uncorrelated.
    kept : ndarray of shape (n_kept,)
        The rows that were not set aside as outliers.
    loadings : ndarray of shape (n_features, m)
        Correlation of each column with each component.
    """

    scores: Floats
    kept: Ints
    loadings: Floats

    @property
    def count(self) -> int:
        """The number of components."""
        return self.scores.shape[1]


def components(X: Floats, most: int, min_group_size: float) -> Components:
    """Take up to `most` components of the z-scored columns, with outliers set aside.

    k-means would otherwise spend a centre on them. Fewer than `min_group_size` rows go, and none
    that lie together with enough others to be a group.
    """
    n = len(X)
    allowance = math.ceil(min_group_size) - 1
    result = _whiten(X, np.arange(n), most)
    for _ in range(OUTLIER_PASSES):
        lengths = np.sum(result.scores**2, axis=1)
        limit = float(chdtri(result.scores.shape[1], EXPECTED_OUTLIERS / n))
        lengths[_far_group(result.scores, lengths > limit, limit, min_group_size)] = 0
        n_outliers = min(np.sum(lengths > limit), allowance - (n - len(lengths)))
        if n_outliers == 0:
            break
        result = _whiten(X, np.sort(result.kept[np.argsort(lengths)[:-n_outliers]]), most)
    return result


def _far_group(scores: Floats, is_far: Bools, limit: float, min_group_size: float) -> Bools:
    """Find the rows that lie out in the same direction as the outliers, if they make a group."""
    members = is_far
    for reach in (0.4, 0.6):  # the farthest rows alone give only a rough direction
        centre = scores[members].sum(axis=0) / max(members.sum(), 1)
        members = scores @ centre > reach * centre @ centre
    return members & (centre @ centre > limit / 3 and members.sum() >= min_group_size)


def orthonormal_frame(draws: Floats) -> Floats:
    """Centre and orthogonalise columns in turn, to variance 1, as components are."""
    frame, triangle = np.linalg.qr(draws - draws.mean(axis=0))
    return frame * (np.sign(np.diag(triangle)) * math.sqrt(len(draws)))


def _whiten(X: Floats, kept: Ints, most: int) -> Components:
    standardised = z_scores(X[kept])
    variances, axes = principal_axes(standardised, most)
    return Components(standardised @ (axes / np.sqrt(variances)), kept, axes * np.sqrt(variances))
