"""A table of covariates and responses, which may be too wide to copy."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import Floats, Ints, Scores, as_table, check_scores, place_of
from asdsubtype.normative.maps._provenance import carry_over

# Cells that are worked on at once: 2 MB, which stay in the processor's cache.
CELLS_PER_BLOCK, NARROWEST, WIDEST = 2**18, 64, 4096


def spans(total: int, length: int) -> Iterator[slice]:
    """Cut a range into slices."""
    return (slice(start, min(start + length, total)) for start in range(0, total, length))


def as_slice(ascending: Ints) -> Any:
    """Give positions as a slice if they are a run, because slicing copies nothing."""
    is_run = ascending[-1] - ascending[0] == ascending.size - 1
    return slice(ascending[0], ascending[-1] + 1) if is_run else ascending


def noted_table(X: Any) -> pd.DataFrame:
    """View any table as a pandas one, with the covariates that it remembers."""
    table = as_table(X)
    carry_over(X, table)
    return table


@dataclass(frozen=True)
class Maps:
    """The caller's table, with the places of its covariates and of its responses."""

    table: pd.DataFrame
    covariate_places: Ints
    is_frame: bool

    @classmethod
    def split(cls, X: Any, covariates: list[Hashable]) -> "Maps":
        """Find the covariates by name or position. Every other column is a response."""
        table = noted_table(X)
        places = np.array([place_of(table.columns, name) for name in covariates], int)
        for name in table.columns[places[pd.Index(places).duplicated()]].tolist():
            raise ValueError(f"Column {name!r} is named twice. Give it one role.")
        if places.size == table.shape[1]:
            raise ValueError(
                f"X has n_features={places.size}, all of them covariates. Add the responses, such "
                "as cortical thickness, as further columns."
            )
        return cls(table, places, hasattr(X, "columns"))

    @cached_property
    def response_places(self) -> Ints:
        """The positions of all other columns."""
        return np.delete(np.arange(self.table.shape[1]), self.covariate_places)

    @property
    def covariates(self) -> pd.DataFrame:
        """The covariates, in the order in which they were named."""
        return self.table.iloc[:, self.covariate_places]

    @property
    def responses(self) -> pd.Index:
        """The names of the responses."""
        return self.table.columns[self.response_places]

    def blocks(self, n_rows: int | None = None, widest: bool = False) -> Iterator[slice]:
        """Cut the responses into blocks to work on: the `widest` if each has a high fixed cost."""
        width = np.clip(CELLS_PER_BLOCK // (n_rows or len(self.table)), NARROWEST, WIDEST)
        return spans(self.response_places.size, WIDEST if widest else int(width))

    def checked(self, block: slice, rows: Any = slice(None)) -> Scores:
        """Read a block, refusing text and infinities."""
        return check_scores(self._part(block).iloc[rows], allow_missing=True)

    def values(self, block: slice) -> Floats:
        """Read a block that has been checked."""
        return self._part(block).to_numpy(np.float64, na_value=np.nan)

    def _part(self, block: slice) -> pd.DataFrame:
        return self.table.iloc[:, as_slice(self.response_places[block])]
