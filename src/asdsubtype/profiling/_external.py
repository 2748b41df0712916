"""Relate groups to variables that played no part in forming them."""

from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Floats,
    Resampler,
    basis,
    canonical_order,
    is_category,
    model_terms,
    principal_axes,
    z_scores,
)
from asdsubtype.profiling._linear import Comparison

# Numbers with this few values are compared as categories, which they often are.
MAX_LEVELS = 5
# Wide scores are cut to their leading components, with this many rows for each.
ROWS_PER_COMPONENT = 5


def compare(
    values: pd.Series, labels: pd.Series, covariates: pd.DataFrame, resampler: Resampler, draws: int
) -> dict[str, Any]:
    """Test whether the groups differ on one variable, among rows that are complete."""
    kind = "category" if is_category(values) or values.nunique() <= MAX_LEVELS else "number"
    outcome = model_terms(values.astype("category").to_frame()) if kind == "category" else values
    groups, adjusted, Y = _in_canonical_order(_dummies(labels), model_terms(covariates), outcome)
    comparison = Comparison.of(adjusted, groups)
    statistic = comparison.robust_score if kind == "category" else comparison.robust_wald
    pvalue = comparison.test(statistic, Y, resampler, draws)[1]
    if np.isnan(pvalue):
        note = "it does not vary, or the subtypes do not, beyond the covariates"
        return {"kind": kind, "strength": np.nan, "pvalue": np.nan, "note": note}
    overlap = comparison.added.T @ basis(Y, comparison.kept)
    strength = np.sqrt(np.sum(overlap**2) / min(overlap.shape))
    return {"kind": kind, "strength": strength, "pvalue": pvalue, "note": ""}


def beyond_scores(
    outcome: pd.Series,
    labels: pd.Series,
    scores: pd.DataFrame,
    covariates: pd.DataFrame,
    resampler: Resampler,
    draws: int,
) -> dict[str, Any]:
    """Compare models of an outcome with the scores, with the groups, and with both."""
    X, groups, adjusted, y = _in_canonical_order(
        scores, _dummies(labels), model_terms(covariates), outcome
    )
    continuous = np.column_stack([adjusted, _continuous_terms(X)])
    both, alone = Comparison.of(continuous, groups), Comparison.of(adjusted, groups)
    gain, pvalue = both.test(both.gain, y, resampler, draws)
    if np.isnan(pvalue):
        return {"note": "it does not vary, or the subtypes do not, beyond the scores"}
    with_scores, with_both = both.prediction_errors(both.residuals(y.T[None]))
    with_groups = alone.prediction_errors(alone.residuals(y.T[None]))[1]
    total = np.var(y) * len(y) * (len(y) / (len(y) - 1)) ** 2  # that of the others' mean
    return {
        "r2_scores": 1 - with_scores[0] / total,
        "r2_subtypes": 1 - with_groups[0] / total,
        "r2_both": 1 - with_both[0] / total,
        "gain": gain,
        "pvalue": pvalue,
        "note": "",
    }


def _continuous_terms(X: Floats) -> Floats:
    """Give the scores' components and a cubic in the first, lest a curve pass for a step."""
    X = X[:, np.ptp(X, axis=0) > 0]
    if X.size == 0:
        return X
    standardised = z_scores(X)
    axes = principal_axes(standardised, max(1, len(X) // ROWS_PER_COMPONENT))[1]
    return np.column_stack([standardised @ axes, (standardised @ axes[:, :1]) ** [2, 3]])


def _dummies(labels: pd.Series) -> pd.DataFrame:
    return pd.get_dummies(labels, drop_first=True, dtype=float)


def _in_canonical_order(*tables: pd.DataFrame | pd.Series) -> list[Floats]:
    matrices = [pd.DataFrame(table).to_numpy(float) for table in tables]
    order = canonical_order(np.column_stack([*matrices, np.zeros(len(matrices[0]))]))
    return [matrix[order] for matrix in matrices]
