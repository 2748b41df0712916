"""Kernels index raw memory. Whatever the table, a fit ends in a result or in a ValueError.

The tests run with every index checked, which turns a stray one into an IndexError.
"""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings, strategies as st
from sklearn.base import clone

import asdsubtype as asd

AROUND_WORDS = [63, 64, 65, 127, 128, 129]
AROUND_PAGES = [4095, 4096, 4097]
VALUES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "two groups": lambda rng, shape: (
        rng.normal(size=shape) + 9 * (np.arange(shape[0]) % 2)[:, None]
    ),
    "binary": lambda rng, shape: rng.integers(2, size=shape).astype(float),
    "all tied": lambda rng, shape: np.ones(shape),
    "one differs": lambda rng, shape: np.eye(*shape),
    "equal columns": lambda rng, shape: np.tile(rng.normal(size=(shape[0], 1)), shape[1]),
    "wild": lambda rng, shape: rng.standard_cauchy(shape) ** 5,
    "holes": lambda rng, shape: np.where(rng.random(shape) < 0.3, np.nan, rng.normal(size=shape)),
}
LAYOUTS = {
    "C": lambda X: X,
    "Fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[::-1, ::2],
    "read-only": lambda X: np.broadcast_to(X, X.shape),
}
QUICK = {
    "random_state": 0,
    "check_codes": False,
    "n_subsamples": 3,
    "n_references": 2,
    "max_clusters": 3,
    "n_estimators": 10,
    "n_splits": 2,
    "n_permutations": 19,
    "max_evaluations": 500,
    "max_exact_steps": 1e6,
    "n_chains": 2,
    "n_warmup": 5,
    "n_draws": 20,
    "max_draws": 20,
}
ESTIMATORS = [
    asd.SubtypeTest(),
    *(asd.SubtypeTest(name) for name in ("single", "average", "kmeans")),
    asd.GapStatisticSelector(),
    asd.ValidityIndexVote("complete"),
    asd.ConsensusSubsampler(),
    asd.SpectralSubtypes(),
    asd.ProximityForestClassifier(),
    asd.ProximityForestRegressor(),
    asd.RFProximityCommunities(),
    asd.ForestImputer(),
    asd.MissingnessFilter(),
    asd.NetworkEnrichment(list("aabb")),
    *(asd.NormativeDeviation([0], model=model) for model in ("auto", "gp", "warped")),
    asd.ConjunctiveClauseEA(),
    *(asd.HierarchicalTrialModel("x", family=family) for family in ("bernoulli", "gaussian")),
]


def survives(estimator, n, p, values, scale, layout):
    model = clone(estimator)
    model.set_params(**{name: QUICK[name] for name in QUICK.keys() & model.get_params().keys()})
    p = 6 if isinstance(model, asd.NetworkEnrichment) else p
    X = LAYOUTS[layout](VALUES[values](np.random.default_rng(n), (n, p)) * scale)
    y = np.arange(n) % 2
    if isinstance(model, asd.HierarchicalTrialModel):
        y = y if model.family == "bernoulli" else X[:, -1]
        X = pd.DataFrame({"id": np.arange(n) % 7, "x": X[:, 0]})
    try:
        model.fit(X, y)
    except ValueError as error:
        # numpy's LinAlgError is a ValueError, but tells a user nothing.
        return type(error) is ValueError and len(str(error)) > 40
    for method in {"predict", "transform"} & set(dir(model)):
        try:
            assert len(getattr(model, method)(X[:3])) == min(n, 3)
        except ValueError as error:
            return type(error) is ValueError and len(str(error)) > 40
    return "fitted"


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
@settings(max_examples=25)
@example(n=4096, p=2, values="two groups", scale=1, layout="read-only")
@given(
    n=st.integers(1, 14) | st.sampled_from(AROUND_WORDS),
    p=st.integers(1, 5),
    values=st.sampled_from(list(VALUES)),
    scale=st.sampled_from([1, 1, 1e-300, 1e-40, 1e40, 1e250]),
    layout=st.sampled_from(list(LAYOUTS)),
)
def test_no_table_crashes_a_fit(estimator, n, p, values, scale, layout):
    with warnings.catch_warnings(action="ignore"):
        assert survives(estimator, n, p, values, scale, layout)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
def test_the_quick_settings_fit_an_ordinary_table(estimator):
    """Else a refused parameter would pass for a refused table, and nothing would be tested."""
    with warnings.catch_warnings(action="ignore"):
        assert survives(estimator, 65, 3, "normal", 1, "C") == "fitted"


@pytest.mark.parametrize("estimator", [ESTIMATORS[i] for i in (0, 4, 8, 17)], ids=str)
@pytest.mark.parametrize("n", AROUND_PAGES[::2])
def test_sizes_around_4096(estimator, n):
    with warnings.catch_warnings(action="ignore"):
        assert survives(estimator, n, 3, "binary", 1, "strided")
