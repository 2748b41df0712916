"""Grow CART trees on bootstrap samples."""

from typing import Any

import numpy as np

from asdsubtype._core import Floats, Ints, inlined, kernel, random_below
from asdsubtype._core.lanes import LANES, lane_min, load, splat, store, where_equal
from asdsubtype.forest.trees._route_kernels import partition
from asdsubtype.forest.trees._split_kernels import (
    MAX_LEVELS,
    MISSING_LEFT,
    MISSING_RIGHT,
    accumulate,
    compare_all,
    keep_best,
    order_by_rank,
    order_levels,
    sum_levels,
    sum_missing,
)

COMPLETE, INCOMPLETE, CATEGORY = range(3)  # kinds of feature
LARGEST = float(np.finfo(np.float32).max)
MAX_COPIES = 255


@kernel
def tally_draws(draws: Ints, units: Ints, n_units: int, in_bag: Ints) -> None:
    """Count how often each row's unit was drawn for each tree. Unit `n_units` never is."""
    counts = np.empty(n_units + 1, np.uint32)
    for tree in range(draws.shape[0]):
        for unit in range(n_units + 1):
            counts[unit] = 0
        for unit in draws[tree]:
            counts[unit] += 1
        for row in range(units.size):
            in_bag[tree, row] = min(counts[units[row]], MAX_COPIES)


@inlined
def _describe(
    rows: Ints, copies: Ints, targets: Floats, channels: Floats, means: Floats, place: int
) -> tuple[float, bool]:
    """Fill in a node's mean and channels. Give its weight, and whether its targets differ."""
    count, varies = 0, False
    for i in range(rows.size):
        channels[0, i] = copies[rows[i]]
        count += copies[rows[i]]
    for output in range(targets.shape[0]):
        total = 0.0
        for i in range(rows.size):
            total += channels[0, i] * targets[output, rows[i]]
            varies |= targets[output, rows[i]] != targets[output, rows[0]]
        centre = means[place, output] = total / count
        for i in range(rows.size if varies or output + 1 < targets.shape[0] else 0):
            channels[1 + output, i] = channels[0, i] * (targets[output, rows[i]] - centre)
    return np.float32(count), varies


@inlined
def _place_threshold(
    node: Any,
    columns: Floats,
    rows: Ints,
    channels: Floats,
    cut: float,
    variant: int,
    weight: float,
) -> None:
    """Cut midway to the next value. If none is missing here, the missing will join the majority."""
    following, on_left, any_missing = np.float32(np.inf), np.float32(0), False
    for i in range(rows.size):
        value = columns[np.uint32(node.feature), rows[i]]
        following = min(following, value if value > cut else np.float32(np.inf))
        on_left += channels[0, i] * np.float32(value <= cut)
        any_missing |= value == np.inf
    midway = np.float32(min(cut / 2 + following / 2, LARGEST))
    missing_left = variant == MISSING_LEFT if any_missing else 2 * on_left >= weight
    node.threshold = midway if midway < following else cut
    node.ceiling = np.inf if missing_left else np.nan


@inlined
def _choose_levels(node: Any, sums: Floats, means: Floats, cut: float, weight: float) -> None:
    """Send right the categories above the cut. Those that are absent here join the majority."""
    on_right, right, absent = 0.0, np.uint64(0), np.uint64(0)
    for level in range(MAX_LEVELS):
        bit = np.uint64(1) << np.uint64(level)
        if sums[0, level] == 0:
            absent |= bit
        elif means[0, level] > cut:
            on_right, right = on_right + sums[0, level], right | bit
    node.threshold, node.right_levels = np.nan, right | absent if 2 * on_right > weight else right


