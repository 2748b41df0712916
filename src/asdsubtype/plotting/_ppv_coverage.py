"""How precise and how general each clause is."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from asdsubtype.plotting._display import (
    MARKERS,
    Axes,
    Display,
    colour_of,
    fitted_with,
    legend_beside,
)


@dataclass(kw_only=True, eq=False, repr=False)
class PpvCoverageDisplay(Display):
    """Each clause's positive predictive value against its coverage, on the training rows.

    Selected clauses are filled. Both measures are inflated by the search.

    Parameters
    ----------
    clauses : DataFrame
        As `clauses_` of :class:`~asdsubtype.ConjunctiveClauseEA`.

    Attributes
    ----------
    points_ : dict of {order: matplotlib PathCollection}

    Examples
    --------
    >>> from asdsubtype import ConjunctiveClauseEA
    >>> from asdsubtype.datasets import make_interaction
    >>> X, y, _ = make_interaction(n_features=10, random_state=0)
    >>> model = ConjunctiveClauseEA(max_evaluations=10_000, random_state=0).fit(X, y)
    >>> display = PpvCoverageDisplay.from_estimator(model)
    """

    clauses: pd.DataFrame

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: "Axes | None" = None) -> Self:
        """Plot a fitted :class:`~asdsubtype.ConjunctiveClauseEA`."""
        model = fitted_with(estimator, "clauses_", "Fit ConjunctiveClauseEA.")
        return cls(clauses=model.clauses_).plot(ax)

    def _draw(self, ax: Axes) -> None:
        self.points_ = {}
        for order in sorted(set(self.clauses["order"])):
            rows = self.clauses[self.clauses["order"] == order]
            marker, colour = MARKERS[order - 1], colour_of(order - 1)
            self.points_[order] = ax.scatter(
                rows["coverage"], rows["ppv"], marker=marker, facecolors="none", edgecolors=colour
            )
            chosen = rows[rows["selected"]]
            ax.plot(chosen["coverage"], chosen["ppv"], marker, color=colour, mec="k", markersize=8)
            ax.plot([], [], marker, color=colour, label=f"Order {order}")
        ax.set(
            xlabel="Coverage: share of cases matched", ylabel="PPV: share of matches that are cases"
        )
        ax.set(xlim=(0, 1.04), ylim=(0, 1.04))
        if self.points_:
            legend_beside(ax, title="Filled: selected")
