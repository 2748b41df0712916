"""Choose the algorithm for a tree, and present the result."""

from dataclasses import dataclass

import numpy as np

from asdsubtype._core import Floats, Ints, interruptibly
from asdsubtype._core.lanes import aligned_zeros, padded_width
from asdsubtype.cluster import _linkage_kernels as kernels
from asdsubtype.cluster._distance_kernels import as_points, distance_matrix, points_of_subsets
from asdsubtype.cluster._limits import refuse_if_too_many

METHODS = {
    "ward": kernels.WARD,
    "complete": kernels.COMPLETE,
    "average": kernels.AVERAGE,
    "single": kernels.SINGLE,
}
# Up to here even the cubic worst case of merging in rounds takes only milliseconds.
MAX_ROWS_IN_ROUNDS = 1024
# Above this (128 MB), Ward's method does without a distance matrix.
MAX_ROWS_FOR_WARD_MATRIX = 4096


@dataclass(frozen=True)
class Trees:
    """A stack of trees over equally many rows. Heights are squared, except in average linkage."""

    merges: Ints
    heights: Floats
    method: int

    @classmethod
    def of_points(cls, sets: Floats, n: int, method: int) -> "Trees":
        """Build the tree of each of a stack of point sets."""
        if method in (kernels.COMPLETE, kernels.AVERAGE):  # these need every distance at once
            refuse_if_too_many(n, "Complete or average linkage", "Use 'ward' or 'kmeans'")
        trees = cls._empty(len(sets), n, method, sets.dtype)
        if n > MAX_ROWS_IN_ROUNDS:
            interruptibly(trees._grow_large, sets, n)
        elif method == kernels.SINGLE:
            kernels.single_linkage(sets, trees.merges, trees.heights)
        else:
            scratch = _scratch(n, sets.dtype)
            kernels.trees_of_sets(sets, scratch, method, trees.merges, trees.heights)
        return trees

    def _grow_large(self, sets: Floats, n: int) -> None:
        if self.method == kernels.SINGLE:
            kernels.single_linkage(sets, self.merges, self.heights)
            return
        for points, *tree in zip(sets, self.merges, self.heights, strict=True):
            if self.method == kernels.WARD and n > MAX_ROWS_FOR_WARD_MATRIX:
                kernels.merge_along_chain(points.copy(), n, kernels.WARD_BY_CENTROIDS, *tree)
            else:
                kernels.merge_along_chain(_distances(points, n, self.method), n, self.method, *tree)

    @classmethod
    def of_subsets(cls, X: Floats, subsets: Ints, method: int) -> "Trees":
        """Build the tree of ``X[subset]`` for each subset, computing distances once if it pays."""
        n_subsets, n = subsets.shape
        # Looking a distance up costs about as much as computing it from this many features.
        few_features = X.shape[1] <= 12
        rarely_reused = n_subsets * n**2 < 2 * len(X) ** 2
        if method == kernels.SINGLE or n > MAX_ROWS_IN_ROUNDS or few_features or rarely_reused:
            return cls.of_points(points_of_subsets(X, subsets), n, method)
        trees = cls._empty(n_subsets, n, method, X.dtype)
        whole, scratch = _distances(as_points(X), len(X), method), _scratch(n, X.dtype)
        kernels.trees_of_subsets(whole, subsets, scratch, method, trees.merges, trees.heights)
        return trees

    @classmethod
    def of_dissimilarities(cls, dissimilarities: Floats) -> "Trees":
        """Build one average-linkage tree from a symmetric matrix."""
        n = len(dissimilarities)
        trees = cls._empty(1, n, kernels.AVERAGE, dissimilarities.dtype)
        D = as_points(dissimilarities)
        kernels.merge_along_chain(D, n, kernels.AVERAGE, trees.merges[0], trees.heights[0])
        return trees

    @classmethod
    def _empty(cls, n_trees: int, n: int, method: int, dtype: np.dtype) -> "Trees":
        merges = np.empty((n_trees, n - 1, 2), np.uint32)
        return cls(merges, np.empty((n_trees, n - 1), dtype), method)

    def cut(self, max_clusters: int) -> Ints:
        """Label the rows at k = 1..`max_clusters`, as (n_trees, max_clusters, n)."""
        n_trees, n_merges = self.heights.shape
        if not 1 <= max_clusters <= n_merges + 1:
            raise ValueError(f"Cannot cut {n_merges + 1} rows into {max_clusters} clusters.")
        labels = np.empty((n_trees, max_clusters, n_merges + 1), np.int32)
        kernels.cut_trees(self.merges, self.heights, labels)
        return labels

    def to_scipy(self, leaves: Ints) -> Floats:
        """Give the first tree as a SciPy linkage matrix, in which row i is called `leaves[i]`."""
        by_height = np.argsort(self.heights[0], kind="stable")
        heights = self.heights[0, by_height]
        nodes, sizes, rows = leaves.tolist(), [1] * len(leaves), []
        for node, (a, b) in enumerate(self.merges[0, by_height].tolist(), start=len(leaves)):
            sizes[a] += sizes[b]
            rows.append((*sorted((nodes[a], nodes[b])), sizes[a]))
            nodes[a] = node
        heights = heights if self.method == kernels.AVERAGE else np.sqrt(heights)
        return np.insert(np.array(rows, float), 2, heights, axis=1)


def _scratch(n: int, dtype: np.dtype) -> Floats:
    return aligned_zeros((2 * padded_width(n), padded_width(n)), dtype)


def _distances(points: Floats, n: int, method: int) -> Floats:
    D = aligned_zeros((n, padded_width(n)), points.dtype)
    distance_matrix(points, n, method != kernels.AVERAGE, D)
    return D
