"""Write results so that they are whole, and safe to open."""

from os import PathLike
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_text(path: str | PathLike[str], text: str) -> None:
    """Write text as UTF-8."""
    write_bytes(path, text.encode())


def write_bytes(path: str | PathLike[str], content: bytes) -> None:
    """Write a file and its folder. A failed write leaves an older file as it was."""
    path = Path(path).expanduser().resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def csv_text(table: pd.DataFrame) -> str:
    """Format a table with its IDs. Text that a spreadsheet would run gets a leading apostrophe."""
    names = ["id" if name is None else name for name in table.index.names]
    cells = table.reset_index(names=names, allow_duplicates=True)
    return cells.map(_inert).rename(columns=_inert).to_csv(index=False)


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
