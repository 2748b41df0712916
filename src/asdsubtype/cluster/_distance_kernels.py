"""Squared Euclidean distances, in the layout that all clustering kernels share.

*Points* are scores stored features first, as (n_features, padded width), so that one vector
holds one feature of sixteen participants. Padding is finite and never affects a result.
"""

import math

import numpy as np

from asdsubtype._core import Floats, inlined, kernel
from asdsubtype._core._lanes import LANES, Vector, load, padded_width, root, splat, store

CACHE_LINE = 64


def aligned_zeros(shape: tuple[int, ...], dtype: np.dtype) -> Floats:
    """Allocate zeros that start on a cache line, so that no vector straddles two."""
    n_bytes = math.prod(shape) * dtype.itemsize
    memory = np.zeros(n_bytes + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + n_bytes].view(dtype).reshape(shape)


def as_points(X: Floats) -> Floats:
    """Turn (..., n, n_features) scores into (..., n_features, width) points."""
    *stack, n, n_features = X.shape
    points = aligned_zeros((*stack, n_features, padded_width(n)), X.dtype)
    points[..., :n] = X.swapaxes(-1, -2)
    return points


def random_points(size: int, n: int, sides: Floats, rng: np.random.Generator) -> Floats:
    """Draw `size` sets of `n` points, uniformly in a box and in the precision of its `sides`."""
    points = aligned_zeros((size, sides.size, padded_width(n)), sides.dtype)
    # Two draws from each 64 raw bits, scaled a whole set at a time: twice as fast as `random`.
    bits = rng.bit_generator.random_raw(points.size // 2).view(np.uint32).reshape(size, -1)
    steps = np.repeat(sides / 2**32, points.shape[2])
    np.multiply(bits, steps, out=points.reshape(size, -1), dtype=points.dtype, casting="unsafe")
    return points


@inlined
def squared_distances(points: Floats, start: int, origins: Floats, origin: int) -> Vector:
    """Squared distances from ``origins[:, origin]`` to the sixteen points from `start` on."""
    total = splat(points, 0)
    for f in range(origins.shape[0]):
        difference = load(points, f, start) - origins[f, np.uint64(origin)]
        total = total + difference * difference
    return total


@kernel
def distance_matrix(points: Floats, squared: bool, D: Floats) -> None:
    """Fill the (n, width) matrix `D` with the distances between points."""
    n = D.shape[0]
    for j in range(0, n, LANES):
        for i in range(n):
            distances = squared_distances(points, j, points, i)
            store(D, i, j, distances if squared else root(distances))
