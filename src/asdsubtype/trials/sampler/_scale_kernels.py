"""The residual SDs of a Gaussian outcome: each participant's, and their distribution in a pool."""

import math
from typing import Any

from asdsubtype._core import lean, lean_inlined
from asdsubtype.trials.sampler._slice_kernels import (
    LOG_SCALE,
    SPREAD_CENTRED,
    SPREAD_FREE,
    draw_slice,
    from_signed_unit,
    from_unit,
    to_unit,
)

# Of a participant's total sum of squares, what rounding can leave.
MIN_RESIDUAL = 1e-14
# The bulk of a conditional distribution then fills about half of the slice's range.
WIDTH_IN_SDS = 3.0


@lean
def weigh_participants(data: Any, chain: Any) -> None:
    """Divide each participant's cross-products by their residual variance."""
    for i in range(data.counts.size):
        weight = math.exp(-2 * chain.log_sds[i]) if data.counts[i] else 0.0
        for row in range(chain.precisions.shape[0]):
            chain.precisions[row, i] = weight * data.products[row, i]
        for row in range(chain.pulls.shape[0]):
            chain.pulls[row, i] = weight * data.pulls[row, i]


@lean_inlined
def _draw_log_scale(
    value: float, count: float, squares: float, mean: float, precision: float, data: Any, chain: Any
) -> float:
    """Draw a log SD, given `count` residuals and a normal prior."""
    information, own = 2 * count + precision, count * math.log(squares / count) if count else 0.0
    centre, width = (own + precision * mean) / information, WIDTH_IN_SDS / math.sqrt(information)
    distance = (value - centre) / width
    unit = 2 * distance / (1 + math.sqrt(1 + 4 * distance * distance))
    given = (count, squares, mean, precision, centre, width)
    return from_signed_unit(
        draw_slice(LOG_SCALE, unit, -1.0, 1.0, given, data, chain, 0, 0), centre, width
    )


@lean_inlined
def _residual_squares(data: Any, chain: Any, i: int) -> float:
    q, total = chain.pulls.shape[0], data.squares[i]
    for j in range(q):
        fitted = -2 * data.pulls[j, i]
        for k in range(q):
            fitted += data.products[j * q + k, i] * (chain.means[k, i] + chain.effects[k, i])
        total += fitted * (chain.means[j, i] + chain.effects[j, i])
    return max(total, MIN_RESIDUAL * data.squares[i])


@lean
def update_residuals(data: Any, chain: Any, fixed_noise: Any, row: int) -> None:
    """Draw each log SD, then its pool's mean and spread.

    Those are drawn twice: given the log SDs, which mixes well if participants differ, and given
    their z-scores, which mixes well if they do not.
    """
    logs, typical, prior = chain.log_sds, data.spread_scale, data.log_sd_precision
    for pool in range(data.sizes.size):
        first, n = data.edges[pool], float(data.sizes[pool])
        end = first + data.sizes[pool]
        (mean, spread) = (chain.residuals[0, pool], chain.residuals[1, pool])
        total = 0.0
        for i in range(first, end):
            squares = chain.squares[i] = _residual_squares(data, chain, i)
            logs[i] = _draw_log_scale(
                logs[i], float(data.counts[i]), squares, mean, spread**-2, data, chain
            )
            total += logs[i]

        information, scatter = n / spread**2 + prior, 0.0
        noise = fixed_noise[row, chain.fixed.size + pool]
        mean = total / spread**2 / information + noise / math.sqrt(information)
        for i in range(first, end):
            scatter += (logs[i] - mean) ** 2
        given = (typical, n, scatter, 0.0, 0.0, 0.0)
        unit = draw_slice(
            SPREAD_CENTRED, to_unit(spread, typical), 0.0, 1.0, given, data, chain, 0, 0
        )
        spread, count, squares = from_unit(unit, typical), 0.0, 0.0

        for i in range(first, end):
            count += data.counts[i]
            squares += chain.squares[i] * math.exp(-2 * (logs[i] - mean))
            logs[i] = (logs[i] - mean) / spread
        mean = _draw_log_scale(mean, count, squares, 0.0, prior, data, chain)
        given = (typical, mean, 0.0, 0.0, 0.0, 0.0)
        spread = from_unit(
            draw_slice(SPREAD_FREE, unit, 0.0, 1.0, given, data, chain, first, end), typical
        )
        for i in range(first, end):
            logs[i] = mean + spread * logs[i]
        chain.residuals[0, pool], chain.residuals[1, pool] = mean, spread
