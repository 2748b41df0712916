"""A measure at each number of groups, against what one population gives."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from asdsubtype.plotting._display import GREY, Axes, Display, colour_of


@dataclass(kw_only=True, eq=False, repr=False)
class FitByKDisplay(Display):
    """The variance that k-means explains, beside that in like-correlated Gaussian cohorts.

    Parameters
    ----------
    table : DataFrame
        By k: `observed`, `null_low` and `null_high`.

    Attributes
    ----------
    line_ : matplotlib Line2D

    Examples
    --------
    >>> from asdsubtype import find_subtypes
    >>> from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort
    >>> data = make_achievement_cohort(random_state=0)
    >>> study = find_subtypes(data, ACHIEVEMENT_SCORES, "group", "autism", random_state=0)
    >>> display = FitByKDisplay.from_study(study)
    """

    table: pd.DataFrame

    @classmethod
    def from_study(cls, study: Any, *, ax: "Axes | None" = None) -> Self:
        """Plot the result of :func:`~asdsubtype.find_subtypes`."""
        return cls(table=study.robustness.fit_by_k).plot(ax)

    def _draw(self, ax: Axes) -> None:
        table, k = self.table, self.table.index.tolist()
        ax.fill_between(
            k,
            table["null_low"],
            table["null_high"],
            color=GREY,
            alpha=0.5,
            lw=0,
            label="One population",
        )
        (self.line_,) = ax.plot(k, table["observed"], "o-", color=colour_of(0), label="This cohort")
        ax.set(xticks=k, xlabel="Number of groups", ylabel="Share of variance explained")
        ax.legend(frameon=False, loc="lower right")
