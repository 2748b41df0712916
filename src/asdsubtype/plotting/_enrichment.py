"""Enrichment as a matrix of networks."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from asdsubtype.evidence import ALPHA
from asdsubtype.plotting._display import Axes, Display, fitted_with


@dataclass(kw_only=True, eq=False, repr=False)
class EnrichmentDisplay(Display):
    """The share of hits in each pair of networks. A star marks family-wise significance.

    Parameters
    ----------
    results : DataFrame
        A :class:`~asdsubtype.NetworkEnrichment`'s `results_`.

    Attributes
    ----------
    image_ : matplotlib AxesImage
    stars_ : matplotlib PathCollection

    Examples
    --------
    >>> from asdsubtype import NetworkEnrichment
    >>> from asdsubtype.datasets import make_connectomes
    >>> groups = [0, 1] * 20
    >>> X, networks = make_connectomes(groups, random_state=0)
    >>> model = NetworkEnrichment(networks, 999, random_state=0).fit(X, groups)
    >>> display = EnrichmentDisplay.from_estimator(model)
    """

    results: pd.DataFrame

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: "Axes | None" = None) -> Self:
        """Plot a fitted :class:`~asdsubtype.NetworkEnrichment`."""
        return cls(
            results=fitted_with(estimator, "results_", "Fit NetworkEnrichment.").results_
        ).plot(ax)

    def _draw(self, ax: Axes) -> None:
        table = self.results
        places, names = pd.factorize(pd.concat([table["network_a"], table["network_b"]]), sort=True)
        columns, rows = places.reshape(2, -1)
        matrix = np.full((len(names), len(names)), np.nan)
        matrix[rows, columns] = 100 * table["n_hits"] / table["n_edges"]
        self.image_ = ax.imshow(matrix, cmap="Blues", vmin=0)
        marked = (table["pvalue_fwe"] <= ALPHA).to_numpy()
        self.stars_ = ax.scatter(
            columns[marked], rows[marked], s=160, marker="*", color="white", edgecolor="black"
        )
        ax.set_xticks(range(len(names)), map(str, names), rotation=90, parse_math=False)
        ax.set_yticks(range(len(names)), map(str, names), parse_math=False)
        ax.figure.colorbar(self.image_, ax=ax, label="Edges that are hits (%)")
