"""Draw the population's means and covariance with the participants' effects integrated out.

Conditioning on those effects would stall whenever they vary little. A participant's likelihood is
exp(h'u - u'Au / 2), with A in `precisions` and h in `pulls`. Participants fill the lanes, and each
pool is padded to whole vectors with participants who have no data and so change nothing.
"""

import math
from typing import Any

from asdsubtype._core import Floats, lean, lean_inlined
from asdsubtype._core.lanes import LANES, lane_sum, load, root, splat, store
from asdsubtype.trials.sampler._slice_kernels import (
    BASE,
    CORRELATION,
    EFFECT_SD,
    PRECISION,
    PULL,
    WHITENED,
    draw_slice,
    from_unit,
    to_unit,
)


@lean_inlined
def _cholesky(matrix: Floats, size: int) -> None:
    """Replace a lower triangle by its Cholesky factor."""
    for j in range(size):
        for k in range(j + 1):
            value = matrix[j, k]
            for m in range(k):
                value -= matrix[j, m] * matrix[k, m]
            matrix[j, k] = math.sqrt(value) if j == k else value / matrix[k, k]


@lean_inlined
def _factor_pool(chain: Any, pool: int, q: int) -> None:
    """Put the Cholesky factor L of a pool's covariance in `small`."""
    for j in range(q):
        for k in range(j + 1):
            chain.small[j, k] = chain.correlations[pool, j, k]
    _cholesky(chain.small, q)
    for j in range(q):
        for k in range(j + 1):
            chain.small[j, k] *= chain.sds[pool, j]


@lean_inlined
def _collapse(chain: Any, q: int, at: int) -> None:
    """Put R = chol(I + L'AL) in `roots`, and the solution of R [B, k] = L'[A, h] in `solved`."""
    L, R, B = chain.small, chain.roots, chain.solved
    for j in range(q):
        for column in range(q + 1):
            value = splat(B, 0.0)
            for m in range(j, q):
                entry = (
                    load(chain.precisions, m * q + column, at)
                    if column < q
                    else load(chain.pulls, m, at)
                )
                value += entry * L[m, j]
            store(B, j * (q + 1) + column, at, value)
        for k in range(j + 1):
            value = splat(B, 1.0 if j == k else 0.0)
            for m in range(k, q):
                value += load(B, j * (q + 1) + m, at) * L[m, k]
            for m in range(k):
                value = value - load(R, j * q + m, at) * load(R, k * q + m, at)
            # The diagonal is kept as its reciprocal.
            store(R, j * q + k, at, 1.0 / root(value) if j == k else value * load(R, k * q + k, at))
        for column in range(q + 1):
            value = load(B, j * (q + 1) + column, at)
            for m in range(j):
                value = value - load(R, j * q + m, at) * load(B, m * (q + 1) + column, at)
            store(B, j * (q + 1) + column, at, value * load(R, j * q + j, at))


@lean_inlined
def _add_information(data: Any, chain: Any, pool: int, q: int, at: int) -> None:
    """Add what 16 participants tell of the fixed effects to `system`. Its last row is the pull."""
    B, system, flags = chain.solved, chain.system, data.diagnoses
    own, shared, last = pool * q, chain.sds.size, chain.fixed.size
    for j in range(q + 1):
        for k in range(min(j + 1, q)):
            value = load(chain.precisions, j * q + k, at) if j < q else load(chain.pulls, k, at)
            for m in range(q):
                value = value - load(B, m * (q + 1) + j, at) * load(B, m * (q + 1) + k, at)
            system[own + j if j < q else last, own + k] += lane_sum(value)
            for c in range(flags.shape[0] if k == 0 else 0):  # diagnoses shift only the intercept
                flagged = value * load(flags, c, at)
                if j < q:
                    system[shared + c, own + j] += lane_sum(flagged)
                else:
                    system[last, shared + c] += lane_sum(flagged)
                for d in range(c + 1 if j == 0 else 0):
                    system[shared + c, shared + d] += lane_sum(flagged * load(flags, d, at))


@lean_inlined
def _draw_effects(
    data: Any, chain: Any, pool: int, q: int, at: int, noise: Floats, row: int
) -> None:
    L, R, B, spare = chain.small, chain.roots, chain.solved, chain.lines
    for j in range(q):
        mean = splat(B, chain.fixed[pool * q + j])
        for c in range(data.diagnoses.shape[0] if j == 0 else 0):
            mean += load(data.diagnoses, c, at) * chain.fixed[chain.sds.size + c]
        store(chain.means, j, at, mean)
    for j in range(q - 1, -1, -1):
        value = load(B, j * (q + 1) + q, at) + load(noise, row + j, at)
        for m in range(q):
            value = value - load(B, j * (q + 1) + m, at) * load(chain.means, m, at)
        for m in range(j + 1, q):
            value = value - load(R, m * q + j, at) * load(spare, m, at)
        store(spare, j, at, value * load(R, j * q + j, at))
    for j in range(q):
        value = splat(B, 0.0)
        for m in range(j + 1):
            value += load(spare, m, at) * L[j, m]
        store(chain.effects, j, at, value)


