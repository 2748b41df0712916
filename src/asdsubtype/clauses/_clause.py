"""Rules as data, in the user's own names and units."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Bools,
    Levels,
    as_table,
    check_aligned,
    listing,
    place_of,
    refuse_non_numeric,
)
from asdsubtype.clauses._fitness import fitness_of
from asdsubtype.clauses.search._problem import all_of, log10_factorials


@dataclass(frozen=True)
class Term:
    """A condition on one feature: a closed interval, or a set of levels.

    Attributes
    ----------
    feature : str or int
        The column's name or position.
    low, high : float, default=-inf and inf
    levels : tuple or None, default=None
        If given, the bounds are ignored.
    exact : bool, default=False
        Match the levels only as they are spelt. Otherwise "male" is "Male", and "1" is 1.

    Examples
    --------
    >>> print(Term("IQ", high=85))
    IQ <= 85
    """

    feature: Hashable
    low: float = -np.inf
    high: float = np.inf
    levels: tuple[Any, ...] | None = None
    exact: bool = False

    def admits(self, column: pd.Series) -> Bools:
        """Test each value. A missing one, or an unknown level, is not admitted."""
        if self.levels is None:
            if column.dtype.kind not in "biuf":
                refuse_non_numeric(column.to_frame())
            values = column.to_numpy(float, na_value=np.nan)
            return (self.low <= values) & (values <= self.high)
        if self.exact:
            return column.isin(self.levels).to_numpy(bool)
        return Levels.of(pd.Series(self.levels)).codes(column, allow_missing=True) >= 0

    def __str__(self) -> str:
        name = f"x{self.feature}" if isinstance(self.feature, int) else str(self.feature)
        if self.levels is not None:
            listed = ", ".join(map(str, self.levels))
            return f"{name} = {listed}" if len(self.levels) == 1 else f"{name} in {{{listed}}}"
        low, high = (str(float(bound)).removesuffix(".0") for bound in (self.low, self.high))
        if self.low == self.high:
            return f"{name} = {low}"
        if self.high == np.inf:
            return f"{name} >= {low}"
        return f"{low} <= " * (self.low > -np.inf) + f"{name} <= {high}"


@dataclass(frozen=True)
class Clause:
    """Terms that must all hold, and the class that they then suggest.

    Attributes
    ----------
    terms : tuple of Term
    target : label, default=1

    Examples
    --------
    >>> clause = Clause((Term("IQ", high=85), Term("site", levels=("A", "B"))), "autism")
    >>> print(clause)
    IQ <= 85 and site in {A, B}
    >>> clause.matches(pd.DataFrame({"IQ": [80, 80, 90], "site": ["A", "C", "A"]})).tolist()
    [True, False, False]
    """

    terms: tuple[Term, ...]
    target: Any = 1

    @property
    def features(self) -> tuple[Hashable, ...]:
        """The columns of the terms."""
        return tuple(term.feature for term in self.terms)

    def matches(self, X: Any) -> Bools:
        """Tell which rows meet every term."""
        return all_of(self._admitted(as_table(X)))

    def evaluate(self, X: Any, y: Any) -> pd.Series:
        """Measure the clause on any participants, such as held-out ones.

        Returns
        -------
        Series
            Among the `n` who have every feature and a label: `fitness`, `ppv`, `coverage`,
            `n_matched`, and each term's `sensitivity`, the fitness that is lost without it.
        """
        table = as_table(X)
        check_aligned(X, y, "y")
        admitted = self._admitted(table)
        is_known = all_of(np.array([c.notna() for c in self._columns(table)]))
        labels = pd.Series(np.asarray(y, object).reshape(len(table)), name="y")
        if not (
            is_case := Term("y", levels=(self.target,), exact=self.target in set(labels)).admits(
                labels
            )
        ).any():
            raise ValueError(
                f"The clause is for y = {self.target!r}, but y holds only "
                f"{listing(labels.unique().tolist())}. Code it as in fit."
            )
        return pd.Series(measure(admitted, is_known & labels.notna().to_numpy(), is_case))

    def _columns(self, table: pd.DataFrame) -> list[pd.Series]:
        return [table[table.columns[place_of(table.columns, name)]] for name in self.features]

    def _admitted(self, table: pd.DataFrame) -> Bools:
        return np.array(
            [t.admits(c) for t, c in zip(self.terms, self._columns(table), strict=True)]
        )

    def __str__(self) -> str:
        return " and ".join(map(str, self.terms))


def without_each(admitted: Bools) -> Bools:
    """Give, for each term, the rows that all the others admit."""
    return admitted.sum(axis=0) - admitted == len(admitted) - 1


def measure(admitted: Bools, is_known: Bools, is_case: Bools) -> dict[str, Any]:
    """Describe a clause from the rows that each term admits."""
    rows = np.vstack([is_known, admitted.all(axis=0), without_each(admitted)]) & is_known
    counts = np.column_stack([rows.sum(axis=1), (rows & is_case).sum(axis=1)]).tolist()
    (n, n_cases), (matched, hits) = counts[:2]
    own, *reduced = (
        fitness_of(log10_factorials(is_known.size), n, n_cases, *pair) for pair in counts[1:]
    )
    return {
        "fitness": own,
        "ppv": hits / matched if matched else np.nan,
        "coverage": hits / n_cases if n_cases else np.nan,
        "n_matched": matched,
        "n": n,
        "sensitivity": tuple(value - own for value in reduced),
    }
