"""Whether a histogram along the line between two centres has a valley.

The centres lie at 0 and 1. Evidence is in standard errors, so that it reads like a z-score.
"""

import numpy as np

from asdsubtype._core import Floats, inlined

FIRST_BIN, BIN_WIDTH, N_BINS = -1.0, 0.05, 61
# A wider kernel fills in real valleys; a narrower one finds chance ones.
BANDWIDTH = 0.11
# Steadies the square root of a density near zero.
BASELINE = 0.25
# The valley of unequal groups is off centre.
PROBES = (0.4, 0.5, 0.6)
# EM creeps when groups overlap, which only many rows can show.
MIN_EM_STEPS, MAX_EM_STEPS, ROWS_PER_EM_STEP = 15, 200, 20
# Each group's variance is drawn towards the common one, with the weight of this many rows.
POOLING_ROWS = 20
# The share of the fitted curve, at each end, in which to count rows.
TAIL_SHARE = 0.04
# Bounds what one stray row in an empty valley can cost.
MIN_EXPECTED = 1e-3
TINY = 1e-9


@inlined
def bin_of(place: float) -> int:
    """Give the bin that holds a place. The outer bins take all that lies beyond them."""
    return int(min(max((place - FIRST_BIN) / BIN_WIDTH + 0.5, 0), N_BINS - 1))


@inlined
def _draw_bell(
    curves: Floats, row: int, moments: Floats, variance: float, first: int, last: int
) -> None:
    """Spread a group's rows over some bins in a normal curve, by recurrence from its top."""
    size, mean = moments[row, 0], moments[row, 1]
    top, curvature = bin_of(mean), np.exp(-(BIN_WIDTH**2) / variance)
    offset = FIRST_BIN + top * BIN_WIDTH - mean
    height = (
        size * BIN_WIDTH / np.sqrt(2 * np.pi * variance) * np.exp(-(offset**2) / (2 * variance))
    )
    ratio = np.exp(-BIN_WIDTH * (offset + BIN_WIDTH / 2) / variance)
    above, rising, below, falling = height, ratio, height, curvature / ratio
    for step in range(max(last - top, top - first) + 1):
        if top + step < N_BINS:
            curves[row, top + step] = above
        if top - step >= 0:
            curves[row, top - step] = below
        above = above * rising
        rising = rising * curvature
        below = below * falling
        falling = falling * curvature
        if max(above, below) < TINY**2:  # denormal numbers are slow
            above = below = rising = falling = 0.0


@inlined
def _density(counts: Floats, place: float) -> float:
    total, reach = BASELINE, 5 * BANDWIDTH
    for b in range(bin_of(place - reach), bin_of(place + reach) + 1):
        if counts[b]:
            total += counts[b] * np.exp(
                -(((FIRST_BIN + b * BIN_WIDTH - place) / BANDWIDTH) ** 2) / 2
            )
    return total


@inlined
def shortfall(counts: Floats) -> float:
    """Measure how far the density midway falls below the geometric mean of that at the centres.

    It cannot fall below, in any projection of a convex part of one log-concave population.
    """
    left, right, most = _density(counts, 0.0), _density(counts, 1.0), -np.inf
    for place in PROBES:
        expected = left * (right / left) ** place
        most = max(most, 2 * (np.sqrt(expected) - np.sqrt(_density(counts, place))))
    return most


@inlined
def fit_two_normals(counts: Floats) -> Floats:
    """Give the counts expected under the best mixture of two normal curves (EM)."""
    curves, moments = np.zeros((2, N_BINS)), np.empty((2, 3))
    n, first, last = 0, N_BINS - 1, 0
    for b in range(N_BINS):
        curves[0, b], curves[1, b] = b <= bin_of(0.5), b >= bin_of(0.5)
        if counts[b]:
            n, first, last = n + int(counts[b]), min(first, b), b
    for remaining in range(min(max(n // ROWS_PER_EM_STEP, MIN_EM_STEPS), MAX_EM_STEPS), 0, -1):
        if remaining == 1:  # until now, only the bins that hold rows mattered
            first, last = 0, N_BINS - 1
        for g in range(2):
            moments[g, 0], moments[g, 1], moments[g, 2] = TINY, 0, 0
        for b in range(first, last + 1):
            if counts[b]:
                place = FIRST_BIN + b * BIN_WIDTH
                weight = counts[b] / (curves[0, b] + curves[1, b] + 2 * TINY)
                for g in range(2):
                    rows = weight * (curves[g, b] + TINY)
                    moments[g, 0] += rows
                    moments[g, 1] += rows * place
                    moments[g, 2] += rows * place * place
        for g in range(2):
            moments[g, 1] /= moments[g, 0]
            moments[g, 2] -= moments[g, 0] * moments[g, 1] ** 2
        common = (moments[0, 2] + moments[1, 2]) / (moments[0, 0] + moments[1, 0])
        for g in range(2):
            variance = (moments[g, 2] + POOLING_ROWS * common) / (moments[g, 0] + POOLING_ROWS)
            _draw_bell(curves, g, moments, max(variance, BIN_WIDTH**2 / 4), first, last)
    for b in range(N_BINS):
        curves[0, b] += curves[1, b]
    return curves[0]


@inlined
def fill_valley(curve: Floats) -> Floats:
    """Level the lower peak into the valley, to leave one peak and the same total."""
    filled, top = np.empty(N_BINS), 0
    for b in range(N_BINS):
        filled[b] = curve[b]
        top = b if curve[b] > curve[top] else top
    for step in (-1, 1):
        b = top + step
        while 0 <= b < N_BINS:
            # Pool adjacent violators: average back towards the peak until nothing rises.
            first, total, size = b, filled[b], 1
            while first != top and filled[first - step] < total / size:
                first -= step
                total, size = total + filled[first], size + 1
            for pooled in range(size):
                filled[first + step * pooled] = total / size
            b += step
    return filled


@inlined
def valley(counts: Floats, curve: Floats) -> float:
    """Give the signed root of the likelihood ratio of `curve` to that curve with its valley filled.

    The two curves only supply weights. If the density falls steadily from the taller peak, the
    ratio is negative on average, whether or not anything is normal.
    """
    filled, ratio = fill_valley(curve), 0.0
    for b in range(N_BINS):
        if counts[b] and curve[b] != filled[b]:
            ratio += counts[b] * np.log((curve[b] + MIN_EXPECTED) / (filled[b] + MIN_EXPECTED))
    return np.sign(ratio) * np.sqrt(2 * abs(ratio))


@inlined
def missing_tails(counts: Floats, curve: Floats) -> float:
    """Measure the lack of rows in the tails. Groups thin out; shelves and scales just stop."""
    n = below = expected = found = 0.0
    for b in range(N_BINS):
        n += curve[b]
    for b in range(N_BINS):
        if not TAIL_SHARE * n <= below + curve[b] / 2 <= (1 - TAIL_SHARE) * n:
            expected, found = expected + curve[b], found + counts[b]
        below += curve[b]
    return max(2 * (np.sqrt(expected) - np.sqrt(found)), 0.0)
