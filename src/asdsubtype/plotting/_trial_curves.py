"""Learning and distance curves."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from asdsubtype.plotting._display import (
    MARKERS,
    Axes,
    Display,
    as_text,
    colour_of,
    fitted_with,
    legend_beside,
)
from asdsubtype.plotting._trial_names import pool_names

OUTCOMES = {"bernoulli": "Share correct", "lognormal": "Geometric mean", "gaussian": "Mean"}


@dataclass(kw_only=True, eq=False, repr=False)
class TrialCurveDisplay(Display):
    """The mean outcome along one column: the data as points, and the model as a line with bands.

    The bands are 80% and 95% intervals of the mean for these participants. The points also have the
    trials' own noise, and so scatter more widely.

    Parameters
    ----------
    curves : dict of {pool: DataFrame}
        Each pool's part of :meth:`~asdsubtype.HierarchicalTrialModel.curves`.
    label : str

    Attributes
    ----------
    lines_, points_ : dict of {pool: matplotlib Line2D}

    Examples
    --------
    >>> from asdsubtype import HierarchicalTrialModel
    >>> from asdsubtype.datasets import make_transitive_inference
    >>> trials = make_transitive_inference(random_state=0)
    >>> model = HierarchicalTrialModel("t", family="lognormal", random_state=0).fit(trials, "rt")
    >>> display = TrialCurveDisplay.from_estimator(model, trials, "rt", by="t")
    """

    curves: dict[str, pd.DataFrame]
    label: str

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        y: Any,
        by: Hashable,
        *,
        n_bins: int = 8,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot a fitted :class:`~asdsubtype.HierarchicalTrialModel` along the column `by`."""
        model = fitted_with(estimator, "posterior_", "Fit HierarchicalTrialModel.")
        table = model.curves(X, y, by, n_bins)
        names = dict(zip(model.pools_, pool_names(model), strict=True))
        curves = {names[pool]: table.xs(pool) for pool in table.index.unique("pool")}
        return cls(curves=curves, label=OUTCOMES[model.family]).plot(ax)

    def _draw(self, ax: Axes) -> None:
        self.lines_, self.points_ = {}, {}
        for position, (pool, curve) in enumerate(self.curves.items()):
            places = [as_text(x) if isinstance(x, str) else x for x in curve.index.tolist()]
            colour, marker = colour_of(position), MARKERS[position % len(MARKERS)]
            for level in (95, 80):
                ax.fill_between(
                    places,
                    curve[f"low_{level}"],
                    curve[f"high_{level}"],
                    color=colour,
                    alpha=0.15,
                    lw=0,
                )
            (self.lines_[pool],) = ax.plot(places, curve["mean"], color=colour)
            (self.points_[pool],) = ax.plot(
                places, curve["observed"], marker, color=colour, label=as_text(pool)
            )
            ax.set_xlabel(str(curve.index.name), parse_math=False)
        ax.set_ylabel(self.label)
        legend_beside(ax)
