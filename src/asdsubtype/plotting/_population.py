"""One term of a trial model: its mean in each pool."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from asdsubtype.plotting._display import GREY, Axes, Display, colour_of, draw_intervals
from asdsubtype.plotting._trial_names import model_and_term, pool_names


@dataclass(kw_only=True, eq=False, repr=False)
class PopulationDisplay(Display):
    """Each pool's mean of one term, with 80% and 95% intervals.

    Parameters
    ----------
    intervals : DataFrame
        By pool.
    label : str

    Attributes
    ----------
    means_ : matplotlib Line2D

    Examples
    --------
    >>> from asdsubtype import HierarchicalTrialModel
    >>> from asdsubtype.datasets import make_transitive_inference
    >>> trials = make_transitive_inference(random_state=0)
    >>> model = HierarchicalTrialModel("t", family="lognormal", random_state=0).fit(trials, "rt")
    >>> display = PopulationDisplay.from_estimator(model, "t")
    """

    intervals: pd.DataFrame
    label: str

    @classmethod
    def from_estimator(
        cls, estimator: Any, term: str = "Intercept", *, ax: "Axes | None" = None
    ) -> Self:
        """Plot a fitted :class:`~asdsubtype.HierarchicalTrialModel`."""
        model, term, label = model_and_term(estimator, term)
        rows = model.summary().loc["population_mean"].xs(term, level="term")
        return cls(intervals=rows.set_axis(pool_names(model)), label=label).plot(ax)

    def _draw(self, ax: Axes) -> None:
        places = range(len(self.intervals))
        self.means_ = draw_intervals(ax, places, self.intervals, [colour_of(p) for p in places])
        if self.intervals["low_95"].min() < 0 < self.intervals["high_95"].max():
            ax.axhline(0, color=GREY, linestyle="--", linewidth=1, zorder=0)
        ax.set_xticks(places, self.intervals.index, parse_math=False)
        ax.set_xlim(-0.5, len(places) - 0.5)
        ax.set_ylabel(self.label, parse_math=False)
