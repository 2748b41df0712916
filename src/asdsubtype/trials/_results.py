"""Tables and words from a posterior."""

from collections.abc import Hashable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import rankdata

from asdsubtype._core import (
    Floats,
    Levels,
    Variables,
    check_scores,
    counted,
    find_column,
    listing,
    monte_carlo_pvalue,
    permutations,
    require_frame,
    unit_columns,
)
from asdsubtype.trials._posterior import (
    MAX_RHAT,
    MIN_EFFECTIVE,
    Posterior,
    flattened,
    has_passed,
    intervals,
    population_draws,
)
from asdsubtype.trials._prediction import Forecast
from asdsubtype.trials._trials import Layout

N_PERMUTATIONS, MIN_TO_CORRELATE = 9999, 5


def population(posterior: Posterior, layout: Layout, participants: pd.DataFrame) -> pd.DataFrame:
    """Summarise the population's parameters, and each pool's intercept at its own diagnoses."""
    flags = participants.iloc[:, 2:].astype(float) - 0.5
    shares = (
        flags.groupby(layout.pools.get_indexer(pd.Index(participants["pool"]))).mean().to_numpy()
    )
    own = posterior["population_mean"][..., 0] + posterior["diagnosis_effect"] @ shares.T
    index, draws = population_draws(posterior | {"pool_intercept": own}, layout)
    return intervals(draws.reshape(len(index), -1), index)


def contrasts(posterior: Posterior, layout: Layout) -> pd.DataFrame:
    """Summarise each later pool's means less each earlier one's."""
    if len(layout.pools) < 2:
        raise ValueError("There is one pool, so nothing to contrast. Fit with split_by=.")
    means = flattened(posterior["population_mean"])
    pairs = list(combinations(range(len(layout.pools)), 2))
    differences = np.vstack([(means[:, b] - means[:, a]).T for a, b in pairs])
    names = pd.Index([f"{layout.pools[b]} - {layout.pools[a]}" for a, b in pairs], name="contrast")
    table = intervals(differences, pd.MultiIndex.from_product([names, layout.terms.names]))
    return table.assign(probability_positive=np.mean(differences > 0, axis=1))


def correlation(
    draws: Floats, score: pd.Series, ids: pd.Index, check_codes: bool, rng: np.random.Generator
) -> pd.Series:
    """Correlate (n_draws, n_participants) estimates with a score, by ranks."""
    if not isinstance(score, pd.Series):
        raise TypeError('score must be a Series by ID, such as trials.groupby("id")["IQ"].first().')
    table = Variables.of(score.to_frame(), check_codes)
    values = table.numbers(table.data.columns.tolist(), score.index).iloc[:, 0].reindex(ids)
    if values.count() < MIN_TO_CORRELATE or values.nunique() < 2:
        raise ValueError(
            f"score must vary over {MIN_TO_CORRELATE} participants or more; {values.count()} have "
            f"it. Index it by their IDs, such as {listing(ids.tolist(), 3)}."
        )
    draws, n = draws[:, values.notna().to_numpy()], int(values.count())
    estimates = np.vstack([values.dropna(), draws.mean(axis=0), draws])
    ranks = unit_columns(rankdata(estimates, axis=1).T).T
    rho = ranks[1] @ ranks[0]
    null = [
        ranks[1][orders] @ ranks[0]
        for orders in (permutations(n, 101, rng) for _ in range(N_PERMUTATIONS // 101))
    ]
    tested = {
        "rho": rho,
        "pvalue": float(monte_carlo_pvalue(abs(rho), np.abs(null).ravel())),
        "n": n,
    }
    return pd.concat(
        [pd.Series(tested), intervals((ranks[2:] @ ranks[0])[None], pd.Index([0])).iloc[0]]
    )


def curves(
    forecast: Forecast, data: Any, y: Floats, by: Hashable, n_bins: int, layout: Layout
) -> pd.DataFrame:
    """Average the outcome and the model's mean over the trials in each pool and bin."""
    table = require_frame(data)
    column, pools = table[find_column(table, by)], np.zeros(len(table), int)
    if layout.split_by is not None:
        pools = Levels(layout.pools).known_codes(table[find_column(table, layout.split_by)])
    places: Any = column.array if column.dtype == "category" else column.to_numpy()  # keeps order
    if column.dtype.kind in "iuf" and column.nunique() > n_bins:
        places = check_scores(column.to_frame()).values[:, 0]
        bins = pd.qcut(places, n_bins, labels=False, duplicates="drop")
        places = pd.Series(places).groupby(bins).transform("mean").to_numpy()
    grouped = pd.Series(y).groupby([pools, places], dropna=False, observed=True)
    cells, sizes = grouped.ngroup().to_numpy(), grouped.size()
    totals = np.zeros((len(sizes), forecast.n_draws))
    for rows, linear, _ in forecast.blocks():
        fitted = expit(linear) if forecast.family == "bernoulli" else linear
        totals += (cells[rows] == np.arange(len(sizes))[:, None]) @ fitted
    means = np.column_stack([grouped.mean(), totals / sizes.to_numpy()[:, None]])
    means = np.exp(means) if forecast.family == "lognormal" else means
    codes, places = (sizes.index.get_level_values(level) for level in (0, 1))
    index = pd.MultiIndex.from_arrays([layout.pools[codes], places.rename(column.name)])
    return intervals(means[:, 1:], index).assign(observed=means[:, 0], n_trials=sizes.to_numpy())


def verdict(posterior: Posterior, participants: pd.DataFrame, diagnostics: pd.DataFrame) -> str:
    """Say what was fitted, and how well the chains mixed."""
    n_chains, n_draws = posterior["participant"].shape[:2]
    rhat, size = diagnostics["rhat"].max(), diagnostics.iloc[:, 1:].to_numpy().min()
    fitted = (
        f"{participants['n_trials'].sum():,} trials of {len(participants)} participants, in "
        f"{counted(participants['pool'].nunique(), 'pool')}. {counted(n_chains, 'chain')} of "
        f"{n_draws:,} draws"
    )
    figures = f"the largest R-hat is {rhat:.3f}, and the least effective size {size:,.0f}"
    if (passed := has_passed(diagnostics)).all():
        return f"{fitted} converged: {figures}."
    return (
        f"{fitted} did NOT converge, so do not rely on the results: {figures}, where under "
        f"{MAX_RHAT} and {MIN_EFFECTIVE} or more are needed. The first to fail is "
        f"{passed.idxmin()}. Raise max_draws, or use fewer terms. A pool that never errs cannot be "
        "fitted."
    )
