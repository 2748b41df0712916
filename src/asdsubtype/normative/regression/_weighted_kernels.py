"""Weighted regressions that share a design. Responses are the last axis, and so fill the lanes.

Coefficients are those of the dense columns, then one for each site.
"""

import numpy as np

from asdsubtype._core import Floats, Ints, kernel


@kernel
def normal_equations(
    dense: Floats, sites: Ints, weights: Floats, values: Floats, matrix: Floats, right: Floats
) -> None:
    """Add the weighted cross-products to the lower triangle of `matrix`, and to `right`."""
    n, width = dense.shape
    n_responses = weights.shape[1]
    for i in range(n):
        for j in range(width + 1):
            row, x = (j, dense[i, j]) if j < width else (width + sites[i], 1.0)
            for k in range(j + 1):
                column, product = (k, x * dense[i, k]) if k < width else (row, 1.0)
                for b in range(n_responses):
                    matrix[row, column, b] += product * weights[i, b]
            for b in range(n_responses):
                right[row, b] += x * weights[i, b] * values[i, b]


@kernel
def invert(matrix: Floats, pivots: Floats) -> None:
    """Replace each positive definite lower triangle by the whole inverse, by sweeping."""
    size, _, n_responses = matrix.shape
    column, scaled = np.empty((size, n_responses)), np.empty((size, n_responses))
    for p in range(size):
        for b in range(n_responses):
            pivots[p, b] = matrix[p, p, b]
        for j in range(size):
            for b in range(n_responses):
                column[j, b] = matrix[max(j, p), min(j, p), b]
                scaled[j, b] = column[j, b] / pivots[p, b]
        for j in range(size):
            for k in range(j + 1):
                for b in range(n_responses):
                    matrix[j, k, b] -= scaled[j, b] * column[k, b]
        for j in range(size):
            for b in range(n_responses):
                matrix[max(j, p), min(j, p), b] = scaled[j, b]
        for b in range(n_responses):
            matrix[p, p, b] = -1 / pivots[p, b]
    for j in range(size):
        for k in range(j + 1):
            for b in range(n_responses):
                matrix[j, k, b] = -matrix[j, k, b]
            for b in range(n_responses):
                matrix[k, j, b] = matrix[j, k, b]


@kernel
def quadratic_forms(
    dense: Floats, sites: Ints, covariance: Floats, of_sites: Floats, variances: Floats
) -> None:
    """Give the variance of each row's fitted value.

    `covariance` needs only the dense columns, and `of_sites` is the rest of its diagonal.
    """
    n, width = dense.shape
    n_responses = variances.shape[1]
    for i in range(n):
        site = sites[i]
        for b in range(n_responses):
            variances[i, b] = of_sites[site, b]
        for j in range(width):
            own, with_site = dense[i, j] ** 2, 2 * dense[i, j]
            for b in range(n_responses):
                variances[i, b] += (
                    own * covariance[j, j, b] + with_site * covariance[width + site, j, b]
                )
            for k in range(j):
                product = 2 * dense[i, j] * dense[i, k]
                for b in range(n_responses):
                    variances[i, b] += product * covariance[j, k, b]
