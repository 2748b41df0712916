"""The scales and principal axes of a table."""

import numpy as np

from asdsubtype._core._types import Floats

# A direction with less than this share of the first one's variance is rounding error.
MIN_RELATIVE_VARIANCE = 1e-8


def column_scales(X: Floats) -> Floats:
    """Give each column's standard deviation, or 1 if it is constant."""
    return np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)


def principal_axes(A: Floats, most: int) -> tuple[Floats, Floats]:
    """Give the leading eigenvalues and eigenvectors of ``A'A / n``, via the smaller Gram matrix."""
    n, p = A.shape
    variances, vectors = np.linalg.eigh((A.T @ A if p <= n else A @ A.T) / n)
    rank = min(most, np.sum(variances > MIN_RELATIVE_VARIANCE * variances[-1]))
    variances, vectors = variances[::-1][:rank], vectors[:, ::-1][:, :rank]
    return variances, vectors if p <= n else A.T @ vectors / np.sqrt(n * variances)
