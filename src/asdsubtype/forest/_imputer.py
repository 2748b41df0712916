"""Fill the gaps in a table by forests."""

from collections.abc import Hashable, Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin

from asdsubtype._core import Resampler, Seed, as_frame, check_count, fit_method
from asdsubtype.forest._encoding import TableInputMixin
from asdsubtype.forest.trees._imputation import impute_by_forests


class ForestImputer(TableInputMixin, OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill each gap from the participant's other values, by a forest grown on the rows of `fit`.

    It makes one pass, and gaps among the predictors take the median or commonest category. A row's
    result depends on no other row of `transform`, so one new participant will do. It keeps the
    rows of `fit`, and grows forests only for the columns in which `transform` meets a gap.

    Parameters
    ----------
    n_estimators : int, default=100
        Trees for each column. Feczko et al. (2018) use 20.
    categorical, check_codes, n_jobs, random_state
        As in :class:`ProximityForestClassifier`.

    Examples
    --------
    >>> X = np.arange(60.0)[:, None] * [1, 2]
    >>> filled = ForestImputer(random_state=0).fit(X).transform([[30, np.nan]])
    >>> bool(abs(filled[0, 1] - 60) < 3)
    True
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        categorical: Iterable[Hashable] = (),
        check_codes: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.categorical = categorical
        self.check_codes = check_codes
        self.n_jobs = n_jobs
        self.random_state = random_state

    @fit_method
    def fit(self, X: Any, y: Any = None) -> Self:
        """Remember the rows to learn from. `y` is ignored, so it cannot leak into the values."""
        check_count("n_estimators", self.n_estimators, 1)
        self._training = self._encode(X, reset=True).table
        self.seed_ = Resampler.from_random_state(self.random_state).seed
        return self

    def transform(self, X: Any) -> Any:
        """Give `X` with its gaps filled: an array, or a frame if there are categories."""
        data = self._encode(X, reset=False)
        filled = impute_by_forests(
            self._training, data.table, self.n_estimators, Resampler(self.seed_, self.n_jobs)
        )
        frame = as_frame(X)
        frame = pd.DataFrame(np.asarray(X)) if frame is None else frame
        gaps = frame.isna().to_numpy().T
        columns: dict[int, Any] = {}
        for j, estimates in enumerate(filled.columns):
            if j in self._levels:
                known = frame.iloc[:, j]
                values = pd.Series(
                    np.where(gaps[j], self._levels[j].names[estimates.astype(int)], known)
                )
                is_typed = isinstance(known.dtype, pd.CategoricalDtype)
                fits = is_typed and values.isin(known.cat.categories).all()
                columns[j] = (
                    values.astype(known.dtype) if fits else values.astype("category")
                ).array
            else:
                columns[j] = np.where(
                    gaps[j], estimates, frame.iloc[:, j].to_numpy(float, na_value=np.nan)
                )
        result = pd.DataFrame(columns, index=data.index).set_axis(data.columns, axis=1)
        return result if self._levels else result.to_numpy(copy=True)
