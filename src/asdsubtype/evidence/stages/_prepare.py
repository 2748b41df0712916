"""Stage 1: choose the rows, columns and number of components to test, and remove ties."""

import zlib
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from asdsubtype._core import Bools, Floats, Ints, canonical_order
from asdsubtype.evidence.stages._ties import tie_draws

# A smaller group cannot be told from a few outliers.
MIN_GROUP_ROWS, MIN_GROUP_SHARE = 5, 0.05
MIN_ROWS = 2 * MIN_GROUP_ROWS
# With fewer rows a component, or more components, some direction shows a gap by chance.
ROWS_PER_COMPONENT, MAX_COMPONENTS = 12, 10
# These bound the cost. Beyond MAX_ROWS, the depth that a gap needs limits power, not the rows.
MAX_ROWS, MAX_CELLS, ROWS_IF_WIDE = 50_000, 2_000_000, 2000
# Ties are broken in several ways, so that no one way decides. Large tables need fewer.
TIE_DRAWS, CELLS_FOR_DRAWS = 9, 100_000
# A rank correlation that only rounding keeps from 1. Among more columns, one pair shapes nothing.
SAME_ORDER, MAX_COLUMNS_TO_COMPARE = 0.995, 100


@dataclass(frozen=True)
class Prepared:
    """The matrices that the two tests see.

    Attributes
    ----------
    rows : ndarray
        Positions in the original table.
    smooth, normal : list of ndarray of shape (len(rows), n_varying_features)
        The scores without ties, and their normal scores, for each way of breaking the ties.
    seed : int
        For all that is random in the test. It comes from the ranks of the scores, so neither the
        caller's seed, the order of the rows nor the units can change the verdict.
    """

    rows: Ints
    smooth: list[Floats]
    normal: list[Floats]
    seed: int


def prepare(X: Floats, groups: Ints | None) -> Prepared:
    """Prepare a finite matrix for testing."""
    order = canonical_order(X)
    seed = zlib.crc32(np.argsort(X[order, -1], kind="stable").astype("<i8").tobytes())
    rng = np.random.default_rng(seed)
    most_rows = int(np.clip(MAX_CELLS // X.shape[1], ROWS_IF_WIDE, MAX_ROWS))
    rows = choose_rows(order, groups, most_rows, rng)
    sample = X[rows]
    sample = sample[:, np.ptp(sample, axis=0) > 0]
    sample = sample[:, ~repeats_an_order(sample)]
    n, p = sample.shape
    if p == 0:
        raise ValueError(
            f"The {n} rows drawn for the test are identical. Choose scores that vary more."
        )
    n_draws = min(TIE_DRAWS, 1 + 2 * (CELLS_FOR_DRAWS // sample.size))  # odd, to have a median
    smooth, normal = zip(
        *islice(tie_draws(sample, most_components(n, p), rng), n_draws), strict=True
    )
    return Prepared(rows, list(smooth), list(normal), seed)


def most_components(n: int, p: int) -> int:
    """Give the most components in which to search a table of this size."""
    return max(1, min(p, MAX_COMPONENTS, n // ROWS_PER_COMPONENT))


def smallest_group(n: int) -> float:
    """Give the fewest of `n` rows that count as a group."""
    return max(MIN_GROUP_ROWS, MIN_GROUP_SHARE * n)


def repeats_an_order(X: Floats) -> Bools:
    """Find the columns that rank the rows as an earlier one does, as a score's percentile would.

    The two trace a noiseless curve, whose bends would pass for gaps.
    """
    if not 1 < X.shape[1] <= MAX_COLUMNS_TO_COMPARE:
        return np.zeros(X.shape[1], bool)
    correlations = np.corrcoef(pd.DataFrame(X).rank().to_numpy(), rowvar=False)
    return np.triu(np.abs(correlations) >= SAME_ORDER, k=1).any(axis=0)


def choose_rows(order: Ints, groups: Ints | None, most: int, rng: np.random.Generator) -> Ints:
    """Take at most `most` independent rows, in the given `order`.

    Siblings and repeat visits clump together, and would fake gaps: one row stands for each group.
    """
    chosen = rng.permutation(order.size)
    if groups is not None:
        chosen = chosen[np.sort(np.unique(groups[order[chosen]], return_index=True)[1])]
        if chosen.size < MIN_ROWS:
            raise ValueError(
                f"groups has {chosen.size} distinct values, and at least {MIN_ROWS} are needed. It "
                "should name the family or person that each row comes from, not a site or a "
                "diagnosis."
            )
    return order[np.sort(chosen[:most])]
