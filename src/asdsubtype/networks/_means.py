"""Marginal means of groups."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from asdsubtype._core import Floats, Ints, Outcome


def marginal_means(
    values: Floats, outcome: Outcome, covariates: Floats, people: Ints | None, index: pd.Index
) -> pd.DataFrame:
    """Give each group's mean of each column of `values`, at the mean of centred `covariates`."""
    groups, names = outcome.values, outcome.classes
    if names is None:
        thirds = np.searchsorted(np.quantile(groups, [1 / 3, 2 / 3]), groups)
        present, groups = np.unique(thirds, return_inverse=True)
        names = pd.Index(["lowest third", "middle third", "highest third"])[present]
    k = len(names)
    design = np.column_stack([np.eye(k)[groups], covariates])
    if people is not None:  # repeat scans count once
        design, values = (
            pd.DataFrame(a).groupby(people).mean().to_numpy() for a in (design, values)
        )
    sizes = design[:, :k].sum(axis=0).astype(int)
    solver = np.linalg.pinv(design)
    fit, spare = solver @ values, len(design) - np.linalg.matrix_rank(design)
    variances = np.sum((values - design @ fit) ** 2, axis=0) / spare
    margins = stdtrit(spare, 0.975) * np.sqrt(np.sum(solver[:k] ** 2, axis=1)[:, None] * variances)
    tables = {
        name: pd.DataFrame(
            {"n": size, "mean": mean, "low": mean - margin, "high": mean + margin}, index
        )
        for name, size, mean, margin in zip(names.tolist(), sizes, fit, margins, strict=False)
    }
    return pd.concat(tables, names=["group"])
