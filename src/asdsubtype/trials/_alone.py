"""Fit each participant alone, with no knowledge of anyone's diagnosis."""

import numpy as np
from scipy.special import expit

from asdsubtype._core import Floats
from asdsubtype.trials._priors import Priors
from asdsubtype.trials._trials import Trials

NEWTON_STEPS, LONGEST_STEP, CONVERGED = 50, 2.0, 1e-9


def fit_alone(trials: Trials, is_logistic: bool) -> tuple[Floats, Floats]:
    """Give internal coefficients, and log residual SDs. Too few trials give NaN.

    A Gaussian outcome gets least squares. Accuracy gets the mode under the default prior on the
    population's mean, which keeps it finite for someone who never errs.
    """
    X, y, q = trials.X, trials.y, trials.X.shape[1]
    counts, products = np.bincount(trials.people), trials.cross_products(X)
    is_determined = np.linalg.matrix_rank(products, rtol=1e-10, hermitian=True) == q
    is_determined &= counts > q + 1
    if is_logistic:
        prior = np.array([Priors.intercept, *[Priors.slope] * (q - 1)]) ** -2.0
        coefficients = np.zeros((counts.size, q))
        for _ in range(NEWTON_STEPS):
            chances = expit(np.vecdot(X, coefficients[trials.people]))
            slope = trials.sums(X * (y - chances)[:, None]) - prior * coefficients
            bend = trials.cross_products(X * np.sqrt(chances * (1 - chances))[:, None])
            steps = np.linalg.solve(bend + np.diag(prior), slope[..., None])[..., 0]
            lengths = np.abs(steps).max(axis=1, keepdims=True)
            coefficients += steps / np.maximum(lengths / LONGEST_STEP, 1)
            if lengths.max() < CONVERGED:
                break
        log_sds = np.empty((counts.size, 0))
    else:
        coefficients = (np.linalg.pinv(products) @ trials.sums(X * y[:, None])[..., None])[..., 0]
        squares = trials.sums((y - np.vecdot(X, coefficients[trials.people])) ** 2)
        log_sds = np.log(np.maximum(squares, 1e-300) / np.maximum(counts - q, 1))[:, None] / 2
    coefficients[~is_determined] = log_sds[~is_determined] = np.nan
    return coefficients, log_sds
