"""Put one class's communities to the shared test, on the columns that matter to them."""

import numpy as np
from scipy.spatial.distance import cdist

from asdsubtype._core import Ints, Resampler, are_sites, group_means, z_scores
from asdsubtype.evidence import MIN_ROWS, Evidence, Examination, Requirement
from asdsubtype.forest.trees._imputation import fill_at_random, typical_values
from asdsubtype.forest.trees._table import Table

# Noise columns blur a gap, so only the better half is tested, but never fewer than this. Keeping
# less than half, or choosing among more columns than rows, would let the choice itself make a gap.
MIN_COLUMNS = 10
TIDYING_STEPS = 3


def gate(
    table: Table,
    communities: Ints,
    by_importance: Ints,
    groups: Ints | None,
    require: Requirement,
    resampler: Resampler,
) -> tuple[Ints, Evidence | None, Ints]:
    """Give the labels that stand, the evidence (None if there is too little), and its columns."""
    one_group, complete = np.zeros_like(communities), fill_at_random(table, resampler.rng("gaps"))
    # A category has no order, so it counts as its commonest level against the rest.
    is_typical = complete.columns == typical_values(complete)[:, None]
    X = np.where(table.is_category[:, None], is_typical, complete.columns).T.astype(float)
    if groups is not None and are_sites(groups):  # one row stands for a family, but not a site
        groups = None
    n_independent = len(X) if groups is None else np.unique(groups).size
    columns = by_importance[np.ptp(X, axis=0)[by_importance] > 0][:n_independent]
    if n_independent < MIN_ROWS or columns.size == 0:
        return one_group, None, columns[:0]

    Z = z_scores(X[:, columns])
    explained = np.bincount(communities) @ group_means(Z, communities) ** 2
    best = np.argsort(-explained, kind="stable")[: max(MIN_COLUMNS, -(-columns.size // 2))]
    examination = Examination(X[:, columns[best]], groups, resampler)
    evidence = examination.evidence()
    if require is None or not evidence.meets(require):
        return one_group, evidence, columns[best]
    # A few members on the wrong side of a gap would fill it in.
    for _ in range(TIDYING_STEPS):
        nearest = cdist(Z[:, best], group_means(Z[:, best], communities)).argmin(axis=1)
        communities = np.unique(nearest, return_inverse=True)[1]
    if require == "separated":
        communities = examination.merge_without_gap(communities)
    return communities, evidence, columns[best]
