"""A table joined to its labels, and the guard against circular tests."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Columns,
    Variables,
    adjust_pvalues,
    check_aligned,
    check_choice,
    check_count,
    find_column,
    listing,
    refuse_coded_levels,
    refuse_repeated_ids,
)
from asdsubtype.evidence import ALPHA
from asdsubtype.profiling._circularity import CIRCULAR, is_circular

Correction = Literal["holm", "bonferroni", "fdr"]
CORRECTIONS = ("holm", "bonferroni", "fdr")
MIN_ROWS = 5


class LabelledCohort:
    """The participants who have a label, and the features that formed the labels."""

    def __init__(self, table: Variables, labels: Any, features: Columns) -> None:
        self._table = table
        given = _by_id(labels, self._table.data)
        self._n_given, self.labels = len(given), given[given.notna() & ~given.isin([-1, "-1"])]
        if self.labels.empty:
            raise ValueError("No participant has a label. Give labels other than -1 or missing.")
        if len({isinstance(label, str) for label in self.labels.unique()}) > 1:
            raise ValueError("labels mixes text and numbers. Convert them to one or the other.")
        if table.check_codes:
            refuse_coded_levels(self.labels.rename("labels"))
        (self.features,) = self._table.names(features)

    def indices(self, indices: Any) -> pd.DataFrame:
        """Give the numbers of an index, from columns, a table by ID, or an array."""
        data = self._table.data
        if isinstance(indices, np.ndarray):
            check_aligned(data, indices, "indices")
            indices = pd.DataFrame(indices, data.index)
        if not isinstance(indices, pd.Series | pd.DataFrame):
            return self._table.numbers(self._table.names(indices)[0], self.labels.index)
        table = Variables.of(pd.DataFrame(indices), check_codes=False)
        if all(t.index.equals(pd.RangeIndex(len(t))) for t in (data, indices)):
            check_aligned(data, indices, "indices")  # row numbers do not say who is who
        if absent := self.labels.index[~self.labels.index.isin(table.data.index)].tolist():
            raise ValueError(
                f"The indices lack {len(absent)} participants who have a label, such as "
                f"{listing(absent, 3)}. Index them by the same IDs as data."
            )
        return table.numbers(table.data.columns.tolist(), self.labels.index)

    def refuse_circular(self, table: pd.DataFrame) -> None:
        """Raise if a column follows from the features."""
        for name in table:
            others = table.drop(columns=[name]).loc[table[name].notna()].dropna(axis=1)
            if is_circular(table[name].dropna(), others, self.scores):
                raise ValueError(f"Column {name!r} cannot predict membership: {CIRCULAR}.")

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The features, of those who have them all."""
        return self._table.numbers(self.features, self.labels.index).dropna()

    def counts(self, used: pd.DataFrame | pd.Series) -> dict[str, int]:
        """Count the participants who were used, and those who were not."""
        return {"n": len(used), "n_left_out": self._n_given - len(used)}

    def test_each(
        self,
        variables: pd.DataFrame,
        covariates: pd.DataFrame,
        test: Callable[[pd.Series, pd.DataFrame], dict[str, Any]],
        columns: list[str],
        correction: Correction,
        n_permutations: int,
    ) -> pd.DataFrame:
        """Test each variable on its complete rows, but give a circular one no p-value."""
        check_choice("correction", correction, CORRECTIONS)
        # With fewer, no p-value could survive the correction.
        check_count("n_permutations", n_permutations, max(1, round(variables.shape[1] / ALPHA) - 1))
        covariates, rows = covariates.dropna(), []
        for name in variables:
            values = variables[name].loc[covariates.index].dropna()
            if len(values) < MIN_ROWS:
                result: dict[str, Any] = {"note": "too few participants have it"}
            elif self.labels.loc[values.index].nunique() < 2:
                result = {"note": "those who have it are all in one group"}
            else:
                result = test(values, covariates.loc[values.index])
                if is_circular(values, covariates, self.scores):
                    result |= {"pvalue": np.nan, "note": CIRCULAR}
            rows.append(result | self.counts(values))
        table = pd.DataFrame(
            rows,
            index=variables.columns.rename("variable"),
            columns=[*columns, "pvalue", "pvalue_adjusted", "n", "n_left_out", "note"],
        )
        return table.assign(pvalue_adjusted=adjust_pvalues(table["pvalue"], correction))


def _by_id(labels: Any, data: pd.DataFrame) -> pd.Series:
    index = data.index
    if isinstance(labels, str):
        return data[find_column(data, labels)].astype(object).infer_objects()
    if not isinstance(labels, pd.Series | Mapping):
        if np.ndim(labels) != 1:
            raise ValueError(f"labels must hold one label per row; got shape {np.shape(labels)}.")
        check_aligned(index, labels, "labels")
        return pd.Series(list(labels), index)
    labels = pd.Series(labels)
    refuse_repeated_ids(labels.index)
    # Row numbers from 0 are what pd.Series(array) gets by default, and say nothing of who is who.
    is_bare = labels.name is None and labels.index.equals(pd.RangeIndex(len(labels)))
    if not labels.index.isin(index).all() or (is_bare and not labels.index.equals(index)):
        raise ValueError(
            f"labels is indexed by {listing(labels.index.tolist(), 3)}, which are not the IDs of "
            f"data ({listing(index.tolist(), 3)}). Index it by ID, or give an array in the order "
            "of the rows."
        )
    return labels.astype(object).infer_objects()
