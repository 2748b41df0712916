"""A forest's proximity matrix as a heatmap."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from asdsubtype._core import Floats, Ints
from asdsubtype.plotting._blocks import draw_blocks
from asdsubtype.plotting._display import Axes, Display, fitted_with


@dataclass(kw_only=True, eq=False, repr=False)
class ProximityDisplay(Display):
    """Proximities, sorted by subgroup. The strongest 2% share the darkest colour.

    Parameters
    ----------
    proximity : ndarray of shape (n_samples, n_samples)
    labels : ndarray of shape (n_samples,)

    Attributes
    ----------
    image_ : matplotlib AxesImage
    order_ : ndarray of shape (n_samples,)
        The participants, from top to bottom.

    Examples
    --------
    >>> from asdsubtype import RFProximityCommunities
    >>> from asdsubtype.datasets import make_case_control
    >>> X, y, _ = make_case_control(effect=3, random_state=0)
    >>> model = RFProximityCommunities(300, 5, n_permutations=19, random_state=0).fit(X, y)
    >>> display = ProximityDisplay.from_estimator(model)
    """

    proximity: Floats
    labels: Ints

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: "Axes | None" = None) -> Self:
        """Plot a fitted :class:`~asdsubtype.RFProximityCommunities`, of up to 5,000 rows."""
        model = fitted_with(estimator, "subgroup_classes_", "Fit RFProximityCommunities.")
        if not isinstance(proximity := model.proximity_, np.ndarray):
            raise ValueError("There are too many participants to draw. Plot a fit to a sample.")
        return cls(proximity=proximity, labels=model.labels_).plot(ax)

    def _draw(self, ax: Axes) -> None:
        darkest = float(np.quantile(self.proximity[self.proximity > 0], 0.98))
        self.order_, self.image_ = draw_blocks(
            ax, self.proximity, self.labels, darkest, "Proximity"
        )
        ax.set(xlabel="Participants, by subgroup")
