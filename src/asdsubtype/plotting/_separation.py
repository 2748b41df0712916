"""Participants along the axis between two groups."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from asdsubtype._core import Floats, Ints, check_choice
from asdsubtype.plotting._display import Axes, Display, colour_of, fitted_with, legend_beside

MIN_BINS, MAX_BINS = 12, 50


@dataclass(kw_only=True, eq=False, repr=False)
class SeparationDisplay(Display):
    """The histogram along the axis that best separates two groups.

    Subtypes leave a valley between their centres. The axis is chosen to show one, so in a small
    cohort a shallow valley arises by chance; the test allows for that, and the eye does not.

    Parameters
    ----------
    places : ndarray of shape (n_samples,)
        From the first group's centre (0) to the second's (1). NaN is left out.
    pair : tuple of two ints
        The two groups.
    labels : ndarray of shape (n_samples,), default=None
        Groups to colour by. With None the pair are mere candidates, and all bars are grey.

    Attributes
    ----------
    bars_ : list of matplotlib BarContainer

    Examples
    --------
    >>> from asdsubtype import SubtypeTest
    >>> from asdsubtype.datasets import make_subtypes
    >>> X, _ = make_subtypes(random_state=0)
    >>> model = SubtypeTest(random_state=0).fit(X)
    >>> display = SeparationDisplay.from_estimator(model)
    """

    places: Floats
    pair: tuple[int, int]
    labels: Ints | None = None

    @classmethod
    def from_estimator(
        cls, estimator: Any, *, gap: int | None = None, ax: "Axes | None" = None
    ) -> Self:
        """Plot one row of a fitted subtyper's `gaps_`, by default the one that scores highest."""
        subtyper = fitted_with(estimator, "gaps_", "Fit a subtyper, such as SubtypeTest.")
        gaps = subtyper.gaps_
        if gaps.empty:
            raise ValueError("The method proposed no second group, so there is no axis to plot.")
        gap = int(gaps["score"].fillna(-np.inf).argmax()) if gap is None else gap
        check_choice("gap", gap, gaps.index)
        return cls(
            places=subtyper.projection_[gap].to_numpy(),
            pair=(gaps.at[gap, "group_a"], gaps.at[gap, "group_b"]),
            labels=subtyper.labels_ if subtyper.n_clusters_ > 1 else None,
        ).plot(ax)

    def _draw(self, ax: Axes) -> None:
        placed = ~np.isnan(self.places)
        places = self.places[placed]
        labels = np.full(places.size, -1) if self.labels is None else self.labels[placed]
        n_bins = int(np.clip(1.6 * np.sqrt(places.size), MIN_BINS, MAX_BINS))
        edges = np.histogram_bin_edges(places, n_bins)
        self.bars_, below = [], np.zeros(n_bins)
        for group in np.unique(labels):
            counts = np.histogram(places[labels == group], edges)[0]
            self.bars_.append(
                ax.bar(
                    edges[:-1],
                    counts,
                    np.diff(edges),
                    below,
                    align="edge",
                    color=colour_of(group),
                    edgecolor="white",
                    linewidth=0.5,
                    label="Unspecified" if group < 0 else f"Group {group}",
                )
            )
            below = below + counts
        for centre in (0, 1):
            ax.axvline(centre, color="black", linestyle=":", linewidth=1)
        kind = "Candidate" if self.labels is None else "Group"
        ax.set_xticks([0, 1], [f"{kind}\n{group}" for group in self.pair])
        ax.locator_params(axis="y", integer=True)
        ax.set(xlabel="Place on the axis between the two centres", ylabel="Participants")
        ax.set_ylim(0, 1.05 * max(below.max(), 1))
        if self.labels is not None:
            legend_beside(ax)
