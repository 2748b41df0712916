"""Whether the norms hold at each site."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from asdsubtype._core import input_of
from asdsubtype.plotting._display import GREY, Axes, Display, colour_of, fitted_with, legend_beside


@dataclass(kw_only=True, eq=False, repr=False)
class SiteCalibrationDisplay(Display):
    """The mean and SD of held-out controls' z at each site, which should be 0 and 1.

    Points are medians over the responses, and bars hold the middle 80% of them.

    Parameters
    ----------
    evaluation : DataFrame
        As ``NormativeDeviation.evaluate(X, by_site=True)`` gives it.

    Attributes
    ----------
    points_ : dict of {"z_mean" or "z_sd": matplotlib Line2D}

    Examples
    --------
    >>> from asdsubtype import NormativeDeviation
    >>> from asdsubtype.datasets import make_cortical_maps
    >>> X, _, _ = make_cortical_maps(side=6, random_state=0)
    >>> model = NormativeDeviation(["age", "sex"], site="site").fit(X)
    >>> display = SiteCalibrationDisplay.from_estimator(model, X)
    """

    evaluation: pd.DataFrame

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, *, ax: "Axes | None" = None) -> Self:
        """Plot a :class:`~asdsubtype.NormativeDeviation` on controls that it was not fitted to."""
        model = fitted_with(estimator, "fitted_", "Fit NormativeDeviation.")
        return cls(evaluation=model.evaluate(input_of(model, estimator, X), by_site=True)).plot(ax)

    def _draw(self, ax: Axes) -> None:
        sites, self.points_ = self.evaluation.groupby("site", sort=False), {}
        places = np.arange(sites.ngroups)
        for target, (column, label) in enumerate({"z_mean": "Mean", "z_sd": "SD"}.items()):
            low, middle, high = (sites[column].quantile(share) for share in (0.1, 0.5, 0.9))
            shifted, colour = places + 0.2 * target - 0.1, colour_of(target)
            ax.axhline(target, color=GREY, linestyle="--", linewidth=1)
            ax.vlines(shifted, low, high, colour)
            (self.points_[column],) = ax.plot(
                shifted, middle, "os"[target], color=colour, label=label
            )
        names = [f"{site} ({n})" for site, n in sites["n"].max().items()]
        ax.set_xticks(places, names, rotation=90, parse_math=False)
        ax.set(xlabel="Site (participants)", ylabel="z")
        legend_beside(ax)
