"""Group means of trials, by resampling participants."""

from collections.abc import Hashable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Floats,
    Resampler,
    Seed,
    block_size_for,
    check_count,
    encode_labels,
    find_column,
    require_frame,
)
from asdsubtype.trials._columns import coded, per_participant, read_responses, with_column
from asdsubtype.trials._posterior import intervals


def bootstrap_means(
    trials: Any,
    y: Any,
    group: Hashable,
    *,
    by: Hashable | None = None,
    participant: Hashable = "id",
    log: bool = False,
    n_resamples: int = 10_000,
    check_codes: bool = True,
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
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.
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
    values = pd.Series(read_responses(trials, y, "lognormal" if log else "gaussian", check_codes))
    people, ids = coded(table, participant)
    groups, names = encode_labels(
        per_participant(table[find_column(table, group)], people, ids), "group"
    )
    conditions, levels = (np.zeros(len(table), int), [0]) if by is None else coded(table, by)
    means = values.groupby([conditions, people]).mean()
    resampler = Resampler.from_random_state(random_state, n_jobs)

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
