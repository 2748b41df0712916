"""Turn a long table of trials into the arrays of the model, or say what prevents it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Floats,
    Ints,
    Levels,
    counted,
    dependent_column,
    find_column,
    require_frame,
    warn,
)
from asdsubtype.trials._columns import (
    coded,
    per_participant,
    read_diagnoses,
    read_responses,
    with_column,
)
from asdsubtype.trials._terms import Terms

MIN_IN_POOL = 10
# So many equal values of a continuous outcome are a fault in the recording.
MAX_EQUAL_TRIALS = 5


@dataclass(frozen=True)
class Trials:
    """Trials sorted by participant, on the internal scale.

    Attributes
    ----------
    people : ndarray of shape (n_trials,)
    pools : ndarray of shape (n_participants,)
    diagnoses : ndarray of shape (n_participants, n_diagnoses)
    order : ndarray of shape (n_trials,)
        Each trial's row in the caller's table.
    """

    X: Floats
    y: Floats
    people: Ints
    pools: Ints
    diagnoses: Floats
    order: Ints

    def sums(self, values: Floats) -> Floats:
        """Add up values over each participant's trials."""
        return np.add.reduceat(values, np.flatnonzero(np.diff(self.people, prepend=-1)))

    def cross_products(self, columns: Floats) -> Floats:
        """Give each participant's matrix of sums of products."""
        return np.stack([self.sums(columns * column[:, None]) for column in columns.T], axis=1)


@dataclass(frozen=True)
class Layout:
    """What was learnt from the table in `fit`: names, levels and scales."""

    terms: Terms
    family: str
    centre: float
    scale: float
    participants: pd.Index
    diagnoses: pd.Index
    split_by: Hashable | None
    pools: pd.Index

    @classmethod
    def learn(
        cls,
        data: Any,
        y: Any,
        *,
        formula: str,
        participant: Hashable,
        diagnoses: list[Hashable],
        split_by: Hashable | None,
        family: str,
        check_codes: bool,
    ) -> tuple["Layout", Trials]:
        """Check a table, and give its layout and its trials."""
        table = with_column(require_frame(data), participant)
        values = read_responses(data, y, family, check_codes)
        people, ids = coded(table, participant)
        if len(ids) < 2:
            raise ValueError(
                f"Column {participant!r} holds {counted(len(ids), 'participant')}. Give more."
            )
        terms = Terms.learn(formula, table, check_codes)
        split_by = None if split_by is None else find_column(table, split_by)
        names = pd.Index([find_column(table, name) for name in diagnoses], dtype=object).unique()
        for name in {ids.name, split_by, *names} & terms.columns:
            raise ValueError(
                f"Column {name!r} is in the formula, whose terms vary from trial to trial, and is "
                "also the participant, a diagnosis or split_by. Give it one role."
            )
        pools, pool_names = _pools(table, split_by, people, ids)
        names = names[names != split_by]
        flags = read_diagnoses(table, names, people, ids)
        for name in names[np.ptp(flags, axis=0) == 0]:
            raise ValueError(f"Diagnosis {name!r} is the same for everyone. Leave it out.")
        described = np.column_stack([np.eye(len(pool_names))[pools][:, 1:], flags])
        quoted = [repr(name) for name in [split_by] * (len(pool_names) - 1) + names.tolist()]
        if 1 < described.shape[1] < len(ids) and (cause := dependent_column(described, quoted)):
            raise ValueError(f"The diagnoses cannot be told apart, because {cause}. Leave it out.")
        centre, scale = (0.0, 1.0) if family == "bernoulli" else _scale(values, people, ids)

        X, values = terms.scaled(table), (values - centre) / scale
        order = np.lexsort((values, *X.T, people))  # so that the order of a file changes nothing
        layout = cls(terms, family, centre, scale, ids, names, split_by, pool_names)
        return layout, Trials(X[order], values[order], people[order], pools, flags, order)


def _pools(
    table: pd.DataFrame, name: Hashable | None, people: Ints, ids: pd.Index
) -> tuple[Ints, pd.Index]:
    if name is None:
        return np.zeros(len(ids), int), pd.Index(["all"], name="pool")
    column = per_participant(table[name], people, ids)
    is_declared = isinstance(column.dtype, pd.CategoricalDtype)
    levels = Levels(column.cat.categories) if is_declared else Levels.of(column)
    pools = levels.codes(column)
    sizes = pd.Series(np.bincount(pools, minlength=len(levels.names)), levels.names)
    if len(sizes) < 2 or sizes.min() < 2:
        raise ValueError(
            f"Splitting by {name!r} leaves a pool empty, or with one participant: the sizes are "
            f"{dict(list(sizes.items())[:10])}. Split by a column with two or more groups, and "
            "drop any unused categories."
        )
    if sizes.min() < MIN_IN_POOL:
        warn(
            f"Splitting by {name!r} leaves a pool of {sizes.min()}, whose variances will mostly "
            "reflect the priors."
        )
    return pools, levels.names.rename("pool")


def _scale(values: Floats, people: Ints, ids: pd.Index) -> tuple[float, float]:
    own = pd.Series(values).groupby(people)
    is_flat = (own.min() == own.max()) & (own.size() > MAX_EQUAL_TRIALS)
    if is_flat.any() or np.ptp(values) == 0:
        raise ValueError(
            f"y never varies for participant {ids.tolist()[is_flat.argmax()]!r}, so it has no "
            "noise to model. Leave out their trials."
        )
    return float(np.sort(values).mean()), float(np.sort(values).std())
