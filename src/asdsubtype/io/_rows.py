"""Turn a delimited text file or a worksheet into rows of text."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import chardet
import pandas as pd

from asdsubtype._core import listing

WORKBOOKS = (".xlsx", ".xlsm")
SEPARATORS = "\t;,| "  # the first wins a tie
ROWS_TO_INSPECT = 50
# Cells are held as text at first, which takes about 4 GB at this limit.
MAX_CELLS, MAX_BYTES = 50_000_000, 1_000_000_000
TOO_LARGE = "Read the columns you need with pandas or polars, and pass that table on."


@dataclass(frozen=True)
class Rows:
    """The rows that are not blank, by their line in the file, and what separated their cells."""

    cells: dict[int, list[str]]
    separator: str | None = None


def read_rows(path: Path, sheet: str | int | None, decimal: str | None) -> Rows:
    """Read a file. A worksheet's numbers are written out with the mark `decimal`."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path.name} is larger than {MAX_BYTES / 1e9:g} GB. {TOO_LARGE}")
    if path.suffix.lower() in WORKBOOKS:
        return _worksheet_rows(path, sheet, decimal or ".")
    if sheet is not None:
        raise ValueError(f"sheet={sheet!r} is for Excel workbooks, and {path.name} is not one.")
    content = path.read_bytes()
    encoding = chardet.detect(content, max_bytes=MAX_BYTES, prefer_superset=True)["encoding"]
    if encoding is None:
        raise ValueError(f"{path.name} is not a text table. Save it as .csv or .xlsx.")
    return _delimited_rows(content.decode(encoding))


def _delimited_rows(text: str) -> Rows:
    stream = io.StringIO(text, newline="")
    declared = re.fullmatch(r'"?sep=(.)"?\W*', stream.readline(), re.IGNORECASE)  # Excel's line
    start = stream.tell() if declared else 0
    separator = declared[1] if declared else max(SEPARATORS, key=lambda s: _regularity(stream, s))
    if (n_cells := text.count(separator)) > MAX_CELLS:
        raise ValueError(f"The file has {n_cells:,} cells; the limit is {MAX_CELLS:,}. {TOO_LARGE}")

    stream.seek(start)
    # Strict, or a quotation mark that is never closed would swallow the rows after it.
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    cells, line = {}, 1 + bool(declared)
    try:
        for row in reader:
            if any(map(str.strip, row)):
                cells[line] = row
            line = reader.line_num + 1 + bool(declared)
    except csv.Error as error:
        raise ValueError(
            f"Line {line} cannot be read ({error}). Look there for a stray quotation mark."
        ) from None
    return Rows(cells, separator)


def _regularity(stream: io.StringIO, separator: str) -> int:
    """Count the first rows that `separator` splits into the same number of cells."""
    stream.seek(0)
    rows = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # a wide table's line is one huge cell to the wrong separator
        widths.update(len(row) for row in islice(filter(None, rows), ROWS_TO_INSPECT) if row[1:])
    return max(widths.values(), default=0)


def _worksheet_rows(path: Path, sheet: str | int | None, decimal: str) -> Rows:
    try:
        sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False)
    except ImportError:
        raise ImportError("Reading Excel files needs openpyxl: pip install openpyxl") from None
    names = list(sheets)
    if sheet is None:
        chosen = [name for name in names if not sheets[name].empty] or names[:1]
    else:
        chosen = [name for position, name in enumerate(names) if sheet in (name, position)]
    if len(chosen) != 1:
        raise ValueError(
            f"{path.name} has the sheets {listing(names, 20)}. Name one with sheet= or --sheet."
        )
    rows = (
        [str(cell).replace(".", decimal) if isinstance(cell, float) else str(cell) for cell in row]
        for row in sheets[chosen[0]].to_numpy()
    )
    return Rows({line: row for line, row in enumerate(rows, 1) if any(map(str.strip, row))})
