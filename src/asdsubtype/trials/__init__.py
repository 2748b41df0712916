"""Hierarchical models of a task's trials, and whether a diagnosis splits those who do it."""

from asdsubtype.trials._bootstrap import bootstrap_means
from asdsubtype.trials._comorbidity import comorbidity_overlap
from asdsubtype.trials._comparison import SplitComparison, compare_splits
from asdsubtype.trials._model import HierarchicalTrialModel
from asdsubtype.trials._priors import Priors

__all__ = [
    "HierarchicalTrialModel",
    "Priors",
    "SplitComparison",
    "bootstrap_means",
    "comorbidity_overlap",
    "compare_splits",
]
