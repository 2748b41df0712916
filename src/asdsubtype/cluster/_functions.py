"""The clusterers as plain functions."""

from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Floats,
    Resampler,
    Seed,
    canonical_order,
    check_choice,
    check_count,
    check_scores,
    number_by_size,
)
from asdsubtype.cluster._clusterers import as_clusterer
from asdsubtype.cluster._distance_kernels import as_points
from asdsubtype.cluster._trees import METHODS, Trees


def partitions(
    X: Any, clusterer: Any = "ward", *, max_clusters: int = 8, random_state: Seed = None
) -> pd.DataFrame:
    """Partition the rows into 2, 3, ..., `max_clusters` clusters.

    This always finds clusters. To learn whether they are real, use a subtyper.

    Parameters
    ----------
    X : array-like or data frame of shape (n_samples, n_features)
        Scores, used as they are: distances are Euclidean.
    clusterer : str or estimator, default="ward"
        "ward", "complete", "average", "single", "kmeans", or a scikit-learn clusterer, mixture
        or Pipeline.
    max_clusters : int, default=8
        The largest number of clusters.
    random_state : int, Generator, RandomState or None, default=None
        Seeds k-means, and any unseeded step of an estimator.

    Returns
    -------
    DataFrame of shape (n_samples, max_clusters - 1)
        One column per k. Labels count from 0 by falling size.

    Examples
    --------
    >>> partitions([[0], [1], [10], [11], [12], [40]], "complete", max_clusters=3)[3].tolist()
    [1, 1, 0, 0, 0, 2]
    """
    check_count("max_clusters", max_clusters, 2)
    scores = check_scores(X, min_rows=max_clusters)
    rng = Resampler.from_random_state(random_state).rng("partitions")
    method = as_clusterer(clusterer, len(scores.values), scores.columns.tolist())
    labels = method.partition(scores.values, max_clusters, rng).labels
    return pd.DataFrame(
        {k: number_by_size(labels[k - 1], scores.values) for k in range(2, max_clusters + 1)},
        index=scores.index,
    ).rename_axis(columns="k")


def linkage(X: Any, method: str = "ward") -> Floats:
    """Build an agglomerative tree that does not depend on the order of the rows.

    Parameters
    ----------
    X : array-like or data frame of shape (n_samples, n_features)
        Scores, used as they are: distances are Euclidean.
    method : {"ward", "complete", "average", "single"}, default="ward"
        "ward" is R's ``ward.D2``.

    Returns
    -------
    ndarray of shape (n_samples - 1, 4)
        A linkage matrix for the functions of :mod:`scipy.cluster.hierarchy`.

    Examples
    --------
    >>> linkage([[0], [1], [5]], "complete").tolist()
    [[0.0, 1.0, 1.0, 2.0], [2.0, 3.0, 5.0, 3.0]]
    """
    check_choice("method", method, METHODS)
    values = check_scores(X, min_rows=2).values
    order = canonical_order(values)
    points = as_points(values[np.newaxis, order])
    return Trees.of_points(points, len(values), METHODS[method]).to_scipy(order)
