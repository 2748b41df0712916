"""The norms of a whole table: how rows are coded, and the work over blocks of responses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Floats,
    Ints,
    Levels,
    counted,
    in_parallel,
    listing,
    refuse_missing_codes,
    warn,
)
from asdsubtype.normative.maps._maps import CELLS_PER_BLOCK, Maps, as_slice, spans
from asdsubtype.normative.regression._design import Coding, Design
from asdsubtype.normative.regression._norm import Norm, Prediction

# Some patient is nearly always a little older than every control. Further than this share of the
# range, the extrapolation matters.
SMALL_OVERSHOOT = 0.05
MIN_CONTROLS, MIN_SITES_TO_POOL = 3, 3
# Each block of a full Gaussian process has a fixed cost, which more rows would not spread further.
MIN_ROWS_PER_BLOCK = 1024
POOLING = (
    "Add controls from there, adapt() the model to them, leave those participants out, or set "
    'unseen_site="pooled" to give them the average site\'s norm with a wider variance.'
)


def refuse_unseen_sites(column: pd.Series, unseen: np.ndarray) -> None:
    """Raise if any row is from a site with no reference participants."""
    if unseen.any():
        raise ValueError(
            f"The reference group has no one with {column.name!r} = "
            f"{listing(column[unseen].unique().tolist(), 10)}, so for {unseen.sum()} participants "
            f"the site's effect cannot be told from their deviations. {POOLING}"
        )


@dataclass(frozen=True)
class Chart:
    """Fitted norms. Tables of covariates end with the site's column, if there is one.

    Attributes
    ----------
    sites : Levels or None
        Those of the reference group, then those that were adapted to.
    n_sites : int
        How many the reference group has. Codes go on with the average site, the pooled site, and
        the adapted ones.
    """

    coding: Coding
    sites: Levels | None
    n_sites: int
    responses: pd.Index
    norms: list[tuple[slice, Norm]]
    pools: bool

    def site_codes(self, covariates: pd.DataFrame) -> Ints:
        """Code each row's site."""
        if self.sites is None:  # one site, or the one that replaced it
            is_adapted = self.norms[0][1].effects.shift.shape[1] > self.n_sites + 2
            return np.full(len(covariates), (self.n_sites + 2) * is_adapted)
        codes = self.sites.codes(covariates.iloc[:, -1])
        return np.where(codes < 0, self.n_sites + 1, codes + 2 * (codes >= self.n_sites))

    def overshoot(self, covariates: pd.DataFrame) -> pd.DataFrame:
        """Give how far each number lies outside the reference group's range, as a share of it."""
        columns = {}
        for j, ((low,), (high,)) in self.coding.extremes.items():
            values = covariates.iloc[:, j].to_numpy(float)
            columns[j] = np.abs(values - np.clip(values, low, high)) / (high - low)
        return pd.DataFrame(columns, covariates.index)

    def design(self, covariates: pd.DataFrame) -> Design:
        """Code rows, refusing or warning of those that the norms do not cover."""
        design = self.coding.design(covariates, self.site_codes(covariates))
        if (unseen := design.sites == self.n_sites + 1).any():
            if not self.pools:
                refuse_unseen_sites(covariates.iloc[:, -1], unseen)
            if self.n_sites < MIN_SITES_TO_POOL:
                raise ValueError(
                    f"The reference group has {counted(self.n_sites, 'site')}, too few to tell how "
                    f"much {covariates.iloc[:, -1][unseen].tolist()[0]!r} may differ. Use adapt() "
                    "with controls from there."
                )
            warn(
                f"{unseen.sum()} participants are from sites with no controls "
                f"({listing(covariates.iloc[:, -1][unseen].unique().tolist())}). Their deviations "
                "include the site's effect, on a wider scale. flags(X) lists them."
            )
        for j, overshoot in self.overshoot(covariates).items():
            if overshoot.max() > SMALL_OVERSHOOT:
                low, high = self.coding.extremes[j][:, 0]  # type: ignore[index]
                warn(
                    f"In {np.sum(overshoot > 0)} rows {covariates.columns[j]!r} lies outside the "  # type: ignore[call-overload]
                    f"reference group's range of {low:g} to {high:g}, so their norms are "
                    "extrapolated. flags(X) lists them."
                )
        return design

    def each(
        self,
        function: Callable[[Prediction, Any, Ints], Any],
        covariates: pd.DataFrame,
        read: Callable[[slice, Ints, Norm], Floats] | None = None,
        rows: Ints | None = None,
        n_jobs: int | None = None,
    ) -> Iterator[tuple[slice, Ints, Any]]:
        """Yield responses, rows and ``function(prediction, values, rows)``, block by block."""
        rows = np.arange(len(covariates)) if rows is None else rows
        if not rows.size:
            return
        design = self.design(covariates.iloc[rows])
        height = max(CELLS_PER_BLOCK // len(self.norms[0][1].baseline[0]), MIN_ROWS_PER_BLOCK)
        tiles = [(*pair, span) for pair in self.norms for span in spans(rows.size, height)]
        calls = (
            (function, norm, design[span], read and read(block, rows[span], norm), rows[span])
            for block, norm, span in tiles
        )
        for (block, _, span), result in zip(
            tiles, in_parallel(_applied, calls, n_jobs), strict=True
        ):
            yield block, rows[span], result

    def reader(
        self, maps: Maps, *, needs_site: bool = True
    ) -> Callable[[slice, Ints, Norm], Floats]:
        """Make a function that gives a block of new values, checked, as (n_responses, n)."""
        sites = self.site_codes(maps.covariates)

        def read(block: slice, rows: Ints, norm: Norm) -> Floats:
            scores = maps.checked(block, as_slice(rows))
            if self.coding.check_codes:
                refuse_missing_codes(scores, norm.extremes, outliers_expected=True)
            Y, counts = np.ascontiguousarray(scores.values.T), norm.effects.counts
            lacking = (counts == 0) & counts.any(axis=1, keepdims=True)
            lacking[:, self.n_sites : self.n_sites + 2] = False
            if needs_site and not self.pools and lacking.any():
                for j, i in np.argwhere(lacking[:, sites[rows]] & ~np.isnan(Y)):
                    raise ValueError(
                        f"Row {scores.index[i]} has a value of {scores.names[j]}, but no control "
                        f"from its site has. {POOLING}"
                    )
            return Y

        return read

    def code_of(self, site: Any) -> int:
        """Give a known site's code, or the average site's for None."""
        if site is None:
            return self.n_sites
        if self.sites is None or self.sites.codes(pd.Series([site]))[0] < 0:
            known = [] if self.sites is None else self.sites.names.tolist()
            raise ValueError(f"site must be one of {listing([None, *known], 20)}; got {site!r}.")
        return int(self.site_codes(pd.DataFrame([site]))[0])

    def counts(self) -> Ints:
        """Count each response's reference values, or give 0 if it has no norm."""
        parts = [norm.effects.counts[:, : self.n_sites].sum(axis=1) for _, norm in self.norms]
        return np.concatenate(parts).astype(int)

    def adapted(self, maps: Maps, by_site: bool) -> "Chart":
        """Add the sites of some controls, or replace those that were added before."""
        covariates, chart = maps.covariates, self
        codes = np.full(len(covariates), self.n_sites + 2)
        if self.sites is not None:
            column = covariates.iloc[:, -1]
            new = column[self.sites.codes(column) < 0]
            chart = replace(self, sites=Levels(self.sites.names.append(Levels.of(new).names)))
            codes = chart.site_codes(covariates)
            for site in column[codes < self.n_sites].tolist():
                raise ValueError(
                    f"Site {site!r} is in the reference group, whose estimate of it would be lost. "
                    "Give adapt() only the controls of new sites, or fit again with these added."
                )
        for row in np.flatnonzero(np.bincount(codes)[codes] < MIN_CONTROLS):
            which = "The site" if self.sites is None else f"Site {column.tolist()[row]!r}"
            raise ValueError(
                f"{which} has {counted(np.sum(codes == codes[row]), 'control')}, and adapt() needs "
                f"at least {MIN_CONTROLS}. Add more, or leave the site out."
            )
        design, norms = replace(chart.design(covariates), sites=codes), []
        read = self.reader(maps, needs_site=False)
        for block, norm in self.norms:
            Y = read(block, np.arange(len(codes)), norm)
            for code in np.unique(codes).tolist():
                norm = norm.adapted(code, design[codes == code], Y[:, codes == code], by_site)
            norms.append((block, norm))
        return replace(chart, norms=norms)


def _applied(function: Callable[..., Any], norm: Norm, design: Design, Y: Any, rows: Ints) -> Any:
    return function(norm.predict(design), Y, rows)
