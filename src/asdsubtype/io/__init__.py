"""Read cohort files and brain maps."""

from asdsubtype.io._cohort import read_cohort
from asdsubtype.io._freesurfer import read_freesurfer
from asdsubtype.io._join import join_tables
from asdsubtype.io._surfaces import read_maps, write_map

__all__ = ["join_tables", "read_cohort", "read_freesurfer", "read_maps", "write_map"]
