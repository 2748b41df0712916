"""Handle the scikit-learn estimators that users plug in."""

from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline


def final_step(estimator: Any) -> Any:
    """Give a Pipeline's last step, or any other estimator itself."""
    while isinstance(estimator, Pipeline):
        estimator = estimator[-1]
    return estimator


def seed_unseeded(estimator: Any, rng: np.random.Generator) -> None:
    """Set each `random_state` that is None, in nested estimators too."""
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    ]
    estimator.set_params(**{name: int(rng.integers(2**32)) for name in unseeded})
