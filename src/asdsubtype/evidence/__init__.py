"""Are there subtypes at all? One test, shared by every subtyper."""

from asdsubtype.evidence._base import BaseSubtyper, Requirement
from asdsubtype.evidence._context import FitContext
from asdsubtype.evidence._evidence import Evidence
from asdsubtype.evidence._subtype_test import SubtypeTest

__all__ = ["BaseSubtyper", "Evidence", "FitContext", "Requirement", "SubtypeTest"]
