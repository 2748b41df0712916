"""How well linear support vector machines tell groups apart, each against the rest.

They minimise the squared hinge loss with C = 1, as scikit-learn's LinearSVC does. Labels come as
(n_labellings, n), so that shuffles are fitted together.
"""

import numpy as np
from scipy.stats import rankdata

from asdsubtype._core import Bools, Floats, Ints

N_FOLDS, RIDGE, MAX_STEPS = 5, 0.5, 50


def stratified_folds(labels: Ints, rng: np.random.Generator) -> Ints:
    """Deal each group's members out to the folds in turn, in a random order."""
    return np.argsort(np.argsort(labels + rng.random(labels.shape))) % N_FOLDS


def held_out_scores(X: Floats, labels: Ints, folds: Ints) -> Floats:
    """Give each row's decision value for each group, as (n_labellings, n, n_groups)."""
    X, groups = np.column_stack([X, np.ones(len(X))]), np.arange(labels.max() + 1)
    signs = np.where(labels[:, None] == groups[:, None], 1.0, -1.0)
    scores = np.empty(signs.shape)
    for fold in range(N_FOLDS):
        is_held_out = np.broadcast_to((folds == fold)[:, None], signs.shape)
        values = decision_values(X, signs.reshape(-1, len(X)), ~is_held_out.reshape(-1, len(X)))
        scores[is_held_out] = values.reshape(signs.shape)[is_held_out]
    return scores.swapaxes(1, 2)


def decision_values(X: Floats, signs: Floats, is_training: Bools) -> Floats:
    """Fit one machine for each row of `signs`, and give its value on every row of `X`.

    Newton's method: ridge regression on the rows inside the margin, until those stay the same.
    """
    n, p = X.shape
    # Pairs of rows or pairs of columns, whichever is cheaper.
    is_wide = p > n / 2
    gram = X @ X.T if is_wide else np.empty((0, 0))
    values, inside, active = np.empty(signs.shape), is_training.copy(), np.arange(len(signs))
    for _ in range(MAX_STEPS):
        if not is_wide:
            weighted = X.T * inside[active, None]
            system = (weighted.reshape(-1, n) @ X).reshape(-1, p, p) + RIDGE * np.eye(p)
            right = (signs[active] * inside[active]) @ X
            values[active] = np.linalg.solve(system, right[..., None])[..., 0] @ X.T
        for machine in active if is_wide else ():
            rows = np.flatnonzero(inside[machine])
            system = gram[rows][:, rows] + RIDGE * np.eye(rows.size)
            values[machine] = np.linalg.solve(system, signs[machine, rows]) @ gram[rows]
        now = is_training[active] & (signs[active] * values[active] < 1)
        changed = (now != inside[active]).any(axis=1)
        inside[active], active = now, active[changed]
        if not active.size:
            break
    return values


def pairwise_auroc(scores: Floats, labels: Ints) -> Floats:
    """Average, over ordered pairs of groups, the AUROC of the first one's score on the two."""
    k = scores.shape[2]
    sizes, total = np.bincount(labels[0]), np.zeros(len(labels))
    # Every labelling has the same sizes, so sorting by group gives them one shape.
    ordered = np.take_along_axis(scores, np.argsort(labels, kind="stable")[..., None], axis=1)
    groups = np.split(ordered, sizes.cumsum()[:-1], axis=1)
    for i, j in zip(*np.nonzero(1 - np.eye(k)), strict=True):
        ranks = rankdata(np.hstack([groups[i][..., i], groups[j][..., i]]), axis=1)
        total += (ranks[:, : sizes[i]].mean(axis=1) - (sizes[i] + 1) / 2) / sizes[j]
    return total / (k * (k - 1))
