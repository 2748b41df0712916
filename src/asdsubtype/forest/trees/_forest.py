"""A forest as arrays: how one is grown, and what it says of rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from asdsubtype._core import Bools, Floats, Ints, Resampler, block_size_for, random_integers
from asdsubtype.cluster import as_points
from asdsubtype.forest.trees import _grow_kernels as growing
from asdsubtype.forest.trees import _route_kernels as routing
from asdsubtype.forest.trees._split_kernels import MAX_LEVELS

MISSING_LEVEL = MAX_LEVELS - 1
# Up to here, comparing all pairs of a node's rows is faster than putting them in order.
SMALL_NODE = 80
# Rows that are sent down the trees together, so that their columns stay in the cache.
ROWS_PER_CHUNK = 8192
CELLS_PER_SORT = 2**14


@dataclass(frozen=True)
class Table:
    """Features as the kernels take them.

    Attributes
    ----------
    columns : ndarray of shape (n_features, n), float32
        Infinity stands for a missing number. Categories count from 0; the 64th is missing.
    is_category : ndarray of shape (n_features,)
    """

    columns: Floats
    is_category: Bools

    @cached_property
    def missing(self) -> Bools:
        """Which cells are missing."""
        codes = np.where(self.is_category, MISSING_LEVEL, np.inf)
        return self.columns == codes[:, None].astype(np.float32)

    @cached_property
    def kinds(self) -> Ints:
        """How each feature is cut."""
        numbers = np.where(self.missing.any(axis=1), growing.INCOMPLETE, growing.COMPLETE)
        return np.where(self.is_category, growing.CATEGORY, numbers)

    @cached_property
    def ranks(self) -> Ints:
        """Each row's place in each column's order, if any node can be large enough to need it."""
        p, n = self.columns.shape
        places = np.arange(n, dtype=np.uint32)
        ranks = np.empty((p, n) if n > SMALL_NODE else (0, 0), places.dtype)
        for start in range(0, len(ranks), step := max(1, CELLS_PER_SORT // n)):
            # Sorting each value's bits together with its row is far faster than a stable sort.
            bits = (self.columns[start : start + step] + np.float32(0)).view(np.int32)
            keys = np.empty((*bits.shape, 2), "<i4")
            keys[..., 0], keys[..., 1] = places, bits ^ ((bits >> 31) & 0x7FFFFFFF)
            keys.view("<i8").sort(axis=1)
            ranks[np.arange(start, start + len(bits))[:, None], keys[..., 0]] = places
        return ranks

    def take(self, rows: Ints | Bools) -> "Table":
        """Keep some rows."""
        return replace(self, columns=np.ascontiguousarray(self.columns[:, rows]))


@dataclass(frozen=True)
class Forest:
    """Trees, and the bootstrap counts (n_trees, n) of the rows that they were grown on."""

    nodes: np.ndarray
    means: Floats
    roots: Ints
    in_bag: Ints

    @classmethod
    def join(cls, parts: list["Forest"]) -> "Forest":
        """Put the trees of several forests on the same rows into one."""
        if len(parts) == 1:
            return parts[0]
        sizes = np.concatenate([[0], *(np.diff(part.roots) for part in parts)])
        nodes, means, in_bag = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("nodes", "means", "in_bag")
        )
        return cls(nodes, means, sizes.cumsum(), in_bag)

    def leaves(self, columns: Floats) -> Ints:
        """Give the leaf of each row in each tree, as (n_trees, n)."""
        parts = []
        for start in range(0, columns.shape[1], ROWS_PER_CHUNK):
            rows = columns[:, start : start + ROWS_PER_CHUNK].T
            chunk = as_points(rows)
            parts.append(np.empty((len(self.in_bag), len(rows)), np.int32))
            routing.find_leaves(self.nodes, self.roots, chunk, parts[-1])
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)

    def average(self, leaves: Ints, *, out_of_bag: bool = False) -> Floats:
        """Average the leaves' means, as (n_outputs, n). NaN for a row that is never out of bag."""
        in_bag = self.in_bag if out_of_bag else np.zeros(leaves.shape, np.uint8)
        totals = np.zeros((self.means.shape[1], leaves.shape[1]))
        routing.add_means(self.means, self.roots, leaves, in_bag, totals)
        with np.errstate(invalid="ignore"):
            return totals / (np.sum(in_bag == 0, axis=0) if out_of_bag else len(leaves))

    def shuffled_errors(self, table: Table, targets: Floats, rng: np.random.Generator) -> Floats:
        """Give each tree's rise in out-of-bag squared error when each feature is shuffled."""
        increases = np.zeros((len(self.in_bag), len(table.columns)))
        seeds = rng.bit_generator.random_raw(len(self.in_bag))
        trees, columns = (self.nodes, self.roots, self.means), table.columns.copy()
        routing.add_shuffled_errors(*trees, columns, targets, self.in_bag, seeds, increases)
        return increases


