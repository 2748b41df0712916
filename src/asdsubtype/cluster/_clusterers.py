"""One interface to the compiled clusterers and to any scikit-learn clusterer.

Labels come as int32 arrays whose last two axes are (max_clusters, n): row k - 1 holds the
partition into k, numbered from 0.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.cluster import AffinityPropagation, AgglomerativeClustering, SpectralClustering
from sklearn.pipeline import Pipeline

from asdsubtype._core import (
    Floats,
    Ints,
    canonical_order,
    check_choice,
    final_step,
    interruptibly,
    seed_unseeded,
)
from asdsubtype.cluster._distance_kernels import as_points, in_single_precision, points_of_subsets
from asdsubtype.cluster._kmeans_kernels import kmeans_of_sets
from asdsubtype.cluster._limits import MAX_ROWS_IF_QUADRATIC, refuse_if_too_many
from asdsubtype.cluster._trees import METHODS, Trees

QUADRATIC = (AffinityPropagation, AgglomerativeClustering, SpectralClustering)
KMEANS_INSTEAD = "Use SubtypeTest(), with no clusterer or with 'kmeans'"
KMEANS_STARTS = 10
KMEANS_CANDIDATES = 3  # per starting centre


@dataclass(frozen=True)
class Partitions:
    """A whole sample's labels at each k and, if they are cuts of one, its SciPy tree."""

    labels: Ints
    tree: Floats | None = None


class Clusterer(ABC):
    """Partitions data into 1, 2, ..., `max_clusters` clusters."""

    nested: ClassVar[bool] = False  # each partition splits one cluster of the one before

    def partition(self, X: Floats, max_clusters: int, rng: np.random.Generator) -> Partitions:
        """Partition all the rows, whatever order they come in."""
        order = canonical_order(X)
        everyone = np.arange(len(X), dtype=np.uint32)[None]
        labels = self.partition_subsets(X[order], everyone, max_clusters, rng)[0]
        return Partitions(labels.take(np.argsort(order), axis=1))

    @abstractmethod
    def partition_subsets(
        self, X: Floats, subsets: Ints, max_clusters: int, rng: np.random.Generator
    ) -> Ints:
        """Partition ``X[subset]`` for each row of `subsets`."""

    @abstractmethod
    def operations(self, n: int, n_features: int, max_clusters: int) -> float:
        """Count roughly the arithmetic in one call of `partition`, to size blocks of work."""


class CompiledClusterer(Clusterer):
    """A clusterer that runs without the GIL and ignores rotation, shift and overall scale."""

    @abstractmethod
    def partition_points(
        self, sets: Floats, n: int, max_clusters: int, rng: np.random.Generator
    ) -> Ints:
        """Partition each of a stack of point sets, in their own precision."""


@dataclass(frozen=True)
class Linkage(CompiledClusterer):
    """Agglomerative clustering: one tree, cut at every k."""

    method: int
    nested = True

    def partition(self, X: Floats, max_clusters: int, rng: np.random.Generator) -> Partitions:
        order = canonical_order(X)
        trees = Trees.of_points(as_points(X[np.newaxis, order]), len(X), self.method)
        labels = trees.cut(max_clusters)[0]
        return Partitions(labels.take(np.argsort(order), axis=1), trees.to_scipy(order))

    def partition_subsets(
        self, X: Floats, subsets: Ints, max_clusters: int, rng: np.random.Generator
    ) -> Ints:
        return Trees.of_subsets(in_single_precision(X), subsets, self.method).cut(max_clusters)

    def partition_points(
        self, sets: Floats, n: int, max_clusters: int, rng: np.random.Generator
    ) -> Ints:
        return Trees.of_points(sets, n, self.method).cut(max_clusters)

    def operations(self, n: int, n_features: int, max_clusters: int) -> float:
        return n**2 * (4 + n_features / 4)


