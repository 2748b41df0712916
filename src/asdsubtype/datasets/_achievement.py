"""A table that looks like a real study's."""

import numpy as np
import pandas as pd

from asdsubtype._core import Seed
from asdsubtype.datasets._subtypes import make_subtypes

ACHIEVEMENT_SCORES = (
    "numerical_operations",
    "math_reasoning",
    "word_reading",
    "reading_comprehension",
)


def make_achievement_cohort(
    *,
    n_cases: int = 114,
    n_controls: int = 96,
    separation: float = 5.0,
    missing: float = 0.0,
    random_state: Seed = None,
) -> pd.DataFrame:
    """Simulate a study of school achievement in autism, shaped like that of Chen et al. (2019).

    Cases fall in a higher and a lower achieving subtype. Controls are one population.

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
        Indexed by `id`. It has `group` ("autism" or "control"), `site`, `age`, four whole-number
        standard scores (`numerical_operations`, `math_reasoning`, `word_reading` and
        `reading_comprehension`), `working_memory`, which follows achievement, and
        `true_subtype` ("higher", "lower", or missing for controls).

    Examples
    --------
    >>> make_achievement_cohort(random_state=0)["true_subtype"].value_counts().to_dict()
    {'higher': 72, 'lower': 42}
    """
    rng = np.random.default_rng(random_state)
    cases, is_lower = make_subtypes(n_samples=n_cases, separation=separation, random_state=rng)
    controls, _ = make_subtypes(n_samples=n_controls, separation=0, random_state=rng)
    scores = np.vstack([114 - 9 * cases, 107 + 12 * controls]).round()
    n = len(scores)
    working_memory = np.round(100 + 0.5 * (scores.mean(axis=1) - 100) + rng.normal(0, 11, n))
    scores[rng.random(scores.shape) < missing] = np.nan
    return pd.DataFrame(
        {
            "group": ["autism"] * n_cases + ["control"] * n_controls,
            "site": rng.choice(["north", "south", "west"], n),
            "age": rng.uniform(7, 13, n).round(1),
            **dict(zip(ACHIEVEMENT_SCORES, scores.T, strict=True)),
            "working_memory": working_memory,
            "true_subtype": [*np.where(is_lower, "lower", "higher").tolist(), *[None] * n_controls],
        },
        index=pd.Index([f"P{number:04d}" for number in range(1, n + 1)], name="id"),
    )
