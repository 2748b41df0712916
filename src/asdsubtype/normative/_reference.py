"""Choose and check the reference group, before any long fit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Bools,
    Floats,
    Levels,
    dependent_column,
    refuse_coded_levels,
    refuse_missing_codes,
)
from asdsubtype.normative._chart import refuse_unseen_sites
from asdsubtype.normative.maps._maps import Maps
from asdsubtype.normative.regression._design import Coding, Design
from asdsubtype.normative.regression._fitting import MIN_ROWS

# The full grid keeps 24 matrices of n x n. Each pattern of missing values needs a grid of its own.
MAX_FULL_GRID_ROWS, MAX_PATTERNS = 2000, 500
SPARE_ROWS = 5


@dataclass(frozen=True)
class ReferenceGroup:
    """The reference rows' covariates, checked and coded."""

    coding: Coding
    sites: Levels | None
    design: Design
    strata: Floats

    @classmethod
    def of(
        cls,
        maps: Maps,
        rows: Bools,
        n_covariates: int,
        pools: bool,
        is_full_grid: bool,
        check_codes: bool,
    ) -> "ReferenceGroup":
        """Code the first `n_covariates` covariates of `rows`. One more is the site."""
        covariates, sites, codes = maps.covariates[rows], None, None
        if covariates.shape[1] > n_covariates:
            sites = _sites(maps.covariates.iloc[:, -1], rows, pools, check_codes)
            codes = sites.codes(covariates.iloc[:, -1])
        coding = Coding.learn(covariates.iloc[:, :n_covariates], check_codes)
        _check_covariates(coding, covariates, is_full_grid)
        return cls(coding, sites, coding.design(covariates, codes), coding.strata(covariates))


def rows_with_responses(maps: Maps, rows: Bools, check_codes: bool, is_gp: bool) -> Bools:
    """Check every response, and keep the `rows` that have any."""
    has_any, patterns = np.zeros(len(rows), bool), set()
    for block in maps.blocks():
        scores = maps.checked(block)
        if check_codes:
            refuse_missing_codes(scores, outliers_expected=True)
        missing = np.isnan(scores.values)
        has_any |= ~missing.all(axis=1)
        if is_gp and missing.any():
            patterns |= set(map(bytes, np.packbits(missing[rows].T, axis=1)))
        if len(patterns) > MAX_PATTERNS:
            raise ValueError(
                f"The responses have over {MAX_PATTERNS} patterns of missing values, and a "
                'Gaussian process is fitted anew for each. Use model="auto", which takes any.'
            )
    if (n := np.sum(rows & has_any)) < MIN_ROWS:
        raise ValueError(
            f"The reference group has n_samples={n} with any response, and at least {MIN_ROWS} are "
            "needed. Norms that are worth using take a hundred or more."
        )
    return rows & has_any


def _sites(column: pd.Series, rows: Bools, pools: bool, check_codes: bool) -> Levels:
    """Give the reference group's sites. Unless it `pools`, no other row may have another."""
    if check_codes:
        refuse_coded_levels(column)
    levels = Levels.of(column[rows])
    if not pools:
        refuse_unseen_sites(column, levels.codes(column) < 0)
    return levels


def _check_covariates(coding: Coding, covariates: pd.DataFrame, is_full_grid: bool) -> None:
    """Require that the reference rows determine every coefficient, with any one left out."""
    terms, n = coding.terms(covariates), len(covariates)
    if is_full_grid and n > MAX_FULL_GRID_ROWS:
        raise ValueError(
            f"The full grid takes at most {MAX_FULL_GRID_ROWS:,} reference rows; got {n:,}. Use "
            'gp_grid="low-rank" or model="auto", which take any number.'
        )
    if n < terms.shape[1] + SPARE_ROWS:
        raise ValueError(
            f"{n} reference rows are too few for {terms.shape[1]} terms. Use fewer covariates."
        )
    for j, levels in coding.levels.items():
        for level in levels.names[np.bincount(levels.codes(covariates.iloc[:, j])) < 2].tolist():
            raise ValueError(
                f"Only one reference participant has {coding.names[j]!r} = {level!r}, which gives "
                "no norm. Leave that participant out or, if the column is the site, give it as "
                "site=."
            )
    if cause := dependent_column(terms.to_numpy(), [repr(name) for name in terms]):
        raise ValueError(f"In the reference group, {cause}. Leave it out of covariates.")
