"""Stage 1: choose the rows, columns and number of components to test, and remove ties."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from asdsubtype._core import Bools, Floats, Ints, canonical_order
from asdsubtype.evidence._ties import smooth_ties

# A smaller group cannot be told from a few outliers.
MIN_GROUP_ROWS, MIN_GROUP_SHARE = 5, 0.05
MIN_ROWS = 2 * MIN_GROUP_ROWS
# With fewer rows a component, or more components, some direction shows a gap by chance.
ROWS_PER_COMPONENT, MAX_COMPONENTS = 12, 10
# Bounds the cost. The depth that a gap needs, not the sample size, limits power beyond it.
MAX_ROWS = 2000
# A rank correlation that only rounding keeps from 1. Among more columns, one pair shapes nothing.
SAME_ORDER, MAX_COLUMNS_TO_COMPARE = 0.995, 100


@dataclass(frozen=True)
class Prepared:
    """The matrices that the two tests see.

    Attributes
    ----------
    rows : ndarray
        Positions in the original table.
    smooth, normal : ndarray of shape (len(rows), n_varying_features)
        The scores without ties, and their normal scores.
    n_components : int
        The most components to search.
    min_group_size : float
        The fewest of these rows that count as a group.
    """

    rows: Ints
    smooth: Floats
    normal: Floats
    n_components: int
    min_group_size: float


def prepare(X: Floats, groups: Ints | None, rng: np.random.Generator) -> Prepared:
    """Prepare a finite matrix for testing."""
    rows = choose_rows(X, groups, rng)
    sample = X[rows]
    sample = sample[:, np.ptp(sample, axis=0) > 0]
    sample = sample[:, ~repeats_an_order(sample)]
    n, p = sample.shape
    if p == 0:
        raise ValueError(
            f"The {n} rows drawn for the test are identical. Choose scores that vary more."
        )
    n_components = max(1, min(p, MAX_COMPONENTS, n // ROWS_PER_COMPONENT))
    smooth, normal = smooth_ties(sample, n_components, rng)
    return Prepared(rows, smooth, normal, n_components, max(MIN_GROUP_ROWS, MIN_GROUP_SHARE * n))


def repeats_an_order(X: Floats) -> Bools:
    """Find the columns that rank the rows as an earlier one does, as a score's percentile would.

    The two trace a noiseless curve, whose bends would pass for gaps.
    """
    if not 1 < X.shape[1] <= MAX_COLUMNS_TO_COMPARE:
        return np.zeros(X.shape[1], bool)
    correlations = np.corrcoef(pd.DataFrame(X).rank().to_numpy(), rowvar=False)
    return np.triu(np.abs(correlations) >= SAME_ORDER, k=1).any(axis=0)


def choose_rows(X: Floats, groups: Ints | None, rng: np.random.Generator) -> Ints:
    """Take at most MAX_ROWS independent rows, in canonical order.

    Siblings and repeat visits clump together, and would fake gaps: one row stands for each group.
    """
    order = canonical_order(X)
    chosen = rng.permutation(len(X))
    if groups is not None:
        chosen = chosen[np.sort(np.unique(groups[order[chosen]], return_index=True)[1])]
        if chosen.size < MIN_ROWS:
            raise ValueError(
                f"groups has {chosen.size} distinct values, and at least {MIN_ROWS} are needed. "
                "It should name the family or person that each row comes from, not a site or "
                "a diagnosis."
            )
    return order[np.sort(chosen[:MAX_ROWS])]
