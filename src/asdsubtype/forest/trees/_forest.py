"""A forest as arrays, and what it says of rows."""

from dataclasses import dataclass

import numpy as np

from asdsubtype._core import Floats, Ints
from asdsubtype.cluster import as_points
from asdsubtype.forest.trees import _route_kernels as routing
from asdsubtype.forest.trees._table import Table

# Rows that are sent down the trees together, so that their columns stay in the cache.
ROWS_PER_CHUNK = 8192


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
