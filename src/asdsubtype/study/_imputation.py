"""Fill in missing scores in a way that cannot make subtypes."""

import zlib
from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.interpolate import make_interp_spline
from scipy.special import ndtr, ndtri
from sklearn.base import BaseEstimator, TransformerMixin

from asdsubtype._core import Floats, check_scores

SHARES = np.linspace(0, 1, 201)
EM_STEPS, BLOCK, MIN_SHARING = 15, 25, 5
MIN_VALUES, MIN_SHARE, MAX_IMPUTED_COLUMNS = 10, 0.25, 500


class CopulaImputer(TransformerMixin, BaseEstimator):
    """Draw each missing score from what one population would have, given the others.

    A mean or a zero would pile participants on one value, and a draw that knew the site or a
    cluster would build it in. These draws know only a single Gaussian copula with smoothed margins.
    A row's draws depend only on its own scores, its ID and `random_state`.
    """

    def __init__(self, *, passthrough: Sequence[Hashable] = (), random_state: int = 0) -> None:
        self.passthrough = passthrough
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Learn each score's quantiles, and the correlations of their normal scores."""
        table = X.drop(columns=list(self.passthrough))
        if table.shape[1] > MAX_IMPUTED_COLUMNS:
            raise ValueError(
                f"At most {MAX_IMPUTED_COLUMNS} scores can be imputed; got {table.shape[1]}. Leave "
                "out the columns with gaps, or the participants."
            )
        for name in table.columns[table.count() < max(MIN_VALUES, MIN_SHARE * len(table))]:
            raise ValueError(
                f"Column {name!r} has only {table[name].count()} values in {len(table)} rows, too "
                "few to impute the rest. Leave it out."
            )
        self.quantiles_ = np.array([_quantiles(column) for column in table.to_numpy(float).T])
        normal, (n, p) = self._normal_scores(table.to_numpy(float)), table.shape
        self.covariance_ = np.eye(p)
        for _ in range(EM_STEPS):
            filled, scatter = normal.copy(), np.eye(p)  # the identity counts as one more row
            for rows, gaps, means, covariance in self._conditionals(normal):
                filled[np.ix_(rows, gaps)] = means
                scatter[np.ix_(gaps, gaps)] += rows.size * covariance
            self.covariance_ = (filled.T @ filled + scatter) / (n + 1)
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """Fill the gaps with values from the same column's distribution."""
        table = X.drop(columns=list(self.passthrough))
        values = check_scores(table, allow_missing=True).values.copy()
        for rows, gaps, means, covariance in self._conditionals(self._normal_scores(values)):
            factor = np.linalg.cholesky(covariance)
            for row, mean in zip(rows, means, strict=True):
                # With the ID, or those with the same few scores would pile up after all.
                key = np.nan_to_num(values[row]).tobytes() + str(X.index[row]).encode()
                noise = np.random.default_rng([self.random_state, zlib.crc32(key)]).normal(
                    size=gaps.size
                )
                steps = np.rint(ndtr(mean + factor @ noise) * (SHARES.size - 1)).astype(int)
                values[row, gaps] = self.quantiles_[gaps, steps]
        return pd.concat(
            [pd.DataFrame(values, X.index, table.columns), X[list(self.passthrough)]], axis=1
        )

    def _normal_scores(self, values: Floats) -> Floats:
        ranks = [
            np.searchsorted(quantiles, column, "left") + np.searchsorted(quantiles, column, "right")
            for quantiles, column in zip(self.quantiles_, values.T, strict=True)
        ]
        return np.where(
            np.isnan(values), np.nan, ndtri((np.transpose(ranks) + 1) / (2 * SHARES.size + 2))
        )

    def _conditionals(self, normal: Floats) -> Any:
        """Yield the rows of each pattern, its gaps, and their means and covariance."""
        missing, precision = np.isnan(normal), np.linalg.inv(self.covariance_)
        patterns, which = np.unique(missing, axis=0, return_inverse=True)
        for number in np.flatnonzero(patterns.any(axis=1)):
            rows, gaps = np.flatnonzero(which.ravel() == number), np.flatnonzero(patterns[number])
            covariance = np.linalg.inv(precision[np.ix_(gaps, gaps)])
            yield (
                rows,
                gaps,
                -np.nan_to_num(normal[rows]) @ precision[:, gaps] @ covariance,
                covariance,
            )


def _quantiles(column: Floats) -> Floats:
    """Smooth a distribution, or its chance gaps would be copied into every imputed row."""
    values = np.sort(column[~np.isnan(column)])
    normal = ndtri((np.arange(values.size) + 0.5) / values.size)
    blocks = np.array_split(np.column_stack([normal, values]), max(2, values.size // BLOCK))
    places, means = np.transpose([block.mean(axis=0) for block in blocks])
    line = make_interp_spline(places, means, k=1)
    smooth = line(ndtri((np.arange(SHARES.size) + 0.5) / SHARES.size))
    # The steps of a scale must stay steps: the test allows for ties, but not for near ties.
    nearest = np.quantile(values, SHARES, method="nearest")
    n_sharing = np.searchsorted(values, nearest, "right") - np.searchsorted(values, nearest)
    smooth = smooth if np.any(values % 1) else np.rint(smooth)
    return np.sort(np.where(n_sharing >= MIN_SHARING, nearest, smooth))
