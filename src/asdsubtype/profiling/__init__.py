"""Describe and explain subtypes, with labels from anywhere."""

from asdsubtype.profiling._describe import composite_scores
from asdsubtype.profiling._matching import MatchedControls, match_controls
from asdsubtype.profiling._predictors import predictor_stability
from asdsubtype.profiling._profiler import SubtypeProfiler
from asdsubtype.profiling._regression import multiple_regression

__all__ = [
    "MatchedControls",
    "SubtypeProfiler",
    "composite_scores",
    "match_controls",
    "multiple_regression",
    "predictor_stability",
]
