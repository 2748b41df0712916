"""Which features the clauses use."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from asdsubtype._core import check_count
from asdsubtype.plotting._display import Axes, Display, colour_of, fitted_with, legend_beside


@dataclass(kw_only=True, eq=False, repr=False)
class FeatureFrequencyDisplay(Display):
    """The number of clauses of each order that have each of the commonest features.

    Parameters
    ----------
    counts : DataFrame
        By feature, with one column for each order.
    title : str

    Attributes
    ----------
    bars_ : dict of {order: matplotlib BarContainer}

    Examples
    --------
    >>> from asdsubtype import ConjunctiveClauseEA
    >>> from asdsubtype.datasets import make_interaction
    >>> X, y, _ = make_interaction(n_features=10, random_state=0)
    >>> model = ConjunctiveClauseEA(max_evaluations=10_000, random_state=0).fit(X, y)
    >>> display = FeatureFrequencyDisplay.from_estimator(model)
    """

    counts: pd.DataFrame
    title: str = ""

    @classmethod
    def from_estimator(
        cls, estimator: Any, *, n_features: int = 15, ax: "Axes | None" = None
    ) -> Self:
        """Count the selected clauses of a ConjunctiveClauseEA or, if there are none, all."""
        check_count("n_features", n_features, 1)
        clauses = fitted_with(estimator, "clauses_", "Fit ConjunctiveClauseEA.").clauses_
        title = (
            "Selected clauses" if clauses["selected"].any() else "All clauses (none is selected)"
        )
        terms = clauses[clauses["selected"] == clauses["selected"].any()].explode("features")
        counts = terms.groupby(["features", "order"], sort=False).size().unstack(fill_value=0)
        commonest = np.argsort(-counts.to_numpy().sum(axis=1), kind="stable")[:n_features]
        return cls(counts=counts.iloc[commonest].sort_index(axis=1), title=title).plot(ax)

    def _draw(self, ax: Axes) -> None:
        places, starts, self.bars_ = np.arange(len(self.counts)), self.counts.cumsum(axis=1), {}
        for order in self.counts.columns.tolist():
            counts, colour = self.counts[order], colour_of(int(order) - 1)
            left = starts[order] - counts
            self.bars_[order] = ax.barh(
                places, counts, left=left, color=colour, label=f"Order {order}"
            )
        ax.set_yticks(places, self.counts.index.map(str), parse_math=False)
        ax.invert_yaxis()
        ax.locator_params(axis="x", integer=True)
        ax.set(xlabel=self.title)
        if self.bars_:
            legend_beside(ax)
