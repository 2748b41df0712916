"""The simulated cohorts on which the verdict is judged. Each maker gives scores and true labels."""

import zlib
from functools import partial

import numpy as np
from sklearn.preprocessing import scale

from asdsubtype.datasets import ONE_POPULATION_SHAPES, make_one_population, make_subtypes

PATTERNS = {
    "level": {},
    "profile": {"pattern": "profile"},
    "random direction": {"pattern": "simplex"},
    "15% subgroup": {"shares": [85, 15]},
    "one feature": {"pattern": "one feature", "correlation": 0},
    "triangle": {"pattern": "simplex", "n_subtypes": 3},
    "three in a line": {"n_subtypes": 3},
    "five": {"pattern": "simplex", "n_subtypes": 5},
    "unequal spread": {"spreads": [2 / 3, 4 / 3]},
}


def stream(seed, name, n):
    return np.random.default_rng([seed, zlib.crc32(name.encode()), n])


def single(shape, **options):
    X = make_one_population(shape, **options)
    return X, np.zeros(len(X), int)


def five_point(**options):
    X, truth = make_subtypes(**options)
    return np.clip(np.round(1.2 * scale(X)), -2, 2), truth


def scattered(k, n_samples, n_features, random_state):
    """Groups that show at a glance in the first two scores, of any size, spread and spacing."""
    rng = random_state
    sds = np.exp(rng.uniform(np.log(0.35), np.log(1.4), k))
    shares = 0.07 + (1 - 0.07 * k) * rng.dirichlet(np.full(k, 1.5))
    while True:
        centres = rng.uniform(0, 7.5 * np.sqrt(k), (k, 2))
        room = np.linalg.norm(centres[:, None] - centres, axis=2) / (sds[:, None] + sds)
        if room[np.triu_indices(k, 1)].min() > 3.2:
            break
    truth = np.searchsorted(shares.cumsum(), (np.arange(n_samples) + 0.5) / n_samples)
    X = rng.normal(size=(n_samples, n_features))
    X[:, :2] = centres[truth] + sds[truth, None] * X[:, :2]
    return X, truth


SINGLE = {shape: partial(single, shape) for shape in ONE_POPULATION_SHAPES}
PLANTED = {
    f"{name}, D = {distance}": partial(make_subtypes, separation=distance, **options)
    for name, options in PATTERNS.items()
    for distance in ((3, 4, 5) if name in ("level", "profile") else (4, 5))
}
PLANTED |= {
    f"five-point {name}, D = 5": partial(five_point, **PATTERNS[name])
    for name in ("level", "profile")
}
PLANTED |= {f"{k} scattered": partial(scattered, k) for k in (3, 6)}
