"""ANOVA with one factor between participants, and any number within."""

from collections.abc import Mapping
from functools import reduce
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import helmert
from scipy.special import fdtrc

from asdsubtype._core import Floats, Ints, group_means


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
                f"Exactly one column must be listed under {levels}; got {sorted(shared)}. List "
                "every score once under each factor."
            )
        columns += shared
    return columns


def mixed_anova(Y: Floats, groups: Ints, n_levels: dict[str, int]) -> pd.DataFrame:
    """Give type III tests for (n, cells) scores, corrected by Greenhouse and Geisser."""
    sizes = np.bincount(groups)
    means = group_means(Y, groups)
    residuals = [Y[groups == group] - mean for group, mean in enumerate(means)]
    # Each hypothesis is a quadratic form in the groups' means.
    overall = np.ones((sizes.size, sizes.size)) / np.sum(1 / sizes)
    between = np.diag(sizes) - np.outer(sizes, sizes) / len(Y)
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
            centres = means @ contrasts.T
            scatters = np.array([contrasts @ r.T @ r @ contrasts.T for r in residuals])
            if factors:
                rows[" x ".join(factors)] = _f_test(overall, 1, centres, scatters, sizes)
            if sizes.size > 1:
                name = " x ".join(("subtype", *factors))
                rows[name] = _f_test(between, sizes.size - 1, centres, scatters, sizes)
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("effect")


def _f_test(
    form: Floats, df: int, centres: Floats, scatters: Floats, sizes: Ints
) -> dict[str, float]:
    scatter, spare = scatters.sum(axis=0), sizes.sum() - sizes.size
    squares, width, error = np.trace(centres.T @ form @ centres), len(scatter), np.trace(scatter)
    with np.errstate(invalid="ignore", divide="ignore"):
        ratio, epsilon = squares / df / (error / spare), error**2 / (width * np.sum(scatter**2))
        pooled = fdtrc(epsilon * df * width, epsilon * spare * width, ratio)
        return {
            "F": ratio,
            "df": df * width,
            "df_error": spare * width,
            "epsilon": epsilon,
            "partial_eta_squared": squares / (squares + error),
            "pvalue": np.fmax(pooled, _unpooled_pvalue(squares, form, scatters, sizes)),
        }


def _unpooled_pvalue(squares: float, form: Floats, scatters: Floats, sizes: Ints) -> float:
    """Let each group have its own covariance, by Box's approximation. NaN for a group of one."""
    covariances = scatters / (sizes * (sizes - 1))[:, None, None]
    expected = np.diag(form) @ np.trace(covariances, axis1=1, axis2=2)
    products = form**2 * np.einsum("gij,hij->gh", covariances, covariances)
    df = expected**2 / products.sum()
    df_error = expected**2 / np.sum(np.diag(products) / (sizes - 1))
    return fdtrc(df, df_error, squares / expected)
