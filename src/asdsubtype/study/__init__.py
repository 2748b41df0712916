"""From a cohort's table to a verdict, labels and a report."""

from asdsubtype.study._find import find_subtypes
from asdsubtype.study._participants import Participants
from asdsubtype.study._study import Study

__all__ = ["Participants", "Study", "find_subtypes"]
