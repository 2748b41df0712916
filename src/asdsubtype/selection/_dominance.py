"""How often subsamples select each number of clusters."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from asdsubtype._core import Floats, Ints, Resampler, Subsampler, block_size_for, check_fraction
from asdsubtype.cluster import Clusterer, CompiledClusterer, refuse_if_too_many

# Gives the k that each of a stack of samples selects, from their rows and their partitions.
Selector = Callable[[Floats, Ints, np.random.Generator], Ints]
# The cost of a subsample grows with the square of its rows.
MAX_ROWS_IN_SUBSAMPLE = 1000


def bounded_subsampler(X: Floats, subsample: float, groups: Ints | None, method: str) -> Subsampler:
    """Draw the share `subsample`, or as much less as keeps a subsample to about 1,000 rows."""
    refuse_if_too_many(len(X), method, "Use SubtypeTest()")
    check_fraction("subsample", subsample)
    return Subsampler(X, min(subsample, MAX_ROWS_IN_SUBSAMPLE / len(X)), groups)


def dominance(
    X: Floats,
    select: Selector,
    ks: pd.RangeIndex,
    *,
    clusterer: Clusterer,
    n_partitions: int,
    subsampler: Subsampler,
    n_subsamples: int,
    operations: float,
    resampler: Resampler,
) -> pd.Series | None:
    """Give the share of subsamples that select each of `ks`. One of them costs `operations`."""
    if n_subsamples == 0:
        return None
    choices = resampler.map(
        "subsamples",
        _choices,
        X[subsampler.order],
        select,
        clusterer,
        n_partitions,
        subsampler,
        n_resamples=n_subsamples,
        block_size=block_size_for(operations),
        compiled=isinstance(clusterer, CompiledClusterer),
    )
    counts = np.bincount(np.concatenate(list(choices)), minlength=ks.stop)[ks]
    return pd.Series(counts / n_subsamples, index=ks, name="dominance")


def _choices(
    X: Floats,
    select: Selector,
    clusterer: Clusterer,
    n_partitions: int,
    subsampler: Subsampler,
    *,
    size: int,
    rng: np.random.Generator,
) -> Ints:
    choices = []
    for subsets in subsampler.draw(size, rng):
        samples = X[subsets]
        varies = (samples != samples[:, :1]).any(axis=(1, 2))
        choices.append(np.ones(np.sum(~varies), int))  # identical rows are one cluster
        if varies.any():
            labels = clusterer.partition_subsets(X, subsets[varies], n_partitions, rng)
            choices.append(select(samples[varies], labels, rng))
    return np.concatenate(choices)
