"""Undo the rounding of scores, whose steps would otherwise pass for gaps."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr, ndtri

from asdsubtype._core import Floats, Ints, principal_axes

# A column is coarse when one value is this common, and the column is a short scale or has a
# floor or ceiling. Jitter cannot spread so large a pile in a way that respects the correlations.
PILE_SHARE, PILE_ROWS, MAX_LEVELS = 0.1, 8, 7
# In a large cohort, jitter in even a small pile shows as a departure from a Gaussian copula.
SMALL_PILE_SHARE, SMALL_PILE_ROWS = 0.04, 30
# The rest of a long scale is cut into equally full stretches, to find its first peak.
N_STRETCHES, ROWS_PER_STRETCH = 6, 8
# Enough for the latent correlations to climb from those of the jittered scores.
FIRST_SWEEPS, FURTHER_SWEEPS = 30, 3
# Keeps the flattened correlation matrix invertible.
RIDGE = 1e-3
# The part of a column's range that counts as its very end.
END_SHARE = 0.05


def tie_draws(
    X: Floats, n_components: int, rng: np.random.Generator
) -> Iterator[tuple[Floats, Floats]]:
    """Yield the scores without ties, and their normal scores: once if there are none, else forever.

    No column may be constant.
    """
    ascending, steps, coarse, piled = np.sort(X, axis=0), {}, [], []
    for j in np.flatnonzero((ascending[1:] == ascending[:-1]).any(axis=0)).tolist():
        values, counts = np.unique(ascending[:, j], return_counts=True)
        steps[j] = rounding_step(values, counts)
        if is_coarse(counts):
            coarse.append(j)
        if j in coarse[-1:] or counts.max() >= max(SMALL_PILE_ROWS, SMALL_PILE_SHARE * len(X)):
            piled.append(j)
    latent = None
    while True:
        smooth = X.copy()
        smooth[:, list(steps)] += rng.uniform(-0.5, 0.5, (len(X), len(steps))) * list(
            steps.values()
        )
        smooth, normal = unsqueeze(smooth), normal_scores(smooth)
        if piled:
            if latent is not None:
                normal[:, piled] = latent[:, piled]
            n_sweeps = FIRST_SWEEPS if latent is None else FURTHER_SWEEPS
            latent = impute_latent(X, normal, piled, n_components, n_sweeps, rng)
            normal = normal_scores(latent)
            for j in coarse:
                smooth[:, j] = _without_piles(X[:, j], smooth[:, j], latent[:, j])
        yield smooth, normal
        if not steps:
            return


def rounding_step(values: Floats, counts: Ints) -> float:
    """Give the step between values or, if recalled ones heap on round numbers, between heaps."""
    steps = np.diff(values)
    heaps = 1 + np.flatnonzero(counts[1:-1] > 2 * np.maximum(counts[:-2], counts[2:]) + 2)
    if heaps.size >= 3 and steps[heaps[0] : heaps[-1]].max() <= 2 * np.median(steps):
        steps = np.diff(values[heaps])
    return float(np.median(steps))


def unsqueeze(X: Floats) -> Floats:
    """Stretch the ends of columns that crowd against both limits, as a clinic's percentiles do.

    The valley of that U comes from the scale. The probit undoes it, and keeps real gaps.
    """
    shares = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    outermost, near = (
        np.array([np.sum(shares < reach, axis=0), np.sum(shares > 1 - reach, axis=0)])
        for reach in (END_SHARE, 2 * END_SHARE)
    )
    excess = 2 * outermost - near
    at_both_ends = (excess >= 0).all(axis=0) & (outermost > END_SHARE * len(X) / 2).all(axis=0)
    crowded = at_both_ends & (excess.sum(axis=0) > 2 * np.sqrt(near.sum(axis=0)))
    stretched = X.copy()
    stretched[:, crowded] = ndtri(0.005 + 0.99 * shares[:, crowded])
    return stretched


def _without_piles(column: Floats, jittered: Floats, latent: Floats) -> Floats:
    """Replace a short scale by its latent percentiles; a long one only at its floor or ceiling.

    Latent values keep only the order of the scores, so they would erase a gap further along.
    Percentiles are as flat as the test allows for, and blur groups less than normal tails do.
    """
    values, counts = np.unique(column, return_counts=True)
    ends = np.array([1, -1])[counts[[0, -1]] >= PILE_SHARE * len(column)]
    free = ~np.isin(column, [values[0 if sign > 0 else -1] for sign in ends])
    if values.size <= MAX_LEVELS or free.sum() < N_STRETCHES * ROWS_PER_STRETCH:
        return ndtr(latent)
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
    X: Floats,
    normal: Floats,
    coarse: list[int],
    n_components: int,
    n_sweeps: int,
    rng: np.random.Generator,
) -> Floats:
    """Draw the continuous values behind the `coarse` columns, under a Gaussian copula."""
    Z = np.array(normal, order="F")
    bounds = [_latent_bounds(X[:, j]) for j in coarse]
    for _ in range(n_sweeps):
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
