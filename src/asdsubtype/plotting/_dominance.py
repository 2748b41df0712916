"""How often subsamples select each k."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from asdsubtype.plotting._display import COLOURS, Axes, Display, fitted_with


@dataclass(kw_only=True, eq=False, repr=False)
class DominanceDisplay(Display):
    """The share of subsamples that select each k: stability, not evidence of subtypes.

    Parameters
    ----------
    dominance : Series
        Shares, indexed by k.

    Attributes
    ----------
    bars_ : matplotlib BarContainer

    Examples
    --------
    >>> from asdsubtype import GapStatisticSelector
    >>> from asdsubtype.datasets import make_subtypes
    >>> X, _ = make_subtypes(random_state=0)
    >>> model = GapStatisticSelector(n_subsamples=20, random_state=0).fit(X)
    >>> display = DominanceDisplay.from_estimator(model)
    """

    dominance: pd.Series

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: "Axes | None" = None) -> Self:
        """Plot the `dominance_` of a fitted estimator, or of a Pipeline's last step."""
        remedy = "Fit a GapStatisticSelector or ValidityIndexVote with n_subsamples above 0."
        return cls(dominance=fitted_with(estimator, "dominance_", remedy).dominance_).plot(ax)

    def _draw(self, ax: Axes) -> None:
        ks, percent = self.dominance.index, 100 * self.dominance
        self.bars_ = ax.bar(ks, percent, color=COLOURS[0])
        ax.bar_label(self.bars_, [f"{value:.1f}" if value else "" for value in percent], padding=2)
        ax.set(xlabel="Number of clusters, k", ylabel="Subsamples (%)", xticks=ks, ylim=(0, 108))
