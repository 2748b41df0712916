"""Plots of fitted estimators. Each draws on the axes it is given, and keeps its artists."""

from asdsubtype.plotting._consensus import ConsensusDisplay
from asdsubtype.plotting._dendrogram import DendrogramDisplay
from asdsubtype.plotting._display import Display
from asdsubtype.plotting._dominance import DominanceDisplay
from asdsubtype.plotting._gap_curve import GapCurveDisplay
from asdsubtype.plotting._separation import SeparationDisplay

__all__ = [
    "ConsensusDisplay",
    "DendrogramDisplay",
    "Display",
    "DominanceDisplay",
    "GapCurveDisplay",
    "SeparationDisplay",
]
