"""An envelope from which Pólya-Gamma variables are drawn exactly, in a few nanoseconds.

4 PG(1, 2z) has the density cosh(z) exp(-z^2 x / 2) f(x). For each narrow band of z, strips of equal
area cover that curve, as in the ziggurat method, and most draws fall safely beneath it.
"""

from functools import cache

import numpy as np

from asdsubtype._core import Floats
from asdsubtype.trials.sampler._logistic_kernels import (
    BANDS_PER_UNIT,
    MAX_Z,
    N_STRIPS,
    tilted_density,
)

# Beyond here lies less than 1e-16 of any of the distributions.
FURTHEST = 32.0
# The strips overshoot the curve, so that a few more are needed than its area alone would take.
SPARE_STRIPS = 10


@cache
def envelope() -> Floats:
    """Give each strip's start, width and height, and the share that is surely kept, by band."""
    z = np.arange(MAX_Z * BANDS_PER_UNIT) / BANDS_PER_UNIT
    low, high = np.zeros_like(z), np.ones_like(z)
    for _ in range(70):  # the mode, by trisection
        left, right = low + (high - low) / 3, high - (high - low) / 3
        rises = tilted_density(left, z) < tilted_density(right, z)
        low, high = np.where(rises, left, low), np.where(rises, high, right)

    strips, counts = np.zeros((z.size, N_STRIPS, 4)), np.zeros(z.size, int)
    strips[..., 0], strips[..., 2] = 1, np.inf  # a strip that is left over keeps nothing
    area = 1 / np.cosh(z) / (N_STRIPS - SPARE_STRIPS)
    for side in (-1, 1):
        bands, inner = np.arange(z.size), low
        while bands.size:
            height = tilted_density(inner, z[bands]) * (1 + 1e-9)
            # The last strip is cut short at the end of the range, and made taller to keep its area.
            outer = np.clip(inner + side * area[bands] / np.maximum(height, 1e-300), 0, FURTHEST)
            height, goes_on = area[bands] / np.abs(outer - inner), (outer > 0) & (outer < FURTHEST)
            floor = np.minimum(
                *(tilted_density(x, z[bands] + 1 / BANDS_PER_UNIT) for x in (inner, outer))
            )
            strips[bands, counts[bands]] = np.c_[inner, outer - inner, height, floor / height]
            counts[bands] += 1
            bands, inner = bands[goes_on], outer[goes_on]
    return strips.reshape(-1, 4)
