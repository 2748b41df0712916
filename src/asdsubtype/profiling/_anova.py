"""ANOVA with one factor between participants, and any number within."""

from collections.abc import Mapping
from functools import reduce
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import helmert
from scipy.special import fdtrc

from asdsubtype._core import Floats, Ints


def cell_columns(within: Mapping[str, Mapping[Any, list[Any]]]) -> list[Any]:
    """Give the one column for each combination of levels, the last factor changing fastest."""
    if not within or any(len(levels) < 2 for levels in within.values()):
        raise ValueError(
            "within must give each factor at least two levels, as in "
            '{"domain": {"math": ["sums"], "reading": ["words"]}}.'
        )
    columns: list[Any] = []
    for cell in product(*(levels.items() for levels in within.values())):
        shared = set.intersection(*(set(names) for _, names in cell))
        if len(shared) != 1:
            levels = " and ".join(repr(level) for level, _ in cell)
            raise ValueError(
                f"Exactly one column must be listed under {levels}; got {sorted(shared)}. "
                "List every score once under each factor."
            )
        columns += shared
    return columns


def mixed_anova(Y: Floats, groups: Ints, n_levels: dict[str, int]) -> pd.DataFrame:
    """Give type III tests for (n, cells) scores, corrected by Greenhouse and Geisser."""
    sizes = np.bincount(groups)
    means = np.array([Y[groups == group].mean(axis=0) for group in range(sizes.size)])
    residuals, spare = Y - means[groups], len(Y) - sizes.size
    rows = {}
    for count in range(len(n_levels) + 1):
        for factors in combinations(n_levels, count):
            contrasts = reduce(
                np.kron,
                [
                    helmert(k) if f in factors else np.full((1, k), k**-0.5)
                    for f, k in n_levels.items()
                ],
            )
            centres, errors = means @ contrasts.T, residuals @ contrasts.T
            scatter = errors.T @ errors
            if factors:
                squares = np.sum(centres.sum(axis=0) ** 2) / np.sum(1 / sizes)
                rows[" x ".join(factors)] = _f_test(squares, 1, scatter, spare)
            if sizes.size > 1:
                squares = sizes @ np.sum((centres - sizes @ centres / len(Y)) ** 2, axis=1)
                rows[" x ".join(("subtype", *factors))] = _f_test(
                    squares, sizes.size - 1, scatter, spare
                )
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("effect")


def _f_test(squares: float, df: int, scatter: Floats, spare: int) -> dict[str, float]:
    width, error = len(scatter), np.trace(scatter)
    with np.errstate(invalid="ignore", divide="ignore"):
        ratio, epsilon = squares / df / (error / spare), error**2 / (width * np.sum(scatter**2))
        return {
            "F": ratio,
            "df": df * width,
            "df_error": spare * width,
            "epsilon": epsilon,
            "partial_eta_squared": squares / (squares + error),
            "pvalue": fdtrc(epsilon * df * width, epsilon * spare * width, ratio),
        }
