"""Spectral clustering of maps by the affinity (1 + cosine) / 2, which is never negative."""

import numpy as np

from asdsubtype._core import Floats, Ints, principal_axes
from asdsubtype.cluster import KMeans
from asdsubtype.metrics import agreement


def embed(coordinates: Floats, depth: int) -> Floats:
    """Give up to `depth` eigenvectors of the random walk on the affinity, after the constant one.

    The affinity is the Gram matrix of the unit-length maps with a 1 appended, and is not formed.
    """
    lengths = np.linalg.norm(coordinates, axis=1, keepdims=True)
    factors = np.hstack([np.ones_like(lengths), coordinates / np.where(lengths > 0, lengths, 1)])
    roots = np.sqrt(factors @ factors.sum(axis=0))[:, None]
    factors /= roots
    # Taken out exactly: in a graph that falls apart, it is not the only one with its eigenvalue.
    constant = roots / np.linalg.norm(roots)
    factors -= constant @ (constant.T @ factors)
    variances, axes = principal_axes(factors, depth)
    return factors @ (axes / np.sqrt(variances)) / roots * np.sqrt(np.mean(roots**2))


def cluster(embedding: Floats, depth: int, k: int, rng: np.random.Generator) -> Ints:
    """Run k-means on the first eigenvectors."""
    return KMeans().partition_into(embedding[:, :depth], k, rng)


def agreement_without(
    coordinates: Floats, row: int, recipes: list[tuple[int, int, Ints]], rng: np.random.Generator
) -> list[float]:
    """Cluster without one row by each (depth, k, labels), and compare with those labels."""
    embedding = embed(np.delete(coordinates, row, 0), max(depth for depth, *_ in recipes))
    return [
        agreement(np.delete(labels, row), cluster(embedding, depth, k, rng))
        for depth, k, labels in recipes
    ]
