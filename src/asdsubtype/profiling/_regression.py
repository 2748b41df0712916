"""Multiple and multinomial logistic regression, by statsmodels."""

import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from asdsubtype._core import Columns, Floats, Variables, check_fraction, identifiable_terms, listing

# Rows beyond one for each term, without which the error variance means little.
SPARE_ROWS = 5
# A log odds ratio for one SD that is this uncertain has run off to infinity.
MAX_ERROR = 50


def multiple_regression(
    data: Any,
    outcome: Hashable,
    predictors: Columns,
    *,
    covariates: Columns = (),
    robust: bool = True,
    confidence: float = 0.95,
    check_codes: bool = True,
) -> pd.DataFrame:
    """Estimate what each predictor contributes to an outcome, given the others.

    Parameters
    ----------
    data : data frame
        One row per participant. Those who lack a variable are left out, and counted.
    outcome : str
        A numeric column.
    predictors, covariates : list of str
        Numbers or categories. All enter the model alike, and the covariates are listed last.
    robust : bool, default=True
        Use standard errors that allow for unequal variances (HC3). False gives the classical ones.
    confidence : float, default=0.95
        The intervals' level.
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.

    Returns
    -------
    DataFrame
        By term: the `coefficient`, its `se`, its interval (`low`, `high`), the `standardised`
        coefficient, `t` and `pvalue`; and the model's `r2`, `n` and `n_left_out`.

    Examples
    --------
    >>> from asdsubtype.datasets import make_achievement_cohort
    >>> data = make_achievement_cohort(random_state=0)
    >>> table = multiple_regression(data, "math_reasoning", ["verbal_memory"], covariates=["site"])
    >>> table.index.tolist()
    ['verbal_memory', 'site: south', 'site: west']
    """
    from statsmodels.regression.linear_model import OLS  # a second that other users need not pay

    check_fraction("confidence", confidence)
    y, terms, _, counts = regression_problem(data, outcome, predictors, covariates, check_codes)
    fit = OLS(y.to_numpy(), _standardised(terms))
    with np.errstate(divide="ignore", invalid="ignore"):
        fit = fit.fit(cov_type="HC3" if robust else "nonrobust", use_t=True)
    if robust and (alone := fit.get_influence().hat_matrix_diag > 1 - 1e-9).any():
        raise ValueError(
            f"Row {terms.index[alone][0]} alone decides a coefficient, as the only member of a "
            "category does. Merge that category with another, or leave the row out."
        )
    scales, (low, high) = terms.std().to_numpy(), fit.conf_int(1 - confidence)[1:].T
    return pd.DataFrame(
        {
            "coefficient": fit.params[1:] / scales,
            "se": fit.bse[1:] / scales,
            "low": low / scales,
            "high": high / scales,
            "standardised": fit.params[1:] / y.std(),
            "t": fit.tvalues[1:],
            "pvalue": fit.pvalues[1:],
            "r2": fit.rsquared,
            **counts,
        },
        index=terms.columns.rename("term"),
    )


def regression_problem(
    data: Any, outcome: Hashable, predictors: Columns, covariates: Columns, check_codes: bool
) -> tuple[pd.Series, pd.DataFrame, list[Any], dict[str, int]]:
    """Give the outcome and terms of the complete rows, the predictors' names, and the counts."""
    table = Variables.of(data, check_codes)
    response, tested, adjusted = table.names([outcome], predictors, covariates)
    if not tested:
        raise ValueError("predictors is empty. Name at least one column.")
    rows = table.data.index
    complete = table.mixed(tested + adjusted, rows).join(table.numbers(response, rows)).dropna()
    # With the outcome among them, so that one which merely repeats the predictors is named.
    terms = identifiable_terms(complete, SPARE_ROWS)
    counts = {"n": len(terms), "n_left_out": len(rows) - len(terms)}
    return terms.iloc[:, -1], terms.iloc[:, :-1], tested, counts


def membership_odds(
    labels: pd.Series, table: pd.DataFrame, reference: Any, confidence: float
) -> pd.DataFrame:
    """Regress the groups on complete variables, and give odds ratios against `reference`."""
    from statsmodels.discrete.discrete_model import MNLogit

    terms = identifiable_terms(table, SPARE_ROWS)
    others = [group for group in sorted(labels.unique().tolist()) if group != reference]
    codes = pd.Index([reference, *others]).get_indexer(labels)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # convergence is checked below
        try:
            fit = MNLogit(codes, _standardised(terms)).fit(disp=False, maxiter=100)
            errors = fit.bse[1:]
        except np.linalg.LinAlgError:
            errors = np.full((terms.shape[1], 1), np.inf)
    if not (errors < MAX_ERROR).all():
        suspects = terms.columns[~(errors < MAX_ERROR).all(axis=1)]
        raise ValueError(
            f"The odds are infinite: {listing(suspects)} can tell a subtype from the rest without "
            "error, as happens with a very small subtype or category. Use fewer predictors."
        )
    scales, margin = terms.std().to_numpy()[:, None], ndtri((1 + confidence) / 2) * errors
    with np.errstate(over="ignore"):
        columns = {
            "coefficient": fit.params[1:] / scales,
            "se": errors / scales,
            "odds_ratio": np.exp(fit.params[1:] / scales),
            "low": np.exp((fit.params[1:] - margin) / scales),
            "high": np.exp((fit.params[1:] + margin) / scales),
            "pvalue": fit.pvalues[1:],
        }
    index = pd.MultiIndex.from_product([others, terms.columns], names=["subtype", "term"])
    return pd.DataFrame({name: values.T.ravel() for name, values in columns.items()}, index=index)


def _standardised(terms: pd.DataFrame) -> Floats:
    """Add an intercept to z-scores, so that the units of a column cannot upset the solver."""
    return np.column_stack([np.ones(len(terms)), (terms - terms.mean()) / terms.std()])
