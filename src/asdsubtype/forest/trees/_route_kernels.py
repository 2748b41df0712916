"""Send rows down trees.

`nodes` is a record array. A node's `feature` is -1 at a leaf; otherwise its children are `child`
and `child + 1`, counted from the tree's root. Tree t has the nodes from ``roots[t]`` on.
"""

from typing import Any

import numpy as np

from asdsubtype._core import Floats, Ints, inlined, kernel, random_below
from asdsubtype._core.lanes import LANES, load, splat, store, where_equal, where_less

SMALL_TREE = 256  # nodes
NODE = np.dtype(
    [
        ("feature", np.int32),
        ("child", np.uint32),
        ("threshold", np.float32),  # greater values go right; NaN for a category
        ("ceiling", np.float32),  # but not those this great: infinity sends the missing left
        ("right_levels", np.uint64),
    ],
    align=True,
)


@inlined
def partition(node: Any, columns: Floats, rows: Ints, spare: Ints) -> int:
    """Move the rows that go left to the front, keeping their order, and count them."""
    threshold, ceiling, right_levels = node.threshold, node.ceiling, node.right_levels
    f = np.uint32(node.feature)
    n_left = n_right = np.uint64(0)
    for row in rows:
        if threshold == threshold:
            right = np.uint64((columns[f, row] > threshold) & (not columns[f, row] >= ceiling))
        else:
            right = (right_levels >> np.uint64(columns[f, row])) & np.uint64(1)
        rows[n_left], spare[n_right] = row, row  # a branch here would be unpredictable
        n_left, n_right = n_left + np.uint64(1) - right, n_right + right
    for i in range(n_right):
        rows[n_left + i] = spare[i]
    return np.int64(n_left)


@inlined
def _route(nodes: Any, columns: Floats, rows: Ints, spare: Ints, stack: Ints, leaves: Ints) -> None:
    """Set ``leaves[row]`` for each of `rows`, which are reordered."""
    top, node, start, stop = 0, 0, 0, rows.size
    while True:
        if nodes[node].feature >= 0:
            child = np.int64(nodes[node].child)
            middle = start + partition(nodes[node], columns, rows[start:stop], spare)
            stack[top, 0], stack[top, 1] = child + 1, stop
            top += start < middle < stop
            node, stop = (child, middle) if middle > start else (child + 1, stop)
            continue
        for row in rows[start:stop]:
            leaves[row] = node
        if top == 0:
            return
        top -= 1
        node, start, stop = stack[top, 0], stop, stack[top, 1]


@inlined
def _route_together(nodes: Any, columns: Floats, places: Floats, leaves: Ints) -> bool:
    """Show each node to all rows, which is faster in a small tree. Give up at a category."""
    n = leaves.size
    for j in range(0, n, LANES):
        store(places, 0, j, splat(places, 0))
    for number in range(nodes.size):
        node = nodes[number]
        feature, threshold, ceiling, child = node.feature, node.threshold, node.ceiling, node.child
        if threshold != threshold:
            return False
        for j in range(0, n if feature >= 0 else 0, LANES):
            values, at = load(columns, feature, j), load(places, 0, j)
            down = where_less(
                threshold, values, where_equal(values, ceiling, child, child + 1), child
            )
            store(places, 0, j, where_equal(at, number, down, at))
    for i in range(n):
        leaves[i] = places[0, i]
    return True


@kernel
def find_leaves(nodes: Any, roots: Ints, columns: Floats, leaves: Ints) -> None:
    """Fill `leaves` (n_trees, n) for `columns`, which are padded to whole vectors."""
    n, places = leaves.shape[1], np.empty((1, columns.shape[1]), np.float32)
    rows, spare, stack = np.empty(n, np.uint32), np.empty(n, np.uint32), np.empty((n, 2), np.int64)
    for tree in range(leaves.shape[0]):
        own = nodes[roots[tree] : roots[tree + 1]]
        if own.size <= min(n, SMALL_TREE) and _route_together(own, columns, places, leaves[tree]):
            continue
        for i in range(n):
            rows[i] = i
        _route(own, columns, rows, spare, stack, leaves[tree])


@kernel
def add_means(means: Floats, roots: Ints, leaves: Ints, in_bag: Ints, totals: Floats) -> None:
    """Add to `totals` (n_outputs, n) the mean in each row's leaf, if it is out of bag."""
    for output in range(totals.shape[0]):
        for tree in range(leaves.shape[0]):
            values, total = means[roots[tree] :], totals[output]
            for i in range(leaves.shape[1]):
                total[i] += values[np.uint32(leaves[tree, i]), output] * (in_bag[tree, i] == 0)


@kernel
def add_shuffled_errors(
    nodes: Any,
    roots: Ints,
    means: Floats,
    columns: Floats,
    targets: Floats,
    in_bag: Ints,
    seeds: Ints,
    increases: Floats,
) -> None:
    """Give each tree's rise in out-of-bag squared error when each feature is shuffled.

    `increases` is (n_trees, n_features), and zero to begin with. `columns` is changed meanwhile.
    """
    p, n = columns.shape
    held_out, rows, spare = np.empty(n, np.uint32), np.empty(n, np.uint32), np.empty(n, np.uint32)
    stack = np.empty((n, 2), np.int64)
    leaves = np.empty(n, np.int32)
    saved = np.empty(n, np.float32)
    used = np.empty(p, np.bool_)
    for tree in range(in_bag.shape[0]):
        m, state, baseline = 0, seeds[tree], 0.0
        for i in range(n):
            held_out[m] = i
            m += in_bag[tree, i] == 0
        for f in range(p):
            used[f] = False
        for node in nodes[roots[tree] : roots[tree + 1]]:
            if node.feature >= 0:
                used[node.feature] = True
        for f in range(-1, p if m else -1):  # first with nothing shuffled
            if f >= 0 and not used[f]:
                continue
            column = columns[max(f, 0)]
            for i in range(m):
                rows[i], saved[i] = held_out[i], column[held_out[i]]
            for i in range(m if f >= 0 else 0):
                state, other = random_below(state, i + 1)
                column[held_out[i]], column[held_out[other]] = (
                    column[held_out[other]],
                    column[held_out[i]],
                )
            _route(nodes[roots[tree] :], columns, rows[:m], spare, stack, leaves)
            error = 0.0
            for i in range(m):
                row = held_out[i]
                column[row] = saved[i]
                for output in range(targets.shape[0]):
                    miss = means[roots[tree] + leaves[row], output] - targets[output, row]
                    error += miss * miss / m
            if f < 0:
                baseline = error
            else:
                increases[tree, f] = error - baseline
