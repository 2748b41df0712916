"""Undo the rounding of scores, whose steps would otherwise pass for gaps."""

import numpy as np
from scipy.special import ndtr, ndtri

from asdsubtype._core import Floats, Ints
from asdsubtype.evidence._components import principal_axes

# A column is coarse when one value is this common, and the column is a short scale or has a
# floor or ceiling. Jitter cannot spread so large a pile in a way that respects the correlations.
PILE_SHARE, PILE_ROWS, MAX_LEVELS = 0.1, 8, 7
# The rest of a long scale is cut into equally full stretches, to find its first peak.
N_STRETCHES, ROWS_PER_STRETCH = 6, 8
# Enough for the latent correlations to climb from those of the jittered scores.
GIBBS_SWEEPS = 30
# Keeps the flattened correlation matrix invertible.
RIDGE = 1e-3


def smooth_ties(X: Floats, n_components: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Give the scores without ties, and their normal scores. No column may be constant."""
    smooth, coarse = X.copy(), []
    ascending = np.sort(X, axis=0)
    for j in np.flatnonzero((ascending[1:] == ascending[:-1]).any(axis=0)).tolist():
        values, counts = np.unique(ascending[:, j], return_counts=True)
        smooth[:, j] += rng.uniform(-0.5, 0.5, len(X)) * np.median(np.diff(values))
        if is_coarse(counts):
            coarse.append(j)
    normal = normal_scores(smooth)
    if coarse:
        latent = impute_latent(X, normal, coarse, n_components, rng)
        normal = normal_scores(latent)
        for j in coarse:
            smooth[:, j] = _without_piles(X[:, j], smooth[:, j], latent[:, j])
    return smooth, normal


def _without_piles(column: Floats, jittered: Floats, latent: Floats) -> Floats:
    """Replace a short scale by its latent values; a long one only at its floor or ceiling.

    Latent values keep only the order of the scores, so they would erase a gap further along.
    """
    values, counts = np.unique(column, return_counts=True)
    ends = np.array([1, -1])[counts[[0, -1]] >= PILE_SHARE * len(column)]
    free = ~np.isin(column, [values[0 if sign > 0 else -1] for sign in ends])
    if values.size <= MAX_LEVELS or free.sum() < N_STRETCHES * ROWS_PER_STRETCH:
        return latent
    spread = np.empty(len(column))
    spread[np.argsort(latent)] = np.sort(jittered)  # ties fall as the other scores suggest
    for sign in ends:
        shares = np.linspace(0, 1, N_STRETCHES + 1)
        x, z = np.quantile(sign * spread[free], shares), np.quantile(sign * latent[free], shares)
        # Up to the first peak, not just the pile: scores often thin out towards a pile of zeros.
        widths = np.diff(x)
        peak = np.argmax(np.append(widths[:-1] <= widths[1:], True))
        slope, below = widths[peak] / (z[peak + 1] - z[peak]), sign * latent < z[peak]
        spread[below] = sign * (x[peak] + slope * (sign * latent[below] - z[peak]))
    return spread


def is_coarse(counts: Ints) -> bool:
    """Judge a column by how often each of its values occurs, in ascending order of value."""
    pile = PILE_SHARE * counts.sum()
    at_an_end = max(counts[0], counts[-1]) >= pile
    return bool(counts.max() >= max(PILE_ROWS, pile) and (counts.size <= MAX_LEVELS or at_an_end))


def normal_scores(X: Floats) -> Floats:
    """Replace each column by the normal quantiles of its ranks."""
    n = len(X)
    quantiles = ndtri((np.arange(n) + 0.5) / n)
    scores = np.empty(X.shape)
    np.put_along_axis(scores, np.argsort(X, axis=0), quantiles[:, None], axis=0)
    return scores


def impute_latent(
    X: Floats, normal: Floats, coarse: list[int], n_components: int, rng: np.random.Generator
) -> Floats:
    """Draw the continuous values behind the `coarse` columns, under a Gaussian copula."""
    Z = np.array(normal, order="F")
    bounds = [_latent_bounds(X[:, j]) for j in coarse]
    for _ in range(GIBBS_SWEEPS):
        # The precision matrix is I / floor + axes diag(weights) axes', and is never formed.
        variances, axes, floor = _regularised_spectrum(Z, n_components)
        weights, projected = 1 / variances - 1 / floor, Z @ axes
        for j, (low, high) in zip(coarse, bounds, strict=True):
            precision = 1 / floor + weights @ axes[j] ** 2
            mean = Z[:, j] - (Z[:, j] / floor + projected @ (weights * axes[j])) / precision
            drawn = truncated_normal(mean, precision**-0.5, low, high, rng)
            projected += np.outer(drawn - Z[:, j], axes[j])
            Z[:, j] = drawn
    return Z


def truncated_normal(
    mean: Floats, sd: float, low: Floats, high: Floats, rng: np.random.Generator
) -> Floats:
    """Draw from normal distributions restricted to [low, high]."""
    # Reflect intervals above the mean: the normal CDF is precise in its lower tail only.
    scale = np.where(low > mean, -sd, sd)
    start, stop = ndtr((low - mean) / scale), ndtr((high - mean) / scale)
    share = np.clip(start + (stop - start) * rng.random(len(mean)), 1e-300, 1 - 1e-16)
    return np.clip(mean + scale * ndtri(share), low, high)


def _latent_bounds(column: Floats) -> tuple[Floats, Floats]:
    _, level, counts = np.unique(column, return_inverse=True, return_counts=True)
    thresholds = ndtri(np.append(0, counts.cumsum()) / len(column))
    return thresholds[level], thresholds[level + 1]


def _regularised_spectrum(Z: Floats, n_components: int) -> tuple[Floats, Floats, float]:
    """Give the leading eigenpairs of Z'Z / n, and the one eigenvalue that stands for the rest.

    Unregularised, each sweep fits the previous one's noise, and the draws collapse into clumps.
    """
    n, p = Z.shape
    variances, axes = principal_axes(Z, n_components)
    if p > n_components:
        rest = (np.sum(Z**2) / n - variances.sum()) / (p - variances.size)
        return variances + RIDGE, axes, rest + RIDGE
    ridge = p / (4 * n)
    return variances + ridge, axes, ridge
