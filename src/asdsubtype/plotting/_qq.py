"""Deviations against the standard normal distribution."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from asdsubtype._core import check_aligned, encode_labels
from asdsubtype.normative import as_deviations
from asdsubtype.plotting._display import (
    COLOURS,
    GREY,
    Axes,
    Display,
    as_text,
    colour_of,
    legend_beside,
)

# An even sample of the responses shows their shape as well as all of them do.
MAX_VALUES, N_POINTS = 2_000_000, 101


@dataclass(kw_only=True, eq=False, repr=False)
class QQDisplay(Display):
    """Quantiles of z against those of a standard normal. Calibrated norms follow the diagonal.

    Parameters
    ----------
    quantiles : dict of {site: Series}
        The observed quantiles, indexed by the expected ones.

    Attributes
    ----------
    lines_ : dict of {site: matplotlib Line2D}

    Examples
    --------
    >>> from asdsubtype import NormativeDeviation
    >>> from asdsubtype.datasets import make_cortical_maps
    >>> X, _, _ = make_cortical_maps(side=6, random_state=0)
    >>> model = NormativeDeviation(["age", "sex"], site="site").fit(X)
    >>> display = QQDisplay.from_deviations(model.fit_transform(X))
    """

    quantiles: dict[Any, pd.Series]

    @classmethod
    def from_deviations(cls, z: Any, *, sites: Any = None, ax: "Axes | None" = None) -> Self:
        """Plot the leave-one-out or held-out z of controls, pooled over responses, by site."""
        maps = as_deviations(z.to_frame() if isinstance(z, pd.Series) else z)
        step = 1 + maps.table.size // MAX_VALUES
        values = maps.table.iloc[:, maps.response_places[::step]].to_numpy(float)
        codes, names = np.zeros(len(values), int), pd.Index([""])
        if sites is not None:
            check_aligned(z, sites, "sites")
            codes, names = encode_labels(sites, "sites")
        quantiles = {}
        for code, name in enumerate(names):
            own = values[codes == code]
            if (own := np.sort(own[~np.isnan(own)])).size:
                reach = ndtri(1 - 0.5 / own.size)
                places = np.unique(
                    (ndtr(np.linspace(-reach, reach, N_POINTS)) * own.size).astype(int)
                )
                quantiles[name] = pd.Series(own[places], ndtri((places + 0.5) / own.size))
        return cls(quantiles=quantiles).plot(ax)

    def _draw(self, ax: Axes) -> None:
        ax.axline((0, 0), slope=1, color=GREY, linestyle="--")
        is_few, self.lines_ = len(self.quantiles) <= len(COLOURS), {}
        for position, (site, curve) in enumerate(self.quantiles.items()):
            (self.lines_[site],) = ax.plot(
                curve,
                color=colour_of(position * is_few),
                alpha=1 if is_few else 0.4,
                linewidth=1.2,
                label=as_text(str(site)),
            )
        ax.set(xlabel="Expected z", ylabel="Observed z")
        if is_few and len(self.quantiles) > 1:
            legend_beside(ax, title="Site")
