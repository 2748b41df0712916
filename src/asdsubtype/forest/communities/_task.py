"""Set up what the forests of a community analysis are to learn."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import Ints, Levels, Outcome, Shuffler, plain
from asdsubtype.forest.trees._recipe import ClassWeight, Recipe, make_recipe
from asdsubtype.forest.trees._table import Table

TRAINING_SHARE = 0.6
# One to train on, and two to test.
MIN_IN_CLASS = 3
# Regression leaves of one would link almost no one.
REGRESSION_LEAF = 5
CONTROL_NAMES = ("0", "0.0", "false", "no", "control", "controls", "td", "tc", "hc", "typical")


@dataclass(frozen=True)
class Task:
    """A table, an outcome, and how to grow trees for it."""

    table: Table
    outcome: Outcome
    recipe: Recipe
    groups: Ints | None

    def rearranged(self, rows: Ints, *, with_features: bool) -> "Task":
        """Take the outcome from other rows; or, `with_features`, keep just those rows."""
        weights = None if self.recipe.weights is None else self.recipe.weights[rows]
        outcome = replace(self.outcome, values=self.outcome.values[rows])
        task = replace(
            self,
            outcome=outcome,
            recipe=replace(self.recipe, targets=outcome.targets, weights=weights),
        )
        if not with_features:
            return task
        groups = None if self.groups is None else self.groups[rows]
        recipe = replace(task.recipe, units=self.recipe.units[rows])
        return Task(self.table.take(rows), outcome, recipe, groups)

    def shuffled(self, rng: np.random.Generator) -> "Task":
        """Break the link between features and outcome, keeping that between relatives."""
        order = Shuffler(self.outcome.values, self.groups).draw(1, rng)[0]
        return self.rearranged(order, with_features=False)

    def split(self, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """Choose training and test rows: 60% of each class, with every group on one side."""
        _, first, units = np.unique(self.recipe.units, return_index=True, return_inverse=True)
        strata = np.zeros(first.size, int)
        if self.outcome.classes is not None:  # a group with several classes is of a stratum apart
            mixed = np.bincount(units, self.outcome.values != self.outcome.values[first][units]) > 0
            strata = np.where(mixed, -1, self.outcome.values[first])
        trains = np.zeros(first.size, bool)
        for stratum in np.unique(strata):
            members = rng.permutation(np.flatnonzero(strata == stratum))
            trains[members[: max(1, int(TRAINING_SHARE * members.size + 1e-9))]] = True
        if trains.all():
            trains[rng.integers(trains.size)] = False
        return np.flatnonzero(trains[units]), np.flatnonzero(~trains[units])


def find_case(outcome: Outcome, case: Any) -> int:
    """Give the class whose recall is the sensitivity: `case`, or the first that is no control."""
    names = [] if outcome.classes is None else outcome.classes.tolist()
    if case is None:
        return int(np.argmin([plain(name) in CONTROL_NAMES for name in names] or [False]))
    return int(Levels(pd.Index(names)).find("case", case)[0])


def make_task(
    table: Table,
    outcome: Outcome | None,
    groups: Ints | None,
    class_weight: ClassWeight,
    rng: np.random.Generator,
) -> Task:
    """Without an outcome, learn to tell the rows from as many with each column shuffled."""
    if outcome is None:
        n, class_weight = table.columns.shape[1], None
        table = replace(
            table, columns=np.hstack([table.columns, rng.permuted(table.columns, axis=1)])
        )
        outcome = Outcome(np.repeat([0, 1], n), pd.Index(["real", "shuffled"]))
        groups = None if groups is None else np.tile(groups, 2)
    elif outcome.classes is not None:
        sizes = np.bincount(outcome.values, minlength=len(outcome.classes))
        if sizes.min() < MIN_IN_CLASS:
            raise ValueError(
                f"Class {outcome.classes.tolist()[sizes.argmin()]!r} has {sizes.min()} "
                "participants, too few to split into training and test sets; it needs "
                f"{MIN_IN_CLASS}. Merge it "
                'with another, or leave it out. If y is a score, set outcome="continuous".'
            )
    min_leaf = REGRESSION_LEAF if outcome.classes is None else 1
    recipe = make_recipe(outcome, len(table.columns), groups, "sqrt", min_leaf, class_weight)
    return Task(table, outcome, recipe, groups)
