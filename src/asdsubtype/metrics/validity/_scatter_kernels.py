"""Centroids, and the spread about them, for a stack of samples and their partitions.

`X` is (n_samples, n, p) and `labels` is (n_samples, n_partitions, n). Outputs start as zeros.
"""

import numpy as np

from asdsubtype._core import Floats, Ints, kernel


@kernel
def describe_clusters(
    X: Floats, labels: Ints, sizes: Floats, first: Ints, centroids: Floats, residuals: Floats
) -> None:
    """Find each cluster's size, first row and centroid, and each row's offset from its centroid."""
    n_samples, n_partitions, n = labels.shape
    for s in range(n_samples):
        for level in range(n_partitions):
            size, leader, centre = sizes[s, level], first[s, level], centroids[s, level]
            offsets, rows, own = residuals[s, level], X[s], labels[s, level]
            for i in range(n - 1, -1, -1):
                size[np.uint32(own[i])] += 1
                leader[np.uint32(own[i])] = i
            # Measured from a member, so that identical rows have no spread at all.
            for i in range(n):
                c = np.uint32(own[i])
                for f in range(rows.shape[1]):
                    offsets[i, f] = rows[i, f] - rows[leader[c], f]
                    centre[c, f] += offsets[i, f]
            for c in range(size.size):
                for f in range(rows.shape[1]):
                    centre[c, f] /= size[c]
            for i in range(n):
                for f in range(rows.shape[1]):
                    offsets[i, f] -= centre[np.uint32(own[i]), f]
            for c in range(size.size):
                for f in range(rows.shape[1]):
                    centre[c, f] += rows[leader[c], f]


@kernel
def add_spreads(residuals: Floats, labels: Ints, squares: Floats, lengths: Floats) -> None:
    """Add up, by cluster, the squared offsets in each column and the lengths of the offsets."""
    n_samples, n_partitions, n = labels.shape
    for s in range(n_samples):
        for level in range(n_partitions):
            offsets, by_column = residuals[s, level], squares[s, level]
            for i in range(n):
                c, total = np.uint32(labels[s, level, i]), 0.0
                for f in range(offsets.shape[1]):
                    by_column[c, f] += offsets[i, f] * offsets[i, f]
                    total += offsets[i, f] * offsets[i, f]
                lengths[s, level, c] += np.sqrt(total)


@kernel
def centroid_distances(centroids: Floats, distances: Floats) -> None:
    """Measure between each two centroids of a partition. NaN for a centroid and itself."""
    n_samples, n_partitions, most, p = centroids.shape
    for s in range(n_samples):
        for level in range(n_partitions):
            centre, out = centroids[s, level], distances[s, level]
            for c in range(most):
                out[c, c] = np.nan
                for e in range(c):
                    total = 0.0
                    for f in range(p):
                        total += (centre[c, f] - centre[e, f]) * (centre[c, f] - centre[e, f])
                    out[c, e] = out[e, c] = np.sqrt(total)


@kernel
def count_near_midpoints(
    X: Floats, labels: Ints, centroids: Floats, radii: Floats, counts: Floats
) -> None:
    """Count in ``counts[..., c, e]`` the members of c that lie near the midpoint of c and e."""
    n_samples, n_partitions, n = labels.shape
    for s in range(n_samples):
        for level in range(n_partitions):
            centre, rows, out = centroids[s, level], X[s], counts[s, level]
            k = centre.shape[0]
            while np.isnan(centre[k - 1, 0]):
                k -= 1
            for i in range(n):
                c = np.uint32(labels[s, level, i])
                for e in range(k):
                    total = 0.0
                    for f in range(rows.shape[1]):
                        offset = rows[i, f] - (centre[c, f] + centre[e, f]) / 2
                        total += offset * offset
                    out[c, e] += total <= radii[s, level] * radii[s, level]
