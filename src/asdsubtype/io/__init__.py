"""Read cohort files."""

from asdsubtype.io._cohort import read_cohort

__all__ = ["read_cohort"]
