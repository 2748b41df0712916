"""Participants as a graph."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from asdsubtype.plotting._display import (
    MARKERS,
    Axes,
    Display,
    as_text,
    colour_of,
    fitted_with,
    legend_beside,
)

MAX_NODES = 2000


@dataclass(kw_only=True, eq=False, repr=False)
class CommunityGraphDisplay(Display):
    """Each participant joined to their closest. A spring layout clumps even pure noise.

    Parameters
    ----------
    graph : networkx.Graph
        As :meth:`~asdsubtype.RFProximityCommunities.to_networkx` gives it.

    Attributes
    ----------
    points_ : dict of {subgroup: matplotlib PathCollection}

    Examples
    --------
    >>> from asdsubtype import RFProximityCommunities
    >>> from asdsubtype.datasets import make_case_control
    >>> X, y, _ = make_case_control(effect=3, random_state=0)
    >>> model = RFProximityCommunities(300, 5, n_permutations=19, random_state=0).fit(X, y)
    >>> display = CommunityGraphDisplay.from_estimator(model)
    """

    graph: Any

    @classmethod
    def from_estimator(
        cls, estimator: Any, *, n_neighbors: int = 6, ax: "Axes | None" = None
    ) -> Self:
        """Plot a fitted :class:`~asdsubtype.RFProximityCommunities`, of up to 2,000 rows."""
        model = fitted_with(estimator, "subgroup_classes_", "Fit RFProximityCommunities.")
        if len(model.labels_) > MAX_NODES:
            raise ValueError("There are too many participants to draw. Export to_networkx().")
        return cls(graph=model.to_networkx(n_neighbors)).plot(ax)

    def _draw(self, ax: Axes) -> None:
        import networkx

        graph = self.graph.subgraph([node for node, degree in self.graph.degree if degree])
        places = networkx.spring_layout(graph, weight=None, seed=0, iterations=200)
        networkx.draw_networkx_edges(graph, places, ax=ax, edge_color="0.8", width=0.5)
        points = np.array([places[node] for node in graph])
        subgroups, classes = (
            [v for _, v in graph.nodes(data=key)] for key in ("subgroup", "group")
        )
        shapes, self.points_ = list(dict.fromkeys(classes)), {}
        for subgroup, name in sorted(dict(zip(subgroups, classes, strict=True)).items()):
            x, y = points[np.equal(subgroups, subgroup)].T
            self.points_[subgroup] = ax.scatter(
                x,
                y,
                s=min(28, 7000 / len(points)),
                color=colour_of(subgroup),
                marker=MARKERS[shapes.index(name) % len(MARKERS)],
                label="Unspecified"
                if subgroup < 0
                else as_text(f"Group {subgroup} (class {name})"),
                zorder=2,
            )
        ax.set_axis_off()
        legend_beside(ax)
