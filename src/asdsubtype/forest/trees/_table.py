"""Features as the tree kernels take them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from asdsubtype._core import Bools, Floats, Ints
from asdsubtype.forest.trees import _grow_kernels as growing
from asdsubtype.forest.trees._split_kernels import MAX_LEVELS

MISSING_LEVEL = MAX_LEVELS - 1
# Up to here, comparing all pairs of a node's rows is faster than putting them in order.
SMALL_NODE = 80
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
