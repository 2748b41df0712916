"""Least squares on all but one fold, by downdating the fit to all rows."""

import numpy as np

from asdsubtype._core import Floats, Ints, inlined, kernel
from asdsubtype._core.lanes import LANES, load, root, splat, store, where_less

# A training set that keeps less than this of some direction cannot estimate it.
MIN_PIVOT = 1e-9


@inlined
def _factorise(matrix: Floats, size: int) -> None:
    """Turn packed lower triangles, one in each lane, into Cholesky factors. NaN if singular."""
    for a in range(size):
        for b in range(a + 1):
            entry = load(matrix, a * (a + 1) // 2 + b, 0)
            for c in range(b):
                entry = entry - load(matrix, a * (a + 1) // 2 + c, 0) * load(
                    matrix, b * (b + 1) // 2 + c, 0
                )
            if a == b:
                entry = where_less(MIN_PIVOT, entry, root(entry), np.nan)
            else:
                entry = entry / load(matrix, b * (b + 1) // 2 + b, 0)
            store(matrix, a * (a + 1) // 2 + b, 0, entry)


@kernel
def held_out_sums(rows: Floats, orders: Ints, ends: Ints, sums: Floats) -> None:
    """Add up the `rows` of each fold: `sums` is (n_repeats * n_folds, width), in whole vectors."""
    n_folds = ends.size - 1
    for repeat in range(orders.shape[0]):
        for fold in range(n_folds):
            for start in range(0, rows.shape[1], LANES):
                total = splat(rows, 0)
                for place in range(ends[fold], ends[fold + 1]):
                    total = total + load(rows, orders[repeat, np.uint32(place)], start)
                store(sums, repeat * n_folds + fold, start, total)


@kernel
def fit_without(held_out: Floats, contrasts: Floats, slopes: Floats, ratios: Floats) -> None:
    """Fit sixteen training sets at a time, and give some coefficients and their t / sqrt(df).

    The columns, with the residual of the outcome last, are orthonormal over all rows, so a
    training set's cross-products are I less the fold's. Those are packed in the rows of
    `held_out`, with one fold in each column. `contrasts` turns the fit into a coefficient; its
    last column is that coefficient over all rows.
    """
    size = contrasts.shape[1]
    last = (size - 1) * size // 2
    factor, solved = np.empty((last + size, LANES)), np.empty((size, LANES))
    for start in range(0, slopes.shape[1], LANES):
        for a in range(size):
            for b in range(a + 1):
                place = a * (a + 1) // 2 + b
                store(factor, place, 0, np.float64(a == b) - load(held_out, place, start))
        _factorise(factor, size)
        for j in range(contrasts.shape[0]):
            slope, variance = splat(factor, contrasts[j, size - 1]), splat(factor, 0)
            for a in range(size - 1):
                entry = splat(factor, contrasts[j, a])
                for b in range(a):
                    entry = entry - load(factor, a * (a + 1) // 2 + b, 0) * load(solved, b, 0)
                entry = entry / load(factor, a * (a + 1) // 2 + a, 0)
                store(solved, a, 0, entry)
                slope = slope + entry * load(factor, last + a, 0)
                variance = variance + entry * entry
            store(slopes, j, start, slope)
            store(ratios, j, start, slope / (root(variance) * load(factor, last + size - 1, 0)))
