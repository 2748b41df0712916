"""Recognise variables that are the scores which formed the subtypes, in disguise."""

import numpy as np
import pandas as pd

from asdsubtype._core import Bools, Floats, basis, column_scales, is_category, model_terms, z_scores

CIRCULAR = "it formed the subtypes, or follows from scores that did"
# What rounding leaves of a total or composite.
DERIVED_R2 = 0.95
# With fewer rows, in a category or beyond one for each term, a perfect fit can be chance.
MIN_ROWS, MAX_BANDS = 5, 12


def is_circular(values: pd.Series, others: pd.DataFrame, features: pd.DataFrame) -> bool:
    """Judge a complete variable, in a model that also has `others`, against complete features."""
    if values.name in features:
        return True
    rows = values.index.intersection(features.index)
    if features.empty or len(rows) < 2 * MIN_ROWS:
        return False
    values, X = values.loc[rows], features.loc[rows].to_numpy()
    own, rest = (model_terms(t).to_numpy(float) for t in (values.to_frame(), others.loc[rows]))
    simple = np.column_stack([X, X.sum(axis=1), np.sum(X / column_scales(X), axis=1)])
    if values.nunique() <= MAX_BANDS and _is_band(values, simple):
        return True
    if not is_category(values) and _explains(X, own).any():
        return True
    # A copy, or one part of a difference whose other part is in the model.
    return bool((_explains(np.hstack([rest, own]), simple) & ~_explains(rest, simple)).any())


def _is_band(values: pd.Series, scores: Floats) -> bool:
    """Tell whether cut-offs on one score give the categories, as "IQ below 70" does."""
    bands = pd.DataFrame(scores).groupby(pd.factorize(values)[0])
    if np.sum(bands.size() >= MIN_ROWS) < 2:
        return False
    lows, highs = np.sort(bands.min(), axis=0), np.sort(bands.max(), axis=0)
    return bool((highs[:-1] < lows[1:]).all(axis=0).any())


def _explains(predictors: Floats, outcomes: Floats) -> Bools:
    """Tell for each outcome whether its adjusted R-squared reaches DERIVED_R2."""
    span, n = basis(predictors), len(outcomes)
    z = z_scores(outcomes)
    left, spare = 1 - np.sum((span.T @ z) ** 2, axis=0) / n, n - 1 - span.shape[1]
    return (spare >= MIN_ROWS) & (left * (n - 1) <= (1 - DERIVED_R2) * spare)
