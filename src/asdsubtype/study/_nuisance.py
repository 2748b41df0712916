"""What the preparation of the scores could itself have turned into groups."""

from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import as_category
from asdsubtype.study._plan import Plan

GAPS = "pattern of missing scores"
PATTERNS_TO_TELL_APART, N_BANDS = 5, 6


def with_nuisance(
    table: pd.DataFrame, scores: pd.DataFrame, plan: Plan
) -> tuple[pd.DataFrame, list[Any]]:
    """Add the pattern of imputed scores, and bands of each covariate. Name all the nuisance."""
    added: dict[str, Any] = {}
    if scores.isna().any(axis=None):
        patterns = np.unique(scores.isna(), axis=0, return_inverse=True)[1].ravel()
        ranks = np.argsort(np.argsort(-np.bincount(patterns), kind="stable"))
        added[GAPS] = ranks[patterns].clip(0, PATTERNS_TO_TELL_APART - 1)
    if plan.site is not None:
        table = table.copy()
        table[plan.site] = as_category(table[plan.site])
    # Taking out a line leaves any curve, which only a test of bands can see.
    for name in plan.covariates:
        if table[name].dtype.kind in "iuf" and table[name].nunique() > 2:
            bands = np.ceil(table[name].rank(pct=True) * N_BANDS)
            added[f"{name}, in bands"] = bands.astype("category")
    return table.assign(**added), [*plan.nuisance, *added]
