"""The mean scores of subtypes, as lines or as a radar."""

from dataclasses import dataclass
from textwrap import fill
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from asdsubtype._core import check_choice
from asdsubtype.plotting._display import MARKERS, Axes, Display, legend_beside, style_of

# More names than this do not fit side by side.
MAX_LEVEL_LETTERS = 50


@dataclass(kw_only=True, eq=False, repr=False)
class ProfileDisplay(Display):
    """Each group's mean on each score, with its interval. Scores share one axis, and so one unit.

    Parameters
    ----------
    profiles : DataFrame
        As :meth:`~asdsubtype.profiling.SubtypeProfiler.profiles` gives it.
    kind : {"line", "radar"}, default="line"
        A radar needs polar axes.
    statistic : {"mean", "effect_size"}, default="mean"
        Effect sizes suit scores in different units.

    Attributes
    ----------
    lines_ : dict of {group: matplotlib Line2D}

    Examples
    --------
    >>> from asdsubtype import find_subtypes
    >>> from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort
    >>> data = make_achievement_cohort(random_state=0)
    >>> study = find_subtypes(data, ACHIEVEMENT_SCORES, "group", "autism", random_state=0)
    >>> display = ProfileDisplay.from_profiles(study.profiler.profiles())
    """

    profiles: pd.DataFrame
    kind: Literal["line", "radar"] = "line"
    statistic: Literal["mean", "effect_size"] = "mean"

    @classmethod
    def from_profiles(
        cls,
        profiles: pd.DataFrame,
        *,
        kind: Literal["line", "radar"] = "line",
        statistic: Literal["mean", "effect_size"] = "mean",
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot a table of profiles."""
        check_choice("kind", kind, ["line", "radar"])
        check_choice("statistic", statistic, ["mean", "effect_size"])
        return cls(profiles=profiles, kind=kind, statistic=statistic).plot(ax)

    def _projection(self) -> str:
        return "polar" if self.kind == "radar" else "rectilinear"

    def _draw(self, ax: Any) -> None:
        scores, is_radar = self.profiles.index.unique("score"), self.kind == "radar"
        steps = np.arange(len(scores) + is_radar)  # a radar returns to its first score
        places = steps * (2 * np.pi / len(scores) if is_radar else 1)
        prefix = "" if self.statistic == "mean" else "effect_"
        self.lines_ = {}
        for position, group in enumerate(self.profiles.index.unique("group")):
            rows = self.profiles.xs(group).reindex(scores).iloc[steps % len(scores)]
            if rows[self.statistic].isna().all():
                continue
            colour, label = style_of(group, position)
            ax.fill_between(
                places,
                rows[f"{prefix}low"],
                rows[f"{prefix}high"],
                color=colour,
                alpha=0.18,
                linewidth=0,
            )
            (self.lines_[group],) = ax.plot(
                places,
                rows[self.statistic],
                "--" if group == "controls" else "-",
                marker=MARKERS[position % len(MARKERS)],
                color=colour,
                label=f"{label} (n = {rows['n'].max():.0f})",
            )
        names = [fill(str(score).replace("_", " "), 12, break_long_words=False) for score in scores]
        ax.set_xticks(places[: len(scores)], names, parse_math=False)
        if is_radar:
            low, high = ax.dataLim.intervaly
            ax.set(
                ylim=(low - (high - low) / 3, high + (high - low) / 20),
                theta_offset=np.pi / 2,
                theta_direction=-1,
            )
            ax.set_rlabel_position(180 / len(scores))
            ax.set_yticks([tick for tick in ax.get_yticks()[::2] if low <= tick <= high])
            for name, angle in zip(ax.get_xticklabels(), places, strict=False):
                name.set_ha(["center", "left", "right"][int(np.sign(np.sin(angle).round(6)))])
        else:
            ax.set_ylabel("Mean" if self.statistic == "mean" else "Hedges's g")
            widest = max(len(line) for name in names for line in name.split("\n"))
            if widest * len(scores) > MAX_LEVEL_LETTERS:
                ax.set_xticklabels(
                    [name.replace("\n", " ") for name in names],
                    rotation=40,
                    ha="right",
                    rotation_mode="anchor",
                    fontsize="small",
                    parse_math=False,
                )
        if self.lines_ and is_radar:
            ax.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=3)
        elif self.lines_:
            legend_beside(ax)
