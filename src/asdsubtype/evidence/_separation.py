"""Stage 4a: test the clearest gap against the best that a flat cloud shows by chance."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from asdsubtype._core import Floats, Ints, Resampler, monte_carlo_pvalue
from asdsubtype.cluster import as_points
from asdsubtype.evidence._components import Components, orthonormal_frame
from asdsubtype.evidence._gaps import Gaps
from asdsubtype.evidence._search import gap_cells, search

N_DRAWS, DRAWS_PER_BLOCK = 399, 25
# The uniform cube is the flattest log-concave null, but real scores are not all log-concave.
SAFETY_FACTOR = 2
# The null does not depend on the scores. With a seed of its own, it can be reused between fits
# without one fit changing the result of the next.
NULL_SEED = 0


@dataclass(frozen=True)
class Cell:
    """The best partition found for some number of components and of groups, and its gaps."""

    labels: Ints
    sizes: Ints
    gaps: Gaps


def search_for_gaps(
    scores: Floats, directions: Floats | None, rng: np.random.Generator
) -> list[Cell]:
    """Partition whitened `scores` in every cell, and score each partition."""
    n, m = scores.shape
    points, cells = as_points(scores), gap_cells(m)
    found, _ = search(points, n, cells, rng, directions)
    return [
        Cell(labels, np.bincount(labels, minlength=k), Gaps.measure(points, labels, k, d))
        for (d, k), labels in zip(cells.tolist(), found, strict=True)
    ]


def column_directions(components: Components) -> Floats | None:
    """Give each column's direction, where a gap in that score alone would lie, if all are kept."""
    n_features, m = components.loadings.shape
    return components.loadings if m == n_features else None


def separation_pvalues(
    cells: list[Cell], components: Components, min_group_size: float, resampler: Resampler
) -> Floats:
    """Give each cell a p-value that allows for the search over all. It is 1 without a deep gap."""
    counts = np.array([c.sizes.min() >= min_group_size and c.gaps.deep.any() for c in cells])
    if not counts.any():
        return np.ones(len(cells))
    with_directions = column_directions(components) is not None
    n, m = components.scores.shape
    null = _null(n, m, with_directions, resampler)
    statistics = np.vstack([[cell.gaps.statistic for cell in cells], null[..., 0]])
    standardised = standardise(statistics)
    maxima = standardised[1:].max(axis=1, where=null[..., 1] >= min_group_size, initial=-np.inf)
    pvalues = np.minimum(SAFETY_FACTOR * monte_carlo_pvalue(standardised[0], maxima), 1)
    return np.where(counts, pvalues, 1)


def standardise(statistics: Floats) -> Floats:
    """Put cells (columns) on one scale. The data's row takes part, so it stays exchangeable."""
    spread = statistics.std(axis=0)
    return (statistics - statistics.mean(axis=0)) / np.where(spread > 0, spread, 1)


def _null(n: int, m: int, with_directions: bool, resampler: Resampler) -> Floats:
    """Give the statistic and the smallest group's size, as (draws, cells, 2)."""
    cache = _cache_for(n, m, with_directions)
    if not cache:
        blocks = replace(resampler, seed=NULL_SEED).map(
            "separation null",
            _null_block,
            n,
            m,
            with_directions,
            n_resamples=N_DRAWS,
            block_size=DRAWS_PER_BLOCK,
        )
        cache.append(np.concatenate(list(blocks)))
    return cache[0]


@lru_cache(maxsize=256)
def _cache_for(n: int, m: int, with_directions: bool) -> list[Floats]:
    return []


def _null_block(
    n: int, m: int, with_directions: bool, *, size: int, rng: np.random.Generator
) -> Floats:
    draws = []
    for _ in range(size):
        directions = rng.standard_normal((m, m)) if with_directions else None
        cells = search_for_gaps(orthonormal_frame(rng.random((n, m))), directions, rng)
        draws.append([(cell.gaps.statistic, cell.sizes.min()) for cell in cells])
    return np.array(draws)
