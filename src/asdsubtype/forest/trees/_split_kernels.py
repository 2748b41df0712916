"""The best cut of one node on one feature.

Classes are coded as indicators, so Gini's criterion is that of regression on several outputs.
A node's *channels* are its rows' weights, then their weighted deviations from its mean in each
output. Every row is a candidate cut, and its *left sums* add up the channels of the rows whose
value is no greater. A missing value is infinity. Nothing is ever sorted by comparisons.
"""

import numpy as np

from asdsubtype._core import Floats, Ints, inlined
from asdsubtype._core.lanes import (
    LANES,
    Vector,
    count_bits,
    load,
    minimum,
    splat,
    store,
    where_equal,
    where_less,
)

# The score, value, feature and variant of the best cut that each lane has seen.
Best = tuple[Vector, Vector, Vector, Vector]
MISSING_RIGHT, MISSING_LEFT = 0, 1
MAX_LEVELS = 64  # the last stands for missing


@inlined
def compare_all(values: Floats, channels: Floats, m: int, weight: float, left: Floats) -> None:
    """Find the left sums by comparing every pair: the fastest way for a small node.

    They are the node's totals less the sums to the right. `values` must end in NaN.
    """
    _compare_two(values, channels, np.uint64(0), m, weight, left)
    for c in range(2, channels.shape[0], 2):
        _compare_two(values, channels, np.uint64(c), m, np.float32(0), left)


@inlined
def _compare_two(
    values: Floats, channels: Floats, c: int, m: int, total: float, left: Floats
) -> None:
    other = c + np.uint64(1)
    for j in range(0, m, LANES):
        cuts, i = load(values, 0, j), np.uint64(0)
        a = b = next_a = next_b = splat(values, 0)
        while np.int64(i) < m:  # two rows at once hide each other's latency
            a = where_less(cuts, values[0, i], a + channels[c, i], a)
            b = where_less(cuts, values[0, i], b + channels[other, i], b)
            i += np.uint64(1)
            next_a = where_less(cuts, values[0, i], next_a + channels[c, i], next_a)
            next_b = where_less(cuts, values[0, i], next_b + channels[other, i], next_b)
            i += np.uint64(1)
        store(left, c, j, total - (a + next_a))
        store(left, other, j, 0 - (b + next_b))


@inlined
def order_by_rank(ranks: Ints, rows: Ints, bits: Ints, below: Ints, order: Ints) -> None:
    """Sort a node's positions: mark their ranks in a bitmap, and count the marks below each."""
    one, six, last = np.uint64(1), np.uint64(6), np.uint64(63)
    for word in range(bits.size):
        bits[word] = 0
    for row in rows:
        bits[ranks[row] >> six] |= one << (ranks[row] & last)
    total = np.uint32(0)
    for word in range(bits.size):
        below[word] = total
        total = np.uint32(total + count_bits(bits[word]))
    for i in range(rows.size):
        rank = ranks[rows[i]]
        lower = bits[rank >> six] & ((one << (rank & last)) - one)
        order[np.uint32(below[rank >> six] + count_bits(lower))] = i


@inlined
def accumulate(
    column: Floats, rows: Ints, order: Ints, channels: Floats, values: Floats, left: Floats
) -> None:
    """Find the left sums in sorted order. Only the last of equal values is a cut."""
    m = rows.size
    for c in range(0, channels.shape[0], 2):
        first = second = np.float32(0)
        for place in range(m):
            i = order[place]
            first, second = first + channels[c, i], second + channels[c + 1, i]
            left[c, place], left[c + 1, place], values[0, place] = first, second, column[rows[i]]
    store(values, 0, m, splat(values, -np.inf))
    for j in range(0, m, LANES):
        is_cut = load(values, 0, j), load(values, 0, j + 1)
        store(left, 0, j, where_less(is_cut[0], is_cut[1], load(left, 0, j), np.inf))


@inlined
def keep_best(
    values: Floats,
    left: Floats,
    m: int,
    offsets: Floats,
    limits: tuple[float, float],
    origin: tuple[int, int],
    best: Best,
) -> Best:
    """Score the cuts, with `offsets` added to their left sums.

    `limits` are the node's weight and the least for a leaf; `origin` is the feature and variant.
    """
    (total, least), (old, cuts, features, variants) = limits, best
    for j in range(0, m, LANES):
        on_left, deviation = load(left, 0, j) + offsets[0], load(left, 1, j) + offsets[1]
        on_right, squares, c = total - on_left, deviation * deviation, 2
        while c < left.shape[0]:
            deviation, other = load(left, c, j) + offsets[c], load(left, c + 1, j) + offsets[c + 1]
            squares, c = squares + (deviation * deviation + other * other), c + 2
        scores = where_less(minimum(on_left, on_right), least, -1, squares / (on_left * on_right))
        cuts = where_less(old, scores, load(values, 0, j), cuts)
        features = where_less(old, scores, origin[0], features)
        variants = where_less(old, scores, origin[1], variants)
        old = where_less(old, scores, scores, old)
    return old, cuts, features, variants


@inlined
def sum_missing(column: Floats, rows: Ints, channels: Floats, sums: Floats) -> None:
    """Add up the channels of the rows that lack a value."""
    for c in range(sums.size):
        total = np.float32(0)
        for i in range(rows.size):
            total += channels[c, i] if column[rows[i]] == np.inf else np.float32(0)
        sums[c] = total


@inlined
def sum_levels(column: Floats, rows: Ints, channels: Floats, sums: Floats) -> None:
    """Add up the channels in each category."""
    for c in range(sums.shape[0]):
        for level in range(MAX_LEVELS):
            sums[c, level] = 0
        for i in range(rows.size):
            sums[c, np.uint32(column[rows[i]])] += channels[c, i]


@inlined
def order_levels(sums: Floats, output: int, values: Floats) -> None:
    """Give each category its mean in one output as a value, or infinity if it is absent.

    With one output the best subset of categories is a cut in this order (Breiman et al., 1984).
    """
    for j in range(0, MAX_LEVELS, LANES):
        weights = load(sums, 0, j)
        store(values, 0, j, where_equal(weights, 0, np.inf, load(sums, 1 + output, j) / weights))
