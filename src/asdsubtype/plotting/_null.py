"""A model's performance against that with shuffled outcomes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from asdsubtype._core import Floats, check_choice
from asdsubtype.plotting._display import COLOURS, GREY, Axes, Display, fitted_with, legend_beside


@dataclass(kw_only=True, eq=False, repr=False)
class NullDisplay(Display):
    """What was observed, against what chance alone produces.

    Parameters
    ----------
    observed, null : ndarray
        One observed value is drawn as a line, and several as a histogram.
    name : str
        The measure.

    Attributes
    ----------
    null_bars_ : matplotlib BarContainer

    Examples
    --------
    >>> from asdsubtype import RFProximityCommunities
    >>> from asdsubtype.datasets import make_case_control
    >>> X, y, _ = make_case_control(effect=3, random_state=0)
    >>> model = RFProximityCommunities(300, 5, n_permutations=19, random_state=0).fit(X, y)
    >>> display = NullDisplay.from_estimator(model)
    """

    observed: Floats
    null: Floats
    name: str

    @classmethod
    def from_estimator(
        cls, estimator: Any, *, measure: str | None = None, ax: "Axes | None" = None
    ) -> Self:
        """Plot a fitted :class:`~asdsubtype.RFProximityCommunities`.

        By default this shows its permutation test. `measure`, a column of `performance_`, shows
        the paper's splits instead.
        """
        if measure is None:
            model = fitted_with(estimator, "null_scores_", "Fit RFProximityCommunities.")
            score = "R-squared" if model.case_ is None else "AUC"
            name = f"Out-of-bag {score} (p = {model.model_pvalue_:.2g})"
            return cls(
                observed=np.array([model.model_score_]), null=model.null_scores_, name=name
            ).plot(ax)
        model = fitted_with(estimator, "null_performance_", "Fit it with pool_splits=True.")
        check_choice("measure", measure, model.performance_.columns)
        observed, null = (
            t[measure].to_numpy() for t in (model.performance_, model.null_performance_)
        )
        return cls(observed=observed, null=null, name=measure.replace("_", " ").capitalize()).plot(
            ax
        )

    def _draw(self, ax: Axes) -> None:
        values = np.unique(np.concatenate([self.observed, self.null]).round(12))
        values = values[~np.isnan(values)]
        edges = np.histogram_bin_edges(values, 30)
        if 1 < values.size <= 60 and self.observed.size > 1:  # an accuracy takes few values
            step = np.diff(values).min()
            edges = (
                np.arange(values[0] - step / 2, values[-1] + step, step)[:200]
                if np.ptp(values) < 199 * step
                else edges
            )
        *_, self.null_bars_ = ax.hist(
            self.null, edges.tolist(), color=GREY, label="Shuffled outcome"
        )
        if self.observed.size > 1:
            ax.hist(self.observed, edges.tolist(), color=COLOURS[0], alpha=0.7, label="Observed")
        else:
            ax.axvline(self.observed[0], color=COLOURS[0], linewidth=2, label="Observed")
        ax.set(xlabel=self.name, ylabel="Forests")
        legend_beside(ax)
