"""Check connectomes and their covariates."""

from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Floats,
    Ints,
    Variables,
    as_frame,
    check_aligned,
    check_scores,
    model_terms,
    refuse_missing_codes,
)

MIN_SPARE_ROWS = 3
BELOW_ANY_CONNECTIVITY = -99


def read_edges(X: Any, n_regions: int, check_codes: bool) -> Floats:
    """Give the edges as (n_edges, n_samples)."""
    if np.ndim(X) == 3:
        X = np.asarray(X)
        if X.shape[1:] != (n_regions, n_regions):
            raise ValueError(
                f"networks has {n_regions} labels, but X has shape {X.shape}. Give one label per "
                "region, and X as participants x regions x regions."
            )
        first, second = np.triu_indices(n_regions, 1)
        X = X[:, first, second]
    scores = check_scores(X, min_rows=MIN_SPARE_ROWS + 2, allow_missing=True)
    edges = scores.values
    if check_codes and np.fmin.reduce(edges, axis=None) <= BELOW_ANY_CONNECTIVITY:
        refuse_missing_codes(scores)
    if edges.shape[1] != n_regions * (n_regions - 1) // 2:
        raise ValueError(
            f"networks has {n_regions} labels, which make {n_regions * (n_regions - 1) // 2} "
            f"edges, but X has {edges.shape[1]}, as for "
            f"{0.5 + (0.25 + 2 * edges.shape[1]) ** 0.5:g} regions. Give one label per region, and "
            "the upper triangle without its diagonal."
        )
    return np.ascontiguousarray(edges.T)


def nuisance_terms(X: Any, covariates: Any, sites: Ints | None, check_codes: bool) -> Floats:
    """Code the covariates, and any sites, as numbers."""
    table = pd.DataFrame(index=range(len(X)))
    if covariates is not None:
        check_aligned(X, covariates, "covariates")
        frame = as_frame(covariates)
        frame = (pd.DataFrame(covariates) if frame is None else frame).reset_index(drop=True)
        table = Variables(frame, check_codes).mixed(frame.columns.tolist(), frame.index)
        for name in table.columns[table.isna().any()]:
            raise ValueError(
                f"Covariate {name!r} is missing in {table[name].isna().sum()} of {len(table)} "
                "rows. Fill it in, or leave those participants out."
            )
    terms = model_terms(table).to_numpy(float)
    return terms if sites is None else np.column_stack([terms, np.eye(sites.max() + 1)[sites]])
