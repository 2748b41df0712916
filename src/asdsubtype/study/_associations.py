"""Relate groups to variables that played no part in forming them."""

import re
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Floats,
    Ints,
    Resampler,
    block_size_for,
    holm,
    monte_carlo_pvalue,
    plain,
)
from asdsubtype.metrics._agreement import contingency

N_PERMUTATIONS = 1999
# Numbers stand for categories if there are this few of them, or if the column's name says so.
MAX_LEVELS, CATEGORY_NAMES = 5, re.compile("site|cent(er|re)|scanner|batch", re.IGNORECASE)
COLUMNS = ["kind", "n", "strength", "pvalue"]


def associations(variables: pd.DataFrame, labels: pd.Series, resampler: Resampler) -> pd.DataFrame:
    """Test each variable against the groups by permutation, with Holm's correction.

    `strength` runs from 0 to 1: Cramér's V for categories, the correlation ratio for numbers.
    """
    rows = [_test(variables[name], labels, resampler) for name in variables]
    table = pd.DataFrame(rows, index=variables.columns.rename("variable"), columns=COLUMNS)
    return table.assign(pvalue_holm=holm(table["pvalue"]))


def _test(values: pd.Series, labels: pd.Series, resampler: Resampler) -> list[Any]:
    known = values.notna() & (labels >= 0)
    values, groups = values[known], pd.factorize(labels[known], sort=True)[0]
    if values.dtype.kind == "O":
        values = values.astype(object).map(plain)  # "M" and "m" are one category
    is_number = (
        values.dtype.kind in "iufM"
        and values.nunique() > MAX_LEVELS
        and not (CATEGORY_NAMES.search(str(values.name)) and values.eq(values.round()).all())
    )
    kind = "number" if is_number else "category"
    if values.nunique() < 2 or not groups.any():
        return [kind, len(values), np.nan, np.nan]
    if is_number:
        numbers = pd.to_numeric(values).to_numpy(float)
        coded = (numbers - numbers.mean()) / numbers.std()
    else:
        coded = pd.factorize(values, sort=True)[0]
    order = np.lexsort((coded, groups))  # so that the order of the rows plays no part
    coded, groups = coded[order], groups[order]
    blocks = resampler.map(
        f"permutations of {values.name}",
        _null_block,
        groups,
        coded,
        n_resamples=N_PERMUTATIONS,
        block_size=block_size_for(100 * len(groups)),
    )
    observed = _strength(groups, coded)
    return [kind, len(values), observed, float(monte_carlo_pvalue(observed, np.hstack([*blocks])))]


def _null_block(groups: Ints, values: Any, *, size: int, rng: np.random.Generator) -> Floats:
    return np.array([_strength(rng.permutation(groups), values) for _ in range(size)])


def _strength(groups: Ints, values: Any) -> float:
    """Measure the association with z-scores (floats), or with category codes (integers)."""
    if values.dtype.kind == "f":
        return np.sqrt(np.sum(np.bincount(groups, values) ** 2 / np.bincount(groups)) / len(groups))
    table = contingency(groups, values)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / len(groups)
    chi_square = np.sum((table - expected) ** 2 / expected)
    return np.sqrt(chi_square / len(groups) / (min(table.shape) - 1))
