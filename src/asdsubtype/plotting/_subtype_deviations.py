"""Each subtype's mean map."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from asdsubtype.normative import parcels_in_order
from asdsubtype.plotting._display import Axes, Display, fitted_with

MAX_NAMED = 80
POINTS_PER_INCH_OF_AXES = 55  # of 72: the rest parts the names


@dataclass(kw_only=True, eq=False, repr=False)
class SubtypeDeviationDisplay(Display):
    """The mean deviation of each subtype on each response or parcel, as a heat map.

    To see it on a cortical surface, save a row of `centers_` with :func:`~asdsubtype.write_map`.

    Parameters
    ----------
    means : DataFrame of shape (n_groups, n_responses)
    sizes : Series

    Attributes
    ----------
    image_ : matplotlib AxesImage

    Examples
    --------
    >>> from asdsubtype import SpectralSubtypes
    >>> from asdsubtype.datasets import make_subtypes
    >>> X, _ = make_subtypes(random_state=0)
    >>> model = SpectralSubtypes(random_state=0).fit(X)
    >>> display = SubtypeDeviationDisplay.from_estimator(model)
    """

    means: pd.DataFrame
    sizes: pd.Series

    @classmethod
    def from_estimator(
        cls, estimator: Any, *, parcels: Any = None, ax: "Axes | None" = None
    ) -> Self:
        """Plot a subtyper of z-scores, by response or averaged within `parcels`."""
        model = fitted_with(estimator, "centers_", "Fit a subtyper, such as SpectralSubtypes.")
        means = model.centers_
        if parcels is not None:
            means = means.T.groupby(parcels_in_order(parcels, means.columns).to_numpy()).mean().T
        return cls(means=means, sizes=pd.Series(model.labels_).value_counts()).plot(ax)

    def _inches(self) -> tuple[float, float]:
        n_named = self.means.shape[1] * (self.means.shape[1] <= MAX_NAMED)
        return (3 + n_named / 8, 5) if n_named > 24 else super()._inches()

    def _draw(self, ax: Axes) -> None:
        reach, names = np.nanmax(np.abs(self.means)), self.means.columns
        self.image_ = ax.imshow(
            self.means, "RdBu_r", aspect="auto", vmin=-reach, vmax=reach, interpolation="nearest"
        )
        ax.figure.colorbar(self.image_, ax=ax, label="Mean z")
        groups = [f"Group {group} (n = {self.sizes[group]})" for group in self.means.index]
        ax.set_yticks(range(len(groups)), groups)
        if len(names) > MAX_NAMED:
            ax.set_xlabel("Response")
        else:
            size = min(9, POINTS_PER_INCH_OF_AXES * ax.bbox.width / ax.figure.dpi / len(names))
            ax.set_xticks(range(len(names)), names, rotation=90, size=size, parse_math=False)
