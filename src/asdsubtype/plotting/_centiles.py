"""A growth chart of one response."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from asdsubtype._core import check_aligned, input_of
from asdsubtype.plotting._display import (
    GREY,
    MARKERS,
    Axes,
    Display,
    as_text,
    colour_of,
    fitted_with,
)


@dataclass(kw_only=True, eq=False, repr=False)
class CentileDisplay(Display):
    """Centile curves over the smooth covariate, with their intervals and the participants.

    The curves are for one typical participant, whom the title describes. Everyone is drawn at their
    own age and z-score on that chart, so a point outside a curve is outside their own centile.

    Parameters
    ----------
    curves : DataFrame
        By the smooth covariate and `centile`: `value`, `low` and `high`.
    points : DataFrame
        The smooth covariate, then the response.
    groups : Series or None
        Such as each participant's diagnosis.
    title : str

    Attributes
    ----------
    lines_ : dict of {centile: matplotlib Line2D}

    Examples
    --------
    >>> from asdsubtype import NormativeDeviation
    >>> from asdsubtype.datasets import make_cortical_maps
    >>> X, _, _ = make_cortical_maps(side=6, random_state=0)
    >>> model = NormativeDeviation(["age", "sex"], site="site").fit(X)
    >>> display = CentileDisplay.from_estimator(model, X, "vertex_0")
    """

    curves: pd.DataFrame
    points: pd.DataFrame
    groups: pd.Series | None = None
    title: str = ""

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, response: Hashable, *, y: Any = None, ax: "Axes | None" = None
    ) -> Self:
        """Plot one response of a :class:`~asdsubtype.NormativeDeviation`, coloured by `y`."""
        model = fitted_with(estimator, "fitted_", "Fit NormativeDeviation.")
        if y is not None:
            check_aligned(X, y, "y")
        groups = None if y is None else pd.Series(np.asarray(y, object))
        curves, points, typical = model.growth_chart(input_of(model, estimator, X), response)
        title = ", ".join(
            f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
            for name, value in typical.items()
        )
        return cls(curves=curves, points=points, groups=groups, title=title).plot(ax)

    def _draw(self, ax: Axes) -> None:
        groups = pd.Series("", range(len(self.points))) if self.groups is None else self.groups
        for position, (group, rows) in enumerate(self.points.groupby(groups.map(str).to_numpy())):
            x, y = rows.to_numpy().T
            marker, colour = MARKERS[position % len(MARKERS)], colour_of(position)
            ax.scatter(
                x, y, s=9, marker=marker, color=colour, alpha=0.6, lw=0, label=as_text(str(group))
            )
        self.lines_ = {}
        for centile, curve in self.curves.groupby("centile"):
            x = curve.index.get_level_values(0)
            ax.fill_between(x, curve["low"], curve["high"], color=GREY, alpha=0.25, linewidth=0)
            (self.lines_[centile],) = ax.plot(
                x, curve["value"], "k", lw=1.6 if centile == 0.5 else 0.8
            )
            ax.annotate(f" {centile:.0%}", (x[-1], curve["value"].iloc[-1]), va="center", size=8)
        ax.set_xlabel(str(self.points.columns[0]), parse_math=False)
        ax.set_ylabel(str(self.points.columns[1]), parse_math=False)
        ax.set_title(self.title and f"As if {self.title}", parse_math=False, size="medium")
        if self.groups is not None:
            ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1.03, 1), markerscale=2)
