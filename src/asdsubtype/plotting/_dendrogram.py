"""The tree of an agglomerative clusterer."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.cluster.hierarchy import dendrogram

from asdsubtype._core import Floats, Ints
from asdsubtype.plotting._display import Axes, Display, colour_of, fitted_with, legend_of_groups

# More lines than this cannot be told apart.
MAX_LEAVES = 200


@dataclass(kw_only=True, eq=False, repr=False)
class DendrogramDisplay(Display):
    """A tree, coloured by group. With over 200 participants, only its top 200 branches are drawn.

    Parameters
    ----------
    linkage : ndarray of shape (n_samples - 1, 4)
        A SciPy linkage matrix.
    labels : ndarray of shape (n_samples,)
        Groups from 0. Branches that mix groups, and a tree of one group, are grey.

    Attributes
    ----------
    tree_ : dict
        The coordinates and colours that SciPy drew.

    Examples
    --------
    >>> from asdsubtype import GapStatisticSelector
    >>> from asdsubtype.datasets import make_subtypes
    >>> X, _ = make_subtypes(random_state=0)
    >>> model = GapStatisticSelector(n_subsamples=20, random_state=0).fit(X)
    >>> display = DendrogramDisplay.from_estimator(model)
    """

    linkage: Floats
    labels: Ints

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: "Axes | None" = None) -> Self:
        """Plot the tree of a fitted subtyper, or of a Pipeline's last step."""
        remedy = 'Fit it with clusterer="ward", "complete", "average" or "single".'
        subtyper = fitted_with(estimator, "linkage_", remedy)
        return cls(linkage=subtyper.linkage_, labels=subtyper.labels_).plot(ax)

    def _draw(self, ax: Axes) -> None:
        n, shown = len(self.labels), np.unique(self.labels[self.labels >= 0])
        groups = self.labels.tolist() if shown.size > 1 else [-1] * n
        for a, b in self.linkage[:, :2].astype(int).tolist():
            groups.append(groups[a] if groups[a] == groups[b] else -1)
        self.tree_ = dendrogram(
            self.linkage,
            p=MAX_LEAVES,
            truncate_mode="lastp",
            no_labels=True,
            link_color_func=lambda node: colour_of(groups[node]),
            ax=ax,
        )
        legend_of_groups(ax, groups)
        leaves = f", in {MAX_LEAVES} branches" * (n > MAX_LEAVES)
        ax.set(xlabel=f"{n:,} participants{leaves}", ylabel="Distance at merger")
