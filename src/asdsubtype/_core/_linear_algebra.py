"""The scales, means, axes and span of a table's columns."""

import numpy as np

from asdsubtype._core._types import Floats, Ints

# A direction with less than this share of the first one's variance is rounding error.
MIN_RELATIVE_VARIANCE = 1e-8
# A direction this short, among columns of length 1, is rounding error.
NEGLIGIBLE = 1e-7


def column_scales(X: Floats) -> Floats:
    """Give each column's standard deviation, or 1 if it is constant."""
    return np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)


def z_scores(X: Floats) -> Floats:
    """Give each column a mean of 0 and, unless it is constant, a variance of 1."""
    return (X - X.mean(axis=0)) / column_scales(X)


def unit_columns(X: Floats, shortest: float = 0) -> Floats:
    """Centre each column and scale it to length 1, so that products are correlations.

    One that is no longer than `shortest` becomes NaN.
    """
    centred = X - X.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    return centred / np.where(lengths > shortest, lengths, np.nan)


def group_means(X: Floats, labels: Ints) -> Floats:
    """Give the mean row of each group, from 0 up."""
    return np.array([X[labels == group].mean(axis=0) for group in range(labels.max() + 1)])


def principal_axes(A: Floats, most: int) -> tuple[Floats, Floats]:
    """Give the leading eigenvalues and eigenvectors of ``A'A / n``, via the smaller Gram matrix."""
    n, p = A.shape
    variances, vectors = np.linalg.eigh((A.T @ A if p <= n else A @ A.T) / n)
    rank = min(most, np.sum(variances > MIN_RELATIVE_VARIANCE * variances[-1]))
    variances, vectors = variances[::-1][:rank], vectors[:, ::-1][:, :rank]
    return variances, vectors if p <= n else A.T @ vectors / np.sqrt(n * variances)


def basis(columns: Floats, beside: Floats | None = None) -> Floats:
    """Give an orthonormal basis of what `columns` add to the basis `beside`, or to a constant."""
    centred = columns - columns[:1]
    centred = centred[:, centred.any(axis=0)]
    centred -= centred.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=0)
    if beside is not None:
        centred -= beside @ (beside.T @ centred)
    vectors, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    return vectors[:, lengths > NEGLIGIBLE]
