"""Score forests on held-out rows, to learn whom they get right."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import Floats, Ints, Resampler, block_size_for
from asdsubtype._core.lanes import aligned_zeros, padded_width
from asdsubtype.cluster import count_batch
from asdsubtype.forest.communities._task import Task
from asdsubtype.forest.trees._imputation import impute_by_forests

IMPUTATION_TREES = 20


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
