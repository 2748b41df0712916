"""How closely a forest links participants, and the communities in those links."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from asdsubtype._core import Floats, Ints
from asdsubtype.forest.communities import _graphs
from asdsubtype.forest.trees._forest import Forest
from asdsubtype.forest.trees._proximity import MAX_DENSE_CELLS, Kind, Proximity

DETECTORS = {"leiden": _graphs.leiden, "infomap": _graphs.infomap_consensus}
# A larger class is sampled, and its other members join the community that they are closest to.
MAX_NODES = 1000
NEIGHBOURS_IF_SPARSE = 100


@dataclass(frozen=True)
class Links:
    """A forest, the leaves of its own rows, and any proximity `pooled` over other forests."""

    forest: Forest
    leaves: Ints
    kind: Kind
    pooled: Floats | None

    def weights(self, rows: Ints) -> Floats:
        """Give the symmetric proximities among some rows."""
        if self.pooled is not None:
            return self.pooled[np.ix_(rows, rows)]
        block = Proximity(self.forest, self.leaves, None, self.kind).dense(rows, rows)
        return (block + block.T) / 2

    def matrix(self, places: Ints, n: int) -> Any:
        """Give all the proximities, with the rows at `places` in a table of `n`."""
        kept = places.size
        if n**2 <= MAX_DENSE_CELLS:
            matrix = np.zeros((n, n))
            matrix[np.ix_(places, places)] = self.weights(np.arange(kept))
            return matrix
        proximity = Proximity(self.forest, self.leaves, None, self.kind)
        links = proximity.sparse(NEIGHBOURS_IF_SPARSE)[:kept, :kept].tocoo()
        spread = csr_array((links.data, (places[links.row], places[links.col])), (n, n))
        return (spread + spread.T) / 2

    def closeness(self, rows: Ints, labels: Ints, new_leaves: Ints | None = None) -> Floats:
        """Give each own or new row's RF-GAP proximity to each group of `rows`."""
        members = np.zeros((self.leaves.shape[1], labels.max() + 1))
        members[rows] = labels[:, None] == np.arange(members.shape[1])
        return Proximity(self.forest, self.leaves, new_leaves, "rfgap").average(members)

    def communities(self, members: Ints, detector: str, rng: np.random.Generator) -> Ints:
        """Label some rows by the communities in their graph."""
        nodes = np.sort(rng.permutation(members)[:MAX_NODES])
        found = DETECTORS[detector](self.weights(nodes), rng)
        if nodes.size == members.size:
            return found
        labels = self.closeness(nodes, found).argmax(axis=1)
        labels[nodes] = found
        return labels[members]
