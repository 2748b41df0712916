"""The paper's smaller analyses, which need no model."""

from collections.abc import Hashable, Iterable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from asdsubtype._core import (
    Floats,
    Resampler,
    Seed,
    adjust_pvalues,
    as_list,
    block_size_for,
    check_count,
    encode_labels,
    find_column,
    require_frame,
)
from asdsubtype.trials._posterior import intervals
from asdsubtype.trials._trials import (
    coded,
    per_participant,
    read_diagnoses,
    read_outcome,
    with_column,
)


def comorbidity_overlap(
    data: Any,
    diagnoses: Iterable[Hashable],
    *,
    involving: Hashable | None = None,
    participant: Hashable | None = "id",
) -> pd.DataFrame:
    """Test exactly whether pairs of diagnoses occur together more or less often than by chance.

    Parameters
    ----------
    data : data frame
        Trials, or one row per participant.
    diagnoses : list of str
        Columns of 0 and 1.
    involving : str, default=None
        Test only the pairs with this diagnosis.
    participant : str or None, default="id"
        The column or index of IDs. None takes each row as one participant.

    Returns
    -------
    DataFrame
        By pair: the number `observed` with both, that `expected` and its `sd`, the `pvalue`, which
        is twice the smaller hypergeometric tail, and Holm's `pvalue_adjusted`.

    Examples
    --------
    >>> from asdsubtype.datasets import TRANSITIVE_DIAGNOSES, make_transitive_inference
    >>> table = comorbidity_overlap(make_transitive_inference(), TRANSITIVE_DIAGNOSES)
    >>> table.loc[("ASD", "ADHD")].round(3).tolist()[:4]
    [12.0, 8.4, 1.567, 0.043]
    """
    table = with_column(require_frame(data), participant)
    people, ids = (
        (np.arange(len(table)), table.index) if participant is None else coded(table, participant)
    )
    names = [find_column(table, name) for name in as_list(diagnoses)]
    flags = dict(zip(names, read_diagnoses(table, names, people, ids).T, strict=True))
    wanted = names if involving is None else [find_column(names, involving)]
    pairs = [pair for pair in combinations(flags, 2) if set(pair) & set(wanted)]
    if not pairs:
        raise ValueError("Name at least two diagnoses.")
    n, (both, a, b) = (
        len(ids),
        np.array([(flags[a] @ flags[b], sum(flags[a]), sum(flags[b])) for a, b in pairs], int).T,
    )
    pvalues = np.minimum(
        2 * np.minimum(hypergeom.cdf(both, n, a, b), hypergeom.sf(both - 1, n, a, b)), 1
    )
    columns = {
        "observed": both,
        "expected": a * b / n,
        "sd": np.sqrt(a * b / n * (1 - a / n) * (n - b) / max(n - 1, 1)),
        "pvalue": pvalues,
        "pvalue_adjusted": adjust_pvalues(pvalues, "holm"),
    }
    return pd.DataFrame(columns, pd.MultiIndex.from_tuples(pairs, names=["first", "second"]))


def bootstrap_means(
    trials: Any,
    y: Any,
    group: Hashable,
    *,
    by: Hashable | None = None,
    participant: Hashable = "id",
    log: bool = False,
    n_resamples: int = 10_000,
    n_jobs: int | None = None,
    random_state: Seed = None,
) -> pd.DataFrame:
    """Give each group's mean of its participants' means, by resampling participants.

    Parameters
    ----------
    trials : data frame
    y : array-like of shape (n_trials,), or a column's name
    group : str
        A column that describes participants, such as a diagnosis.
    by : str, default=None
        A column of conditions, such as the pair shown, to give separately.
    participant : str, default="id"
        The column of IDs.
    log : bool, default=False
        Average logarithms, as suits reaction times. The results are logarithms too.
    n_resamples : int, default=10000
        Draws within each group.
    n_jobs : int or None, default=None
        Workers, as in joblib. They never change the result.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the result.

    Returns
    -------
    DataFrame
        By condition, for each group and each difference: the observed `mean`, its bootstrap `sd`,
        and 80% and 95% percentile intervals, which are a little narrow in small groups.

    Examples
    --------
    >>> from asdsubtype.datasets import make_transitive_inference
    >>> first = make_transitive_inference(random_state=0).query("t < 12")
    >>> bootstrap_means(first, "rt", "ASD", log=True, random_state=0).index.tolist()
    ['0', '1', '1 - 0']
    """
    check_count("n_resamples", n_resamples, 100)
    table = with_column(require_frame(trials), participant)
    values = pd.Series(read_outcome(trials, y, "lognormal" if log else "gaussian", True))
    people, ids = coded(table, participant)
    groups, names = encode_labels(
        per_participant(table[find_column(table, group)], people, ids), "group"
    )
    conditions, levels = (np.zeros(len(table), int), [0]) if by is None else coded(table, by)
    means, resampler = (
        values.groupby([conditions, people]).mean(),
        Resampler.from_random_state(random_state, n_jobs),
    )

    tables = {}
    for condition, level in enumerate(levels):
        own, draws = means.xs(condition), {}
        for code, name in enumerate(names):
            if (sample := own[groups[own.index] == code].to_numpy()).size < 2:
                raise ValueError(
                    f"Under two participants have {group!r} = {name!r}"
                    + f" and {by!r} = {level!r}" * (by is not None)
                    + ". Leave out those trials."
                )
            size = block_size_for(20 * sample.size)
            blocks = resampler.map(
                f"{level} {name}",
                _resampled_means,
                sample,
                n_resamples=n_resamples,
                block_size=size,
            )
            draws[str(name)] = np.concatenate([[sample.mean()], *blocks])
        draws |= {f"{b} - {a}": draws[b] - draws[a] for a, b in combinations(draws, 2)}
        matrix = np.array(list(draws.values()))
        tables[level] = intervals(matrix[:, 1:], pd.Index(list(draws), name=group)).assign(
            mean=matrix[:, 0]
        )
    return tables[0] if by is None else pd.concat(tables, names=[by])


def _resampled_means(sample: Floats, *, size: int, rng: np.random.Generator) -> Floats:
    return rng.choice(sample, (size, sample.size)).mean(axis=1)
