"""Fill the gaps in a forest's table."""

from dataclasses import replace

import numpy as np

from asdsubtype._core import Floats, Ints, Resampler
from asdsubtype.forest.trees._forest import Recipe, Table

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
    (p, n), filled = training.columns.shape, queries.columns.copy()
    for j in np.flatnonzero(new.missing.any(axis=1) & ~training.missing.all(axis=1) & (p > 1)):
        column, known = source.columns[j], np.flatnonzero(~training.missing[j])
        levels = np.unique(column) if training.is_category[j] else None
        targets = column[None] if levels is None else column == levels[:, None]
        recipe = Recipe(targets.astype(float), max(1, round((p - 1) / 3)), MIN_LEAF, np.arange(n))
        others, rng = np.delete(np.arange(p), j), resampler.rng("imputation", int(j))
        forest = recipe.grow(source, known, others, size=n_trees, rng=rng)
        outputs = forest.average(forest.leaves(queries.columns[:, new.missing[j]]))
        filled[j, new.missing[j]] = outputs[0] if levels is None else levels[outputs.argmax(axis=0)]
    return replace(new, columns=filled)


def fill_at_random(
    table: Table, rng: np.random.Generator, rows: Ints | slice = slice(None)
) -> Table:
    """Give some rows, each gap filled from a random one of them: that adds no structure."""
    columns, missing = table.columns[:, rows].copy(), table.missing[:, rows]
    for j in np.flatnonzero(missing.any(axis=1)):
        donors = columns[j, ~missing[j]]
        columns[j, missing[j]] = rng.choice(donors, missing[j].sum()) if donors.size else 0
    return replace(table, columns=np.ascontiguousarray(columns))
