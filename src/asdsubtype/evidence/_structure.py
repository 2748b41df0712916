"""Stage 4b: test whether k-means fits better than in one population with these correlations.

The null is a Gaussian copula. Working on normal scores makes skew, floors and ceilings harmless.
"""

import numpy as np

from asdsubtype._core import Floats, Ints, Resampler, monte_carlo_pvalue
from asdsubtype.cluster import as_points
from asdsubtype.evidence._components import components, orthonormal_frame
from asdsubtype.evidence._prepare import Prepared
from asdsubtype.evidence._search import search, structure_cells
from asdsubtype.evidence._separation import standardise
from asdsubtype.evidence._ties import normal_scores

N_DRAWS, DRAWS_PER_BLOCK = 199, 10
# Most single populations are plain from the first few draws.
FIRST_DRAWS, CLEARLY_NULL = 19, 0.25
# With more columns, ranking them hardly affects the components, so these are drawn directly.
MAX_COLUMNS_TO_SIMULATE = 50


def structure_pvalue(prepared: Prepared, resampler: Resampler) -> float:
    """Test the prepared scores against one Gaussian copula."""
    n, p = prepared.normal.shape
    observed = components(prepared.normal, prepared.n_components, prepared.min_group_size).scores
    m = observed.shape[1]
    cells = structure_cells(m)
    statistics = [_explained(observed, cells, resampler.rng("structure search"))]
    simulate = p <= MAX_COLUMNS_TO_SIMULATE and p < n - 1
    colouring = np.linalg.qr(prepared.normal, mode="r") if simulate else None

    for stream, n_draws in (("pilot", FIRST_DRAWS), ("null", N_DRAWS - FIRST_DRAWS)):
        statistics += resampler.map(
            f"structure {stream}",
            _null_block,
            colouring,
            n,
            m,
            prepared.min_group_size,
            n_resamples=n_draws,
            block_size=DRAWS_PER_BLOCK,
        )
        maxima = standardise(np.vstack(statistics)).max(axis=1)
        pvalue = float(monte_carlo_pvalue(maxima[0], maxima[1:]))
        if pvalue > CLEARLY_NULL:
            break
    return pvalue


def _explained(scores: Floats, cells: Ints, rng: np.random.Generator) -> Floats:
    n, m = scores.shape
    # Two nearly equal columns can rank alike in a draw, which then has one component fewer.
    cells = np.column_stack([np.minimum(cells[:, 0], m), cells[:, 1]])
    return search(as_points(scores), n, cells, rng)[1]


def _null_block(
    colouring: Floats | None,
    n: int,
    m: int,
    min_group_size: float,
    *,
    size: int,
    rng: np.random.Generator,
) -> Floats:
    """Draw Gaussian cohorts with exactly the observed correlations, and treat them as the data."""
    cells, draws = structure_cells(m), []
    for _ in range(size):
        scores = orthonormal_frame(
            rng.standard_normal((n, m if colouring is None else len(colouring)))
        )
        if colouring is not None:
            scores = components(normal_scores(scores @ colouring), m, min_group_size).scores
        draws.append(_explained(scores, cells, rng))
    return np.array(draws)
