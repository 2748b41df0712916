"""Classes that depend on a few features together."""

from typing import Literal

import numpy as np
import pandas as pd

from asdsubtype._core import Seed, check_choice, check_count

BOX_MASS, RATE_INSIDE, RATE_OUTSIDE = 0.2, 0.9, 0.2


def make_interaction(
    pattern: Literal["box", "parity", "noise"] = "box",
    *,
    n_samples: int = 500,
    n_features: int = 300,
    order: int = 2,
    random_state: Seed = None,
) -> tuple[pd.DataFrame, pd.Series, list[str]]:
    """Simulate uniform features, of which a few decide the class.

    Parameters
    ----------
    pattern : {"box", "parity", "noise"}, default="box"
        "box": 90% are cases within a central box that holds a fifth of the cohort, and 20%
        outside. "parity": the cases have an odd number of the features above the middle, so that no
        fewer of them tell anything. "noise": a third are cases, at random.
    n_samples, n_features : int, default=500 and 300
        The table's size.
    order : int, default=2
        How many features are involved.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the draw.

    Returns
    -------
    X : DataFrame
    y : Series
        1 for a case, and 0 otherwise.
    planted : list of str
        The features involved.

    Examples
    --------
    >>> X, y, planted = make_interaction(order=3, random_state=0)
    >>> X.shape, len(planted)
    ((500, 300), 3)
    """
    check_choice("pattern", pattern, ["box", "parity", "noise"])
    check_count("order", order, 1, n_features)
    rng = np.random.default_rng(random_state)
    X = rng.uniform(-1, 1, (n_samples, n_features))
    planted = np.sort(rng.choice(n_features, order, replace=False))
    if pattern == "box":
        is_inside = (np.abs(X[:, planted]) < BOX_MASS ** (1 / order)).all(axis=1)
        y = rng.random(n_samples) < np.where(is_inside, RATE_INSIDE, RATE_OUTSIDE)
    elif pattern == "parity":
        y = np.sum(X[:, planted] > 0, axis=1) % 2 == 1
    else:
        y, planted = rng.permutation(n_samples) < n_samples // 3, planted[:0]
    index = pd.Index([f"P{number:04d}" for number in range(1, n_samples + 1)], name="id")
    names = pd.Index([f"feature_{number:03d}" for number in range(n_features)])
    return pd.DataFrame(X, index, names), pd.Series(y, index, int, "case"), names[planted].tolist()
