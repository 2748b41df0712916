"""Find the table among a file's rows: its header, and the cells under each name."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from asdsubtype._core import listing, plain
from asdsubtype.io._rows import ROWS_TO_INSPECT


def find_table(rows: Mapping[int, Sequence[str]], id: str | None) -> pd.DataFrame:
    """Give the cells below the header as text, indexed by line. Titles above it are skipped."""
    if not rows:
        raise ValueError("The file is empty. It needs a header and one row per participant.")
    header_line = _header_line(rows, id)
    header = rows[header_line]
    # A file pasted together from several repeats its header.
    body = {line: row for line, row in rows.items() if line > header_line and row != header}
    if body and _is_nda_description(header, body[first := next(iter(body))]):
        del body[first]
    if not body:
        raise ValueError(f"There are no rows under the header in line {header_line}.")
    names = [" ".join(name.split()) for name in header]
    while not names[-1]:
        names.pop()
    _check_names(names, header_line)
    for line, row in body.items():
        _check_width(row, len(names), line)

    cells = np.array([row[: len(names)] for row in body.values()], dtype=object)
    kept = [j for j, name in enumerate(names) if name or any(map(str.strip, cells[:, j]))]
    columns = [names[j] or f"unnamed column {j + 1}" for j in kept]
    return pd.DataFrame(cells[:, kept], index=list(body), columns=columns, dtype=object)


def _header_line(rows: Mapping[int, Sequence[str]], id: str | None) -> int:
    """Take the first row that is about as full as any, preferring one that names the ID."""
    first = dict(islice(rows.items(), ROWS_TO_INSPECT))
    # The first cell says nothing: titles fill it, and the header of an index column leaves it out.
    filled = {line: sum(bool(cell.strip()) for cell in row[1:]) for line, row in first.items()}
    full = [line for line in first if 2 * filled[line] > max(filled.values())] or list(first)
    naming = [line for line in full if id is not None and plain(id) in map(plain, rows[line])]
    return (naming or full)[0]


def _is_nda_description(header: Sequence[str], row: Sequence[str]) -> bool:
    """Recognise the second header of the NIMH Data Archive, which describes even the ID columns."""
    cells = dict(zip(map(plain, header), row, strict=False))
    ids = [cells[name] for name in ("subjectkey", "src subject id") if name in cells]
    is_prose = bool(ids) and all(len(cell.split()) > 2 or plain(cell) in cells for cell in ids)
    return is_prose and bool(pd.to_numeric(pd.Series(row), errors="coerce").isna().all())


def _check_names(names: list[str], line: int) -> None:
    given = [name for name in names if name]
    if pd.to_numeric(pd.Series(given), errors="coerce").notna().all():
        raise ValueError(
            f"Line {line} holds numbers ({listing(given)}) where column names should be. Add a "
            "header row."
        )
    if repeated := [name for name, count in Counter(given).items() if count > 1]:
        raise ValueError(
            f"The header in line {line} repeats {listing(repeated)}. Give each column its own name."
        )


def _check_width(row: Sequence[str], width: int, line: int) -> None:
    """Refuse a row whose cells may have slipped into other columns."""
    if len(row) < width:
        raise ValueError(
            f"Line {line}, which starts with {row[0]!r}, has {len(row)} cells for {width} columns. "
            "Give a missing value an empty cell, and delete any notes below the table."
        )
    if beyond := [cell for cell in row[width:] if cell.strip()]:
        raise ValueError(
            f"Line {line} has {listing(beyond)} beyond the last named column. A separator inside a "
            "value that is not in quotation marks shifts the cells after it: export the file again "
            "or, if the cells are in their place, name every column."
        )
