"""Plots of fitted estimators. Each draws on the axes it is given, and keeps its artists."""

from asdsubtype.plotting._consensus import ConsensusDisplay
from asdsubtype.plotting._dendrogram import DendrogramDisplay
from asdsubtype.plotting._display import Display
from asdsubtype.plotting._dominance import DominanceDisplay
from asdsubtype.plotting._gap_curve import GapCurveDisplay
from asdsubtype.plotting._index_curves import IndexCurvesDisplay
from asdsubtype.plotting._membership_flow import MembershipFlowDisplay
from asdsubtype.plotting._profile import ProfileDisplay
from asdsubtype.plotting._separation import SeparationDisplay
from asdsubtype.plotting._votes import VotesDisplay

__all__ = [
    "ConsensusDisplay",
    "DendrogramDisplay",
    "Display",
    "DominanceDisplay",
    "GapCurveDisplay",
    "IndexCurvesDisplay",
    "MembershipFlowDisplay",
    "ProfileDisplay",
    "SeparationDisplay",
    "VotesDisplay",
]
