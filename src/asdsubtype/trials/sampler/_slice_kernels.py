"""Slice sampling on a bounded range, which needs no stepping out and so cannot run away."""

import math
from typing import Any

from asdsubtype._core import lean_inlined
from asdsubtype._core.lanes import LANES, lane_product, lane_sum, load, splat
from asdsubtype.trials.sampler._logistic_kernels import MAX_TRIES, uniform

# What is being drawn, and the numbers in `given`.
EFFECT_SD = 0  # prior scale, squared length of the correlations
CORRELATION = 1  # the effect's SD, the others' squared length, this one's row, LKJ exponent
LOG_SCALE = 2  # trials, residual sum of squares, prior mean, prior precision, centre, width
SPREAD_CENTRED = 3  # prior scale, participants, their sum of squares
SPREAD_FREE = 4  # prior scale, the pool's mean
# Rows of `chain.lines`: see `update_covariance`. The others' whitened effects follow.
PRECISION, PULL, BASE, WHITENED = range(4)

Given = tuple[float, float, float, float, float, float]


@lean_inlined
def to_unit(scale: float, typical: float) -> float:
    """Map a positive number into (0, 1)."""
    return scale / (scale + typical)


@lean_inlined
def from_unit(unit: float, typical: float) -> float:
    """Map it back."""
    return typical * unit / (1 - unit)


@lean_inlined
def from_signed_unit(unit: float, centre: float, width: float) -> float:
    """Map (-1, 1) onto the real line, with tails heavy enough to hold any starting point."""
    return centre + width * unit / (1 - unit * unit)


@lean_inlined
def _marginal(
    chain: Any, first: int, end: int, sd: float, row: int, correlation: float, others: float
) -> float:
    """Give the log likelihood of a pool, with one effect of each participant integrated out."""
    lines, variance = chain.lines, sd * sd * (1 - others - correlation * correlation)
    total, log_determinant = splat(lines, 0.0), 0.0
    for at in range(first, end, LANES):
        precision, pull = load(lines, PRECISION, at), load(lines, PULL, at)
        mean = (load(lines, BASE, at) + load(lines, row, at) * correlation) * sd
        left, shrink = pull - precision * mean, precision * variance + 1.0
        total += mean * (pull + left) + left * left * variance / shrink
        log_determinant += math.log(lane_product(shrink))
    return (lane_sum(total) - log_determinant) / 2


@lean_inlined
def _log_density(
    kind: int, x: float, given: Given, data: Any, chain: Any, first: int, end: int
) -> float:
    if kind == CORRELATION:
        sd, others, row, exponent, _, _ = given
        prior = exponent * math.log(1 - others - x * x)
        return prior + _marginal(chain, first, end, sd, int(row), x, others)
    if kind == LOG_SCALE:
        count, squares, mean, precision, centre, width = given
        value = from_signed_unit(x, centre, width)
        misfit = squares * math.exp(-2 * value) + precision * (value - mean) ** 2
        return math.log((1 + x * x) / (1 - x * x) ** 2) - count * value - misfit / 2
    scale = from_unit(x, given[0])
    total = -2 * math.log(1 - x) - (scale / given[0]) ** 2 / 2  # half-normal
    if kind == EFFECT_SD:
        return total + _marginal(chain, first, end, scale, BASE, 0.0, given[1])
    if kind == SPREAD_CENTRED:
        return total - given[1] * math.log(scale) - given[2] / (2 * scale * scale)
    for i in range(first, end):
        value = given[1] + scale * chain.log_sds[i]
        total -= data.counts[i] * value + chain.squares[i] * math.exp(-2 * value) / 2
    return total


@lean_inlined
def draw_slice(
    kind: int,
    x: float,
    low: float,
    high: float,
    given: Given,
    data: Any,
    chain: Any,
    first: int,
    end: int,
) -> float:
    """Propose anywhere between `low` and `high`, shrinking towards `x` until one is accepted."""
    level = _log_density(kind, x, given, data, chain, first, end) + math.log(uniform(chain.state))
    for _ in range(MAX_TRIES):
        proposal = low + (high - low) * uniform(chain.state)
        if _log_density(kind, proposal, given, data, chain, first, end) >= level:
            return proposal
        low, high = (proposal, high) if proposal < x else (low, proposal)
    return math.nan
