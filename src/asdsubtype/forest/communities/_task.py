"""Set up what the forests of a community analysis are to learn."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import Ints, Levels, Outcome, plain
from asdsubtype.forest._estimators import ClassWeight, make_recipe
from asdsubtype.forest.communities._checking import Task
from asdsubtype.forest.trees._forest import Table

# One to train on, and two to test.
FEWEST_IN_CLASS = 3
# Regression leaves of one would link almost no one.
REGRESSION_LEAF = 5
CONTROL_NAMES = ("0", "0.0", "false", "no", "control", "controls", "td", "tc", "hc", "typical")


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
        if sizes.min() < FEWEST_IN_CLASS:
            raise ValueError(
                f"Class {outcome.classes.tolist()[sizes.argmin()]!r} has {sizes.min()} "
                "participants, too few to split into training and test sets; it needs "
                f"{FEWEST_IN_CLASS}. Merge it "
                'with another, or leave it out. If y is a score, set outcome="continuous".'
            )
    min_leaf = REGRESSION_LEAF if outcome.classes is None else 1
    recipe = make_recipe(outcome, len(table.columns), groups, "sqrt", min_leaf, class_weight)
    return Task(table, outcome, recipe, groups)
