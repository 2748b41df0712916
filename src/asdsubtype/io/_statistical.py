"""Turn an SPSS or Stata file into rows of text, to be typed as any other table is."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

PACKAGE_FILES = (".sav", ".zsav", ".dta")


def package_rows(path: Path) -> list[list[str]]:
    """Give the header and the rows. Codes are kept, not labels, so that items stay numbers."""
    try:
        if path.suffix.lower() == ".dta":
            table = pd.read_stata(path, convert_categoricals=False)
        else:
            table = pd.read_spss(path, convert_categoricals=False)
    except ImportError:
        raise ImportError("Reading SPSS files needs pyreadstat: pip install pyreadstat") from None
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
