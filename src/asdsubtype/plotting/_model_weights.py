"""The stacking weights of one pool and of each split."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from asdsubtype.plotting._display import GREY, Axes, Display, colour_of


@dataclass(kw_only=True, eq=False, repr=False)
class ModelWeightsDisplay(Display):
    """Each model's stacking weight, and each split's p-value. The model to report is coloured.

    Parameters
    ----------
    table : DataFrame
    split : str or None
        Both as in :class:`~asdsubtype.trials.SplitComparison`.

    Attributes
    ----------
    bars_ : matplotlib BarContainer

    Examples
    --------
    >>> from asdsubtype import HierarchicalTrialModel, compare_splits
    >>> from asdsubtype.datasets import make_transitive_inference
    >>> trials = make_transitive_inference(random_state=0)
    >>> model = HierarchicalTrialModel(diagnoses=["ASD"], family="lognormal", random_state=0)
    >>> comparison = compare_splits(model, trials, "rt", random_state=0)
    >>> display = ModelWeightsDisplay.from_comparison(comparison)
    """

    table: pd.DataFrame
    split: Hashable | None

    @classmethod
    def from_comparison(cls, comparison: Any, *, ax: "Axes | None" = None) -> Self:
        """Plot the result of :func:`~asdsubtype.compare_splits`."""
        return cls(table=comparison.table, split=comparison.split).plot(ax)

    def _draw(self, ax: Axes) -> None:
        names, places = self.table.index, range(len(self.table))
        chosen = names[0] if self.split is None else self.split
        self.bars_ = ax.barh(
            places,
            self.table["weight"],
            color=[colour_of(0) if n == chosen else GREY for n in names],
        )
        ax.bar_label(
            self.bars_, ["", *(f"p = {p:.2g}" for p in self.table["pvalue"].iloc[1:])], padding=4
        )
        ax.set_yticks(
            places, ["One pool", *(f"Split by {name}" for name in names[1:])], parse_math=False
        )
        ax.set(
            xlim=(0, 1.25), xticks=[0, 0.25, 0.5, 0.75, 1], xlabel="Stacking weight (not a test)"
        )
        ax.invert_yaxis()