@kernel
def grow_trees(
    columns: Floats,
    ranks: Ints,
    kinds: Ints,
    targets: Floats,
    in_bag: Ints,
    seeds: Ints,
    features: Ints,
    n_tried: int,
    min_leaf: int,
    small: int,
    nodes: Any,
    means: Floats,
    roots: Ints,
) -> None:
    """Grow a tree for each row of `in_bag`, appending to `nodes` and `means`, and fill `roots`.

    Each node tries `n_tried` of `features`, and more only while it has found no cut. Nodes of more
    than `small` rows need `ranks`, which has no ties.
    """
    n, n_outputs = columns.shape[1], targets.shape[0]
    n_channels, width = 2 * (n_outputs // 2 + 1), max(n, MAX_LEVELS) + 2 * LANES
    channels = np.zeros((n_channels, width), np.float32)
    left = np.zeros((n_channels, width), np.float32)
    values = np.zeros((1, width), np.float32)
    level_sums = np.empty((n_channels, MAX_LEVELS), np.float32)
    nothing, missing = np.zeros(n_channels, np.float32), np.empty(n_channels, np.float32)
    bag, spare, order = np.empty(n + 1, np.uint32), np.empty(n, np.uint32), np.empty(n, np.uint32)
    bits, below = np.empty(n // 64 + 1, np.uint64), np.empty(n // 64 + 1, np.uint32)
    spans, pool = np.empty((2 * n, 2), np.int64), features.copy()
    lanes = np.empty((1, LANES), np.float32)
    for lane in range(LANES):
        lanes[0, lane] = lane

    # A view of an array costs an atomic reference count, so the hot path indexes whole arrays.
    roots[0] = 0
    for tree in range(in_bag.shape[0]):
        copies, state, root, m = in_bag[tree], seeds[tree], roots[tree], 0
        for row in range(n):
            bag[m] = row
            m += copies[row] > 0
        spans[0, 0], spans[0, 1], n_nodes, current = 0, m, 1, -1
        while (current := current + 1) < n_nodes:
            node, (start, stop) = nodes[root + current], (spans[current, 0], spans[current, 1])
            rows, m = bag[start:stop], stop - start
            node.feature, node.child, node.right_levels = -1, 0, 0
            node.threshold = node.ceiling = 0
            weight, varies = _describe(rows, copies, targets, channels, means, root + current)
            if not varies or weight < 2 * min_leaf:
                continue

            limits = weight, np.float32(min_leaf)
            best = splat(values, -1), splat(values, 0), splat(values, 0), splat(values, 0)
            for tried in range(pool.size):
                if tried >= n_tried and lane_min(0 - best[0]) <= 0:
                    break
                state, pick = random_below(state, pool.size - tried)
                f = pool[tried + pick]
                pool[tried + pick], pool[tried] = pool[tried], f
                if kinds[f] == CATEGORY:
                    sum_levels(columns[f], rows, channels, level_sums)
                    for output in range(n_outputs):
                        order_levels(level_sums, output, values)
                        compare_all(values, level_sums, MAX_LEVELS, weight, left)
                        best = keep_best(
                            values, left, MAX_LEVELS, nothing, limits, (f, output), best
                        )
                    continue
                if m <= small:
                    for i in range(m):
                        values[0, i] = columns[f, rows[i]]
                    store(values, 0, m, splat(values, np.nan))
                    compare_all(values, channels, m, weight, left)
                else:
                    order_by_rank(ranks[f], rows, bits, below, order)
                    accumulate(columns[f], rows, order, channels, values, left)
                best = keep_best(values, left, m, nothing, limits, (f, MISSING_RIGHT), best)
                if kinds[f] == INCOMPLETE:
                    sum_missing(columns[f], rows, channels, missing)
                    best = keep_best(values, left, m, missing, limits, (f, MISSING_LEFT), best)

            scores = 0 - best[0]
            if lane_min(scores) > 0:
                continue
            ties = where_equal(scores, lane_min(scores), load(lanes, 0, 0), LANES)
            lane = lane_min(ties)
            cut = lane_min(where_equal(ties, lane, best[1], np.inf))
            node.feature = lane_min(where_equal(ties, lane, best[2], np.inf))
            variant = int(lane_min(where_equal(ties, lane, best[3], np.inf)))
            if kinds[node.feature] == CATEGORY:
                sum_levels(columns[node.feature], rows, channels, level_sums)
                order_levels(level_sums, variant, values)
                _choose_levels(node, level_sums, values, cut, weight)
            else:
                _place_threshold(node, columns, rows, channels, cut, variant, weight)
            middle, node.child = start + partition(node, columns, rows, spare), n_nodes
            spans[n_nodes, 0], spans[n_nodes, 1] = start, middle
            spans[n_nodes + 1, 0], spans[n_nodes + 1, 1] = middle, stop
            n_nodes += 2
        roots[tree + 1] = root + n_nodes
