"""The gap statistic against k."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from asdsubtype.plotting._display import COLOURS, Axes, Display, fitted_with


@dataclass(kw_only=True, eq=False, repr=False)
class GapCurveDisplay(Display):
    """The gap at each k with its standard error, and the k that the rule selects.

    Parameters
    ----------
    curve : DataFrame
        Indexed by k, with columns `gap` and `se`.
    best_k : int
        The k to ring.

    Attributes
    ----------
    errorbar_, ring_ : matplotlib artists

    Examples
    --------
    >>> from asdsubtype import GapStatisticSelector
    >>> from asdsubtype.datasets import make_subtypes
    >>> X, _ = make_subtypes(random_state=0)
    >>> model = GapStatisticSelector(n_subsamples=20, random_state=0).fit(X)
    >>> display = GapCurveDisplay.from_estimator(model)
    """

    curve: pd.DataFrame
    best_k: int

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: "Axes | None" = None) -> Self:
        """Plot a fitted :class:`~asdsubtype.GapStatisticSelector`, or a Pipeline ending in one."""
        gap = fitted_with(estimator, "curve_", "Fit a GapStatisticSelector.")
        return cls(curve=gap.curve_, best_k=gap.best_k_).plot(ax)

    def _draw(self, ax: Axes) -> None:
        gap = self.curve["gap"].replace(np.inf, np.nan)  # clusters of identical rows
        self.errorbar_ = ax.errorbar(
            gap.index, gap, self.curve["se"], fmt="o-", color=COLOURS[0], capsize=3
        )
        (self.ring_,) = ax.plot(
            self.best_k,
            gap[self.best_k],
            "o",
            markersize=15,
            fillstyle="none",
            color="black",
            label=f"The rule selects k = {self.best_k}",
        )
        ax.set(
            xlabel="Number of clusters, k", ylabel="Gap \N{PLUS-MINUS SIGN} SE", xticks=gap.index
        )
        ax.legend(frameon=False)
