"""The published definitions, one partition at a time. Nothing here comes from the package."""

from itertools import permutations

import numpy as np
from numpy.linalg import det, inv, norm
from scipy.spatial.distance import cdist, pdist
from sklearn import metrics


def scatter(A):
    return (A - A.mean(axis=0)).T @ (A - A.mean(axis=0))


def clusters(X, labels):
    return [X[labels == label] for label in np.unique(labels)]


def squares(X, labels):
    return sum(np.trace(scatter(C)) for C in clusters(X, labels))


def within_and_between(X, labels):
    same = pdist(labels[:, None]) == 0
    return pdist(X)[same], pdist(X)[~same]


def separation(X, labels):
    centres = np.array([C.mean(axis=0) for C in clusters(X, labels)])
    return pdist(centres).max() / pdist(centres).min() * np.sum(1 / cdist(centres, centres).sum(0))


def cubic_criterion(X, labels):
    (n, p), k = X.shape, np.unique(labels).size
    sides = np.linalg.svd(X - X.mean(axis=0), compute_uv=False) / np.sqrt(n - 1)
    r = min(k - 1, np.sum(sides >= (sides.prod() / k) ** (1 / p)))
    u = sides / (sides[:r].prod() / k) ** (1 / r)
    share = (np.sum(1 / (n + u[:r])) + np.sum(u[r:] ** 2 / (n + u[r:]))) / np.sum(u**2)
    expected = 1 - share * (n - k) ** 2 / n * (1 + 4 / n)
    found = 1 - squares(X, labels) / np.trace(scatter(X))
    return np.log((1 - expected) / (1 - found)) * np.sqrt(n * r / 2) / (0.001 + expected) ** 1.2


def density_between(parts):
    radius, total = np.sqrt(sum(norm(C.var(axis=0)) for C in parts)) / len(parts), 0
    for A, B in permutations(parts, 2):
        peak = max(np.sum(norm(C - C.mean(0), axis=1) <= radius) for C in (A, B))
        middle = np.sum(norm(np.vstack([A, B]) - (A.mean(0) + B.mean(0)) / 2, axis=1) <= radius)
        total += middle / peak if peak else 0
    return total / (len(parts) * (len(parts) - 1))


def all_but_gap(X, coarser, labels, finer):
    """Every index of `labels`. `finer` splits one of its clusters, and is the finest compared."""
    (n, p), parts = X.shape, clusters(X, labels)
    k, T, W = len(parts), scatter(X), sum(scatter(C) for C in parts)
    before, w, after = (squares(X, partition) for partition in (coarser, labels, finer))
    d, (inside, across) = np.sort(pdist(X)), within_and_between(X, labels)
    next_inside, next_across = within_and_between(X, finer)
    plus, minus = np.sum(inside[:, None] < across), np.sum(inside[:, None] > across)
    comparisons = d.size * (d.size - 1) / 2
    least, most = d[: inside.size].sum(), d[-inside.size :].sum()
    (split,) = (labels == c for c in np.unique(labels) if np.unique(finer[labels == c]).size > 1)
    size, whole, halves = split.sum(), np.trace(scatter(X[split])), squares(X[split], finer[split])
    own_centres = np.array([X[labels == label].mean(axis=0) for label in labels])
    relative = np.mean([norm(C.var(axis=0)) for C in parts]) / norm(X.var(axis=0))
    drop = (k - 1) ** (2 / p) * before - k ** (2 / p) * w
    return {
        "KL": abs(drop / (k ** (2 / p) * w - (k + 1) ** (2 / p) * after)),
        "CH": metrics.calinski_harabasz_score(X, labels),
        "Hartigan": (w / after - 1) * (n - k - 1),
        "CCC": cubic_criterion(X, labels),
        "Scott": n * np.log(det(T) / det(W)),
        "Marriot": k**2 * det(W),
        "TrCovW": np.trace(W / (n - k)),
        "TraceW": w,
        "Friedman": np.trace(inv(W) @ (T - W)),
        "Rubin": det(T) / det(W),
        "Cindex": (inside.sum() - least) / (most - least),
        "DB": metrics.davies_bouldin_score(X, labels),
        "Silhouette": metrics.silhouette_score(X, labels),
        "Duda": halves / whole,
        "Pseudot2": (whole - halves) / (halves / (size - 2)),
        "Beale": (whole - halves) / halves / ((size - 1) / (size - 2) * 2 ** (2 / p) - 1),
        "Ratkowsky": np.mean(np.sqrt(1 - np.diag(W) / np.diag(T))) / np.sqrt(k),
        "Ball": w / k,
        "Ptbiserial": np.corrcoef(pdist(X), pdist(labels[:, None]) > 0)[0, 1],
        "Frey": (next_across.mean() - across.mean()) / (next_inside.mean() - inside.mean()),
        "McClain": inside.mean() / across.mean(),
        "Gamma": (plus - minus) / (plus + minus),
        "Gplus": minus / comparisons,
        "Tau": (plus - minus) / np.sqrt(inside.size * across.size * comparisons),
        "Dunn": across.min() / inside.max(),
        "Hubert": np.corrcoef(pdist(X), pdist(own_centres))[0, 1],
        "SDindex": separation(X, finer) * relative + separation(X, labels),
        "Dindex": norm(X - own_centres, axis=1).mean(),
        "SDbw": relative + density_between(parts),
    }
