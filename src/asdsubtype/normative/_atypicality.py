"""Summaries of a map of deviations: how extreme it is, how rare that is, and where."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import genextreme

from asdsubtype._core import (
    Floats,
    check_aligned,
    check_choice,
    check_fraction,
    check_scores,
    listing,
    monte_carlo_pvalue,
)
from asdsubtype.normative.maps import _provenance
from asdsubtype.normative.maps._layout import Output
from asdsubtype.normative.maps._maps import CELLS_PER_BLOCK, Maps, noted_table, spans

Tail = Literal["both", "positive", "negative"]
MIN_REFERENCES = 20
# So many rows are never all this extreme, where most columns look like z-scores.
ROWS_TO_INSPECT, NOT_A_Z = 10, 5
# Whole maps are sorted, so a block of rows is as wide as the table.
CELLS_PER_SORT = 16 * CELLS_PER_BLOCK


def atypicality_index(
    z: Any, parcels: Any = None, *, tail: Tail = "both", top: float = 0.01, trim: float = 0.1
) -> Any:
    """Summarise each map by a trimmed mean of its most extreme deviations.

    At least one value is kept at each step, so any number of regions will do: under 150, the index
    is the most extreme one. Missing values are skipped.

    Parameters
    ----------
    z : data frame or array of shape (n_samples, n_responses)
        Deviations, as :class:`NormativeDeviation` gives them.
    parcels : array-like of shape (n_responses,), Series or dict, default=None
        The parcel of each response, in order or by name. None or NaN leaves a response out.
    tail : {"both", "positive", "negative"}, default="both"
        Use the absolute z, z itself, or minus z. Larger is always more atypical.
    top : float, default=0.01
        The share of the values that counts as most extreme.
    trim : float, default=0.1
        The share of those, from the top, to leave out as possible artefacts.

    Returns
    -------
    Series or DataFrame
        By participant; with `parcels`, one column each.

    Examples
    --------
    >>> z = [[0.5, -3.0, 1.0, 2.0]]
    >>> atypicality_index(z).tolist()
    [3.0]
    >>> atypicality_index(z, ["front", "front", "back", "back"], tail="positive").values.tolist()
    [[2.0, 0.5]]
    """
    check_choice("tail", tail, ["both", "positive", "negative"])
    if top != 1:
        check_fraction("top", top)
    if trim != 0:
        check_fraction("trim", trim)
    maps = as_deviations(z)
    codes, names = np.zeros(len(maps.responses), int), pd.Index(["atypicality"])
    if parcels is not None:
        codes, names = pd.factorize(parcels_in_order(parcels, maps.responses), sort=True)
    members = [np.flatnonzero(codes == code) for code in range(len(names))]
    indices = np.empty((len(maps.table), len(names)))
    for rows in _row_blocks(maps):
        values = maps.checked(slice(None), rows).values
        sizes = np.abs(values) if tail == "both" else values if tail == "positive" else -values
        for code, columns in enumerate(members):
            indices[rows, code] = _trimmed_top(sizes[:, columns], top, trim)
    table = pd.DataFrame(indices, maps.table.index, pd.Index(names, name="parcel"))
    return table["atypicality"] if parcels is None else table


def atypicality_probability(index: Any, reference: Any) -> pd.DataFrame:
    """Say how rare each atypicality index would be in the reference group.

    Parameters
    ----------
    index : Series or array-like of shape (n_samples,)
    reference : Series or array-like
        The same index of at least 20 reference participants, from their leave-one-out z.

    Returns
    -------
    DataFrame
        `probability`: the share of the reference population with a lower index, by a generalised
        extreme value distribution. `pvalue`: the share of the reference participants, and this
        one, whose index is as high. It assumes no distribution.

    Examples
    --------
    >>> controls = np.random.default_rng(0).gumbel(2.5, 0.3, 199)
    >>> atypicality_probability([9.0], controls).round(3).values.tolist()
    [[1.0, 0.005]]
    """
    if np.ndim(index) != 1 or np.ndim(reference) != 1:
        raise ValueError("index and reference must each be one column. Give one parcel at a time.")
    values = check_scores(pd.DataFrame({"index": index}), allow_missing=True)
    known = check_scores(pd.DataFrame({"reference": reference}), min_rows=MIN_REFERENCES)
    sample, observed = known.values[:, 0], values.values[:, 0]
    if not sample.std() > 0:
        raise ValueError(f"Every reference index is {sample[0]:g}. Give indices that vary.")
    # From the Gumbel distribution with these moments: SciPy's own start can end far off.
    scale = sample.std() * np.sqrt(6) / np.pi
    fitted = genextreme.fit(sample, 0.0, loc=sample.mean() - np.euler_gamma * scale, scale=scale)
    columns = {
        "probability": genextreme.cdf(observed, *fitted),
        "pvalue": monte_carlo_pvalue(observed, sample),
    }
    return pd.DataFrame(columns, values.index)


def threshold_deviations(z: Any, fdr: float = 0.05) -> Any:
    """Set to 0 the deviations that do not survive control of each map's false discovery rate.

    Parameters
    ----------
    z : data frame or array of shape (n_samples, n_responses)
    fdr : float, default=0.05
        For Benjamini and Hochberg's procedure, on two-sided p-values. Missing values stay missing,
        and are not counted.

    Returns
    -------
    data frame or array of shape (n_samples, n_responses)

    Examples
    --------
    >>> threshold_deviations([[0.5, -3.0, 1.0, 2.0]]).tolist()
    [[0.0, -3.0, 0.0, 0.0]]
    """
    check_fraction("fdr", fdr)
    maps = as_deviations(z)
    output = Output(maps, passthrough=False)
    for rows in _row_blocks(maps):
        values = maps.checked(slice(None), rows).values
        negated = np.sort(-np.abs(values))  # most extreme first, and NaN last
        counts = np.sum(~np.isnan(values), axis=1, keepdims=True)
        passes = 2 * ndtr(negated) * counts <= fdr * np.arange(1, values.shape[1] + 1)
        least = -np.max(negated, axis=1, where=passes, initial=-np.inf, keepdims=True)
        kept = np.where(np.abs(values) < least, 0, values)
        output.fill([(slice(None), np.arange(rows.start, rows.stop), kept.T)])
    return output.table()


def as_deviations(z: Any) -> Maps:
    """Leave aside any covariates that were passed through."""
    table = noted_table(z)
    maps = Maps.split(z, [name for name in _provenance.remembered_names(table) if name in table])
    if len(table) >= ROWS_TO_INSPECT:
        rows = slice(None, None, len(table) // ROWS_TO_INSPECT)
        least = np.min(np.abs(maps.checked(slice(None), rows).values), axis=0)
        if np.mean(least < 1) > 0.5 and (odd := maps.responses[least > NOT_A_Z].tolist()):
            raise ValueError(
                f"Column {listing(odd)} is far from 0 throughout, so it seems to be a covariate "
                "and not a z-score. Leave it out."
            )
    return maps


def _row_blocks(maps: Maps) -> Any:
    return spans(len(maps.table), max(CELLS_PER_SORT // maps.response_places.size, 1))


def parcels_in_order(parcels: Any, responses: pd.Index) -> pd.Series:
    """Give each response its parcel, from a list in order or a mapping by name."""
    by_name = isinstance(parcels, Mapping | pd.Series)
    parcels = pd.Series(parcels if by_name else list(parcels))
    if not by_name or parcels.index.equals(pd.RangeIndex(len(responses))):
        check_aligned(responses, parcels.to_numpy(), "parcels")
        return parcels
    if absent := responses[~responses.isin(parcels.index)].tolist():
        raise ValueError(f"parcels lacks {listing(absent)}. Give each a parcel, or None.")
    return parcels.loc[responses]


def _trimmed_top(sizes: Floats, top: float, trim: float) -> Floats:
    counts = np.sum(~np.isnan(sizes), axis=1)
    n_top = np.maximum(np.rint(top * counts), 1).astype(int)
    n_kept = np.maximum(np.floor((1 - trim) * n_top + 1e-9), 1)
    most = n_top.max()
    largest = -np.sort(np.partition(-sizes, most - 1)[:, :most])  # NaN goes last
    places = np.arange(most)
    is_kept = (places < n_top[:, None]) & (places >= (n_top - n_kept)[:, None])
    return np.sum(largest, axis=1, where=is_kept) / n_kept
