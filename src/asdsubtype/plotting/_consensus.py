"""A consensus matrix as a heatmap."""

from dataclasses import dataclass
from typing import Any, Self

from asdsubtype._core import Floats, Ints, check_choice
from asdsubtype.plotting._blocks import draw_blocks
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

    Examples
    --------
    >>> from asdsubtype import ConsensusSubsampler
    >>> from asdsubtype.datasets import make_subtypes
    >>> X, _ = make_subtypes(random_state=0)
    >>> model = ConsensusSubsampler(n_subsamples=200, random_state=0).fit(X)
    >>> display = ConsensusDisplay.from_estimator(model)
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
        name = "Share of subsamples together"
        self.order_, self.image_ = draw_blocks(ax, self.consensus, self.labels, 1, name)
        ax.set(xlabel=f"Participants, by consensus cluster (k = {self.labels.max() + 1})")