@dataclass(frozen=True)
class Recipe:
    """How to grow trees.

    Attributes
    ----------
    targets : ndarray of shape (n_outputs, n)
        The outcome; or the indicator of the second of two classes, or of each of more.
    n_tried, min_leaf : int
        Features tried at each node, and the fewest bootstrap draws in a leaf.
    units : ndarray of shape (n,)
        The row or family that is drawn as one.
    weights : ndarray of shape (n,) or None
        Relative chances of being drawn. A unit has the mean of its rows'.
    """

    targets: Floats
    n_tried: int
    min_leaf: int
    units: Ints
    weights: Floats | None = None

    def operations(self) -> float:
        """Count roughly the arithmetic in one tree."""
        n_outputs, n = self.targets.shape
        return 4 * n * np.log2(n + 1) * (self.n_tried + 2) * (1 + n_outputs)

    def grow(
        self,
        table: Table,
        rows: Ints | slice = slice(None),
        features: Ints | None = None,
        *,
        size: int,
        rng: np.random.Generator,
    ) -> Forest:
        """Grow `size` trees, on only some of the rows and features if they are given."""
        p, n = table.columns.shape
        in_bag = self._draw(rows, size, rng)
        most = 2 * np.count_nonzero(in_bag)
        nodes, means = np.empty(most, routing.NODE), np.empty((most, len(self.targets)))
        roots = np.empty(size + 1, np.int64)
        growing.grow_trees(
            table.columns,
            table.ranks,
            table.kinds,
            self.targets,
            in_bag,
            rng.bit_generator.random_raw(size),
            np.arange(p) if features is None else features,
            self.n_tried,
            self.min_leaf,
            max(SMALL_NODE, int(np.sqrt(n)) // 4),  # the bitmap of ranks grows with n
            nodes,
            means,
            roots,
        )
        return Forest(nodes[: roots[-1]], means[: roots[-1]], roots, in_bag)

    def grow_in_blocks(self, table: Table, n_trees: int, resampler: Resampler) -> Forest:
        """Grow a forest on the resampler's workers."""
        _ = table.ranks, table.kinds  # once, and not in every worker
        block_size = block_size_for(self.operations())
        blocks = resampler.map(
            "trees", self.grow, table, n_resamples=n_trees, block_size=block_size
        )
        return Forest.join(list(blocks))

    def _draw(self, rows: Ints | slice, size: int, rng: np.random.Generator) -> Ints:
        present, inverse = np.unique(self.units[rows], return_inverse=True)
        units, shape = np.full(self.units.size, present.size, np.uint32), (size, present.size)
        units[rows] = inverse
        if self.weights is None:
            draws = random_integers(present.size, shape, rng)
        else:
            chances = np.bincount(inverse, self.weights[rows]) / np.bincount(inverse)
            draws = rng.choice(present.size, shape, p=chances / chances.sum()).astype(np.uint32)
        in_bag = np.empty((size, units.size), np.uint8)
        growing.tally_draws(draws, units, present.size, in_bag)
        return in_bag
