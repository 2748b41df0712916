"""Pareto-smoothed leave-one-out fit (Vehtari et al. 2024), and stacking (Yao et al. 2018)."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from asdsubtype._core import Floats

# A weak prior on the tail's shape: worth this many values, at this shape.
PRIOR_COUNT, PRIOR_SHAPE = 10, 0.5
RELIABLE_SHAPE = 0.7


def psis_loo(log_likelihoods: Floats) -> Floats:
    """Give the elpd, effective parameters and Pareto k of each row of (n_rows, n_draws)."""
    n_draws = log_likelihoods.shape[1]
    size = int(np.ceil(min(n_draws / 5, 3 * np.sqrt(n_draws))))
    least, most = log_likelihoods.min(axis=1), log_likelihoods.max(axis=1)
    ratios = np.partition(np.exp(least[:, None] - log_likelihoods), -size - 1)
    cutoff, tail = ratios[:, -size - 1, None], np.sort(ratios[:, -size:])
    with np.errstate(all="ignore"):  # a tail that is constant is left as it is
        shape, scale = _pareto(tail - cutoff)
        shares = (np.arange(size) + 0.5) / size
        smoothed = np.minimum(cutoff + scale * np.expm1(-shape * np.log1p(-shares)) / shape, 1)
        is_smoothed = np.isfinite(smoothed).all(axis=1, keepdims=True)
        smoothed = np.where(is_smoothed, smoothed, tail)
        # Outside the tail, a draw's ratio times its likelihood is the least likelihood.
        weighted = n_draws - size + np.sum(np.where(tail > 0, smoothed / tail, 1), axis=1)
    elpd = least + np.log(weighted / (ratios[:, :-size].sum(axis=1) + smoothed.sum(axis=1)))
    in_sample = most + np.log(np.exp(log_likelihoods - most[:, None]).mean(axis=1))
    return np.column_stack([elpd, in_sample - elpd, np.where(is_smoothed, shape, np.nan)])


def _pareto(excesses: Floats) -> tuple[Floats, Floats]:
    """Fit a generalised Pareto distribution to each ascending row, as Zhang and Stephens do."""
    n = excesses.shape[1]
    n_points = 30 + int(np.sqrt(n))
    steps = 1 - np.sqrt(n_points / (np.arange(n_points) + 0.5))
    rates = 1 / excesses[:, -1:] + steps / (3 * excesses[:, int(n / 4 + 0.5) - 1, None])
    shapes = np.log1p(-rates[..., None] * excesses[:, None]).mean(axis=2)
    weights = softmax(n * (np.log(-rates / shapes) - shapes - 1), axis=1)
    rate = np.sum(weights * rates, axis=1, keepdims=True)
    shape = np.log1p(-rate * excesses).mean(axis=1, keepdims=True)
    return (n * shape + PRIOR_COUNT * PRIOR_SHAPE) / (n + PRIOR_COUNT), -shape / rate


def stacking_weights(elpds: Floats) -> Floats:
    """Give the mixture of models, the columns, that best predicts each left-out row."""
    densities, k = np.exp(elpds - elpds.max(axis=1, keepdims=True)), elpds.shape[1]

    def loss(weights: Floats) -> tuple[float, Floats]:
        mixed = np.maximum(densities @ weights, 1e-300)
        return -np.log(mixed).sum(), -(1 / mixed) @ densities

    weights = minimize(  # type: ignore[call-overload]
        loss,
        np.full(k, 1 / k),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * k,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1, "jac": np.ones_like},
        options={"ftol": 1e-12, "maxiter": 1000},
    ).x.clip(0)
    return weights / weights.sum()
