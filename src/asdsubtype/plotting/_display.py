"""What all plots share."""

from abc import ABC, abstractmethod
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from sklearn.utils.validation import check_is_fitted

from asdsubtype._core import final_step, steps_of

if TYPE_CHECKING:
    import matplotlib.axes

Axes: TypeAlias = "matplotlib.axes.Axes"

# Okabe and Ito's colours, which stay distinct to colour-blind readers.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
GREY = "#9AA0A6"
MARKERS = "os^Dv<>P"


class Display(ABC):
    """Holds the results that a plot shows, and draws them.

    Attributes
    ----------
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure
    """

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw on `ax`, or in a new figure."""
        projection = self._projection()
        if ax is None:
            import matplotlib.pyplot as plt  # half a second that fitting should not pay

            ax = plt.figure(figsize=self._inches(), layout="constrained").add_subplot(
                projection=projection
            )
        if ax.name != projection:
            raise ValueError(f"This plot needs axes made with projection={projection!r}.")
        if projection == "rectilinear":
            ax.spines[["top", "right"]].set_visible(False)
        self._draw(ax)
        self.ax_, self.figure_ = ax, ax.figure
        return self

    def _inches(self) -> tuple[float, float]:
        return 6, 3.8

    def _projection(self) -> str:
        return "rectilinear"

    @abstractmethod
    def _draw(self, ax: Axes) -> None: ...


def colour_of(group: int) -> str:
    """Give a group the same colour in every plot, and -1 grey."""
    return GREY if group < 0 else COLOURS[group % len(COLOURS)]


def style_of(group: Any, position: int) -> tuple[str, str]:
    """Give the colour and legend entry of a numbered or named group."""
    if isinstance(group, Integral):
        return colour_of(int(group)), f"Group {group}"
    return GREY if group == "controls" else colour_of(position), as_text(str(group))


def draw_intervals(ax: Axes, places: Any, table: Any, colour: Any) -> Any:
    """Draw means on thick 80% and thin 95% intervals, and give the line that holds the means."""
    for level, width in ((95, 1), (80, 3.5)):
        ax.vlines(places, table[f"low_{level}"], table[f"high_{level}"], colour, linewidth=width)
    return ax.plot(places, table["mean"], "o", color="white", markeredgecolor="k", markersize=4)[0]


def as_text(name: str) -> str:
    """Keep a legend from reading a user's name as mathematics."""
    return name.replace("$", r"\$")


def legend_beside(ax: Axes, **options: Any) -> None:
    """Put the legend to the right of the axes, where it hides nothing."""
    ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1), **options)


def legend_of_groups(ax: Axes, groups: Any) -> None:
    """Name the colours of the groups from 0, beside the axes."""
    for group in sorted(set(groups) - {-1}):
        ax.fill([], [], color=colour_of(group), label=f"Group {group}")
        legend_beside(ax)


def fitted_with(estimator: Any, attribute: str, remedy: str) -> Any:
    """Give the estimator, or the step of a Pipeline or Study, that has `attribute`."""
    estimator = estimator if hasattr(estimator, "fit") else getattr(estimator, "model", estimator)
    steps = [step for step in steps_of(estimator) if hasattr(step, attribute)]
    fitted = steps[-1] if steps else final_step(estimator)
    check_is_fitted(fitted)
    if getattr(fitted, attribute, None) is None:
        raise ValueError(f"This {type(fitted).__name__} has no {attribute} to plot. {remedy}")
    return fitted
