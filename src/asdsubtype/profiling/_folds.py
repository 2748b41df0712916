"""The repeated five-fold counts of Chen et al. (2019)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from asdsubtype._core import Floats, Ints, permutations
from asdsubtype._core.lanes import LANES
from asdsubtype.evidence import ALPHA
from asdsubtype.profiling._fold_kernels import fit_without, held_out_sums

N_FOLDS = 5


@dataclass(frozen=True)
class FoldCounter:
    """A regression, arranged so that a fold's part in it is one sum over its rows.

    Attributes
    ----------
    rows : ndarray of shape (n, width)
        Each row's products of orthonormal columns; then x, x squared and xy for each predictor,
        where y is centred and of length 1.
    contrasts : ndarray of shape (n_predictors, n_terms + 2)
        As `fit_without` takes them.
    """

    rows: Floats
    contrasts: Floats

    @classmethod
    def of(cls, terms: Floats, y: Floats, n_predictors: int) -> "FoldCounter":
        """Set up the regression of `y` on an intercept and `terms`, the first few being tested."""
        y = (y - y.mean()) / np.linalg.norm(y - y.mean())
        terms = terms / terms.std(axis=0)
        Q, R = np.linalg.qr(np.column_stack([np.ones(len(y)), terms - terms.mean(axis=0), y]))
        inverse = np.linalg.inv(R[:-1, :-1])[1 : 1 + n_predictors]
        contrasts = np.column_stack([inverse, inverse @ R[:-1, -1] / R[-1, -1]]) * R[-1, -1]
        first, second = np.tril_indices(Q.shape[1])
        x = terms[:, :n_predictors]
        rows = np.column_stack([Q[:, first] * Q[:, second], x, x**2, x * y[:, None]])
        return cls(np.pad(rows, [(0, 0), (0, -rows.shape[1] % LANES)]).copy("C"), contrasts)

    def count(self, *, size: int, rng: np.random.Generator) -> Ints:
        """Count, in `size` random splits, the stable, the predictive, and those with no fit."""
        return self.judge(permutations(len(self.rows), size, rng)).sum(axis=-1)

    def judge(self, orders: Ints) -> Ints:
        """Judge each predictor in splits that cut each order into five: (3, predictors, splits)."""
        (n_splits, n), (n_predictors, n_columns) = orders.shape, self.contrasts.shape
        ends, n_fits = np.arange(N_FOLDS + 1) * n // N_FOLDS, n_splits * N_FOLDS
        sums = np.zeros((n_fits + -n_fits % LANES, self.rows.shape[1]))
        held_out_sums(self.rows, orders, ends, sums)
        sums = np.ascontiguousarray(sums.T)
        fits = np.empty((2, n_predictors, sums.shape[1]))
        fit_without(sums, self.contrasts, fits[0], fits[1])

        shape, packed = (-1, n_predictors, n_splits, N_FOLDS), n_columns * (n_columns + 1) // 2
        slopes, ratios = fits[..., :n_fits].reshape(shape)
        x, xx, xy = sums[packed : packed + 3 * n_predictors, :n_fits].reshape(shape)
        # The median of five p-values is significant when three of them are.
        significant = np.abs(ratios) > _critical_ratio(n - np.diff(ends) - n_columns + 1)
        stable = significant @ np.ones(N_FOLDS) > N_FOLDS / 2
        total, squares, products = (
            np.einsum("jsf,jsf->js", *pair) for pair in ((slopes, x), (slopes**2, xx), (slopes, xy))
        )
        unexplained = squares - total**2 / n - products**2
        predictive = products**2 > _critical_ratio(n - 2) ** 2 * unexplained
        failed = np.isnan(total)
        return np.array([stable & ~failed, predictive, failed], int)


def _critical_ratio(df: Ints | int) -> Floats:
    return stdtrit(df, 1 - ALPHA / 2) / np.sqrt(df)
