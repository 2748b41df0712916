"""Pictures of the results that are particular to one subtyper."""

from typing import Any

from asdsubtype import plotting
from asdsubtype.study.reporting._report import Block, Picture

# The result that a subtyper may have, how to draw it, and how to read the drawing.
METHOD_PLOTS: dict[str, tuple[Any, str]] = {
    "curve_": (
        plotting.GapCurveDisplay,
        "The gap statistic: how much tighter the clusters are than those of uniform data.",
    ),
    "votes_": (
        plotting.VotesDisplay,
        "The votes of validity indices, which are not independent and cannot vote for one group.",
    ),
    "dominance_": (
        plotting.DominanceDisplay,
        "The number of clusters that subsamples select. This is stability, not evidence.",
    ),
    "consensus_": (
        plotting.ConsensusDisplay,
        "How often two participants cluster together. A cut through one population can be stable.",
    ),
    "linkage_": (plotting.DendrogramDisplay, "The tree. One population has branches too."),
    "covariates_": (plotting.SubtypeDeviationDisplay, "Each group's mean deviation."),
}


def method_pictures(subtyper: Any) -> list[Block]:
    """Draw whatever a subtyper has of its own."""
    pictures: list[Block] = [
        Picture.of(display.from_estimator, caption, subtyper)
        for attribute, (display, caption) in METHOD_PLOTS.items()
        if getattr(subtyper, attribute, None) is not None
    ]
    if subtyper.partitions_.shape[1] > 1:
        caption = "How participants move between clusters as their number grows."
        pictures.append(
            Picture.of(plotting.MembershipFlowDisplay.from_estimator, caption, subtyper)
        )
    return pictures
