"""Turn a delimited text file or a worksheet into rows of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

import pandas as pd
from chardet import detect

from asdsubtype._core import import_extra, listing, plain
from asdsubtype.io._numbers import decimal_mark, parse_numbers
from asdsubtype.io._statistical import PACKAGE_FILES, package_rows

WORKBOOKS = (".xlsx", ".xlsm")
# A table of numbers has too few letters to tell one legacy code page from another.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
SEPARATORS = "\t;,| "  # the first wins a tie
ROWS_TO_INSPECT = 50
NUMERALS = re.compile(r"[-\s.,]*\d[\d\s.,]*")
# Cells are held as text at first, which takes about 4 GB at this limit.
MAX_CELLS, MAX_BYTES = 50_000_000, 1_000_000_000
TOO_LARGE = "Read the columns you need with pandas or polars, and pass that table on."


@dataclass(frozen=True)
class Rows:
    """The rows that are not blank, by their line in the file, and the decimal mark if known."""

    cells: Mapping[int, Sequence[str]]
    decimal: str | None = None
    separator: str | None = None


def read_rows(
    path: Path, id: str | None, sheet: str | int | None, decimal: str | None, encoding: str | None
) -> Rows:
    """Read a file, taking from a workbook the sheet that is named or that has the `id` column."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path.name} is larger than {MAX_BYTES / 1e9:g} GB. {TOO_LARGE}")
    if path.suffix.lower() in WORKBOOKS:
        return _worksheet_rows(path, id, sheet, decimal)
    if sheet is not None:
        raise ValueError(f"sheet={sheet!r} is for Excel workbooks, and {path.name} is not one.")
    if path.suffix.lower() in PACKAGE_FILES:
        return Rows(dict(enumerate(package_rows(path), 1)), ".")
    content = path.read_bytes()
    encoding = (
        encoding or detect(content, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise ValueError(f"{path.name} is not a text table. Save it as .csv or .xlsx.")
    return _delimited_rows(content.decode(encoding), decimal)


def _delimited_rows(text: str, decimal: str | None) -> Rows:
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
                cells[line] = tuple(row)  # which the garbage collector soon stops visiting
            line = reader.line_num + 1 + bool(declared)
    except csv.Error as error:
        raise ValueError(
            f"Line {line} cannot be read ({error}). Look there for a stray quotation mark."
        ) from None
    return Rows(cells, decimal, separator)


def _regularity(stream: io.StringIO, separator: str) -> int:
    """Count the first rows that `separator` splits into the same number of cells."""
    stream.seek(0)
    rows = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # a wide table's line is one huge cell to the wrong separator
        widths.update(len(row) for row in islice(filter(None, rows), ROWS_TO_INSPECT) if row[1:])
    return max(widths.values(), default=0)


def _worksheet_rows(
    path: Path, id: str | None, sheet: str | int | None, decimal: str | None
) -> Rows:
    openpyxl = import_extra("openpyxl", "Reading Excel files")
    try:
        sheets = pd.read_excel(
            path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="openpyxl"
        )
    except BadZipFile:
        raise ValueError(f"{path.name} is not an Excel workbook. Save it again as .xlsx.") from None
    cells = sheets[_choose_sheet(sheets, id, sheet)].to_numpy()
    # Numbers stored as text may have a decimal comma.
    typed_in = {
        openpyxl.utils.get_column_letter(j): [
            c.strip() for c in column if isinstance(c, str) and NUMERALS.fullmatch(c)
        ]
        for j, column in enumerate(cells.T, 1)
    }
    mark = decimal or decimal_mark(typed_in, customary=".")
    rows = ([_with_decimal_point(cell, mark) for cell in row] for row in cells)
    return Rows({line: row for line, row in enumerate(rows, 1) if any(map(str.strip, row))}, ".")


def _with_decimal_point(cell: object, mark: str) -> str:
    if mark == "," and isinstance(cell, str) and not cell.strip().isdigit():
        number = parse_numbers([cell.strip()], mark)
        return cell if number is None else str(number[0])
    return str(cell)


def _choose_sheet(sheets: dict[str, pd.DataFrame], id: str | None, sheet: str | int | None) -> str:
    if sheet is None:
        filled = [name for name, cells in sheets.items() if not cells.empty] or list(sheets)[:1]
        tops = {name: sheets[name].head(ROWS_TO_INSPECT).to_numpy().flat for name in filled}
        chosen = [name for name in filled if id and plain(id) in map(plain, tops[name])] or filled
    else:
        chosen = [
            name for i, name in enumerate(sheets) if sheet == i or plain(sheet) == plain(name)
        ]
    if len(chosen) != 1:
        raise ValueError(
            f"The workbook has the sheets {listing(sheets, 20)}. Name one with sheet= or --sheet."
        )
    return chosen[0]
