"""Test whether the forest predicts better than chance, and whether only the gaps let it."""

from dataclasses import dataclass, replace

import numpy as np

from asdsubtype._core import Floats, Resampler, block_size_for, monte_carlo_pvalue
from asdsubtype.evidence import ALPHA
from asdsubtype.forest.communities._task import Task
from asdsubtype.forest.trees._imputation import fill_at_random
from asdsubtype.forest.trees._table import Table

# The test stops at this many null forests as good as the real one (Besag and Clifford, 1991).
ENOUGH_EXCEEDANCES, PERMUTATIONS_PER_ROUND = 10, 20
# Both arms of the test have this many trees; more add little power. And this many rows will do.
TEST_TREES, TEST_ROWS = 200, 2000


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
        skill, null = _skill(task, rng), np.empty(0)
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


def missingness_pvalues(
    task: Task, n_permutations: int, resampler: Resampler
) -> tuple[float | None, float | None]:
    """Test the pattern of gaps alone and, if that is significant, the values alone."""

    def pvalue(table: Table, name: str) -> float:
        return ModelTest.run(replace(task, table=table), n_permutations, resampler, name).pvalue

    gaps = task.table.missing[task.table.missing.any(axis=1)].astype(np.float32)
    if not gaps.size:
        return None, None
    if (of_gaps := pvalue(Table(gaps, np.zeros(len(gaps), bool)), "gaps")) > ALPHA:
        return of_gaps, None
    return of_gaps, pvalue(fill_at_random(task.table, resampler.rng("fill")), "values")


def _skill(task: Task, rng: np.random.Generator) -> float:
    forest = task.recipe.grow(task.table, size=TEST_TREES, rng=rng)
    return task.outcome.skill(forest.average(forest.leaves(task.table.columns), out_of_bag=True))


def _null_skills(task: Task, *, size: int, rng: np.random.Generator) -> Floats:
    return np.array([_skill(task.shuffled(rng), rng) for _ in range(size)])