@lean
def update_means(data: Any, chain: Any, noise: Floats, row: int, fixed_noise: Floats) -> None:
    """Draw the pools' means and the diagnosis constants, and then the participants' effects."""
    (n_pools, q), size, system = chain.sds.shape, chain.fixed.size, chain.system
    for j in range(size + 1):
        for k in range(size + 1):
            system[j, k] = data.fixed_precisions[j] if j == k < size else 0.0
    for pool in range(n_pools):
        _factor_pool(chain, pool, q)
        for at in range(data.edges[pool], data.edges[pool + 1], LANES):
            _collapse(chain, q, at)
            _add_information(data, chain, pool, q, at)
    _cholesky(system, size + 1)  # which also solves for the last row
    for j in range(size - 1, -1, -1):
        value = system[size, j] + fixed_noise[row // (2 * q), j]
        for m in range(j + 1, size):
            value -= system[m, j] * chain.fixed[m]
        chain.fixed[j] = value / system[j, j]
    for pool in range(n_pools):
        _factor_pool(chain, pool, q)
        for at in range(data.edges[pool], data.edges[pool + 1], LANES):
            _draw_effects(data, chain, pool, q, at, noise, row)


@lean_inlined
def _condition(chain: Any, pool: int, j: int, first: int, end: int) -> None:
    """Whiten the other effects, and give effect j's precision and pull given them, in `lines`.

    `small` gets the Cholesky factor of the correlations with j moved last. Its last row then holds
    j's correlations with the whitened effects, which may be any vector shorter than 1.
    """
    q, K, lines = chain.sds.shape[1], chain.small, chain.lines
    for a in range(q):
        for b in range(a + 1):
            K[a, b] = chain.correlations[
                pool, a + (a >= j) if a < q - 1 else j, b + (b >= j) if b < q - 1 else j
            ]
    _cholesky(K, q)
    for at in range(first, end, LANES):
        pull = load(chain.pulls, j, at) - load(chain.precisions, j * q + j, at) * load(
            chain.means, j, at
        )
        for a in range(q - 1):
            other = a + (a >= j)
            effect = load(chain.effects, other, at)
            pull = pull - load(chain.precisions, j * q + other, at) * (
                effect + load(chain.means, other, at)
            )
            value = effect * (1 / chain.sds[pool, other])
            for b in range(a):
                value = value - load(lines, WHITENED + b, at) * K[a, b]
            store(lines, WHITENED + a, at, value * (1 / K[a, a]))
        store(lines, PRECISION, at, load(chain.precisions, j * q + j, at))
        store(lines, PULL, at, pull)


@lean_inlined
def _combine(chain: Any, skipped: int, first: int, end: int) -> float:
    """Sum the whitened effects, but one, times their correlations. Give the squared length."""
    last, length = chain.sds.shape[1] - 1, 0.0
    for at in range(first, end, LANES):
        value, length = splat(chain.lines, 0.0), 0.0
        for a in range(last):
            correlation = chain.small[last, a] * (a != skipped)
            value += load(chain.lines, WHITENED + a, at) * correlation
            length += correlation * correlation
        store(chain.lines, BASE, at, value)
    return length


@lean
def update_covariance(data: Any, chain: Any, noise: Floats, row: int) -> None:
    """For each term, draw its SD and correlations with its effects integrated out, then those."""
    (n_pools, q), K, lines = chain.sds.shape, chain.small, chain.lines
    for pool in range(n_pools):
        first, end = data.edges[pool], data.edges[pool + 1]
        for j in range(q):
            _condition(chain, pool, j, first, end)
            sd, typical = chain.sds[pool, j], data.sd_scales[j]
            for a in range(q - 1):
                others = _combine(chain, a, first, end)
                reach = math.sqrt(1 - others)
                given = (sd, others, float(WHITENED + a), data.lkj - 1, 0.0, 0.0)
                K[q - 1, a] = draw_slice(
                    CORRELATION, K[q - 1, a], -reach, reach, given, data, chain, first, end
                )
            length = _combine(chain, -1, first, end)
            given = (typical, length, 0.0, 0.0, 0.0, 0.0)
            unit = draw_slice(
                EFFECT_SD, to_unit(sd, typical), 0.0, 1.0, given, data, chain, first, end
            )
            sd = chain.sds[pool, j] = from_unit(unit, typical)

            for a in range(q - 1):
                value, other = 0.0, a + (a >= j)
                for b in range(a + 1):
                    value += K[a, b] * K[q - 1, b]
                chain.correlations[pool, j, other] = chain.correlations[pool, other, j] = value
            variance = sd * sd * (1 - length)
            for at in range(first, end, LANES):
                mean, precision = load(lines, BASE, at) * sd, load(lines, PRECISION, at)
                left = variance / (precision * variance + 1.0)
                mean += left * (load(lines, PULL, at) - precision * mean)
                store(chain.effects, j, at, mean + root(left) * load(noise, row + j, at))
