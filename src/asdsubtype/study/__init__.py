"""From a cohort's table to a verdict, labels and a report."""

from asdsubtype.study._find import find_subtypes
from asdsubtype.study._participants import Participants
from asdsubtype.study._power import power, power_curve
from asdsubtype.study._replication import Replication
from asdsubtype.study._robustness import Robustness
from asdsubtype.study._study import Study
from asdsubtype.study.auditing._audit import audit
from asdsubtype.study.reporting._estimator_pages import report
from asdsubtype.study.reporting._report import Report
from asdsubtype.study.saving._file import load, save

__all__ = [
    "Participants",
    "Replication",
    "Report",
    "Robustness",
    "Study",
    "audit",
    "find_subtypes",
    "load",
    "power",
    "power_curve",
    "report",
    "save",
]
