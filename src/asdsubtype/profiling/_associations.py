"""Rank correlations within subtypes, and whether those beat the ones within random groups."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr
from scipy.stats import rankdata

from asdsubtype._core import (
    NEGLIGIBLE,
    Floats,
    Resampler,
    basis,
    block_size_for,
    canonical_order,
    model_terms,
    monte_carlo_pvalue,
    permutations,
    unit_columns,
)

# With fewer, the t distribution is a poor guide to Spearman's correlation.
MIN_ROWS = 10
MAX_CORRELATION = 1 - 1e-9


def associations(
    indices: pd.DataFrame,
    measures: pd.DataFrame,
    covariates: pd.DataFrame,
    labels: pd.Series,
    confidence: float,
) -> pd.DataFrame:
    """Correlate every index with every measure, in the whole cohort and in each subtype."""
    subtypes = sorted(labels.unique().tolist())
    if "all" in subtypes or indices.columns.empty or measures.columns.empty:
        raise ValueError('Give at least one index and one measure, and call no subtype "all".')
    groups = [labels.notna().to_numpy()] + [(labels == group).to_numpy() for group in subtypes]
    X, Y, complete = indices.to_numpy(), measures.to_numpy(), covariates.notna().all(axis=1)
    terms = model_terms(covariates).rank().to_numpy(float)
    results = np.empty((3, X.shape[1], Y.shape[1], len(groups)))
    patterns, which = np.unique(~np.isnan(X.T), axis=0, return_inverse=True)
    for p, m, g in np.ndindex(len(patterns), Y.shape[1], len(groups)):
        rows = patterns[p] & ~np.isnan(Y[:, m]) & groups[g] & complete.to_numpy()
        columns = np.flatnonzero(which.ravel() == p)
        results[:, columns, m, g] = _spearman(X[rows][:, columns], Y[rows, m], terms[rows])
    rho, n, dof = results.reshape(3, -1)
    bounded = np.clip(rho, -MAX_CORRELATION, MAX_CORRELATION)
    # Bonett and Wright's standard error.
    reach = ndtri((1 + confidence) / 2) * np.sqrt((1 + rho**2 / 2) / (dof - 1))
    table = {
        "n": n.astype(int),
        "rho": rho,
        "low": np.tanh(np.arctanh(bounded) - reach),
        "high": np.tanh(np.arctanh(bounded) + reach),
        "pvalue": 2 * stdtr(dof, -np.abs(bounded) * np.sqrt(dof / (1 - bounded**2))),
    }
    levels = [indices.columns, measures.columns, pd.Index(["all", *subtypes], dtype=object)]
    return pd.DataFrame(
        table, pd.MultiIndex.from_product(levels, names=["index", "measure", "group"])
    )


def _spearman(X: Floats, y: Floats, terms: Floats) -> Floats:
    """Give the partial correlation of each column with `y`, the rows, and the error df."""
    n, result = len(y), np.full((3, X.shape[1]), np.nan)
    result[1] = n
    if n < MIN_ROWS or n - (span := basis(terms)).shape[1] < MIN_ROWS:
        return result
    ranks = rankdata(np.column_stack([y, X]), axis=0) - (n + 1) / 2
    units = unit_columns(ranks - span @ (span.T @ ranks), NEGLIGIBLE)
    result[0], result[2] = units[:, 0] @ units[:, 1:], n - 2 - span.shape[1]
    return result


def stronger_within(
    index: pd.Series, measure: pd.Series, labels: pd.Series, resampler: Resampler, n_shuffles: int
) -> dict[str, Any]:
    """Compare the subtypes' correlations with those of shuffled subtypes."""
    codes = pd.factorize(labels, sort=True)[0]
    if np.sum(np.bincount(codes) >= MIN_ROWS) < 2:
        return {"note": f"fewer than two subtypes have {MIN_ROWS} participants with it"}
    if min(index.nunique(), measure.nunique()) < 2:
        return {"note": "it, or the index, is the same for everyone"}
    table = np.column_stack([rankdata(index), rankdata(measure), codes]).astype(float)
    x, y, codes = table[canonical_order(table)].T
    x, y = x - x.mean(), y - y.mean()
    terms = np.column_stack([x, y, x * x, y * y, x * y])
    members = codes == np.flatnonzero(np.bincount(codes.astype(int)) >= MIN_ROWS)[:, None]
    ((strength, heterogeneity),) = _statistics(members[None].astype(float), terms)
    blocks = resampler.map(
        "shuffled subtypes",
        _null_block,
        members.astype(float),
        terms,
        n_resamples=n_shuffles,
        block_size=block_size_for(200 * members.size),
    )
    null = np.vstack(list(blocks))
    return {
        "rho_overall": np.corrcoef(x, y)[0, 1],
        "rho_within": np.tanh(strength),
        "rho_chance": np.tanh(null[:, 0]).mean(),
        "pvalue": float(monte_carlo_pvalue(strength, null[:, 0])),
        "pvalue_heterogeneity": float(monte_carlo_pvalue(heterogeneity, null[:, 1])),
        "note": "",
    }


def _null_block(members: Floats, terms: Floats, *, size: int, rng: np.random.Generator) -> Floats:
    return _statistics(members[None], terms[permutations(len(terms), size, rng)])


def _statistics(members: Floats, terms: Floats) -> Floats:
    """Give the weighted root mean square of the groups' Fisher z, and its variance."""
    sizes = members[0].sum(axis=1)
    x, y, xx, yy, xy = np.moveaxis(members @ terms, -1, 0) / sizes
    spread = np.sqrt(np.maximum((xx - x**2) * (yy - y**2), 0))
    rho = (xy - x * y) / np.where(spread > NEGLIGIBLE * (xx + yy), spread, np.inf)
    fisher = np.arctanh(np.clip(rho, -MAX_CORRELATION, MAX_CORRELATION))
    weights = (sizes - 3) / np.sum(sizes - 3)
    square = fisher**2 @ weights
    return np.column_stack([np.sqrt(square), square - (fisher @ weights) ** 2])
