"""Stage 4b: test whether k-means fits better than in one population with these correlations.

The null is a Gaussian copula. Working on normal scores makes skew, floors and ceilings harmless.
"""

from dataclasses import replace

import numpy as np

from asdsubtype._core import Floats, Ints, Resampler, monte_carlo_pvalue, z_scores
from asdsubtype.cluster import as_points
from asdsubtype.evidence._evidence import SAFETY_FACTOR
from asdsubtype.evidence.stages._components import components, orthonormal_frame
from asdsubtype.evidence.stages._prepare import most_components, smallest_group
from asdsubtype.evidence.stages._search import search, structure_cells
from asdsubtype.evidence.stages._ties import normal_scores

N_DRAWS, DRAWS_PER_BLOCK = 299, 10
# Most single populations are plain from the first few draws.
FIRST_DRAWS, CLEARLY_NULL = 19, 0.25
# With more columns, ranking them hardly affects the components, so these are drawn directly.
MAX_COLUMNS_TO_SIMULATE = 50
# Bounds the cost. With more rows, every real cohort would differ from a Gaussian copula.
MAX_ROWS = 2000
# Smaller draws spend their time in Python, where threads only get in each other's way.
MIN_ROWS_FOR_THREADS = 400


def structure_pvalue(draws: list[Floats], resampler: Resampler) -> float:
    """Test normal scores against one Gaussian copula, averaging over the ways of breaking ties."""
    rng = resampler.rng("structure search")
    rows = np.sort(rng.permutation(len(draws[0]))[:MAX_ROWS])
    if rows.size < len(draws[0]):
        draws = [normal_scores(draw[rows]) for draw in draws]
    n, p = draws[0].shape
    observed = [components(draw, most_components(n, p), smallest_group(n)).scores for draw in draws]
    m = observed[0].shape[1]
    statistics = [
        np.mean([_explained(scores, structure_cells(m), rng) for scores in observed], axis=0)
    ]
    simulate = p <= MAX_COLUMNS_TO_SIMULATE and p < n - 1
    colouring = np.linalg.qr(draws[0], mode="r") if simulate else None

    if n < MIN_ROWS_FOR_THREADS:
        resampler = replace(resampler, n_jobs=1)
    for stream, n_draws in (("pilot", FIRST_DRAWS), ("null", N_DRAWS - FIRST_DRAWS)):
        statistics += resampler.map(
            f"structure {stream}",
            _null_block,
            colouring,
            n,
            m,
            n_resamples=n_draws,
            block_size=DRAWS_PER_BLOCK,
        )
        # The data's row takes part in the scaling, so that it stays exchangeable.
        maxima = z_scores(np.vstack(statistics)).max(axis=1)
        pvalue = float(monte_carlo_pvalue(maxima[0], maxima[1:]))
        if pvalue > CLEARLY_NULL:
            break
    return min(SAFETY_FACTOR * pvalue, 1)


def _explained(scores: Floats, cells: Ints, rng: np.random.Generator) -> Floats:
    n, m = scores.shape
    # Two nearly equal columns can rank alike in a draw, which then has one component fewer.
    cells = np.column_stack([np.minimum(cells[:, 0], m), cells[:, 1]])
    return search(as_points(scores), n, cells, rng)[1]


def _null_block(
    colouring: Floats | None, n: int, m: int, *, size: int, rng: np.random.Generator
) -> Floats:
    """Draw Gaussian cohorts with exactly the observed correlations, and treat them as the data."""
    cells, draws = structure_cells(m), []
    for _ in range(size):
        scores = orthonormal_frame(
            rng.standard_normal((n, m if colouring is None else len(colouring)))
        )
        if colouring is not None:
            scores = components(normal_scores(scores @ colouring), m, smallest_group(n)).scores
        draws.append(_explained(scores, cells, rng))
    return np.array(draws)
