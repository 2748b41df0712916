"""Communities in a weighted graph. The one module that imports igraph, which is GPL."""

import random
import threading
from typing import Any

import numpy as np

from asdsubtype._core import Floats, Ints

LEIDEN_ITERATIONS = 3
# The paper's toolbox asks for 20% to 100%, but counts each edge twice and so keeps half of that.
DENSITIES = np.linspace(0.1, 0.5, 17)
RUNS_PER_DENSITY, TRIALS_PER_RUN = 5, 10
# igraph draws from one generator for the whole process.
_GENERATOR_LOCK = threading.Lock()


def leiden(weights: Floats, rng: np.random.Generator) -> Ints:
    """Maximise the modularity of the whole graph."""
    options = {"objective_function": "modularity", "n_iterations": LEIDEN_ITERATIONS}
    return _detect(weights, 1, rng, "community_leiden", weights="weight", **options)


def infomap_consensus(weights: Floats, rng: np.random.Generator) -> Ints:
    """Run Infomap at each density of edges, and once more on how often two nodes ended together."""
    options = {"edge_weights": "weight", "trials": TRIALS_PER_RUN}
    together = np.zeros(weights.shape)
    for density in np.repeat(DENSITIES, RUNS_PER_DENSITY):
        labels = _detect(weights, density, rng, "community_infomap", **options)
        together += labels == labels[:, None]
    return _detect(together, DENSITIES[-1], rng, "community_infomap", **options)


def _detect(
    matrix: Floats, density: float, rng: np.random.Generator, method: str, **options: Any
) -> Ints:
    import igraph  # over half a second, as it imports matplotlib

    pairs = np.column_stack(np.triu_indices(len(matrix), 1))
    strengths = matrix[pairs[:, 0], pairs[:, 1]]
    # Edges that tie with the weakest one kept all stay, so that no order of rows decides.
    kept = (strengths > 0) & (strengths >= np.quantile(strengths, 1 - density, method="higher"))
    graph = igraph.Graph(
        len(matrix), pairs[kept].tolist(), edge_attrs={"weight": strengths[kept].tolist()}
    )
    with _GENERATOR_LOCK:
        igraph.set_random_number_generator(random.Random(int(rng.integers(2**32))))
        try:
            return np.array(getattr(graph, method)(**options).membership)
        finally:
            igraph.set_random_number_generator(random)
