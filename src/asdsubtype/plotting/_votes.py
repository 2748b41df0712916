"""The vote of the validity indices."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from asdsubtype.plotting._display import COLOURS, Axes, Display, fitted_with


@dataclass(kw_only=True, eq=False, repr=False)
class VotesDisplay(Display):
    """One named block for each index, stacked over the k that it votes for.

    Parameters
    ----------
    choices : Series
        By index, its k; missing if it abstains.
    ks : sequence of int
        The k that could be voted for.

    Attributes
    ----------
    bars_ : matplotlib BarContainer

    Examples
    --------
    >>> from asdsubtype import ValidityIndexVote
    >>> from asdsubtype.datasets import make_subtypes
    >>> X, _ = make_subtypes(random_state=0)
    >>> model = ValidityIndexVote(n_subsamples=0, random_state=0).fit(X)
    >>> display = VotesDisplay.from_estimator(model)
    """

    choices: pd.Series
    ks: pd.Index

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: "Axes | None" = None) -> Self:
        """Plot a fitted :class:`~asdsubtype.ValidityIndexVote`, or a Pipeline ending in one."""
        vote = fitted_with(estimator, "choices_", "Fit a ValidityIndexVote.")
        return cls(choices=vote.choices_, ks=vote.votes_.index).plot(ax)

    def _draw(self, ax: Axes) -> None:
        cast = self.choices.dropna().astype(int)
        below = cast.groupby(cast).cumcount()
        self.bars_ = ax.bar(
            cast, 1, 0.92, below, color=COLOURS[0], alpha=0.3, edgecolor="white", linewidth=0.5
        )
        ax.bar_label(self.bars_, cast.index, label_type="center", size=7, parse_math=False)
        ax.locator_params(axis="y", integer=True)
        ax.set(
            xlabel="Number of clusters, k",
            xticks=self.ks,
            xlim=(self.ks[0] - 0.6, self.ks[-1] + 0.6),
        )
        ax.set(ylabel=f"Votes ({len(self.choices) - len(cast)} of {len(self.choices)} abstain)")
