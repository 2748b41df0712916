"""Subgroups on the features that most tell them apart."""

from dataclasses import dataclass
from typing import Any, Literal, Self

from asdsubtype.plotting._display import Axes, fitted_with
from asdsubtype.plotting._profile import ProfileDisplay


@dataclass(kw_only=True, eq=False, repr=False)
class PercentileRadarDisplay(ProfileDisplay):
    """Each subgroup's median percentile, with its quartiles. It needs polar axes.

    Examples
    --------
    >>> from asdsubtype import RFProximityCommunities
    >>> from asdsubtype.datasets import make_case_control
    >>> X, y, _ = make_case_control(effect=3, random_state=0)
    >>> model = RFProximityCommunities(300, 5, n_permutations=19, random_state=0).fit(X, y)
    >>> display = PercentileRadarDisplay.from_estimator(model)
    """

    kind: Literal["line", "radar"] = "radar"

    @classmethod
    def from_estimator(
        cls, estimator: Any, *, group: Any = None, n_features: int = 8, ax: "Axes | None" = None
    ) -> Self:
        """Plot :meth:`~asdsubtype.RFProximityCommunities.percentiles` for one class."""
        model = fitted_with(estimator, "subgroup_classes_", "Fit RFProximityCommunities.")
        table = model.percentiles(group, n_features=n_features)
        return cls(profiles=table.rename(columns={"median": "mean"})).plot(ax)

    def _draw(self, ax: Any) -> None:
        super()._draw(ax)
        ax.set(ylim=(0, 100), yticks=[25, 50, 75])
