"""The role of each column in a study."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from asdsubtype._core import Variables, as_category, find_column, listing, require_frame
from asdsubtype.study._participants import Participants


@dataclass(frozen=True)
class Plan:
    """What :func:`find_subtypes` was asked, with the columns as the table names them."""

    features: list[Any]
    covariates: list[Any]
    group: Hashable | None
    case: Any
    site: Hashable | None
    nuisance: list[Any]
    external: list[Any]
    imputes: bool
    check_codes: bool

    def choose(self, table: pd.DataFrame) -> Participants:
        """Keep the cases, if the table tells them, who have enough scores."""
        groups = None if self.group is None else table.get(self.group)
        may_lack = self.features if self.imputes else []
        return Participants.choose(
            table[self.features + self.covariates], groups, self.case, may_lack
        )

    def inputs(self, table: pd.DataFrame, rows: pd.Index) -> pd.DataFrame:
        """Give the scores as floats, and then the covariates, with the site as a category."""
        covariates = table.loc[rows, self.covariates]
        if self.site in covariates:
            covariates = covariates.copy()
            covariates[self.site] = as_category(covariates[self.site])
        # Checked now, before scaling disguises a missing-value code.
        scores = Variables(table, self.check_codes).numbers(self.features, rows)
        return pd.concat([scores, covariates], axis=1)

    def matched(self, data: Any, rename: Mapping[Hashable, Hashable]) -> pd.DataFrame:
        """Find the same columns in another table, by name."""
        table, needed = require_frame(data), self.features + self.covariates
        table = table.rename(columns={find_column(table, old): new for old, new in rename.items()})
        found, complaints = {}, {}
        for name in [*needed, self.group]:
            try:
                found[name] = table[find_column(table, name)]
            except ValueError as error:
                complaints[name] = error
        if absent := [name for name in needed if name in complaints]:
            raise ValueError(
                f"The table lacks {listing(absent, 20)}. {complaints[absent[0]]} Rename its "
                f"columns to match, as with replicate(rename={{theirs: ours}})."
            )
        return pd.DataFrame(found, table.index)
