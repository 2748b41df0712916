"""The tables of FreeSurfer's aparcstats2table and asegstats2table, joined by participant."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from asdsubtype._core import as_list, listing, refuse_non_numeric, warn
from asdsubtype.io._cohort import typed_table
from asdsubtype.io._join import join_tables
from asdsubtype.io._layout import find_table
from asdsubtype.io._rows import read_rows

# Measures of a whole hemisphere or brain, which the regions add up to.
SUMMARIES = re.compile(
    r"(^|_)(MeanThickness|WhiteSurfArea)(_|$)|Vol(NotVent(Surf)?|-to-eTIV)?$|^eTIV$|SurfaceHoles$",
    re.IGNORECASE,
)
REGION = r"\s*([lr]h_.+_\w+|(Left|Right)-.+)$"


def read_freesurfer(
    paths: str | PathLike[str] | Iterable[str | PathLike[str]],
    *,
    summaries: bool = True,
    missing_values: Iterable[Any] | str | float = (),
) -> pd.DataFrame:
    r"""Read tables with one row per participant, and join them by the IDs in their first column.

    A participant who is not in every table gets NaN, with a warning. A column that several tables
    share, as `eTIV` is, is kept once.

    Parameters
    ----------
    paths : path or list of paths
        Tables from ``aparcstats2table`` or ``asegstats2table``, with any delimiter.
    summaries : bool, default=True
        False leaves out measures of a whole hemisphere or brain, such as mean thickness and eTIV.
    missing_values : value or sequence, default=()
        Codes that mean "missing". FreeSurfer writes 0 for a region that it could not measure.

    Returns
    -------
    DataFrame
        Indexed by ID, as text.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     left, right = Path(folder, "lh.txt"), Path(folder, "rh.txt")
    ...     _ = left.write_text("lh.aparc.thickness\tlh_insula_thickness\n01\t3.1\n02\t2.9\n")
    ...     _ = right.write_text("rh.aparc.thickness\trh_insula_thickness\n02\t2.8\n01\t3.2\n")
    ...     read_freesurfer([left, right]).loc["01"].tolist()
    [3.1, 3.2]
    """
    files = [Path(path).expanduser() for path in as_list(paths)]
    names = [f.name if [g.name for g in files].count(f.name) == 1 else str(f) for f in files]
    tables = [_read(file, missing_values).rename_axis("id") for file in files]
    if not summaries:
        tables = [
            t.drop(columns=[name for name in t if SUMMARIES.search(str(name))]) for t in tables
        ]
    table = join_tables(dict(zip(names, tables, strict=True)))
    if (failed := table.filter(regex="(?i)thickness") == 0).any(axis=None):
        warn(
            f"A thickness of 0 marks a failed region, and {failed.any(axis=1).sum()} participants "
            f"have one: {listing(table.index[failed.any(axis=1)])}. Set missing_values=0 to read "
            "it as NaN."
        )
    return table


def _read(file: Path, missing_values: Any) -> pd.DataFrame:
    if file.suffix.lower() == ".stats":
        raise ValueError(
            f"{file.name} describes one participant. Gather them all into a table with "
            "aparcstats2table or asegstats2table."
        )
    try:
        rows = read_rows(file, None, None, None, None)
        cells = find_table(rows.cells, None)
        if cells.iloc[:, 0].str.match(REGION).mean() > 0.5:
            raise ValueError("Its rows are regions. Write it again without --transpose.")
        table = typed_table(rows, cells, cells.columns[0], missing_values)
        refuse_non_numeric(table)
    except ValueError as error:
        raise ValueError(f"{file.name}: {error}") from None
    return table.astype(float)
