"""Turn columns into levels without looking at the outcome, and levels back into terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import Floats, Ints, Levels, Scores, check_scores
from asdsubtype.clauses._clause import Term
from asdsubtype.clauses.search._match_kernels import MAX_LEVELS, MISSING

USUAL_BINS = 32


@dataclass(frozen=True)
class Bins:
    """A number's levels, by the least and greatest value in each."""

    lows: Floats
    highs: Floats
    is_whole: bool
    is_nominal = False

    @classmethod
    def of(cls, values: Floats, max_bins: int | None) -> tuple["Bins", Ints]:
        """Keep every value if there are few, or else cut at quantiles. Ties share a bin."""
        ascending = np.sort(values)[: np.sum(~np.isnan(values))]
        starts = np.flatnonzero(np.diff(ascending, prepend=-np.inf))
        is_whole = bool((ascending[starts] % 1 == 0).all())
        if starts.size > (max_bins or MAX_LEVELS):
            middles = (starts + np.append(starts[1:], ascending.size)) / 2
            bins = middles * (max_bins or USUAL_BINS) // ascending.size
            starts = starts[np.diff(bins, prepend=-1) > 0]
        lows, highs = ascending[starts], ascending[np.append(starts[1:], 0)[: starts.size] - 1]
        codes = np.where(np.isnan(values), MISSING, np.searchsorted(highs, values))
        return cls(lows, highs, is_whole), codes

    def __len__(self) -> int:
        return self.lows.size

    def term(self, feature: Any, levels: Ints) -> Term:
        """Put each bound between the last value inside and the first outside, if there is one."""
        first, last = levels[0], levels[-1]
        if self.is_whole and len(self) == 2 and self.lows[first] == self.highs[first]:
            return Term(feature, float(self.lows[first]), float(self.lows[first]))
        low = self._between(self.lows[first], self.highs[first - 1]) if first else -np.inf
        high = (
            self._between(self.highs[last], self.lows[last + 1]) if last + 1 < len(self) else np.inf
        )
        return Term(feature, low, high)

    def _between(self, inside: float, outside: float) -> float:
        """Give the shortest number near the middle of a gap."""
        middle, gap = float(inside + outside) / 2, abs(inside - outside)
        if self.is_whole and gap == 1:
            return float(inside)
        rounded = (round(middle, digits) for digits in range(-int(np.log10(gap)) - 2, 330))
        bound = next(value for value in rounded if abs(value - middle) <= gap / 4)
        return float(inside) if bound == outside else bound + 0.0


@dataclass(frozen=True)
class Categories:
    """A category's values, and the level of each. Beyond 64, the rarest share the last level."""

    names: pd.Index
    levels: Ints
    is_nominal: bool

    @classmethod
    def of(cls, column: pd.Series) -> tuple["Categories", Ints]:
        """Give the categories and each row's level. An ordered category keeps its order."""
        known, is_ordered = column.dropna(), getattr(column.dtype, "ordered", False)
        found = Levels.of(known, announce=True)
        which, count = found.codes(known), len(found.names)
        levels = np.arange(count)
        if count > MAX_LEVELS:
            by_frequency = np.argsort(np.argsort(-np.bincount(which), kind="stable"))
            levels = (
                levels * MAX_LEVELS // count if is_ordered else by_frequency.clip(0, MAX_LEVELS - 1)
            )
        codes = np.full(len(column), MISSING)
        codes[column.notna()] = levels[which]
        return cls(found.names, levels, not is_ordered), codes

    def __len__(self) -> int:
        return min(self.levels.size, MAX_LEVELS)

    def term(self, feature: Any, levels: Ints) -> Term:
        """List the values in some levels."""
        admitted = tuple(self.names[np.isin(self.levels, levels)].tolist())
        return Term(feature, levels=admitted, exact=Levels(self.names).need_exact_spelling)


def numbers_of(table: pd.DataFrame, categories: list[int]) -> Scores | None:
    """Check the other columns, if there are any."""
    numbers = (
        table.iloc[:, np.delete(np.arange(table.shape[1]), categories)] if categories else table
    )
    return check_scores(numbers, allow_missing=True) if numbers.shape[1] else None


def bin_table(
    table: pd.DataFrame, categories: list[int], numbers: Scores | None, max_bins: int | None
) -> tuple[list[Bins | Categories], Ints]:
    """Give each column's levels, and the codes as (n_features, n_rows)."""
    columns, chosen = iter(() if numbers is None else numbers.values.T.copy()), set(categories)
    pairs = [
        Categories.of(table.iloc[:, j]) if j in chosen else Bins.of(next(columns), max_bins)
        for j in range(table.shape[1])
    ]
    return [scale for scale, _ in pairs], np.array([codes for _, codes in pairs], np.uint8)
