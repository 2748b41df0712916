"""Cases and controls: task scores with planted subgroups, and brain connectivity."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import Floats, Seed, check_count


def make_case_control(
    *,
    subgroup_sizes: Sequence[int] = (25, 13, 9),
    n_controls: int = 58,
    n_features: int = 34,
    n_informative: int = 5,
    effect: float = 2.0,
    missing: float = 0.0,
    random_state: Seed = None,
) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """Simulate task scores shaped like those of Feczko et al. (2018).

    Scores are independent standard normals. Each subgroup of cases is shifted on its own few.

    Parameters
    ----------
    subgroup_sizes : sequence of int, default=(25, 13, 9)
        The cases. One size makes them homogeneous.
    n_controls, n_features, n_informative : int, default=58, 34 and 5
        The controls, the scores, and how many of those each subgroup is shifted on.
    effect : float, default=2.0
        The shift, in standard deviations. At 0 everything is noise.
    missing : float, default=0.0
        The chance that a score is missing.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the draw.

    Returns
    -------
    X : DataFrame
    y : Series
        "autism" or "control".
    subgroups : Series
        The truth, from 0. The controls come last.

    Examples
    --------
    >>> X, y, subgroups = make_case_control(random_state=0)
    >>> X.shape, subgroups.value_counts(sort=False).tolist()
    ((105, 34), [25, 13, 9, 58])
    """
    k, rng = len(subgroup_sizes), np.random.default_rng(random_state)
    check_count("n_features", n_features, k * n_informative)
    truth = np.repeat(np.arange(k + 1), [*subgroup_sizes, n_controls])
    shifted = (np.arange(n_features) // n_informative == truth[:, None]) & (truth[:, None] < k)
    X = rng.standard_normal(shifted.shape) + effect * shifted
    X[rng.random(X.shape) < missing] = np.nan
    index = pd.Index([f"P{number:04d}" for number in range(1, len(X) + 1)], name="id")
    return (
        pd.DataFrame(X, index, [f"task_{number:02d}" for number in range(1, n_features + 1)]),
        pd.Series(np.where(truth < k, "autism", "control"), index, name="group"),
        pd.Series(truth, index, name="subgroup"),
    )


def make_connectomes(
    y: Any,
    *,
    networks: Sequence[str] = ("attention", "auditory", "default", "motor", "visual"),
    n_regions: int = 60,
    effect: float = 0.6,
    random_state: Seed = None,
) -> tuple[Floats, list[str]]:
    """Simulate connectivity in which groups differ between the first and the last network.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        Whole numbers, or a continuous score.
    networks : sequence of str
        Names. The regions are shared equally among them.
    n_regions : int, default=60
        The size of each matrix.
    effect : float, default=0.6
        The rise in those edges for each unit of `y`, in an edge's own standard deviations.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the draw.

    Returns
    -------
    matrices : ndarray of shape (n_samples, n_regions, n_regions)
        Symmetric, on the scale of Fisher's z. A participant's edges in one pair of networks rise
        and fall together, as real ones do.
    region_networks : list of str

    Examples
    --------
    >>> make_connectomes([0, 0, 1], random_state=0)[0].shape
    (3, 60, 60)
    """
    rng, k, n = np.random.default_rng(random_state), len(networks), len(y)
    own = np.arange(n_regions) * k // n_regions
    blocks = 0.35 * rng.standard_normal((n, k, k)) + 2 * np.eye(k)
    blocks[:, 0, -1] += effect * np.asarray(y)
    noise = np.sqrt(1 - 0.35**2) * rng.standard_normal((n, n_regions, n_regions))
    upper = np.triu(0.15 * (blocks[:, own][:, :, own] + noise), 1)
    return upper + upper.swapaxes(1, 2), [networks[network] for network in own.tolist()]
