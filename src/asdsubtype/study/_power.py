"""How far apart two groups must lie for the test to find them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import Resampler, Seed, check_count, check_fraction
from asdsubtype.evidence import MIN_ROWS, Examination

SEPARATIONS = (3, 3.5, 4, 4.5, 5, 6, 7, 8, 10, 12, 16, 24)
# More rows cost more, and add little power.
MAX_ROWS, MAX_FEATURES = 10_000, 1000


def power_curve(
    n_samples: int,
    n_features: int,
    separations: Iterable[float] = SEPARATIONS[:6],
    *,
    share: float = 0.5,
    correlation: Any = 0.0,
    n_runs: int = 50,
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> pd.Series:
    """Simulate how often :class:`SubtypeTest` grades two Gaussian groups as separated.

    Parameters
    ----------
    n_samples, n_features : int
        The size of the study. At most 10,000 participants are simulated.
    separations : list of float, default=(3, 3.5, 4, 4.5, 5, 6)
        Distances between the groups' centres, in SDs within a group (Mahalanobis), each time in a
        new random direction.
    share : float, default=0.5
        The smaller group's share of the cohort.
    correlation : float or matrix, default=0
        Between the scores, within a group.
    n_runs : int, default=50
        Cohorts for each separation.
    n_jobs : int or None, default=None
        Workers, as in joblib. They never change the result.
    random_state : int, Generator, RandomState or None, default=0
        Fixes the result.

    Returns
    -------
    Series
        The share of runs, by separation.

    Examples
    --------
    >>> curve = power_curve(114, 4, [2, 6], n_runs=10)
    >>> curve.tolist()
    [0.0, 1.0]
    """
    check_count("n_samples", n_samples, MIN_ROWS)
    check_count("n_features", n_features, 1, MAX_FEATURES)
    check_count("n_runs", n_runs, 1)
    check_fraction("share", share)
    if np.ndim(correlation) == 0:
        correlation = np.where(np.eye(n_features), 1, correlation)
    variances, axes = np.linalg.eigh(correlation)
    if axes.shape != (n_features, n_features) or not variances[0] > -1e-8:
        raise ValueError(f"correlation is not a possible one for {n_features} scores. Give 0 to 1.")
    n, colouring = min(n_samples, MAX_ROWS), (axes * np.sqrt(variances.clip(0))).T
    resampler, shares = Resampler.from_random_state(random_state, n_jobs), {}
    for separation in separations:
        shifts = separation * (np.arange(n) < share * n)
        blocks = resampler.map(
            "power", _detections, shifts, colouring, n_resamples=n_runs, block_size=10
        )
        shares[separation] = sum(blocks) / n_runs
    return pd.Series(shares, name="power").rename_axis("separation")


def power(n_samples: int, n_features: int, *, target: float = 0.8, **options: Any) -> float:
    """Give the smallest separation of two groups that a study of this size would detect.

    Parameters
    ----------
    n_samples, n_features : int
        The size of the study.
    target : float, default=0.8
        The chance of detection that is wanted.
    **options
        `share`, `correlation`, `n_runs`, `n_jobs` and `random_state`, as in :func:`power_curve`.

    Returns
    -------
    float
        The distance between the groups' centres, in SDs within a group. Infinite if over 24.

    Examples
    --------
    >>> 3.5 < power(114, 4) < 5
    True
    """
    check_fraction("target", target)
    before = (2.0, 0.0)  # two groups any closer have one peak
    for separation in SEPARATIONS:
        if (found := power_curve(n_samples, n_features, [separation], **options).iloc[0]) >= target:
            return round(float(np.interp(target, [before[1], found], [before[0], separation])), 1)
        before = (separation, found)
    return np.inf


def _detections(shifts: Any, colouring: Any, *, size: int, rng: np.random.Generator) -> int:
    count = 0
    for _ in range(size):
        direction = rng.standard_normal(len(colouring))
        X = rng.standard_normal((shifts.size, direction.size))
        X += np.outer(shifts, direction / np.linalg.norm(direction))
        count += Examination(X @ colouring, None, Resampler.from_random_state(rng)).is_separated
    return count
