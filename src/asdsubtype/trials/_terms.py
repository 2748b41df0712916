"""A formula's columns, in the user's units and on the scale of the priors."""

import ast
import builtins
import re
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.transforms import TRANSFORMS

from asdsubtype._core import (
    Floats,
    Levels,
    check_scores,
    dependent_column,
    find_column,
    is_category,
    looks_numeric,
    refuse_missing_codes,
    refuse_non_numeric,
)

# Each participant has a coefficient for each, and the work grows as the cube of their number.
MAX_TERMS = 20
IN_SPAN = 1e-6
QUOTED = re.compile("`([^`]*)`")


@dataclass(frozen=True)
class Terms:
    """The terms of a formula.

    Attributes
    ----------
    levels : dict of {column: Levels or None}
        The columns that it uses, with the levels of those that are categories.
    to_raw : ndarray of shape (n_terms, n_terms)
        Turns internal coefficients into the user's, and so the user's columns into internal ones.
    """

    spec: Any
    levels: dict[str, Levels | None]
    to_raw: Floats

    @classmethod
    def learn(cls, formula: str, table: pd.DataFrame, check_codes: bool) -> "Terms":
        """Read a formula, and choose its scaling: z-scores of each predictor, then products."""
        try:
            parsed = Formula(formula)
            if "~" in formula or "|" in formula or "1" not in map(str, parsed):
                raise FormulaicError("it must list only predictors, and keep the intercept")
            levels = {
                name: _levels(table, name, check_codes)
                for name in sorted(_columns_in(parsed, table))
            }
            matrix = _evaluated(parsed, _inputs(table, levels))
        except (FormulaicError, SyntaxError) as error:
            raise ValueError(
                f"The formula {formula!r} cannot be used: {str(error).splitlines()[0]}. Write it "
                'like "t * distance", with backticks round any name that has spaces.'
            ) from None
        if matrix.shape[1] > MAX_TERMS:
            raise ValueError(
                f"The formula gives {matrix.shape[1]} terms, and the limit is {MAX_TERMS}, because "
                "each participant has a coefficient for each. Leave out any column of items."
            )
        X, names = check_scores(pd.DataFrame(matrix)).values, matrix.columns.tolist()
        X = X[np.lexsort(X.T)]  # so that even rounding ignores the order of a file
        if len(names) > 1 and (cause := dependent_column(X[:, 1:], [repr(n) for n in names[1:]])):
            raise ValueError(f"In the formula, {cause}. Leave it out.")
        return cls(matrix.model_spec, levels, _scaling(X, names))

    @property
    def names(self) -> pd.Index:
        """The terms, from the intercept on."""
        return pd.Index(self.spec.column_names, name="term")

    @property
    def columns(self) -> set[Any]:
        """The columns of the table that are used."""
        return set(self.levels)

    def raw(self, table: pd.DataFrame) -> Floats:
        """Give the terms in the user's units."""
        try:
            matrix = _evaluated(self.spec, _inputs(table, self.levels))
        except FormulaicError as error:
            raise ValueError(f"The formula cannot be applied: {error}") from None
        return check_scores(pd.DataFrame(matrix).set_axis(table.index)).values

    def scaled(self, table: pd.DataFrame) -> Floats:
        """Give them on the internal scale."""
        return self.raw(table) @ self.to_raw


def _columns_in(formula: Any, table: pd.DataFrame) -> set[str]:
    """Name a formula's columns. formulaic's own list fails on scale(x), and on names with dots."""
    names = set()
    for factor in (factor for term in formula for factor in term.factors):
        if factor.eval_method.value == "lookup":
            names.add(factor.expr)
        elif factor.eval_method.value == "python":
            nodes = ast.walk(ast.parse(QUOTED.sub("0", factor.expr)))
            words = {node.id for node in nodes if isinstance(node, ast.Name)}
            known = {word for word in words if word in TRANSFORMS or hasattr(builtins, word)}
            names |= set(QUOTED.findall(factor.expr)) | (words - (known - set(table)))
    return names


def _levels(table: pd.DataFrame, name: str, check_codes: bool) -> Levels | None:
    column = table[find_column(table, str(name))]
    is_text = column.dtype.kind == "O" and not looks_numeric(pd.Index(column.dropna().unique()))
    if is_text or is_category(column):
        return Levels.of(column, announce=True)
    refuse_non_numeric(column.to_frame())
    if check_codes:
        refuse_missing_codes(check_scores(column.to_frame()), outliers_expected=True)
    return None


def _inputs(table: pd.DataFrame, known: dict[str, Levels | None]) -> pd.DataFrame:
    """Give the formula's columns complete, as numbers or as categories with the levels of `fit`."""
    inputs: dict[str, Any] = {}
    for name, levels in known.items():
        column = table[find_column(table, str(name))]
        if levels is None:
            check_scores(column.to_frame())
            inputs[str(name)] = column.to_numpy(np.int64 if column.dtype.kind in "biu" else float)
        else:
            inputs[str(name)] = pd.Categorical.from_codes(levels.known_codes(column), levels.names)
    return pd.DataFrame(inputs, pd.RangeIndex(len(table)))


def _evaluated(formula: Any, inputs: pd.DataFrame) -> Any:
    # formulaic only warns of a new level under C(), and would take it for the first.
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("error", DataMismatchWarning)
        try:
            return formula.get_model_matrix(inputs, context={}, na_action="ignore")
        except DataMismatchWarning as warning:
            raise FormulaicError(str(warning)) from None


def _scaling(X: Floats, names: list[str]) -> Floats:
    centres, scales = X.mean(axis=0), X.std(axis=0)
    centres[0], scales[0] = 0, 1
    Z, to_raw = (X - centres) / scales, np.diag(1 / scales)
    to_raw[0] -= centres / scales
    mixing = np.eye(len(names))
    for j, name in enumerate(names):
        if ":" in name and set(parts := name.split(":")) <= set(names):
            product = Z[:, [names.index(part) for part in parts]].prod(axis=1)
            weights = np.linalg.lstsq(Z, product)[0]
            # Without all its lower terms in the model, the product would be another model.
            if np.abs(Z @ weights - product).max() < IN_SPAN:
                mixing[:, j] = weights
    return to_raw @ mixing
