"""Validity indices against k, on one scale."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from asdsubtype.plotting._display import COLOURS, GREY, Axes, Display, fitted_with


@dataclass(kw_only=True, eq=False, repr=False)
class IndexCurvesDisplay(Display):
    """The indices that vote for their highest or lowest value, from worst (0) to best (1).

    Parameters
    ----------
    scores : DataFrame
        By k, one column per index, turned so that higher is better.
    best_k : int
        Indices that peak here are drawn in blue. The others are grey, and named at their peak.

    Attributes
    ----------
    lines_ : dict of {index: matplotlib Line2D}

    Examples
    --------
    >>> from asdsubtype import ValidityIndexVote
    >>> from asdsubtype.datasets import make_subtypes
    >>> X, _ = make_subtypes(random_state=0)
    >>> model = ValidityIndexVote(n_subsamples=0, random_state=0).fit(X)
    >>> display = IndexCurvesDisplay.from_estimator(model)
    """

    scores: pd.DataFrame
    best_k: int

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: "Axes | None" = None) -> Self:
        """Plot a fitted :class:`~asdsubtype.ValidityIndexVote`, or a Pipeline ending in one."""
        vote = fitted_with(estimator, "directions_", "Fit a ValidityIndexVote.")
        scores = vote.scores_[vote.directions_.index] * vote.directions_
        return cls(scores=scores, best_k=vote.best_k_).plot(ax)

    def _draw(self, ax: Axes) -> None:
        finite = self.scores.where(np.isfinite(self.scores))
        scaled = ((finite - finite.min()) / (finite.max() - finite.min())).dropna(axis=1, how="all")
        peaks, self.lines_ = scaled.idxmax(), {}
        for (name, curve), agrees in zip(scaled.items(), peaks == self.best_k, strict=True):
            (self.lines_[name],) = ax.plot(
                curve, color=COLOURS[0] if agrees else GREY, linewidth=1.2, zorder=2 + agrees
            )
        for k in peaks.unique():
            names = peaks.index[peaks == k]
            text = f"{len(names)} of {len(peaks)}" if k == self.best_k else "\n".join(names)
            colour = COLOURS[0] if k == self.best_k else "black"
            ax.text(k, 1.02, text, ha="center", va="bottom", size=8, color=colour, parse_math=False)
        ax.set(xlabel="Number of clusters, k", ylabel="Scaled index", xticks=scaled.index)
        ax.set(xmargin=0.08, ylim=(-0.03, 1.2), yticks=[0, 0.5, 1])
