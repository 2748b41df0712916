"""Two steps before a subtyper: finding its columns, and regressing out covariates."""

from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from asdsubtype._core import NEGLIGIBLE, Floats, check_scores, refuse_missing_codes
from asdsubtype.evidence import is_coarse
from asdsubtype.normative import Coding
from asdsubtype.study._plan import Plan


class ScoreReader(TransformerMixin, BaseEstimator):
    """Take a study's columns by name from a new table, and refuse codes before they are scaled."""

    def __init__(self, plan: Plan, extremes: Floats) -> None:
        self.plan = plan
        self.extremes = extremes

    def fit(self, X: Any, y: Any = None) -> Self:
        """Do nothing: the study has settled everything."""
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        """Give the scores, and then the covariates."""
        new = self.plan.matched(X, {})[self.plan.features + self.plan.covariates]
        scores = check_scores(new[self.plan.features], allow_missing=self.plan.imputes)
        if self.plan.check_codes:
            refuse_missing_codes(scores, self.extremes)
        return new


class CovariateRemover(TransformerMixin, BaseEstimator):
    """Subtract the covariates' linear effects from the other columns, and keep their means."""

    def __init__(self, covariates: Sequence[Hashable] = (), *, check_codes: bool = True) -> None:
        self.covariates = covariates
        self.check_codes = check_codes

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Estimate the effects by least squares."""
        covariates, scores = X[list(self.covariates)], X.drop(columns=list(self.covariates))
        for name, column in scores.items():
            if (counts := column.value_counts().sort_index()).size > 1 and is_coarse(
                counts.to_numpy()
            ):
                raise ValueError(
                    f"Column {name!r} is a short scale, or piles up at an end ({counts.max()} rows "
                    f"have {counts.idxmax():g}). Regressing anything out would turn its steps into "
                    "false subtypes. Name the covariates as nuisance= instead."
                )
        self._coding = Coding.learn(covariates, self.check_codes)
        terms = self._coding.design(covariates).linear[:, 1:]
        self.effects_ = np.linalg.lstsq(terms, scores.to_numpy(float), rcond=NEGLIGIBLE)[0]
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """Give the scores as they would be at the average covariates."""
        terms = self._coding.design(X[list(self.covariates)]).linear[:, 1:]
        return X.drop(columns=list(self.covariates)) - terms @ self.effects_
