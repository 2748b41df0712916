"""Maps with their covariates regressed out, in as few coordinates as keep every angle."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import hadamard

from asdsubtype._core import (
    MIN_RELATIVE_VARIANCE,
    NEGLIGIBLE,
    Bools,
    Floats,
    listing,
    refuse_missing_codes,
)
from asdsubtype.evidence import MIN_ROWS
from asdsubtype.normative.maps._maps import Maps
from asdsubtype.normative.regression._design import Coding

# The test for subtypes sees a table up to this wide as it is, and else its leading components.
MAX_COLUMNS_TESTED, N_COMPONENTS = 100, 64
# Of the rows and the responses, the fewer: a matrix of that order is decomposed.
MAX_ORDER = 5000
# Whole numbers are taken for site codes if there are no more than this, each in this many rows.
MAX_CODES, ROWS_PER_CODE = 50, 8


@dataclass(frozen=True)
class MapSpace:
    """How to bring any map into the space in which subtypes are tested and assigned.

    Attributes
    ----------
    used : ndarray of bool
        The responses that are not missing for everyone, as the medial wall is.
    axes : ndarray of shape (n_responses, n_scores)
    effects : ndarray of shape (n_terms, n_scores)
        Of the covariates, on the scores.
    """

    coding: Coding | None
    used: Bools
    extremes: Floats
    axes: Floats
    effects: Floats

    @classmethod
    def fit(
        cls, maps: Maps, covariates: pd.DataFrame | None, check_codes: bool
    ) -> tuple["MapSpace", Floats, Floats, Bools]:
        """Give the space, the scores, all coordinates, and the rows that the covariates use up."""
        n, n_responses = len(maps.table), maps.response_places.size
        if min(n, n_responses) > MAX_ORDER:
            raise ValueError(
                f"There are {n:,} maps of {n_responses:,} responses, and one of the two must be at "
                f"most {MAX_ORDER:,}. Average within parcels, or fit a sample and predict."
            )
        coding = None if covariates is None else Coding.learn(_with_codes(covariates), check_codes)
        terms = _terms(coding, covariates, n)
        span, sizes, _ = np.linalg.svd(terms, full_matrices=False)
        span = span[:, sizes > NEGLIGIBLE * sizes.max(initial=0)]
        if n - span.shape[1] < MIN_ROWS - 1:
            raise ValueError(
                f"Too few rows: n_samples={n}, for {span.shape[1]} terms to regress out. At least "
                f"{MIN_ROWS - 1} more rows than terms are needed."
            )
        extremes, gram = _survey(
            maps, check_codes, with_gram=n_responses > max(n, MAX_COLUMNS_TESTED)
        )
        used = ~np.isnan(extremes[0])
        if gram is None:
            values = maps.values(slice(None))[:, used]
            coordinates = _without(span, values)
            axes = np.eye(n_responses)[:, used]
            if used.sum() > MAX_COLUMNS_TESTED:
                directions = _eigenvectors(coordinates.T @ coordinates)[1][:, :N_COMPONENTS]
                axes = axes @ _mixed(directions, coordinates @ directions)
        else:
            variances, vectors = _eigenvectors(_without(span, _without(span, gram).T))
            coordinates = vectors * np.sqrt(variances)
            weights = _mixed((vectors / np.sqrt(variances))[:, :N_COMPONENTS], coordinates)
            axes = np.vstack([np.nan_to_num(maps.values(b).T @ weights) for b in maps.blocks()])
        raw = cls(None, used, extremes, axes, np.zeros((0, axes.shape[1]))).scores(
            maps, None, False
        )
        effects = np.linalg.lstsq(terms, raw, rcond=NEGLIGIBLE)[0]
        is_used_up = np.sum(span**2, axis=1) > 1 - NEGLIGIBLE
        coordinates[is_used_up] = 0
        space = cls(coding, used, extremes, axes, effects)
        return space, raw - terms @ effects, coordinates, is_used_up

    def scores(self, maps: Maps, covariates: pd.DataFrame | None, check_codes: bool) -> Floats:
        """Bring new maps into the space."""
        scores = -_terms(self.coding, covariates, len(maps.table)) @ self.effects
        for block in maps.blocks():
            checked, used = maps.checked(block), self.used[block]
            if check_codes:
                refuse_missing_codes(checked, self.extremes[:, block], outliers_expected=True)
            _refuse_gaps(checked.values, used, checked.names, checked.index)
            values = checked.values if used.all() else np.where(used, checked.values, 0)
            scores += values @ self.axes[block]
        return scores


def _survey(maps: Maps, check_codes: bool, with_gram: bool) -> tuple[Floats, Floats | None]:
    """Check the maps. Give each response's extremes and, if wanted, the maps' inner products."""
    n, extremes = len(maps.table), []
    gram, is_blank = np.zeros((n, n)) if with_gram else None, np.ones(n, bool)
    for block in maps.blocks():
        scores = maps.checked(block)
        if check_codes:
            refuse_missing_codes(scores, outliers_expected=True)
        extremes.append(scores.extremes)
        used = ~np.isnan(scores.extremes[0])
        _refuse_gaps(scores.values, used, scores.names, scores.index)
        values = scores.values if used.all() else scores.values[:, used]
        is_blank &= ~values.any(axis=1)
        if gram is not None:
            gram += values @ values.T
    low, high = found = np.hstack(extremes)
    if not (low < high).any():
        raise ValueError("Every map is the same, or missing. Choose responses that vary.")
    if is_blank.any() and low.size > MAX_COLUMNS_TESTED:
        raise ValueError(
            f"The maps of {listing(maps.table.index[is_blank].tolist())} are 0 everywhere, so they "
            "have no direction. Leave those participants out."
        )
    return found, gram


def _refuse_gaps(values: Floats, used: Bools, names: list[str], index: pd.Index) -> None:
    missing = np.isnan(values) & used
    for j in np.flatnonzero(missing.any(axis=0)):
        raise ValueError(
            f"Column {names[j]} holds NaN in {missing[:, j].sum()} of {len(values)} rows, first in "
            f"row {index[missing[:, j]][0]}. Leave out those rows or that column, or set the "
            "deviations to 0 with fillna(0)."
        )


def _with_codes(covariates: pd.DataFrame) -> pd.DataFrame:
    """Make categories of what may be site codes. Regressing out a line would leave the sites in."""
    coded = {}
    for j, (name, column) in enumerate(covariates.items()):
        counts = column.value_counts()
        if column.dtype.kind in "iuf" and column.mod(1).eq(0).all():
            is_few = len(counts) <= min(MAX_CODES, len(column) / ROWS_PER_CODE)
            # The first is usually age, whose rare years a category could not predict.
            if is_few and (j > 0 or counts.min() >= ROWS_PER_CODE):
                coded[name] = "category"
    return covariates.astype(coded)


def _terms(coding: Coding | None, covariates: pd.DataFrame | None, n: int) -> Floats:
    if coding is None or covariates is None:
        return np.empty((n, 0))
    design = coding.design(covariates)
    return np.hstack([design.linear, design.curves])


def _without(span: Floats, values: Floats) -> Floats:
    return values - span @ (span.T @ values)


def _eigenvectors(gram: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(values > MIN_RELATIVE_VARIANCE * values[-1])[::-1]
    return values[kept], vectors[:, kept]


def _mixed(weights: Floats, components: Floats) -> Floats:
    """Turn components into columns of equal variance, which the test's scaling leaves as they are.

    Signs are fixed by the components' skew, so that the order of the rows changes nothing.
    """
    count = weights.shape[1]
    signs = np.where(np.sum(components[:, :count] ** 3, axis=0) < 0, -1, 1)
    return weights * signs @ hadamard(N_COMPONENTS)[:count] / np.sqrt(N_COMPONENTS)
