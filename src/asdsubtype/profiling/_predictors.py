"""How reliably each predictor contributes to an outcome."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Columns,
    Floats,
    Resampler,
    Seed,
    block_size_for,
    canonical_order,
    check_count,
    warn,
)
from asdsubtype.profiling._folds import N_FOLDS, FoldCounter
from asdsubtype.profiling._linear import Comparison
from asdsubtype.profiling._regression import SPARE_ROWS, regression_problem

# Every row keeps the products of all pairs of terms.
MAX_TERMS = 60


def predictor_stability(
    data: Any,
    outcome: Hashable,
    predictors: Columns,
    *,
    covariates: Columns = (),
    n_repeats: int = 10_000,
    n_permutations: int = 9999,
    check_codes: bool = True,
    n_jobs: int | None = None,
    random_state: Seed = None,
) -> pd.DataFrame:
    """Cross-validate each predictor of a multiple regression: as in the paper, and by a valid test.

    The two frequencies are those of Chen et al. (2019), who report 1 less each as a p-value. They
    are not p-values. `predictability` in particular changes with the predictor's origin, and is
    high for a useless predictor that is centred and correlates with a useful one.

    Parameters
    ----------
    data : data frame
        One row per participant. Those who lack a variable are left out, and counted.
    outcome : str
        A numeric column.
    predictors : list of str
        Numeric columns. Each is judged with the others in the model.
    covariates : list of str, default=()
        Numbers or categories that are always in the model.
    n_repeats : int, default=10000
        Random splits into five folds. 0 skips the frequencies.
    n_permutations : int, default=9999
        For `pvalue`. 0 skips the test.
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.
    n_jobs : int or None, default=None
        Workers, as in joblib. They never change the result.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the result.

    Returns
    -------
    DataFrame
        By predictor. `stability` is the share of splits in which the median of its five training
        p-values is below 0.05. `predictability` is the share in which its term alone, out of
        fold, correlates significantly with the outcome. `gain` is the share of the leave-one-out
        error that it removes, and `pvalue` tests that by shuffling residuals. Also `n` and
        `n_left_out`.

    Examples
    --------
    >>> from asdsubtype.datasets import make_achievement_cohort
    >>> data = make_achievement_cohort(random_state=0).query("group == 'autism'")
    >>> memory = ["verbal_memory", "spatial_memory", "executive_memory"]
    >>> table = predictor_stability(data, "math_reasoning", memory, random_state=0)
    >>> table.index[table["pvalue"] < 0.01].tolist()
    ['verbal_memory', 'executive_memory']
    """
    check_count("n_repeats", n_repeats, 0)
    check_count("n_permutations", n_permutations, 0)
    response, terms, tested, counts = regression_problem(
        data, outcome, predictors, covariates, check_codes
    )
    for name in tested:
        if name not in terms:
            raise ValueError(
                f"Predictor {name!r} is a category. Code it as 0 and 1, or make it a covariate."
            )
    order = canonical_order(np.column_stack([response, terms]))
    X, y = terms.to_numpy()[order], response.to_numpy()[order]
    resampler = Resampler.from_random_state(random_state, n_jobs)
    columns: dict[str, Any] = {}
    if n_repeats:
        columns |= _frequencies(X, y, len(tested), n_repeats, resampler)
    if n_permutations:
        comparisons = (Comparison.of(np.delete(X, j, 1), X[:, [j]]) for j in range(len(tested)))
        tests = [c.test(c.gain, y[:, None], resampler, n_permutations) for c in comparisons]
        columns["gain"], columns["pvalue"] = np.transpose(tests)
    return pd.DataFrame(columns | counts, index=pd.Index(tested, name="predictor"))


def _frequencies(
    X: Floats, y: Floats, n_predictors: int, n_repeats: int, resampler: Resampler
) -> dict[str, Any]:
    n, n_terms = X.shape
    if n_terms > MAX_TERMS or n * (N_FOLDS - 1) // N_FOLDS < n_terms + SPARE_ROWS:
        raise ValueError(
            f"Five-fold fits take at most {MAX_TERMS} terms, and {SPARE_ROWS} training rows more "
            f"than terms; got {n_terms} terms and {n} rows in all. Use fewer, or set n_repeats=0."
        )
    counter = FoldCounter.of(X, y, n_predictors)
    blocks = resampler.map(
        "five-fold splits",
        counter.count,
        n_resamples=n_repeats,
        block_size=block_size_for(20 * counter.rows.size, most=512),
    )
    stable, predictive, failed = np.sum(list(blocks), axis=0)
    if failed.any():
        warn(
            f"In {failed.max()} of {n_repeats} splits one fold held all of a rare category or "
            "value, so the model could not be fitted. The frequencies are over the other splits."
        )
    fitted = np.where(failed < n_repeats, n_repeats - failed, np.nan)
    return {"stability": stable / fitted, "predictability": predictive / fitted}
