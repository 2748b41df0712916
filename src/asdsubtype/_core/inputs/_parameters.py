"""Checks of estimator parameters."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any


def check_count(name: str, value: Any, minimum: int, maximum: int | None = None) -> None:
    """Require a whole number within limits."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}; got {value!r}.")
    if maximum is not None and int(value) > maximum:
        raise ValueError(f"{name} must be at most {maximum:,}; got {value!r}.")


def check_fraction(name: str, value: Any) -> None:
    """Require a number strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1, such as 0.8; got {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Require one of `choices`."""
    if isinstance(value, bool) or value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")
