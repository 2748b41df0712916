"""How participants move between clusters as k grows."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from asdsubtype.plotting._display import Axes, Display, colour_of, fitted_with, legend_of_groups

# Between two clusters, as a share of the cohort.
SPACING = 0.025
HALF_WIDTH = 0.07


@dataclass(kw_only=True, eq=False, repr=False)
class MembershipFlowDisplay(Display):
    """Clusters as bars, joined by ribbons as wide as the members that they share.

    Parameters
    ----------
    partitions : DataFrame
        One column of labels for each k, as ``cluster.partitions`` gives.
    labels : ndarray of shape (n_samples,), default=None
        Groups from 0 to colour the ribbons by. With None they are grey.

    Attributes
    ----------
    ribbons_ : DataFrame
        By `k`, `source`, `target` and `group`, the `size` of each ribbon.

    Examples
    --------
    >>> from asdsubtype import ValidityIndexVote
    >>> from asdsubtype.datasets import make_subtypes
    >>> X, _ = make_subtypes(random_state=0)
    >>> model = ValidityIndexVote(n_subsamples=0, random_state=0).fit(X)
    >>> display = MembershipFlowDisplay.from_estimator(model)
    """

    partitions: pd.DataFrame
    labels: Any = None

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: "Axes | None" = None) -> Self:
        """Plot the `partitions_` of a fitted subtyper, coloured by the groups that it reports."""
        subtyper = fitted_with(estimator, "partitions_", "Fit a subtyper.")
        if subtyper.partitions_.shape[1] < 2:
            raise ValueError("There is only one partition. Name a clusterer, and allow several k.")
        labels = subtyper.labels_ if subtyper.n_clusters_ > 1 else None
        return cls(partitions=subtyper.partitions_, labels=labels).plot(ax)

    def _draw(self, ax: Axes) -> None:
        n = len(self.partitions)
        groups = np.full(n, -1) if self.labels is None else np.asarray(self.labels)
        columns, place = [], groups.astype(float)
        for position, (_, labels) in enumerate(self.partitions.items()):
            # A cluster stands where its members stood before, so that few ribbons cross.
            ranks = pd.Series(place).groupby(labels.to_numpy()).mean().rank(method="first") - 1
            place = ranks[labels].to_numpy(int)
            sizes = np.bincount(place)
            starts = sizes.cumsum() - sizes + SPACING * n * (np.arange(sizes.size) - sizes.size / 2)
            ax.bar(
                np.full(sizes.size, position), sizes, 2 * HALF_WIDTH, starts, color="0.2", zorder=3
            )
            columns.append((place, starts))

        tables, along = {}, np.linspace(0, 1, 30)
        ease = along**2 * (3 - 2 * along)
        for position, ((sources, tops), (targets, next_tops)) in enumerate(pairwise(columns)):
            members = pd.DataFrame({"source": sources, "target": targets, "group": groups})
            ribbons = members.value_counts().sort_index().rename("size")
            leaving, arriving = tops.copy(), next_tops.copy()
            for (source, target, group), size in zip(ribbons.index, ribbons, strict=True):
                edge = leaving[source] + ease * (arriving[target] - leaving[source])
                x = position + HALF_WIDTH + along * (1 - 2 * HALF_WIDTH)
                ax.fill_between(
                    x, edge, edge + size, color=colour_of(group), alpha=0.6, linewidth=0
                )
                leaving[source], arriving[target] = leaving[source] + size, arriving[target] + size
            tables[self.partitions.columns[position]] = ribbons
        self.ribbons_ = pd.concat(tables, names=["k"]).reset_index()
        ax.set_xticks(range(len(columns)), map(str, self.partitions.columns))
        ax.set(xlabel="Number of clusters, k", ylabel=f"{n:,} participants", yticks=[])
        ax.spines["left"].set_visible(False)
        ax.use_sticky_edges = False
        ax.invert_yaxis()
        legend_of_groups(ax, groups)
