"""Fill the gaps in a forest's table."""

from dataclasses import replace
from functools import partial
from itertools import starmap

import numpy as np

from asdsubtype._core import Bools, Floats, Resampler, in_parallel
from asdsubtype.forest.trees._recipe import Recipe
from asdsubtype.forest.trees._table import Table

# As for any regression forest: leaves of one would copy single donors.
MIN_LEAF = 5


def typical_values(table: Table) -> Floats:
    """Give each column's median, or its commonest category."""
    known = np.sum(~table.missing, axis=1)
    typical = np.sort(table.columns, axis=1)[np.arange(len(known)), np.maximum(known - 1, 0) // 2]
    for j in np.flatnonzero(table.is_category & (known > 0)):
        typical[j] = np.bincount(table.columns[j, ~table.missing[j]].astype(int)).argmax()
    return typical


def impute_by_forests(training: Table, new: Table, n_trees: int, resampler: Resampler) -> Table:
    """Predict each gap in `new` from its row's other values, by forests grown on `training`.

    Gaps among the predictors take typical values. No row of `new` affects another.
    """
    typical = typical_values(training)[:, None]
    source, queries = (
        replace(t, columns=np.where(t.missing, typical, t.columns)) for t in (training, new)
    )
    filled, is_learnable = queries.columns.copy(), ~training.missing.all(axis=1)
    wanted = np.flatnonzero(new.missing.any(axis=1) & is_learnable & (len(filled) > 1)).tolist()
    calls = (
        (
            source,
            j,
            ~training.missing[j],
            queries.columns[:, new.missing[j]],
            n_trees,
            resampler.rng("imputation", j),
        )
        for j in wanted
    )
    # The paper's protocol imputes thousands of times, too briefly to pay for starting workers.
    run = starmap if resampler.n_jobs is None else partial(in_parallel, n_jobs=resampler.n_jobs)
    for j, values in zip(wanted, run(_predicted, calls), strict=True):
        filled[j, new.missing[j]] = values
    return replace(new, columns=filled)


def _predicted(
    source: Table, j: int, is_known: Bools, queries: Floats, n_trees: int, rng: np.random.Generator
) -> Floats:
    """Learn column `j` from the others, and predict it for `queries`."""
    (p, n), column = source.columns.shape, source.columns[j]
    levels = np.unique(column) if source.is_category[j] else None
    targets = column[None] if levels is None else column == levels[:, None]
    recipe = Recipe(targets.astype(float), max(1, round((p - 1) / 3)), MIN_LEAF, np.arange(n))
    others = np.delete(np.arange(p), j)
    forest = recipe.grow(source, np.flatnonzero(is_known), others, size=n_trees, rng=rng)
    outputs = forest.average(forest.leaves(queries))
    return outputs[0] if levels is None else levels[outputs.argmax(axis=0)]


def fill_at_random(table: Table, rng: np.random.Generator) -> Table:
    """Fill each gap from a random row, which adds no structure."""
    columns, missing = table.columns.copy(), table.missing
    for j in np.flatnonzero(missing.any(axis=1)):
        donors = columns[j, ~missing[j]]
        columns[j, missing[j]] = rng.choice(donors, missing[j].sum()) if donors.size else 0
    return replace(table, columns=columns)
