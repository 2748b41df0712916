"""Random forests, their proximities, and the communities in those (Feczko et al., 2018)."""

from asdsubtype.forest._estimators import ProximityForestClassifier, ProximityForestRegressor
from asdsubtype.forest._filter import MissingnessFilter
from asdsubtype.forest._imputer import ForestImputer
from asdsubtype.forest.communities._estimator import RFProximityCommunities

__all__ = [
    "ForestImputer",
    "MissingnessFilter",
    "ProximityForestClassifier",
    "ProximityForestRegressor",
    "RFProximityCommunities",
]
