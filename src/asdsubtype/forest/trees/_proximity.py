"""Proximities, as products of two sparse row-by-leaf matrices."""

from typing import Literal

import numpy as np
from scipy.sparse import csr_array, vstack

from asdsubtype._core import Floats, Ints, check_choice
from asdsubtype.forest.trees._forest import Forest

Kind = Literal["rfgap", "oob", "original"]
KINDS = ("rfgap", "oob", "original")
# Cells that are held densely: a whole result (200 MB), and one step towards a sparse one.
MAX_DENSE_CELLS, CELLS_PER_STEP = 25_000_000, 4_000_000
# Entries of a sparse result, which then takes about 5 GB while it is built.
MAX_ENTRIES = 200_000_000


class Proximity:
    """From query rows to the rows that a forest was grown on."""

    def __init__(self, forest: Forest, own: Ints, query: Ints | None, kind: Kind) -> None:
        """Take the leaves of the forest's own rows, and those of new rows or None."""
        check_choice("proximity", kind, KINDS)
        held_out = forest.in_bag == 0
        is_own, query = query is None, own if query is None else query
        asks = held_out if is_own and kind != "original" else np.ones(query.shape, bool)
        answers = {"rfgap": forest.in_bag, "oob": held_out, "original": np.ones(own.shape, bool)}[
            kind
        ]
        self._members = _by_leaf(forest, own, answers).T.tocsr()
        self._queries = _by_leaf(forest, query, asks)
        self._trees = (asks, held_out) if kind == "oob" else None
        if kind == "rfgap":
            counts = np.diff(self._members.indptr)
            self._members.data /= np.repeat(self._members.sum(axis=1), counts)
        if kind != "oob":
            self._queries.data /= np.repeat(asks.sum(axis=0), np.diff(self._queries.indptr))

    def dense(
        self, rows: Ints | slice = slice(None), columns: Ints | slice = slice(None)
    ) -> Floats:
        """Give a block of the matrix."""
        members = self._members if isinstance(columns, slice) else self._members[:, columns]
        block = (self._queries[rows] @ members).toarray()
        if self._trees is not None:
            asks, answers = self._trees
            block /= np.maximum(asks[:, rows].T.astype("f4") @ answers[:, columns].astype("f4"), 1)
        return block

    def sparse(self, n_neighbors: int | None) -> csr_array:
        """Give the matrix, or only the strongest entries of each row."""
        n_rows, n_columns = self._queries.shape[0], self._members.shape[1]
        step, parts = max(1, CELLS_PER_STEP // n_columns), []
        for start in range(0, n_rows, step):
            block = self.dense(slice(start, start + step))
            if n_neighbors is not None and n_neighbors < n_columns:
                weakest = np.argpartition(block, -n_neighbors, axis=1)[:, :-n_neighbors]
                np.put_along_axis(block, weakest, 0, axis=1)
            parts.append(csr_array(block))
            if start == 0 and parts[0].nnz / len(block) * n_rows > MAX_ENTRIES:
                raise ValueError(
                    f"The proximity would have over {MAX_ENTRIES:,} entries. Keep only the "
                    "strongest of each row, for example with n_neighbors=100."
                )
        return vstack(parts, format="csr")

    def average(self, values: Floats) -> Floats:
        """Multiply the matrix, which must not be of the kind "oob", by values for its columns."""
        return self._queries @ (self._members @ values)


def _by_leaf(forest: Forest, leaves: Ints, weights: np.ndarray) -> csr_array:
    """Give an (n, n_nodes) matrix with each row's weight in each tree, under its leaf there."""
    counted = weights.T > 0
    starts = np.append(0, counted.sum(axis=1).cumsum())
    nodes = (leaves.T + forest.roots[:-1].astype(np.int32))[counted]
    shape = len(counted), len(forest.nodes)
    return csr_array((weights.T[counted].astype(float), nodes, starts), shape)
