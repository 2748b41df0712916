"""What the package's estimators share, and how those that users plug in are handled."""

import html
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from sklearn.pipeline import Pipeline

from asdsubtype._core.resampling._progress import with_callbacks

F = TypeVar("F", bound=Callable[..., Any])


def fit_method(fit: F) -> F:
    """Decorate a `fit`. If it fails or is stopped, it cannot pass for the fit before it."""
    reporting = with_callbacks(fit)

    @wraps(fit)
    def whole_or_not_at_all(estimator: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return reporting(estimator, *arguments, **options)
        except BaseException:
            for name in _fitted_attributes(estimator):
                delattr(estimator, name)
            raise

    return cast(F, whole_or_not_at_all)


class VerdictMixin:
    """Shows a fitted estimator's `verdict` and `summary` in a notebook."""

    def _repr_mimebundle_(self: Any, **kwargs: Any) -> dict[str, str]:
        bundle = super()._repr_mimebundle_(**kwargs)  # type: ignore[misc]
        if _fitted_attributes(self):
            verdict = self.verdict()
            bundle["text/plain"] += "\n" + verdict
            if "text/html" in bundle:
                lines = "".join(f"<p>{html.escape(line)}</p>" for line in verdict.split("\n"))
                table = self.summary().to_html(
                    max_cols=12, max_rows=30, float_format="{:.4g}".format
                )
                bundle["text/html"] = lines + table + bundle["text/html"]
        return bundle


def final_step(estimator: Any) -> Any:
    """Give a Pipeline's last step, or any other estimator itself."""
    while isinstance(estimator, Pipeline):
        estimator = estimator[-1]
    return estimator


def steps_of(estimator: Any) -> list[Any]:
    """List a Pipeline's steps, those of inner Pipelines included, or any other estimator itself."""
    if not isinstance(estimator, Pipeline):
        return [estimator]
    return [step for _, inner in estimator.steps for step in steps_of(inner)]


def input_of(step: Any, estimator: Any, X: Any) -> Any:
    """Pass `X` through the steps of a Pipeline that come before `step`."""
    for earlier in steps_of(estimator):
        if earlier is step:
            break
        X = earlier.transform(X) if hasattr(earlier, "transform") else X
    return X


def seed_unseeded(estimator: Any, rng: np.random.Generator) -> None:
    """Set each `random_state` that is None, in nested estimators too."""
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    ]
    estimator.set_params(**{name: int(rng.integers(2**32)) for name in unseeded})


def _fitted_attributes(estimator: Any) -> list[str]:
    results = vars(estimator).keys() - estimator._get_param_names()  # a parameter may be `lambda_`
    return [name for name in results if name.endswith("_") and not name.startswith("_")]
