"""A table that looks like a real study's."""

import numpy as np
import pandas as pd

from asdsubtype._core import Seed
from asdsubtype.datasets._one_population import Draw
from asdsubtype.datasets._subtypes import make_subtypes

ACHIEVEMENT_SCORES = (
    "numerical_operations",
    "math_reasoning",
    "word_reading",
    "reading_comprehension",
)
# How the subtypes differ on them: more in mathematics than in reading.
SHIFT = np.array([1, 1, 0.6, 0.7])


def make_achievement_cohort(
    *,
    n_cases: int = 114,
    n_controls: int = 96,
    separation: float = 5.0,
    missing: float = 0.0,
    random_state: Seed = None,
) -> pd.DataFrame:
    """Simulate a study of school achievement in autism, shaped like that of Chen et al. (2019).

    Cases fall in a higher and a lower achieving subtype, which differ most in mathematics.
    Controls are one population.

    Parameters
    ----------
    n_cases, n_controls : int, default=114 and 96
        The sizes of the two groups.
    separation : float, default=5.0
        Mahalanobis distance between the subtypes. At 0 there are none.
    missing : float, default=0.0
        The chance that a score is missing.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the draw.

    Returns
    -------
    DataFrame
        Indexed by `id`. It has `group` ("autism" or "control"), `site`, `age`, `iq`, the four
        whole-number standard scores of ``ACHIEVEMENT_SCORES``, three of working memory
        (`verbal_memory` and `executive_memory`, which follow mathematics, and `spatial_memory`,
        which follows only those two), the cases' `severity`, which is unrelated, and
        `true_subtype` ("higher", "lower", or missing for controls).

    Examples
    --------
    >>> make_achievement_cohort(random_state=0)["true_subtype"].value_counts().to_dict()
    {'higher': 72, 'lower': 42}
    """
    rng = np.random.default_rng(random_state)
    is_lower = make_subtypes(n_samples=n_cases, random_state=rng)[1].astype(bool)
    n, correlations = n_cases + n_controls, 0.4 + 0.6 * np.eye(4)
    spreads = np.repeat([9, 12], [n_cases, n_controls])[:, None]
    scores = 108 + spreads * Draw(n, 4, rng).gaussian(0.4)
    shift = 9 * separation * SHIFT / np.sqrt(SHIFT @ np.linalg.solve(correlations, SHIFT))
    scores[:n_cases] += np.outer(0.25 - is_lower, shift)
    math, overall = scores[:, :2].mean(axis=1) - 100, scores.mean(axis=1) - 100
    verbal, executive = 0.45 * math + rng.normal(0, 11, (2, n))
    others = {
        "iq": 104 + 0.6 * overall + rng.normal(0, 11, n),
        "verbal_memory": 98 + verbal,
        "spatial_memory": 98 + 0.15 * (verbal + executive) + rng.normal(0, 13, n),
        "executive_memory": 98 + executive,
        "severity": np.where(np.arange(n) < n_cases, rng.normal(7, 1.7, n).clip(1, 10), np.nan),
    }
    scores[rng.random(scores.shape) < missing] = np.nan
    return pd.DataFrame(
        {
            "group": ["autism"] * n_cases + ["control"] * n_controls,
            "site": rng.choice(["north", "south", "west"], n),
            "age": rng.uniform(7, 13, n).round(1),
            **dict(zip(ACHIEVEMENT_SCORES, scores.round().T, strict=True)),
            **{name: values.round() for name, values in others.items()},
            "true_subtype": [*np.where(is_lower, "lower", "higher").tolist(), *[None] * n_controls],
        },
        index=pd.Index([f"P{number:04d}" for number in range(1, n + 1)], name="id"),
    )
