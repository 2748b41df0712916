"""Check whether the forest predicts better than chance, and whom it gets right."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Floats,
    Ints,
    Outcome,
    Resampler,
    Shuffler,
    block_size_for,
    monte_carlo_pvalue,
)
from asdsubtype._core.lanes import aligned_zeros, padded_width
from asdsubtype.cluster import count_batch
from asdsubtype.forest.trees._forest import Recipe, Table
from asdsubtype.forest.trees._imputation import impute_by_forests

TRAINING_SHARE = 0.6
# The test stops at this many null forests as good as the real one (Besag and Clifford, 1991).
ENOUGH_EXCEEDANCES, PERMUTATIONS_PER_ROUND = 10, 20
# Both arms of the test have this many trees; more add little power. And this many rows will do.
TEST_TREES, TEST_ROWS = 200, 2000
IMPUTATION_TREES = 20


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

    def out_of_bag_skill(self, rng: np.random.Generator) -> float:
        """Grow one of the test's forests, and score it."""
        forest = self.recipe.grow(self.table, size=TEST_TREES, rng=rng)
        return self.outcome.skill(
            forest.average(forest.leaves(self.table.columns), out_of_bag=True)
        )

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


@dataclass(frozen=True)
class ModelTest:
    """Out-of-bag AUC or R-squared, and the same for shuffled outcomes."""

    skill: float
    null: Floats
    pvalue: float

    @classmethod
    def run(cls, task: Task, n_permutations: int, resampler: Resampler, name: str) -> "ModelTest":
        """Permute until the p-value is clearly large, or `n_permutations` times."""
        rng, n = resampler.rng(name), len(task.outcome.values)
        if n > TEST_ROWS:
            task = task.rearranged(np.sort(rng.permutation(n)[:TEST_ROWS]), with_features=True)
        skill, null = task.out_of_bag_skill(rng), np.empty(0)
        while null.size < n_permutations:
            blocks = resampler.map(
                f"{name} from {null.size}",
                _null_skills,
                task,
                n_resamples=min(max(PERMUTATIONS_PER_ROUND, null.size), n_permutations - null.size),
                block_size=block_size_for(TEST_TREES * task.recipe.operations(), most=10),
            )
            null = np.concatenate([null, *blocks])
            as_good = np.flatnonzero(~(null < skill))
            if as_good.size >= ENOUGH_EXCEEDANCES:
                return cls(skill, null, ENOUGH_EXCEEDANCES / (as_good[ENOUGH_EXCEEDANCES - 1] + 1))
        return cls(skill, null, float(monte_carlo_pvalue(skill, null)))


def _null_skills(task: Task, *, size: int, rng: np.random.Generator) -> Floats:
    return np.array([task.shuffled(rng).out_of_bag_skill(rng) for _ in range(size)])


@dataclass(frozen=True)
class Splits:
    """Forests grown on random training sets, and scored on the other rows."""

    n_trees: int
    positive: int
    impute: bool
    shuffle: bool = False
    pool_proximity: bool = False

    def run(
        self, task: Task, n_splits: int, resampler: Resampler
    ) -> tuple[pd.DataFrame, Floats, Floats | None]:
        """Give each split's scores, each row's mean score when tested, and the pooled proximity."""
        blocks = resampler.map(
            "null splits" if self.shuffle else "splits",
            self._block,
            task,
            n_resamples=n_splits,
            block_size=block_size_for(self.n_trees * task.recipe.operations(), most=10),
        )
        rows: list[dict[str, float]] = []
        by_subject, together = np.zeros((2, len(task.outcome.values))), np.zeros(())
        for scores, tallies, counts in blocks:
            rows, by_subject, together = rows + scores, by_subject + tallies, together + counts
        proximity = None
        if self.pool_proximity:
            lower = np.tril(together) / (n_splits * self.n_trees)
            proximity = lower + np.tril(lower, -1).T
        with np.errstate(invalid="ignore"):
            return pd.DataFrame(rows).rename_axis("split"), by_subject[0] / by_subject[1], proximity

    def _block(
        self, task: Task, *, size: int, rng: np.random.Generator
    ) -> tuple[list[Any], Floats, Any]:
        rows: list[dict[str, float]] = []
        by_subject, together = np.zeros((2, len(task.outcome.values))), np.zeros(())
        for _ in range(size):
            current = task.shuffled(rng) if self.shuffle else task
            (train, test), table = current.split(rng), task.table
            if self.impute and table.missing.any():
                resampler = Resampler.from_random_state(rng)
                table = impute_by_forests(table.take(train), table, IMPUTATION_TREES, resampler)
            training = replace(current, table=table).rearranged(train, with_features=True)
            forest = training.recipe.grow(training.table, size=self.n_trees, rng=rng)
            leaves = forest.leaves(table.columns if self.pool_proximity else table.columns[:, test])
            outputs = forest.average(leaves)
            if self.pool_proximity:
                outputs, together = outputs[:, test], together + _shared_leaves(leaves)
            scores, each = current.outcome.assess(outputs, test, self.positive)
            rows.append(scores)
            by_subject[:, test] += each, np.ones(test.size)
        return rows, by_subject, together


def _shared_leaves(leaves: Ints) -> Floats:
    """Count, in the lower triangle, the trees in which two rows share a leaf."""
    (n_trees, n), single = leaves.shape, np.dtype(np.float32)
    batch, counts = (aligned_zeros((1, size, padded_width(n)), single) for size in (n_trees, n))
    batch[0, :, :n] = leaves
    count_batch(batch, n_trees, counts)
    return counts[0, :, :n].astype(float)
