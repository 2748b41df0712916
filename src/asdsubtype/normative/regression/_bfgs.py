"""Minimise many small, smooth functions in step."""

from collections.abc import Callable

import numpy as np

from asdsubtype._core import Floats, Ints

MAX_EVALUATIONS = 100
# In nats: twice the further gain that is expected. A step of one standard error gains 0.5.
TOLERANCE = 2e-3
LONGEST_STEP, BACKTRACK, SUFFICIENT_DECREASE = 1.0, 0.3, 1e-4


def minimise(
    objective: Callable[[Floats, Ints], tuple[Floats, Floats]], start: Floats, curvature: Floats
) -> Floats:
    """Run BFGS on each row of `start`, dropping those that have converged.

    `objective` gives the values and gradients of the listed problems at the given points.
    `curvature` guesses the Hessian's diagonal. Infinity there holds a parameter fixed.
    """
    points, active = start.copy(), np.arange(len(start))
    values, gradients = objective(points, active)
    inverses = np.eye(start.shape[1]) / curvature[:, None]
    lengths = np.ones(len(start))
    for _ in range(MAX_EVALUATIONS):
        steps = -np.einsum("bjk,bk->bj", inverses[active], gradients[active])
        goes_on = -lengths[active] * np.vecdot(steps, gradients[active]) > TOLERANCE
        active, steps = active[goes_on], steps[goes_on]
        if not active.size:
            break
        overshoot = np.maximum(np.abs(steps).max(axis=1) / LONGEST_STEP, 1)
        steps *= (lengths[active] / overshoot)[:, None]
        tried, slopes = objective(points[active] + steps, active)
        good = tried <= values[active] + SUFFICIENT_DECREASE * np.vecdot(steps, gradients[active])
        lengths[active] = np.where(good, 1, BACKTRACK * lengths[active])
        moved = active[good]
        inverses[moved] = _updated(inverses[moved], steps[good], slopes[good] - gradients[moved])
        points[moved] += steps[good]
        values[moved], gradients[moved] = tried[good], slopes[good]
    return points


def _updated(inverses: Floats, steps: Floats, changes: Floats) -> Floats:
    bend = np.vecdot(steps, changes)
    weight = np.divide(1, bend, out=np.zeros(bend.size), where=bend > 1e-10)[:, None]
    pulled = np.einsum("bjk,bk->bj", inverses, changes)
    half = weight * ((1 + weight * np.vecdot(changes, pulled)[:, None]) * steps / 2 - pulled)
    outer = half[:, :, None] * steps[:, None]
    return inverses + outer + outer.swapaxes(1, 2)
