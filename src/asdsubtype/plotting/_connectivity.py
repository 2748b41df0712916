"""Each group's mean connectivity in some pairs of networks."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from asdsubtype._core import check_count
from asdsubtype.plotting._display import (
    MARKERS,
    Axes,
    Display,
    fitted_with,
    legend_beside,
    style_of,
)

# More letters than this do not fit side by side.
MAX_LETTERS = 45


@dataclass(kw_only=True, eq=False, repr=False)
class ConnectivityDisplay(Display):
    """Marginal means with 95% intervals. Pairs chosen for their hits overstate the differences.

    Parameters
    ----------
    means : DataFrame
        Some rows of a :class:`~asdsubtype.NetworkEnrichment`'s `means_`.

    Attributes
    ----------
    errorbars_ : dict of {group: matplotlib ErrorbarContainer}

    Examples
    --------
    >>> from asdsubtype import NetworkEnrichment
    >>> from asdsubtype.datasets import make_connectomes
    >>> groups = [0, 1] * 20
    >>> X, networks = make_connectomes(groups, random_state=0)
    >>> model = NetworkEnrichment(networks, 999, random_state=0).fit(X, groups)
    >>> display = ConnectivityDisplay.from_estimator(model)
    """

    means: pd.DataFrame

    @classmethod
    def from_estimator(cls, estimator: Any, *, n_pairs: int = 5, ax: "Axes | None" = None) -> Self:
        """Plot the most enriched pairs of a fitted :class:`~asdsubtype.NetworkEnrichment`."""
        model = fitted_with(estimator, "means_", "Fit NetworkEnrichment.")
        check_count("n_pairs", n_pairs, 1)
        pairs = model.summary()[["network_a", "network_b"]].head(n_pairs).to_numpy()
        groups = model.means_.index.unique("group")
        return cls(means=model.means_.loc[[(g, a, b) for g in groups for a, b in pairs]]).plot(ax)

    def _draw(self, ax: Axes) -> None:
        groups = self.means.index.unique("group")
        pairs = self.means.droplevel("group").index.unique()
        self.errorbars_ = {}
        for position, group in enumerate(groups):
            rows, (colour, label) = self.means.xs(group).reindex(pairs), style_of(group, position)
            self.errorbars_[group] = ax.errorbar(
                np.arange(len(pairs)) + 0.6 * ((position + 0.5) / len(groups) - 0.5),
                rows["mean"],
                rows["high"] - rows["mean"],
                fmt=MARKERS[position % len(MARKERS)],
                color=colour,
                label=label,
            )
        is_crowded = (
            len(pairs) * max(len(str(name)) for pair in pairs for name in pair) > MAX_LETTERS
        )
        slant: Any = (
            {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
        )
        ax.set_xticks(range(len(pairs)), [f"{a}\n{b}" for a, b in pairs], parse_math=False, **slant)
        ax.set(ylabel="Mean connectivity")
        legend_beside(ax)
