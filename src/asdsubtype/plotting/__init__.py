"""Plots of fitted estimators. Each draws on the axes it is given, and keeps its artists."""

from asdsubtype.plotting._centiles import CentileDisplay
from asdsubtype.plotting._clause_box import ClauseBoxDisplay
from asdsubtype.plotting._community_graph import CommunityGraphDisplay
from asdsubtype.plotting._connectivity import ConnectivityDisplay
from asdsubtype.plotting._consensus import ConsensusDisplay
from asdsubtype.plotting._dendrogram import DendrogramDisplay
from asdsubtype.plotting._display import Display
from asdsubtype.plotting._dominance import DominanceDisplay
from asdsubtype.plotting._enrichment import EnrichmentDisplay
from asdsubtype.plotting._feature_frequency import FeatureFrequencyDisplay
from asdsubtype.plotting._fit_by_k import FitByKDisplay
from asdsubtype.plotting._gap_curve import GapCurveDisplay
from asdsubtype.plotting._index_curves import IndexCurvesDisplay
from asdsubtype.plotting._membership_flow import MembershipFlowDisplay
from asdsubtype.plotting._model_weights import ModelWeightsDisplay
from asdsubtype.plotting._null import NullDisplay
from asdsubtype.plotting._participant import ParticipantDisplay
from asdsubtype.plotting._percentile_radar import PercentileRadarDisplay
from asdsubtype.plotting._population import PopulationDisplay
from asdsubtype.plotting._ppv_coverage import PpvCoverageDisplay
from asdsubtype.plotting._profile import ProfileDisplay
from asdsubtype.plotting._proximity import ProximityDisplay
from asdsubtype.plotting._qq import QQDisplay
from asdsubtype.plotting._separation import SeparationDisplay
from asdsubtype.plotting._site_calibration import SiteCalibrationDisplay
from asdsubtype.plotting._subgroup_accuracy import SubgroupAccuracyDisplay
from asdsubtype.plotting._subtype_deviations import SubtypeDeviationDisplay
from asdsubtype.plotting._trial_curves import TrialCurveDisplay
from asdsubtype.plotting._votes import VotesDisplay

__all__ = [
    "CentileDisplay",
    "ClauseBoxDisplay",
    "CommunityGraphDisplay",
    "ConnectivityDisplay",
    "ConsensusDisplay",
    "DendrogramDisplay",
    "Display",
    "DominanceDisplay",
    "EnrichmentDisplay",
    "FeatureFrequencyDisplay",
    "FitByKDisplay",
    "GapCurveDisplay",
    "IndexCurvesDisplay",
    "MembershipFlowDisplay",
    "ModelWeightsDisplay",
    "NullDisplay",
    "ParticipantDisplay",
    "PercentileRadarDisplay",
    "PopulationDisplay",
    "PpvCoverageDisplay",
    "ProfileDisplay",
    "ProximityDisplay",
    "QQDisplay",
    "SeparationDisplay",
    "SiteCalibrationDisplay",
    "SubgroupAccuracyDisplay",
    "SubtypeDeviationDisplay",
    "TrialCurveDisplay",
    "VotesDisplay",
]
