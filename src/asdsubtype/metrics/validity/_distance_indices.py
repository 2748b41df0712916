"""Indices built on the distances between rows."""

import numpy as np

from asdsubtype._core import Floats
from asdsubtype.metrics.validity._stack import Stack, finer


def c_index(s: Stack) -> Floats:
    """Hubert and Levin's sum of distances within clusters, from least (0) to most (1) possible."""
    d, cumulative = s.distances, s.ranking.ascending.cumsum(axis=-1)
    count = d.n_within.astype(int)
    least = np.take_along_axis(cumulative, count - 1, axis=-1)
    most = cumulative[:, -1:] - np.take_along_axis(cumulative, d.n_between.astype(int) - 1, axis=-1)
    return np.where(d.n_between > 0, (d.mean_within * count - least) / (most - least), np.nan)


def silhouette(s: Stack, singleton: float = 0) -> Floats:
    """Rousseeuw's mean silhouette width, in which a cluster of one scores 0."""
    own, nearest = s.distances.own, s.distances.nearest
    widths = np.where(own == nearest, 0, (nearest - own) / np.maximum(own, nearest))
    return np.where(np.isnan(own), singleton, widths).mean(axis=-1)


def point_biserial(s: Stack) -> Floats:
    """The correlation, over pairs, between distance and being in different clusters."""
    d = s.distances
    return (d.mean_between - d.mean_within) * np.sqrt(d.n_within * d.n_between) / d.n_pairs / d.sd


def frey(s: Stack) -> Floats:
    """Frey and Van Groenewoud's change in mean distance between clusters over that within."""
    d = s.distances
    return (finer(d.mean_between) - d.mean_between) / (finer(d.mean_within) - d.mean_within)


def mcclain(s: Stack) -> Floats:
    """McClain and Rao's mean distance within clusters over that between."""
    return s.distances.mean_within / s.distances.mean_between


def gamma(s: Stack) -> Floats:
    """Baker and Hubert's rank correlation between distance and being in different clusters."""
    r = s.ranking
    return (r.concordant - r.discordant) / (r.concordant + r.discordant)


def g_plus(s: Stack) -> Floats:
    """Rohlf's share of comparisons in which a pair within a cluster is the farther."""
    n_pairs = s.distances.n_pairs
    return np.where(s.k > 1, 2 * s.ranking.discordant / (n_pairs * (n_pairs - 1)), np.nan)


def tau(s: Stack) -> Floats:
    """Kendall's tau between distance and being in different clusters."""
    d, r = s.distances, s.ranking
    comparisons = d.n_pairs * (d.n_pairs - 1) / 2
    return (r.concordant - r.discordant) / np.sqrt(d.n_within * d.n_between * comparisons)


def dunn(s: Stack) -> Floats:
    """Dunn's least distance between clusters over the greatest within one."""
    return np.where(s.k > 1, s.ranking.least_between / s.ranking.most_within, np.nan)


def hubert(s: Stack) -> Floats:
    """Hubert's correlation, over pairs, between their distance and that of their centroids."""
    product, mean, square = centroid_distance_moments(s)
    return (product - mean * s.distances.mean) / (s.distances.sd * np.sqrt(square - mean**2))


def centroid_distance_moments(s: Stack) -> list[Floats]:
    """Average over pairs dQ, Q and Q squared, where Q is the distance between their centroids."""
    Q, pairs = np.nan_to_num(s.centroid_distances), s.sizes[..., None] * s.sizes[..., None, :]
    return [
        np.einsum("...ce,...ce->...", Q, weights) / (2 * s.distances.n_pairs)
        for weights in (s.distances.table, pairs, pairs * Q)
    ]
