"""Make a logistic likelihood Gaussian, by drawing a Pólya-Gamma weight for each trial."""

import math
from typing import Any

import numpy as np

from asdsubtype._core import Floats, Ints, kernel, lean, lean_inlined, random_bits
from asdsubtype._core.lanes import LANES, lane_sum, load, splat, store

N_STRIPS, BANDS_PER_UNIT, MAX_Z = 256, 32, 16
START, WIDTH, HEIGHT, SURE = range(4)
# Each try fails about one time in twenty, or in two for a slice. No loop comes near this.
MAX_TRIES = 500


@lean_inlined
def uniform(state: Ints) -> float:
    """Draw from the open interval (0, 1)."""
    state[0], bits = random_bits(state[0])
    return (np.int64(bits >> np.uint64(12)) + 0.5) * 2.0**-52


@lean_inlined
def _density(x: float, z: float) -> float:
    """Sum whichever of Devroye's two series converges faster, to the precision of a float."""
    if x <= 0:
        return 0.0
    rate = 2 / x if x < 0.64 else math.pi**2 * x / 2
    lead = (2 / (math.pi * x)) * math.sqrt(2 / (math.pi * x)) if x < 0.64 else 1.0
    ratio = math.exp(-2 * rate)
    series = 1 - 3 * ratio + 5 * ratio**3 - 7 * ratio**6
    return math.pi / 2 * lead * math.exp(-rate / 4 - z * z * x / 2) * series


@kernel
def tilted_density(x: Floats, z: Floats) -> Floats:
    """Give the density of 4 PG(1, 2z), over cosh(z)."""
    values = np.empty(x.size)
    for i in range(x.size):
        values[i] = _density(x[i], z[i])
    return values


@lean_inlined
def polya_gamma(logit: float, envelope: Floats, state: Ints) -> float:
    """Draw from PG(1, logit)."""
    z = abs(logit) / 2
    if not z < MAX_Z:  # so far out, it is an inverse Gaussian to within 1e-12
        half = -math.log(uniform(state)) * math.cos(math.pi * uniform(state)) ** 2 / z
        ratio = 1 + half - math.sqrt(half * (2 + half))
        return (ratio if uniform(state) * (1 + ratio) <= 1 else 1 / ratio) / (4 * z)
    first = np.uint64(np.int64(z * BANDS_PER_UNIT) * N_STRIPS)
    for _ in range(MAX_TRIES):
        state[0], bits = random_bits(state[0])
        strip = first + (bits & np.uint64(N_STRIPS - 1))
        x = (
            envelope[strip, START]
            + envelope[strip, WIDTH] * np.int64(bits >> np.uint64(32)) * 2.0**-32
        )
        level = (np.int64(bits >> np.uint64(8)) % 2**24 + 0.5) * 2.0**-24
        if level < envelope[strip, SURE] or level * envelope[strip, HEIGHT] < _density(x, z):
            return x / 4
    return math.nan


@lean
def weigh_trials(data: Any, chain: Any) -> None:
    """Draw the weights, and sum each participant's weighted cross-products into `precisions`."""
    X, weights, q = data.trials, chain.weights, data.trials.shape[0]
    for i in range(data.counts.size):
        first, count = data.starts[i], data.counts[i]
        for at in range(0, count, LANES):
            logits = splat(X, 0.0)
            for j in range(q):
                logits += load(X, j, first + at) * (chain.means[j, i] + chain.effects[j, i])
            store(weights, 0, at, logits)
        for t in range(count):
            weights[0, t] = polya_gamma(weights[0, t], data.envelope, chain.state)
        for j in range(q if count else 0):
            for k in range(j + 1):
                total = splat(X, 0.0)
                for at in range(0, count, LANES):  # the padding is 0 in X
                    total += load(weights, 0, at) * load(X, j, first + at) * load(X, k, first + at)
                chain.precisions[j * q + k, i] = chain.precisions[k * q + j, i] = lane_sum(total)
