"""Monte Carlo p-values, and their adjustment for multiple tests."""

import numpy as np
from numpy.typing import ArrayLike

from asdsubtype._core._types import Floats

# A null value that equals the observed one but for rounding must count against it.
RELATIVE_TOLERANCE = 1e-12


def monte_carlo_pvalue(observed: ArrayLike, null: ArrayLike) -> Floats:
    """Share of draws, the data included, at least as large as each observed value.

    Counting the data as one more draw keeps the p-value valid, and above zero, for any number of
    draws. A NaN in `null` counts as larger; a NaN in `observed` gives NaN.
    """
    observed, draws = np.asarray(observed, float), np.sort(np.asarray(null, float))
    threshold = observed * (1 - RELATIVE_TOLERANCE * np.sign(observed))
    n_as_large = draws.size - np.searchsorted(draws, threshold)
    return np.where(np.isnan(observed), np.nan, (1 + n_as_large) / (1 + draws.size))


def adjust_pvalues(pvalues: ArrayLike, correction: str) -> Floats:
    """Allow for several tests, by "holm", "bonferroni" or "fdr". NaN is not counted.

    statsmodels runs the garbage collector for Holm's method, which takes longer than most tests.
    """
    raw = np.asarray(pvalues, float)
    order = np.argsort(raw)[: np.sum(~np.isnan(raw))]
    ascending = raw[order]
    ranks = np.arange(1, order.size + 1)
    adjusted = np.full(raw.shape, np.nan)
    if correction == "holm":
        adjusted[order] = np.maximum.accumulate(ascending * ranks[::-1])
    elif correction == "fdr":
        adjusted[order] = np.minimum.accumulate((ascending * order.size / ranks)[::-1])[::-1]
    else:
        adjusted[order] = ascending * order.size
    return np.minimum(adjusted, 1)
