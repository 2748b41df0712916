"""Compiled base clusterers: four linkages and k-means.

`linkage` and `partitions` are for users; the other names serve the package's own methods.
"""

from asdsubtype.cluster._clusterers import (
    Clusterer,
    CompiledClusterer,
    KMeans,
    PluggedIn,
    as_clusterer,
    refuse_if_too_many,
)
from asdsubtype.cluster._distance_kernels import aligned_zeros, as_points, random_points
from asdsubtype.cluster._functions import linkage, partitions
from asdsubtype.cluster._trees import Trees

__all__ = [
    "Clusterer",
    "CompiledClusterer",
    "KMeans",
    "PluggedIn",
    "Trees",
    "aligned_zeros",
    "as_clusterer",
    "as_points",
    "linkage",
    "partitions",
    "random_points",
    "refuse_if_too_many",
]
