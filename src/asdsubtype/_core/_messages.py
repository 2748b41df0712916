"""Words for errors and warnings."""

import inspect
import warnings
from collections.abc import Iterable
from importlib import import_module
from typing import Any

LIBRARIES = ("asdsubtype", "sklearn", "joblib", "functools")


def listing(values: Iterable[Any], most: int = 5) -> str:
    """Quote the first few values, for a message."""
    values = list(values)
    n_more = len(values) - most
    return ", ".join(map(repr, values[:most])) + f" and {n_more:,} more" * (n_more > 0)


def counted(n: int, noun: str) -> str:
    """Write "1 clause" or "2 clauses"."""
    return f"{n} {noun}" + ("es" if noun.endswith("s") else "s") * bool(n != 1)


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the user's own line, however deep in a fit or a Pipeline this is."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in LIBRARIES:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def import_extra(package: str, purpose: str) -> Any:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(package)
    except ImportError:
        raise ImportError(f"{purpose} needs {package}: pip install {package}") from None
