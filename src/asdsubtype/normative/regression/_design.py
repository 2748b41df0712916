"""Turn covariates into the numbers of a model, in the same way for new participants."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline

from asdsubtype._core import (
    Floats,
    Ints,
    Levels,
    Variables,
    check_scores,
    is_category,
    refuse_missing_codes,
)

MIN_KNOTS, MAX_KNOTS = 4, 20


@dataclass(frozen=True)
class Design:
    """Participants' covariates as numbers.

    Attributes
    ----------
    linear : ndarray of shape (n, 1 + n_terms)
        A constant, then the standardised covariates.
    place : ndarray of shape (n,)
        The smooth covariate: 0 at the reference group's least value, and 1 at its greatest.
    curves : ndarray of shape (n, n_curves)
        Splines in it, smoothest first.
    sites : ndarray of shape (n,)
        Codes. The one after the reference group's last stands for the average site.
    """

    linear: Floats
    place: Floats
    curves: Floats
    sites: Ints

    def __getitem__(self, rows: Any) -> "Design":
        return Design(self.linear[rows], self.place[rows], self.curves[rows], self.sites[rows])

    def __len__(self) -> int:
        return len(self.sites)


@dataclass(frozen=True)
class Spline:
    """Natural cubic splines on [0, 1], scaled so that equal weights mean equal roughness."""

    pieces: CubicSpline

    @classmethod
    def for_places(cls, places: Floats) -> "Spline":
        """Choose knots, more for more rows, half-way between even spacing and quantiles."""
        count = np.clip(round(len(places) ** (1 / 3)) + 2, MIN_KNOTS, MAX_KNOTS)
        even = np.linspace(0, 1, count)
        knots = (even + np.quantile(places, even)) / 2
        cardinal = CubicSpline(knots, np.eye(count), bc_type="natural")
        bends = cardinal(np.linspace(0, 1, 200), 2)
        roughness, shapes = np.linalg.eigh(bends.T @ bends)
        heights = shapes[:, 2:] / np.sqrt(roughness[2:])  # the first two are straight lines
        values = cardinal(places) @ heights
        line = np.polynomial.polynomial.polyfit(places, values, 1)
        heights -= line[0] + np.outer(knots, line[1])
        size = np.sqrt(np.sum((cardinal(places) @ heights) ** 2) / len(places))
        return cls(CubicSpline(knots, heights / size, bc_type="natural"))

    def __call__(self, places: Floats) -> Floats:
        """Evaluate the splines. Beyond the ends they go on straight."""
        inside = np.clip(places, 0, 1)
        return self.pieces(inside) + (places - inside)[:, None] * self.pieces(inside, 1)


@dataclass
class Coding:
    """How the covariates were coded when a model was fitted. The first is the smooth one."""

    names: pd.Index
    levels: dict[int, Levels]
    extremes: dict[int, Floats]
    check_codes: bool
    centre: Any = 0.0
    scale: Any = 1.0
    spline: Spline | None = None

    @classmethod
    def learn(cls, table: pd.DataFrame, check_codes: bool) -> "Coding":
        """Decide which covariates are categories, and how to scale the others."""
        numbered = table.reset_index(drop=True) if table.index.has_duplicates else table
        typed = Variables(numbered, check_codes).mixed(table.columns.tolist(), numbered.index)
        coding = cls(table.columns, {}, {}, check_codes)
        for j, (_, column) in enumerate(typed.items()):
            # As a number, sex coded 0 and 1 would pass for the 1 and 2 of the reference group.
            if is_category(column) or column.nunique() <= 2:
                coding.levels[j] = Levels.of(table.iloc[:, j])
            else:
                coding.extremes[j] = check_scores(column.to_frame()).extremes
        terms = coding.terms(table).to_numpy()
        coding.centre, coding.scale = terms.mean(axis=0), terms.std(axis=0)
        if 0 in coding.extremes:
            coding.spline = Spline.for_places(coding._places(terms))
        return coding

    def terms(self, table: pd.DataFrame) -> pd.DataFrame:
        """Give each number, and an indicator of each level of a category but its first."""
        terms = {}
        for j, name in enumerate(self.names):
            column = table.iloc[:, j].rename(name)
            if j in self.extremes:
                scores = check_scores(column.to_frame())
                if self.check_codes:
                    refuse_missing_codes(scores, self.extremes[j], outliers_expected=True)
                terms[str(name)] = scores.values[:, 0]
                continue
            known, codes = self.levels[j].names, self.levels[j].known_codes(column)
            terms |= {f"{name}: {known[k]}": codes == k for k in range(1, len(known))}
        return pd.DataFrame(terms, pd.RangeIndex(len(table)), dtype=float)

    def strata(self, table: pd.DataFrame) -> Floats:
        """Give an indicator of every level of every category."""
        parts = [np.eye(len(v.names))[v.codes(table.iloc[:, j])] for j, v in self.levels.items()]
        return np.hstack([np.ones((len(table), 1)), *parts])

    def design(self, table: pd.DataFrame, sites: Ints | None = None) -> Design:
        """Code complete rows."""
        terms, n = self.terms(table).to_numpy(), len(table)
        linear = np.column_stack([np.ones(n), (terms - self.centre) / self.scale])
        sites = np.zeros(n, int) if sites is None else sites
        if self.spline is None:
            return Design(linear, np.zeros(n), np.empty((n, 0)), sites)
        places = self._places(terms)
        return Design(linear, places, self.spline(places), sites)

    def _places(self, terms: Floats) -> Floats:
        low, high = self.extremes[0][:, 0]
        return (terms[:, 0] - low) / (high - low)
