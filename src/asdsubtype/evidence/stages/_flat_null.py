"""The largest shortfalls that the search finds by chance, in clouds that are flat."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from asdsubtype._core import Floats, Resampler, monte_carlo_pvalue
from asdsubtype.cluster import as_points
from asdsubtype.evidence.stages._components import orthonormal_frame
from asdsubtype.evidence.stages._gap_kernels import measure_cells
from asdsubtype.evidence.stages._prepare import smallest_group
from asdsubtype.evidence.stages._search import gap_cells, search

N_DRAWS, DRAWS_PER_BLOCK = 599, 30
# Chance gaps hardly change with n, and only shrink beyond MAX_ROWS. So cohorts of similar size
# share a null, which has a seed of its own: one fit cannot change the result of the next.
SIZES_PER_DOUBLING, MAX_ROWS, NULL_SEED = 4, 256, 0
# Most subtypes are two groups along the first component. A cell with more components must do
# better by this many SDs of the null, and so must one with more groups.
HANDICAP = 0.5


def flat_pvalues(
    shortfalls: Floats, n: int, m: int, with_directions: bool, resampler: Resampler
) -> Floats:
    """Compare each cell's pooled shortfall with the best of all cells in a flat cloud."""
    size = round(2 ** (round(SIZES_PER_DOUBLING * math.log2(n)) / SIZES_PER_DOUBLING))
    null, large_enough = _null(min(size, MAX_ROWS), m, with_directions, resampler)
    handicaps = HANDICAP * np.sum(gap_cells(m) > (1, 2), axis=1)
    standardised = (np.vstack([shortfalls, null]) - null.mean(axis=0)) / null.std(
        axis=0
    ) - handicaps
    maxima = standardised[1:].max(axis=1, where=large_enough > 0, initial=-np.inf)
    return monte_carlo_pvalue(standardised[0], maxima)


def _null(n: int, m: int, with_directions: bool, resampler: Resampler) -> Floats:
    """Give the pooled shortfall, and whether every group is large enough, as (2, draws, cells)."""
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
        cache.append(np.concatenate(list(blocks), axis=1))
    return cache[0]


@lru_cache(maxsize=256)
def _cache_for(n: int, m: int, with_directions: bool) -> list[Floats]:
    return []


def _null_block(
    n: int, m: int, with_directions: bool, *, size: int, rng: np.random.Generator
) -> Floats:
    """Draw, in turn, uniform cubes and clouds that are flat in two directions and else normal."""
    cells = gap_cells(m)
    draws = np.empty((2, size, len(cells)))
    for draw in range(size):
        is_flat = rng.permutation(m) < (2 if draw % 2 else m)
        cloud = np.where(is_flat, rng.random((n, m)), rng.standard_normal((n, m)))
        points = as_points(orthonormal_frame(cloud))
        directions = rng.standard_normal((m, m)) if with_directions else None
        labels, _ = search(points, n, cells, rng, directions)
        measure_cells(points, labels, cells, draws[0, draw], draws[1, draw])
    draws[1] = draws[1] >= smallest_group(n)
    return draws