class KMeans(CompiledClusterer):
    """k-means: the best of several k-means++ starts at each k."""

    def partition_subsets(
        self, X: Floats, subsets: Ints, max_clusters: int, rng: np.random.Generator
    ) -> Ints:
        return self.partition_points(
            points_of_subsets(X, subsets), subsets.shape[1], max_clusters, rng
        )

    def partition_points(
        self, sets: Floats, n: int, max_clusters: int, rng: np.random.Generator
    ) -> Ints:
        labels = np.zeros((len(sets), max_clusters, n), np.int32)
        for k in range(2, max_clusters + 1):
            self._fill(sets, k, rng, labels)
        return labels

    def partition_into(self, X: Floats, k: int, rng: np.random.Generator) -> Ints:
        """Partition the rows, in the order given, at one k only."""
        labels = np.zeros((1, k, len(X)), np.int32)
        self._fill(as_points(X[np.newaxis]), k, rng, labels)
        return labels[0, -1]

    def _fill(self, sets: Floats, k: int, rng: np.random.Generator, labels: Ints) -> None:
        run = partial(
            kmeans_of_sets,
            sets,
            k,
            rng.random((len(sets), KMEANS_STARTS, k, KMEANS_CANDIDATES)),
            labels,
        )
        interruptibly(run) if labels.shape[2] > MAX_ROWS_IF_QUADRATIC else run()

    def operations(self, n: int, n_features: int, max_clusters: int) -> float:
        return 2 * KMEANS_STARTS * n * (2 + n_features) * max_clusters**2


@dataclass(frozen=True)
class PluggedIn(Clusterer):
    """A scikit-learn clusterer, mixture or Pipeline, cloned and refitted at each k."""

    estimator: Any
    feature_names: list[str] | None = None

    def partition_subsets(
        self, X: Floats, subsets: Ints, max_clusters: int, rng: np.random.Generator
    ) -> Ints:
        labels = np.zeros((len(subsets), max_clusters, subsets.shape[1]), np.int32)
        for s, subset in enumerate(subsets):
            for k in range(2, max_clusters + 1):
                found = np.unique(self._fit_predict(X[subset], k, rng), return_inverse=True)
                if found[0].size > k:
                    raise ValueError(
                        f"Asked for {k} clusters, {self.estimator!r} gave {found[0].size}. To test "
                        "a partition as it comes, use SubtypeTest(clusterer=...)."
                    )
                labels[s, k - 1] = found[1]
        return labels

    def own_partition(self, X: Floats, k: int | None, rng: np.random.Generator) -> Ints:
        """Partition into `k` or, if None, as the estimator is set up to. Noise keeps its -1."""
        order = canonical_order(X)
        return self._fit_predict(X[order], k, rng)[np.argsort(order)]

    def operations(self, n: int, n_features: int, max_clusters: int) -> float:
        return max_clusters * (3e6 + n**2 * n_features)

    def _fit_predict(self, X: Floats, k: int | None, rng: np.random.Generator) -> Ints:
        estimator = clone(self.estimator)
        seed_unseeded(estimator, rng)
        if k is not None:
            _set_n_clusters(final_step(estimator), k)
        # Only a Pipeline can pick columns by name, and frames slow every other estimator down.
        by_name = isinstance(estimator, Pipeline) and self.feature_names is not None
        table = pd.DataFrame(X, columns=self.feature_names) if by_name else X
        return np.asarray(estimator.fit_predict(table))


def as_clusterer(clusterer: Any, n: int, feature_names: list[str] | None = None) -> Clusterer:
    """Interpret a `clusterer` parameter, and refuse at once if it cannot take `n` rows."""
    if isinstance(clusterer, str):
        check_choice("clusterer", clusterer, [*METHODS, "kmeans"])
        if clusterer == "kmeans":
            return KMeans()
        refuse_if_too_many(n, f"{clusterer.capitalize()} linkage", KMEANS_INSTEAD)
        return Linkage(METHODS[clusterer])
    if isinstance(clusterer, type) or not hasattr(clusterer, "fit_predict"):
        raise ValueError(
            f"clusterer must be one of {', '.join(map(repr, METHODS))}, 'kmeans', or an estimator "
            f"or Pipeline with fit_predict, such as KMeans(); got {clusterer!r}."
        )
    if isinstance(final_step(clusterer), QUADRATIC):
        refuse_if_too_many(n, type(final_step(clusterer)).__name__, KMEANS_INSTEAD)
    return PluggedIn(clusterer, feature_names)


def _set_n_clusters(estimator: Any, k: int) -> None:
    parameters = estimator.get_params(deep=False)
    for name in ("n_clusters", "n_components"):
        if name in parameters:
            estimator.set_params(**{name: k})
            return
    raise ValueError(
        f"{type(estimator).__name__} has no n_clusters or n_components, so it cannot be asked for "
        f"{k} clusters. To test the partition that it finds, use SubtypeTest(clusterer=...)."
    )
