"""Read the IDs, outcomes and diagnoses in a long table of trials."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Floats,
    Ints,
    Levels,
    check_aligned,
    check_scores,
    encode_labels,
    find_column,
    listing,
    refuse_missing_codes,
    require_frame,
)


def with_column(table: pd.DataFrame, name: Hashable) -> pd.DataFrame:
    """Bring a column out of the index, if that is where it is."""
    if name not in table.columns and name is not None and name in table.index.names:
        table = table.copy(deep=False)
        table[name] = table.index.get_level_values(name)  # type: ignore[arg-type]
    return table


def coded(table: pd.DataFrame, name: Hashable) -> tuple[Ints, pd.Index]:
    """Number the values of a complete column, such as the IDs, and give them in that order."""
    name = find_column(table, name)
    codes, values = encode_labels(table[name], f"Column {name!r}")
    return codes, values.rename(name)


def read_responses(data: Any, y: Any, family: str, check_codes: bool) -> Floats:
    """Give the outcome, which may be a column's name, as 0 and 1, logarithms, or as it is."""
    table = require_frame(data)
    if y is None:
        raise ValueError("y is None. Give each trial's outcome, or the name of its column.")
    if isinstance(y, str):
        y = table[find_column(table, y)]
    else:
        check_aligned(data, y, "y")
    name = getattr(y, "name", None) or "y"
    column = y.array if isinstance(y, pd.Series) else np.ravel(y)
    scores = check_scores(pd.DataFrame({name: column}, table.index), allow_missing=True)
    values = scores.values[:, 0]
    faults = [(np.isnan(values), "Leave out those trials")]
    if family == "bernoulli":
        remedy = 'Accuracy must be 0 or 1. For reaction times, set family="lognormal"'
        faults.append((~np.isin(values, [0, 1]), remedy))
    elif family == "lognormal":
        faults.append((values <= 0, "Reaction times must be above 0. Leave out those trials"))
    for is_bad, remedy in faults:
        if is_bad.any():
            raise ValueError(
                f"Column {name!r} holds {values[is_bad][0]:g} in row {table.index[is_bad][0]} "
                f"({is_bad.sum()} such rows in all). {remedy}."
            )
    if check_codes and family != "bernoulli":
        refuse_missing_codes(scores, outliers_expected=True)
    return np.log(values) if family == "lognormal" else values


def per_participant(column: pd.Series, people: Ints, ids: pd.Index) -> pd.Series:
    """Reduce a column that must not vary within a participant."""
    codes = Levels.of(column).codes(column)
    firsts = np.unique(people, return_index=True)[1]
    for row in np.flatnonzero(codes != codes[firsts][people]):
        own = column.iloc[np.array([firsts[people[row]], row])].tolist()
        raise ValueError(
            f"Column {column.name!r} varies within participant {ids.tolist()[people[row]]!r}, who "
            f"has {listing(own)}. It must describe the participant: correct it, or put it in the "
            "formula."
        )
    return column.iloc[firsts].set_axis(ids)


def read_flags(column: pd.Series) -> Floats:
    """Require a diagnosis to be coded as 0 and 1, or False and True."""
    flags = Levels(pd.Index([0, 1])).codes(column)
    for value in column[flags < 0].tolist():
        raise ValueError(
            f"Diagnosis {column.name!r} holds {value!r}. Code it as 1 or True for those who have "
            "it, and 0 or False for the others."
        )
    return flags.astype(float)


def read_diagnoses(table: pd.DataFrame, names: Any, people: Ints, ids: pd.Index) -> Floats:
    """Give (n_participants, n_diagnoses) indicators."""
    columns = [
        read_flags(per_participant(table[find_column(table, n)], people, ids)) for n in names
    ]
    return np.reshape(columns, (-1, len(ids))).T
