"""How the plots of a trial model name its pools and terms."""

from typing import Any

from asdsubtype._core import find_column
from asdsubtype.plotting._display import fitted_with

UNITS = {"bernoulli": "logit", "lognormal": "log units", "gaussian": "units of y"}


def pool_names(model: Any) -> list[str]:
    """Name a trial model's pools for a plot."""
    return (
        ["Everyone"]
        if model.split_by is None
        else [f"{model.split_by} = {p}" for p in model.pools_]
    )


def model_and_term(estimator: Any, term: str) -> tuple[Any, str, str]:
    """Give the fitted model, its own name for a term, and the label of that term's axis."""
    model = fitted_with(estimator, "posterior_", "Fit HierarchicalTrialModel.")
    term = find_column(model.terms_, term)
    return model, term, f"{term} ({UNITS[model.family]})"
