"""A consensus matrix as a heatmap."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from asdsubtype._core import Floats, Ints, check_choice
from asdsubtype.plotting._display import Axes, Display, fitted_with


@dataclass(kw_only=True, eq=False, repr=False)
class ConsensusDisplay(Display):
    """How often two participants cluster together. Crisp blocks are stable, but may not be real.

    Parameters
    ----------
    consensus : ndarray of shape (n_samples, n_samples)
    labels : ndarray of shape (n_samples,)
        Clusters from 0. Within each, the most typical members come first.

    Attributes
    ----------
    image_ : matplotlib AxesImage
    order_ : ndarray of shape (n_samples,)
        The participants, from top to bottom.
    """

    consensus: Floats
    labels: Ints

    @classmethod
    def from_estimator(
        cls, estimator: Any, *, k: int | None = None, ax: "Axes | None" = None
    ) -> Self:
        """Plot a fitted :class:`~asdsubtype.ConsensusSubsampler` at `k`, by default its best."""
        fitted = fitted_with(estimator, "consensus_", "Fit a ConsensusSubsampler.")
        k = fitted.best_k_ if k is None else k
        check_choice("k", k, fitted.consensus_)
        return cls(consensus=fitted.consensus_[k], labels=fitted.partitions_[k].to_numpy()).plot(ax)

    def _draw(self, ax: Axes) -> None:
        loyalty = np.nansum(self.consensus, axis=1, where=self.labels == self.labels[:, None])
        self.order_ = np.lexsort((-loyalty, self.labels))
        self.image_ = ax.imshow(
            self.consensus[np.ix_(self.order_, self.order_)], cmap="Blues", vmin=0, vmax=1
        )
        sizes = np.bincount(self.labels)
        for border in sizes.cumsum()[:-1] - 0.5:
            ax.axhline(border, color="black", linewidth=0.6)
            ax.axvline(border, color="black", linewidth=0.6)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_ticks(sizes.cumsum() - sizes / 2 - 0.5, map(str, range(sizes.size)))
        ax.spines[:].set_visible(True)
        ax.set(xlabel=f"Participants, by consensus cluster (k = {sizes.size})")
        ax.figure.colorbar(self.image_, ax=ax, label="Share of subsamples together")
