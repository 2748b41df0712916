"""What a fitted normative model or map subtyper is made of, for those who save one."""

from asdsubtype.normative._chart import Chart
from asdsubtype.normative.maps._layout import Layout
from asdsubtype.normative.regression._covariance import LowRank
from asdsubtype.normative.regression._design import Coding, Spline
from asdsubtype.normative.regression._grid import GridFit
from asdsubtype.normative.regression._norm import Norm
from asdsubtype.normative.regression._sites import SiteEffects
from asdsubtype.normative.regression._warp import Reshaping, Warp
from asdsubtype.normative.regression._weighted import WeightedFit
from asdsubtype.normative.subtypes._map_space import MapSpace

FITTED_PARTS = (
    Chart,
    Coding,
    GridFit,
    Layout,
    LowRank,
    MapSpace,
    Norm,
    Reshaping,
    SiteEffects,
    Spline,
    Warp,
    WeightedFit,
)
