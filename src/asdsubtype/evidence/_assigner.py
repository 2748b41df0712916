"""Assign participants to known groups, by discriminant analysis."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from asdsubtype._core import Floats, Ints, column_scales, principal_axes
from asdsubtype.evidence.stages._gap_kernels import TOTAL_VARIANCE
from asdsubtype.evidence.stages._valley_kernels import POOLING_ROWS

# Wide tables are reduced first, or the discriminant would fit noise.
ROWS_PER_COMPONENT, MAX_COMPONENTS = 5, 50
# Two groups explain this much of a column's variance only if it has two peaks.
TELLING_SHARE = 0.75


@dataclass(frozen=True)
class Assigner:
    """Gaussian groups of one shape, but of any spread. It holds no participant's row.

    Attributes
    ----------
    mean : ndarray of shape (n_features,)
    axes : ndarray of shape (n_features, r)
        Turn centred scores into coordinates that are uncorrelated within groups and overall,
        with an overall variance of 1.
    variances : ndarray of shape (n_groups, r) or (r,)
        Of those coordinates, within each group or within all.
    centres : ndarray of shape (n_groups, r)
    shares : ndarray of shape (n_groups,)
    """

    mean: Floats
    axes: Floats
    variances: Floats
    centres: Floats
    shares: Floats

    @classmethod
    def fit(cls, X: Floats, labels: Ints) -> "Assigner":
        """Learn the groups in `labels`, numbered in ascending order."""
        members = (labels == np.unique(labels)[:, None]).astype(float)
        mean, scales, shares = X.mean(axis=0), column_scales(X), members.mean(axis=1)
        if len(members) == 1:
            return cls(mean, np.empty((len(mean), 0)), np.empty(0), np.empty((1, 0)), shares)

        standardised = (X - mean) / scales
        most = min(MAX_COMPONENTS, max(len(members) - 1, len(X) // ROWS_PER_COMPONENT))
        variances, axes = principal_axes(standardised, most)
        axes = axes / np.sqrt(variances)
        if most < X.shape[1]:  # a column that divides the groups by itself must not be lost
            explained = shares @ (members @ standardised / members.sum(axis=1, keepdims=True)) ** 2
            columns = np.argsort(-explained)[: min(len(members), np.sum(explained > TELLING_SHARE))]
            axes = np.hstack([axes, np.arange(X.shape[1])[:, None] == columns])
            variances, rotation = principal_axes(standardised @ axes, axes.shape[1])
            axes = axes @ rotation / np.sqrt(variances)
        centres = members @ standardised @ axes / members.sum(axis=1, keepdims=True)
        between, rotation = np.linalg.eigh(centres.T * shares @ centres)
        # Groups differ along one axis fewer than there are of them.
        between, rotation = between[1 - len(members) :], rotation[:, 1 - len(members) :]
        axes = axes @ rotation / scales[:, None]
        within, centres = TOTAL_VARIANCE - between, centres @ rotation
        squares = np.mean(((X - mean) @ axes - members.T @ centres) ** 2 / within, axis=1)
        spreads = (members @ squares + POOLING_ROWS) / (members.sum(axis=1) + POOLING_ROWS)
        return cls(mean, axes, np.outer(spreads, within), centres, shares)

    def predict(self, X: Floats) -> Ints:
        """Give each row's most probable group."""
        return self._log_ratios(X).argmax(axis=0)

    def probabilities(self, X: Floats) -> Floats:
        """Give each row's probability of each group."""
        return softmax(self._log_ratios(X), axis=0).T

    def gain(self, X: Floats) -> Floats:
        """Give each row's log-likelihood under the groups, less that under one Gaussian."""
        return logsumexp(self._log_ratios(X), axis=0)

    def _log_ratios(self, X: Floats) -> Floats:
        """Give (n_groups, n), because numpy is slow along a short last axis."""
        coordinates = self.axes.T @ (X - self.mean).T
        variances = np.broadcast_to(self.variances, self.centres.shape)[..., None]
        within = np.sum((coordinates - self.centres[..., None]) ** 2 / variances, axis=1)
        overall = np.sum(coordinates**2, axis=0)
        return np.log(self.shares)[:, None] + (overall - within - np.log(variances).sum(axis=1)) / 2
