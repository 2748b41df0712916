"""Who is analysed, and why the others are not."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import Bools, as_list, rows_with
from asdsubtype.evidence import MIN_ROWS

OTHER_GROUP, NO_GROUP, MISSING_SCORES = "other group", "group missing", "scores missing"
MAX_LISTED = 6


@dataclass(frozen=True, eq=False)
class Participants:
    """An account of every row of the table. ``print`` it for the counts in words.

    Attributes
    ----------
    analysed : pandas.Index
        The IDs of those with all their scores, or half if the rest are imputed, in the table's
        order.
    excluded : DataFrame
        Everyone else, by ID: the `reason` ("other group", "group missing" or "scores missing")
        and, for the last, the `missing` columns.
    n_missing : Series
        By score, how many of the selected participants lack it.
    selection : str or None
        The condition that selected the cases, such as "DX_GROUP = 1".
    other_groups : dict
        How many have each other value of that column, where a mistyped case would show.

    Examples
    --------
    >>> from asdsubtype import find_subtypes
    >>> from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort
    >>> data = make_achievement_cohort(random_state=0)
    >>> study = find_subtypes(data, ACHIEVEMENT_SCORES, "group", "autism", random_state=0)
    >>> study.participants.excluded["reason"].value_counts().to_dict()
    {'other group': 96}
    """

    analysed: pd.Index
    excluded: pd.DataFrame
    n_missing: pd.Series
    selection: str | None
    other_groups: dict[Any, int]

    @classmethod
    def choose(
        cls, scores: pd.DataFrame, groups: pd.Series | None, case: Any, may_lack: Any = ()
    ) -> "Participants":
        """Keep the cases that have every column, but for up to half of those in `may_lack`."""
        reasons, selection, others = np.full(len(scores), "", object), None, {}
        if groups is not None:
            reasons[~is_case(groups, case)] = OTHER_GROUP
            reasons[groups.isna()] = NO_GROUP
            others = dict(Counter(groups[reasons == OTHER_GROUP].tolist()).most_common())
            selection = f"{groups.name} = {' or '.join(map(str, as_list(case)))}"
        absent = scores.isna().to_numpy() & (reasons == "")[:, None]
        optional = scores.columns.isin(may_lack)
        lacks_most = 2 * absent[:, optional].sum(axis=1) > optional.sum()
        reasons[absent[:, ~optional].any(axis=1) | lacks_most] = MISSING_SCORES
        out, names = reasons != "", scores.columns.astype(str).to_numpy()
        excluded = pd.DataFrame(
            {"reason": reasons[out], "missing": ["; ".join(names[row]) for row in absent[out]]},
            index=scores.index[out],
        )
        n_missing = pd.Series(absent.sum(axis=0), index=scores.columns, name="n_missing")
        participants = cls(scores.index[~out], excluded, n_missing, selection, others)
        if len(participants.analysed) < MIN_ROWS:
            raise ValueError(participants._too_few())
        return participants

    def flow(self) -> pd.Series:
        """Count the rows of the table, those set aside for each reason, and those analysed."""
        reasons = [OTHER_GROUP, NO_GROUP] * (self.selection is not None) + [MISSING_SCORES]
        counts = {
            "in the table": len(self.analysed) + len(self.excluded),
            **{reason: int((self.excluded["reason"] == reason).sum()) for reason in reasons},
            "analysed": len(self.analysed),
        }
        return pd.Series(counts, name="participants")

    def __str__(self) -> str:
        flow = self.flow()
        n, incomplete, unknown = flow["analysed"], flow[MISSING_SCORES], flow.get(NO_GROUP, 0)
        selected = "" if self.selection is None else f" with {self.selection}"
        column = selected.partition(" = ")[0]  # a bare code, as in "573 with 2", says nothing
        others = [
            f"{count} with {value!r}" if isinstance(value, str) else f"{count}{column} = {value}"
            for value, count in self.other_groups.items()
        ]
        others[MAX_LISTED:] = ["more with other values"] * (len(others) > MAX_LISTED)
        others += [f"{unknown} with no value"] * bool(unknown)
        return (
            f"Analysed {n} of {n + incomplete} participants{selected}; {incomplete or 'none'} set "
            "aside for missing scores."
        ) + f" Not selected: {', '.join(others)}." * bool(others)

    def _too_few(self) -> str:
        worst = self.n_missing[self.n_missing > 0].sort_values(ascending=False).head(5)
        lacking = ", ".join(f"{name!r} ({count})" for name, count in worst.items())
        remedy = (
            f"Leave out the scores that are missing most often: {lacking}."
            if lacking
            else "Add participants."
        )
        n, incomplete = self.flow()[["analysed", MISSING_SCORES]]
        return (
            f"Too few rows: {n} of {n + incomplete} participants have every score, and at least "
            f"{MIN_ROWS} are needed. {remedy}"
        )


def is_case(groups: pd.Series, case: Any) -> Bools:
    """Find the rows that have the value, or one of the values, that marks a case."""
    return rows_with(groups, f"case, a value of column {groups.name!r},", case)
