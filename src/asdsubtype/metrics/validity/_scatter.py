"""What the indices share that needs only centroids: one pass over the rows."""

from functools import cached_property

import numpy as np

from asdsubtype._core import Floats, Ints, dependent_column
from asdsubtype.metrics.validity import _scatter_kernels as kernels

# An eigenvalue below this, on a scale of about 1, is rounding error.
SINGULAR = 1e-10


class Scatter:
    """Sums of squares of a stack of samples, each with several partitions.

    Arrays run over (sample, partition), then over clusters, then over columns. A cluster that a
    partition lacks has size 0 and a centroid of NaN.
    """

    def __init__(self, X: Floats, labels: Ints, names: list[str]) -> None:
        self.X, self.labels, self._names = X, labels, names
        self.n, self.p = X.shape[1:]
        shape = (*labels.shape[:2], labels.max() + 1)
        self.sizes, self.first_rows = np.zeros(shape), np.zeros(shape, np.uint32)
        self.centroids, self.squares_by_column = np.zeros((2, *shape, self.p))
        self._residuals, lengths = np.empty((*labels.shape, self.p)), np.zeros(shape)
        kernels.describe_clusters(
            X, labels, self.sizes, self.first_rows, self.centroids, self._residuals
        )
        kernels.add_spreads(self._residuals, labels, self.squares_by_column, lengths)
        self.k = np.count_nonzero(self.sizes, axis=-1)
        self.squares = np.einsum("...f->...", self.squares_by_column)
        self.within = self.squares.sum(axis=-1)
        self.mean_radii = lengths / self.sizes
        shifted = X - X[:, :1]  # so that a constant column has no spread at all
        self.centred = shifted - shifted.mean(axis=1, keepdims=True)
        self.total_by_column = np.einsum("sif,sif->sf", self.centred, self.centred)[:, None]
        self.total = self.total_by_column.sum(axis=-1)

    @cached_property
    def centroid_distances(self) -> Floats:
        """Between each two clusters; NaN on the diagonal."""
        distances = np.empty((*self.sizes.shape, self.sizes.shape[-1]))
        kernels.centroid_distances(self.centroids, distances)
        return distances

    @cached_property
    def variance_norms(self) -> Floats:
        """The length of each cluster's vector of column variances."""
        return np.linalg.norm(self.squares_by_column, axis=-1) / self.sizes

    def near_midpoints(self, radii: Floats) -> Floats:
        """Count the members of each cluster within a radius of its midpoint with each other."""
        counts = np.zeros_like(self.centroid_distances)
        kernels.count_near_midpoints(self.X, self.labels, self.centroids, radii, counts)
        return counts

    @cached_property
    def within_matrix(self) -> Floats:
        """W, the scatter matrix within clusters."""
        self._require_more_rows_than_columns()
        return self._residuals.swapaxes(-1, -2) @ self._residuals

    @cached_property
    def total_matrix(self) -> Floats:
        """T, the centred scatter matrix."""
        self._require_more_rows_than_columns()
        return (self.centred.swapaxes(-1, -2) @ self.centred)[:, None]

    @cached_property
    def whitening(self) -> Floats:
        """A matrix A with A'TA = I. NaN if T is singular."""
        scales = np.sqrt(np.where(self.total_by_column > 0, self.total_by_column, 1))[..., None]
        values, vectors = np.linalg.eigh(self.total_matrix / scales / scales.swapaxes(-1, -2))
        values[values[..., 0] < SINGULAR] = np.nan
        if np.isnan(values).all():
            cause = dependent_column(self.X[0], self._names) or "the columns are nearly collinear"
            raise ValueError(f"the scatter matrix is singular, because {cause}")
        return vectors / scales / np.sqrt(values[..., None, :])

    @cached_property
    def unexplained(self) -> Floats:
        """The eigenvalues of W relative to T, from 0 to 1. NaN if either is singular."""
        relative = self.whitening.swapaxes(-1, -2) @ self.within_matrix @ self.whitening
        values = np.linalg.eigvalsh(np.nan_to_num(relative))
        values[values[..., 0] < SINGULAR] = np.nan
        if np.isnan(values[self.k > 1]).all():
            raise ValueError(
                "the scatter matrix within clusters is singular, because some score or combination "
                "of scores does not vary within them"
            )
        return values

    def _require_more_rows_than_columns(self) -> None:
        if self.p >= self.n:
            raise ValueError(f"it needs more rows than columns, and there are {self.n} x {self.p}")
