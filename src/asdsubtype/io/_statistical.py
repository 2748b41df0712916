"""Turn an SPSS or Stata file into rows of text, to be typed as any other table is."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import import_extra

PACKAGE_FILES = (".sav", ".zsav", ".dta")


def package_rows(path: Path) -> list[list[str]]:
    """Give the header and the rows. Codes are kept, not labels, so that items stay numbers."""
    is_stata = path.suffix.lower() == ".dta"
    if not is_stata:
        import_extra("pyreadstat", "Reading SPSS files")
    try:
        table = (pd.read_stata if is_stata else pd.read_spss)(path, convert_categoricals=False)
    except Exception as error:  # each reader fails in ways of its own
        raise ValueError(f"{path.name} cannot be read ({error}). Save it again.") from error
    columns = [[str(name), *map(_text, column.to_numpy())] for name, column in table.items()]
    return [list(row) for row in zip(*columns, strict=True)]


def _text(value: Any) -> str:
    if pd.isna(value):
        return ""
    # Both programs store every number as a float, IDs too.
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(int(value) if is_whole else value)
