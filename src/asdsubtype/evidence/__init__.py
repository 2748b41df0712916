"""Are there subtypes at all? One test, shared by every subtyper."""

from asdsubtype.evidence._assigner import Assigner
from asdsubtype.evidence._base import BaseSubtyper
from asdsubtype.evidence._conformance import check_subtyper
from asdsubtype.evidence._context import FitContext
from asdsubtype.evidence._evidence import ALPHA, REQUIREMENTS, Evidence, Requirement
from asdsubtype.evidence._examination import Examination
from asdsubtype.evidence._output import SubtypeOutputMixin
from asdsubtype.evidence._subtype_test import SubtypeTest
from asdsubtype.evidence.stages._prepare import MIN_GROUP_ROWS, MIN_ROWS
from asdsubtype.evidence.stages._ties import is_coarse

__all__ = [
    "ALPHA",
    "MIN_GROUP_ROWS",
    "MIN_ROWS",
    "REQUIREMENTS",
    "Assigner",
    "BaseSubtyper",
    "Evidence",
    "Examination",
    "FitContext",
    "Requirement",
    "SubtypeOutputMixin",
    "SubtypeTest",
    "check_subtyper",
    "is_coarse",
]
