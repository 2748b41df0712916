"""Indices built on sums of squares. W is the scatter within clusters, and T the total."""

import numpy as np

from asdsubtype._core import Floats
from asdsubtype.metrics.validity._stack import Split, Stack, coarser, finer


def krzanowski_lai(s: Stack) -> Floats:
    """Krzanowski and Lai's ratio of successive drops in k^(2/p) tr W."""
    scaled = s.k ** (2 / s.p) * s.within
    return np.abs((coarser(scaled) - scaled) / (scaled - finer(scaled)))


def calinski_harabasz(s: Stack) -> Floats:
    """Calinski and Harabasz's ratio of the variance between clusters to that within."""
    return (s.total - s.within) / (s.k - 1) / (s.within / (s.n - s.k))


def hartigan(s: Stack) -> Floats:
    """Hartigan's F-like gain from one more cluster."""
    return (s.within / finer(s.within) - 1) * (s.n - s.k - 1)


def cubic_clustering_criterion(s: Stack) -> Floats:
    """Sarle's comparison of R-squared with that expected in a uniform box."""
    return cubic_criterion_of(s, s.total_matrix)


def cubic_criterion_of(s: Stack, scatter: Floats) -> Floats:
    """Compute it for a given total scatter matrix."""
    singular = np.isnan(s.whitening[..., 0, 0])
    log_sides = np.log(np.linalg.eigvalsh(scatter / (s.n - 1))[..., ::-1]) / 2
    log_k, axes = np.log(s.k)[..., None], np.arange(s.p)
    n_long = np.sum(log_sides >= (log_sides.sum(axis=-1, keepdims=True) - log_k) / s.p, axis=-1)
    r = np.minimum(n_long, s.k - 1)
    r = np.where(r > 0, r, s.p)[..., None]
    u = np.exp(log_sides - (np.sum(log_sides * (axes < r), axis=-1, keepdims=True) - log_k) / r)
    unexplained = np.sum(np.where(axes < r, 1, u**2) / (s.n + u), axis=-1) / np.sum(u**2, axis=-1)
    unexplained *= (s.n - s.k) ** 2 / s.n * (1 + 4 / s.n)
    log_ratio = np.log(unexplained * np.einsum("...ff->...", scatter) / s.within)
    criterion = log_ratio * np.sqrt(s.n * r[..., 0] / 2) / (1.001 - unexplained) ** 1.2
    return np.where(singular, np.nan, criterion)


def scott(s: Stack) -> Floats:
    """Scott and Symons's n log(det T / det W)."""
    return -s.n * np.log(s.unexplained).sum(axis=-1)


def marriot(s: Stack) -> Floats:
    """Marriott's k^2 det W."""
    return np.exp(log_marriot(s))


def log_marriot(s: Stack) -> Floats:
    """Give its logarithm, which cannot overflow."""
    return 2 * np.log(s.k) - scott(s) / s.n + np.linalg.slogdet(s.total_matrix).logabsdet


def trace_cov_w(s: Stack) -> Floats:
    """The trace of the pooled covariance within clusters."""
    return s.within / (s.n - s.k)


def trace_w(s: Stack) -> Floats:
    """The sum of squares within clusters."""
    return s.within


def friedman(s: Stack) -> Floats:
    """Friedman and Rubin's tr(W^-1 (T - W))."""
    return np.sum(1 / s.unexplained - 1, axis=-1)


def rubin(s: Stack) -> Floats:
    """Friedman and Rubin's det T / det W."""
    return np.exp(scott(s) / s.n)


def davies_bouldin(s: Stack) -> Floats:
    """Davies and Bouldin's mean similarity of each cluster to its most similar one."""
    return davies_bouldin_of(s, s.mean_radii)


def davies_bouldin_of(s: Stack, radii: Floats) -> Floats:
    """Compute it for given radii. Clusters with the same centroid are not compared."""
    similarity = (radii[..., None] + radii[..., None, :]) / s.centroid_distances
    worst = similarity.max(axis=-1, where=np.isfinite(similarity), initial=0)
    return np.where(s.k > 1, worst.sum(axis=-1) / s.k, np.nan)


def duda(s: Stack, split: Split | None = None) -> Floats:
    """Duda and Hart's share of a cluster's sum of squares that is left when it splits."""
    split = split or s.split
    return split.halves / split.whole


def pseudo_t2(s: Stack, split: Split | None = None) -> Floats:
    """Duda and Hart's pseudo t-squared for splitting a cluster."""
    split = split or s.split
    return (split.whole / split.halves - 1) * (split.size - 2)


def beale(s: Stack) -> Floats:
    """Beale's F for splitting a cluster."""
    expected = (s.split.size - 1) / (s.split.size - 2) * 2 ** (2 / s.p) - 1
    return (s.split.whole / s.split.halves - 1) / expected


def ratkowsky(s: Stack) -> Floats:
    """Ratkowsky and Lance's mean correlation ratio of the columns that vary, over root k."""
    explained = np.maximum(1 - s.squares_by_column.sum(axis=2) / s.total_by_column, 0)
    varies = s.total_by_column > 0
    return np.sqrt(explained).sum(axis=-1, where=varies) / varies.sum(axis=-1) / np.sqrt(s.k)


def ball(s: Stack) -> Floats:
    """Ball and Hall's sum of squares per cluster."""
    return s.within / s.k


def gap(s: Stack) -> Floats:
    """The gap statistic on squared distances, against a box along the principal axes."""
    return s.gap[0]


def sd_index(s: Stack) -> Floats:
    """Halkidi's SD: scatter, weighted by the finest partition's separation, plus separation."""
    between = s.centroid_distances
    ratio = np.fmax.reduce(between, axis=(2, 3)) / np.fmin.reduce(between, axis=(2, 3))
    separation = ratio * np.sum(1 / np.nansum(between, axis=-1), axis=-1, where=s.sizes > 0)
    return separation[:, s.window][:, -1:] * _relative_scatter(s) + separation


def d_index(s: Stack) -> Floats:
    """Lebart's mean distance from a row to its centroid."""
    return np.nansum(s.mean_radii * s.sizes, axis=-1) / s.n


def s_dbw(s: Stack) -> Floats:
    """Halkidi's S_Dbw: scatter, plus the density between clusters relative to that in them."""
    counts = s.near_midpoints(np.sqrt(np.nansum(s.variance_norms, axis=-1)) / s.k)
    at_centres = np.einsum("...cc->...c", counts)
    denser = np.maximum(at_centres[..., None], at_centres[..., None, :])
    compared = (denser > 0) & ~np.isnan(s.centroid_distances)
    density = 2 * np.sum(counts / denser, axis=(2, 3), where=compared) / (s.k * (s.k - 1))
    return _relative_scatter(s) + density


def _relative_scatter(s: Stack) -> Floats:
    overall = np.linalg.norm(s.total_by_column, axis=-1) / s.n
    return np.nansum(s.variance_norms, axis=-1) / s.k / overall
