"""Cohorts with planted subtypes."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import helmert

from asdsubtype._core import Floats, Ints, Seed, check_choice, check_count
from asdsubtype.datasets._one_population import Draw

SUBTYPE_PATTERNS = ("level", "profile", "one feature", "simplex")
ACHIEVEMENT_SHARES = (72 / 114, 42 / 114)


def make_subtypes(
    pattern: str = "level",
    *,
    n_samples: int = 114,
    n_features: int = 4,
    n_subtypes: int = 2,
    separation: float = 5.0,
    shares: Sequence[float] | None = None,
    spreads: Sequence[float] | None = None,
    correlation: float = 0.4,
    random_state: Seed = None,
) -> tuple[Floats, Ints]:
    """Simulate Gaussian subtypes a known distance apart.

    Parameters
    ----------
    pattern : {"level", "profile", "one feature", "simplex"}, default="level"
        How the subtypes differ. They lie in a line that raises every score ("level"), raises the
        first half and lowers the rest ("profile"), or raises the first ("one feature"). Or all
        are equally far apart, in random directions ("simplex").
    n_samples, n_features, n_subtypes : int, default=114, 4 and 2
        The size of the table, and the number of subtypes.
    separation : float, default=5.0
        Mahalanobis distance between neighbouring subtypes, in within-subtype standard deviations.
    shares : sequence of float, default=None
        Relative sizes. By default 72 to 42 for two subtypes, and equal for more.
    spreads : sequence of float, default=None
        Multiplies the standard deviations of each subtype, after the centres are placed.
    correlation : float, default=0.4
        Between any two scores within a subtype; from 0 up to, but not including, 1.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the draw.

    Returns
    -------
    X : ndarray of shape (n_samples, n_features)
        The scores, in random order.
    labels : ndarray of shape (n_samples,)
        The true subtypes.

    Examples
    --------
    >>> X, labels = make_subtypes("profile", random_state=0)
    >>> X.shape, np.bincount(labels).tolist()
    ((114, 4), [72, 42])
    """
    check_choice("pattern", pattern, SUBTYPE_PATTERNS)
    check_count("n_subtypes", n_subtypes, 2)
    check_count("n_samples", n_samples, n_subtypes)
    check_count("n_features", n_features, n_subtypes - 1 if pattern == "simplex" else 1)
    if not 0 <= correlation < 1:
        raise ValueError(f"correlation must be at least 0 and below 1; got {correlation!r}.")
    if shares is None and n_subtypes == 2:
        shares = ACHIEVEMENT_SHARES
    weights = _per_subtype("shares", shares, n_subtypes)
    scales = _per_subtype("spreads", spreads, n_subtypes)

    draw = Draw(n_samples, n_features, np.random.default_rng(random_state))
    ends = np.round(n_samples * weights.cumsum() / weights.sum())
    labels = draw.rng.permutation(np.searchsorted(ends, np.arange(n_samples), side="right"))
    centres = separation * _unit_centres(pattern, n_subtypes, correlation, draw)
    return centres[labels] + scales[labels, None] * draw.gaussian(correlation), labels


def _per_subtype(name: str, values: Sequence[float] | None, n_subtypes: int) -> Floats:
    array = np.ones(n_subtypes) if values is None else np.asarray(values, float)
    if array.shape != (n_subtypes,) or not (array > 0).all():
        raise ValueError(f"{name} must be {n_subtypes} positive numbers; got {values!r}.")
    return array


def _unit_centres(pattern: str, k: int, r: float, draw: Draw) -> Floats:
    """Place `k` centres at Mahalanobis distance 1 from their neighbours."""
    columns = np.arange(draw.p)
    factor = np.linalg.cholesky((1 - r) * np.eye(draw.p) + r)
    if pattern == "simplex":
        return helmert(k).T / np.sqrt(2) @ draw.rotation()[: k - 1] @ factor.T
    direction = {
        "level": np.ones(draw.p),
        "profile": np.where(columns < draw.p / 2, 1.0, -1.0),
        "one feature": np.where(columns == 0, 1.0, 0.0),
    }[pattern]
    return np.outer(np.arange(k), direction) / np.linalg.norm(np.linalg.solve(factor, direction))
