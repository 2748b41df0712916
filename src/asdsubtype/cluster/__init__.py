"""Compiled base clusterers: four linkages and k-means.

`linkage` and `partitions` are for users; the other names serve the package's own methods.
"""

from asdsubtype.cluster._clusterers import (
    Clusterer,
    CompiledClusterer,
    KMeans,
    PluggedIn,
    as_clusterer,
)
from asdsubtype.cluster._cooccurrence_kernels import count_batch
from asdsubtype.cluster._distance_kernels import as_points, random_points, squared_distances
from asdsubtype.cluster._functions import linkage, partitions
from asdsubtype.cluster._kmeans_kernels import LABEL, lloyd, place_centre, workspace
from asdsubtype.cluster._limits import refuse_if_too_many
from asdsubtype.cluster._trees import Trees

__all__ = [
    "LABEL",
    "Clusterer",
    "CompiledClusterer",
    "KMeans",
    "PluggedIn",
    "Trees",
    "as_clusterer",
    "as_points",
    "count_batch",
    "linkage",
    "lloyd",
    "partitions",
    "place_centre",
    "random_points",
    "refuse_if_too_many",
    "squared_distances",
    "workspace",
]
