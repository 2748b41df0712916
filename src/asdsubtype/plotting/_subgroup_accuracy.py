"""How well each subgroup's members are predicted."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from asdsubtype._core import Ints
from asdsubtype.plotting._display import Axes, Display, colour_of, fitted_with


@dataclass(kw_only=True, eq=False, repr=False)
class SubgroupAccuracyDisplay(Display):
    """Each participant's accuracy or error when held out, and each subgroup's mean.

    Parameters
    ----------
    accuracy : Series
    labels : ndarray of shape (n_samples,)
    classes : Series
        Each subgroup's class.

    Attributes
    ----------
    bars_ : matplotlib BarContainer

    Examples
    --------
    >>> from asdsubtype import RFProximityCommunities
    >>> from asdsubtype.datasets import make_case_control
    >>> X, y, _ = make_case_control(effect=3, random_state=0)
    >>> model = RFProximityCommunities(300, 5, n_permutations=19, random_state=0).fit(X, y)
    >>> display = SubgroupAccuracyDisplay.from_estimator(model)
    """

    accuracy: pd.Series
    labels: Ints
    classes: pd.Series

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: "Axes | None" = None) -> Self:
        """Plot a fitted :class:`~asdsubtype.RFProximityCommunities`."""
        model = fitted_with(estimator, "subject_accuracy_", "Fit RFProximityCommunities.")
        return cls(
            accuracy=model.subject_accuracy_, labels=model.labels_, classes=model.subgroup_classes_
        ).plot(ax)

    def _draw(self, ax: Axes) -> None:
        subgroups = self.classes.index
        means = self.accuracy.groupby(self.labels).mean()[subgroups]
        self.bars_ = ax.bar(subgroups, means, color=[colour_of(s) for s in subgroups], alpha=0.35)
        for subgroup in subgroups:
            values = self.accuracy[self.labels == subgroup]
            ax.scatter(
                subgroup + np.linspace(-0.3, 0.3, len(values)),
                values,
                s=10,
                color=colour_of(subgroup),
            )
        ax.set_xticks(
            subgroups, [f"{s}\n{name}" for s, name in self.classes.items()], parse_math=False
        )
        measure = str(self.accuracy.name).replace("_", " ").capitalize()
        ax.set(xlabel="Subgroup", ylabel=f"{measure} when held out")
