"""One term of a trial model: its value for each participant."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from asdsubtype.plotting._display import Axes, Display, colour_of, draw_intervals
from asdsubtype.plotting._trial_names import model_and_term, pool_names

GRID_ROW_HEIGHT = 0.06


@dataclass(kw_only=True, eq=False, repr=False)
class ParticipantDisplay(Display):
    """Each participant's estimate of one term, with 80% and 95% intervals, over their diagnoses.

    Parameters
    ----------
    intervals : DataFrame
        By participant, from left to right.
    diagnoses : DataFrame of bool
        In the same order.
    pools : ndarray of int
    label : str

    Attributes
    ----------
    means_ : matplotlib Line2D
    grid_ : matplotlib Axes or None

    Examples
    --------
    >>> from asdsubtype import HierarchicalTrialModel
    >>> from asdsubtype.datasets import make_transitive_inference
    >>> trials = make_transitive_inference(random_state=0)
    >>> model = HierarchicalTrialModel("t", family="lognormal", random_state=0).fit(trials, "rt")
    >>> display = ParticipantDisplay.from_estimator(model)
    """

    intervals: pd.DataFrame
    diagnoses: pd.DataFrame
    pools: np.ndarray
    label: str

    @classmethod
    def from_estimator(
        cls, estimator: Any, term: str = "Intercept", *, ax: "Axes | None" = None
    ) -> Self:
        """Plot a fitted :class:`~asdsubtype.HierarchicalTrialModel`, by pool and then diagnoses."""
        model, term, label = model_and_term(estimator, term)
        rows = model.participant_summary().xs(term, level="term")
        flags = model.participants_.iloc[:, 2:]
        pools = model.pools_.get_indexer(model.participants_["pool"])
        order = np.lexsort((rows["mean"], *flags.to_numpy().T[::-1], pools))
        if model.split_by is not None:
            members = {name: pools == g for g, name in enumerate(pool_names(model))}
            flags = pd.DataFrame(members, flags.index).join(flags)
        return cls(
            intervals=rows.iloc[order], diagnoses=flags.iloc[order], pools=pools[order], label=label
        ).plot(ax)

    def _draw(self, ax: Axes) -> None:
        places, names = range(len(self.intervals)), self.diagnoses.columns
        self.means_ = draw_intervals(ax, places, self.intervals, [colour_of(p) for p in self.pools])
        ax.set(xticks=[], xlim=(-0.5, len(places) - 0.5))
        ax.set_ylabel(self.label, parse_math=False)
        self.grid_, height = None, GRID_ROW_HEIGHT * len(names)
        if len(names):
            self.grid_ = ax.inset_axes((0, -height - 0.02, 1, height))
            self.grid_.pcolormesh(
                self.diagnoses.T,
                cmap="Greys",
                vmin=-0.1,
                vmax=1.4,
                edgecolors="w",
                lw=20 / len(places),
            )
            self.grid_.set_yticks(
                np.arange(len(names)) + 0.5, names, size="small", parse_math=False
            )
            self.grid_.set(xticks=[], ylim=(len(names), 0), frame_on=False)
        (self.grid_ or ax).set_xlabel("Participants")
