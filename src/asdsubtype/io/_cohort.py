"""A cohort file as a table of typed columns, indexed by participant."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from asdsubtype._core import Ints, as_list, check_choice, find_column, refuse_repeated_ids
from asdsubtype.io._layout import find_table
from asdsubtype.io._numbers import decimal_mark, parse_numbers
from asdsubtype.io._rows import Rows, read_rows

# What R, pandas, SQL, Excel, SAS and Stata write. Not "None", which can be a medication.
ALWAYS_MISSING = frozenset(["", "na", "n/a", "nan", "<na>", "null", "#n/a", "#null!", "."])
SUMMARY_ROWS = ("total", "totals", "grand total", "sum", "mean", "median", "average")


def read_cohort(
    path: str | PathLike[str],
    id: str | None = None,
    missing_values: Iterable[Any] | Mapping[str, Any] | str | float = (),
    sheet: str | int | None = None,
    *,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    r"""Read a table with one row per participant.

    The separator and the decimal mark are recognised. Titles above the header,
    blank rows and stray spaces are ignored.

    Parameters
    ----------
    path : str or path
        Delimited text, NDA downloads included; Excel (.xlsx, which needs openpyxl); SPSS (.sav,
        which needs pyreadstat); or Stata (.dta).
    id : str, default=None
        The column of participant IDs, in any letter case. They are kept as text, and must be
        present and distinct. Without it, rows are numbered from 0.
    missing_values : value, sequence or dict, default=()
        Codes that mean "missing", such as ``[-9999, "?"]``; codes by column, such as
        ``{"ADOS": 99}``; or a list of both. Empty cells, "NA", "N/A", "NaN", "NULL" and "."
        are always missing.
    sheet : str or int, default=None
        The worksheet's name or position from 0. Needed if several have the `id` column.
    decimal : {".", ",", None}, default=None
        The decimal mark. Needed only if the file leaves it open, as "1,234" alone does.
    encoding : str, default=None
        Needed only for text that is not UTF-8, UTF-16 or Western Windows, such as "cp1251".

    Returns
    -------
    DataFrame
        A column is numeric if all its values are numbers, and text otherwise.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = Path(folder, "cohort.csv")
    ...     _ = file.write_text("ID;IQ;Age\n007;104;9,5\n008;-9999;11\n")
    ...     read_cohort(file, id="ID", missing_values=[-9999])  # doctest: +NORMALIZE_WHITESPACE
            IQ   Age
    ID
    007  104.0   9.5
    008    NaN  11.0
    """
    check_choice("decimal", decimal, [".", ",", None])
    rows = read_rows(Path(path).expanduser(), id, sheet, decimal, encoding)
    return typed_table(rows, find_table(rows.cells, id), id, missing_values)


def typed_table(
    rows: Rows, cells: pd.DataFrame, id: str | None, missing_values: Any
) -> pd.DataFrame:
    """Index the cells of a file by ID, and give each column its type."""
    codes = _codes_by_column(cells.columns, missing_values)
    index = pd.RangeIndex(len(cells)) if id is None else _ids(cells.pop(find_column(cells, id)))

    places, texts = {}, {}
    for name, column in zip(cells.columns, cells.to_numpy().T, strict=True):
        places[name], texts[name] = _distinct_values(column, codes[name])
    mark = rows.decimal or decimal_mark(texts, customary="," if rows.separator == ";" else ".")
    columns = {name: _typed(places[name], texts[name], mark, codes[name]) for name in texts}
    return pd.DataFrame(columns, index=index)


def _codes_by_column(columns: pd.Index, missing_values: Any) -> dict[str, list[Any]]:
    entries = [missing_values] if isinstance(missing_values, Mapping) else as_list(missing_values)
    codes = {name: [e for e in entries if not isinstance(e, Mapping)] for name in columns}
    for entry in entries:
        for name, values in entry.items() if isinstance(entry, Mapping) else ():
            codes[find_column(columns, name)] += as_list(values)
    return codes


def _ids(cells: pd.Series) -> pd.Index:
    ids = cells.str.strip()
    absent = ids.str.lower().isin(ALWAYS_MISSING)
    for line in ids.index[absent]:
        raise ValueError(
            f"Column {ids.name!r} has no ID in line {line} ({absent.sum()} such lines in all). "
            "Fill it in, or delete the line."
        )
    for line in ids.index[ids.str.lower().str.rstrip(":").isin(SUMMARY_ROWS)]:
        raise ValueError(
            f"Line {line} has the ID {ids[line]!r}, so it seems to sum up the participants. Delete "
            "it, and any others like it."
        )
    index = pd.Index(ids.tolist(), name=ids.name)
    refuse_repeated_ids(index)
    return index


def _distinct_values(column: Any, codes: list[Any]) -> tuple[Ints, list[str]]:
    """Give the texts that are not missing, and each cell's place among them, or -1."""
    places, distinct = pd.factorize(column)
    texts = [text.strip() for text in distinct]
    missing = ALWAYS_MISSING | {str(code).strip().lower() for code in codes}
    present = np.array([text.lower() not in missing for text in texts])
    kept = [text for text, is_present in zip(texts, present.tolist(), strict=True) if is_present]
    return np.where(present, present.cumsum() - 1, -1)[places], kept


def _typed(places: Ints, texts: list[str], mark: str, codes: list[Any]) -> Any:
    numbers = parse_numbers(texts, mark)
    if numbers is None:
        return np.array([*texts, None], dtype=object)[places]
    # By value too, so that -9999 also finds "-9999.00".
    for code in codes:
        if (value := parse_numbers([str(code)], ".")) is not None:
            numbers[numbers == value] = np.nan
    column = np.append(numbers, np.nan)[places]
    is_whole = (np.abs(column) < 2**53).all() and (column % 1 == 0).all()
    return column.astype(np.int64) if is_whole else column
