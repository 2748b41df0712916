"""One term of a trial model: its mean in each pool, and its value for each participant."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from asdsubtype._core import find_column
from asdsubtype.plotting._display import GREY, Axes, Display, colour_of, draw_intervals, fitted_with

UNITS = {"bernoulli": "logit", "lognormal": "log units", "gaussian": "units of y"}
GRID_ROW_HEIGHT = 0.06


def pool_names(model: Any) -> list[str]:
    """Name a trial model's pools for a plot."""
    return (
        ["Everyone"]
        if model.split_by is None
        else [f"{model.split_by} = {p}" for p in model.pools_]
    )


def _model_and_term(estimator: Any, term: str) -> tuple[Any, str, str]:
    model = fitted_with(estimator, "posterior_", "Fit HierarchicalTrialModel.")
    term = find_column(model.terms_, term)
    return model, term, f"{term} ({UNITS[model.family]})"


@dataclass(kw_only=True, eq=False, repr=False)
class PopulationDisplay(Display):
    """Each pool's mean of one term, with 80% and 95% intervals.

    Parameters
    ----------
    intervals : DataFrame
        By pool.
    label : str

    Attributes
    ----------
    means_ : matplotlib Line2D

    Examples
    --------
    >>> from asdsubtype import HierarchicalTrialModel
    >>> from asdsubtype.datasets import make_transitive_inference
    >>> trials = make_transitive_inference(random_state=0)
    >>> model = HierarchicalTrialModel("t", family="lognormal", random_state=0).fit(trials, "rt")
    >>> display = PopulationDisplay.from_estimator(model, "t")
    """

    intervals: pd.DataFrame
    label: str

    @classmethod
    def from_estimator(
        cls, estimator: Any, term: str = "Intercept", *, ax: "Axes | None" = None
    ) -> Self:
        """Plot a fitted :class:`~asdsubtype.HierarchicalTrialModel`."""
        model, term, label = _model_and_term(estimator, term)
        rows = model.summary().loc["population_mean"].xs(term, level="term")
        return cls(intervals=rows.set_axis(pool_names(model)), label=label).plot(ax)

    def _draw(self, ax: Axes) -> None:
        places = range(len(self.intervals))
        self.means_ = draw_intervals(ax, places, self.intervals, [colour_of(p) for p in places])
        if self.intervals["low_95"].min() < 0 < self.intervals["high_95"].max():
            ax.axhline(0, color=GREY, linestyle="--", linewidth=1, zorder=0)
        ax.set_xticks(places, self.intervals.index, parse_math=False)
        ax.set_xlim(-0.5, len(places) - 0.5)
        ax.set_ylabel(self.label, parse_math=False)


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
        model, term, label = _model_and_term(estimator, term)
        rows, flags = (
            model.participant_summary().xs(term, level="term"),
            model.participants_.iloc[:, 2:],
        )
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
