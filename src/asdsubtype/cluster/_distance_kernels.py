"""Squared Euclidean distances, in the layout that all clustering kernels share.

*Points* are scores stored features first, as (n_features, padded width), so that one vector
holds one feature of sixteen participants. Padding is finite and never affects a result.
"""

import numpy as np

from asdsubtype._core import Floats, Ints, count_distinct_rows, inlined, kernel
from asdsubtype._core.lanes import (
    LANES,
    Vector,
    aligned_zeros,
    load,
    padded_width,
    root,
    splat,
    store,
)

# Scores of up to 2 ** 30 leave room in float32 for both large and small squared distances.
SINGLE_EXPONENT = 30


def as_points(X: Floats) -> Floats:
    """Turn (..., n, n_features) scores into (..., n_features, width) points."""
    *stack, n, n_features = X.shape
    points = aligned_zeros((*stack, n_features, padded_width(n)), X.dtype)
    points[..., :n] = X.swapaxes(-1, -2)
    return points


def points_of_subsets(X: Floats, subsets: Ints) -> Floats:
    """Give the points of ``X[subset]`` for each row of `subsets`."""
    points = aligned_zeros((len(subsets), X.shape[1], padded_width(subsets.shape[1])), X.dtype)
    _gather(np.ascontiguousarray(X.T), subsets, points)
    return points


def in_single_precision(X: Floats) -> Floats:
    """Shift and scale `X` to fit float32, which is twice as fast, unless rows would then coincide.

    The shift is a score and the scale a power of two, so whole numbers keep their exact ties.
    """
    centred = X - np.sort(X, axis=0)[len(X) // 2]
    single = np.ldexp(centred, SINGLE_EXPONENT - np.frexp(np.abs(centred).max())[1]).astype("f4")
    return single if count_distinct_rows(single) == count_distinct_rows(X) else X


def random_points(size: int, n: int, sides: Floats, rng: np.random.Generator) -> Floats:
    """Draw `size` sets of `n` points, uniformly in a box and in the precision of its `sides`."""
    points = aligned_zeros((size, sides.size, padded_width(n)), sides.dtype)
    # Two draws from each 64 raw bits, scaled a whole set at a time: twice as fast as `random`.
    bits = rng.bit_generator.random_raw(points.size // 2).view(np.uint32).reshape(size, -1)
    steps = np.repeat(sides / 2**32, points.shape[2])
    np.multiply(bits, steps, out=points.reshape(size, -1), dtype=points.dtype, casting="unsafe")
    return points


@kernel
def _gather(columns: Floats, subsets: Ints, points: Floats) -> None:
    for s in range(subsets.shape[0]):
        for f in range(columns.shape[0]):
            for i in range(subsets.shape[1]):
                points[s, f, i] = columns[f, subsets[s, i]]


@inlined
def squared_distances(points: Floats, start: int, origins: Floats, origin: int) -> Vector:
    """Squared distances from ``origins[:, origin]`` to the sixteen points from `start` on."""
    total = splat(points, 0)
    for f in range(origins.shape[0]):
        difference = load(points, f, start) - origins[f, np.uint64(origin)]
        total = total + difference * difference
    return total


@inlined
def twice_as_many_distances(points: Floats, start: int, origin: int) -> tuple[Vector, Vector]:
    """Squared distances from one point to two vectors of points, for one loop's overhead."""
    first = second = splat(points, 0)
    for f in range(points.shape[0]):
        own = points[f, np.uint64(origin)]
        a, b = load(points, f, start) - own, load(points, f, start + LANES) - own
        first, second = first + a * a, second + b * b
    return first, second


@kernel
def distance_matrix(points: Floats, n: int, squared: bool, D: Floats) -> None:
    """Fill the first `n` rows of `D` with the distances between points."""
    for i in range(n):
        for j in range(0, n, 2 * LANES):
            first, second = twice_as_many_distances(points, j, i)
            store(D, i, j, first if squared else root(first))
            store(D, i, j + LANES, second if squared else root(second))
