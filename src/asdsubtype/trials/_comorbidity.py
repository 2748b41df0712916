"""Whether diagnoses occur together."""

from collections.abc import Hashable, Iterable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from asdsubtype._core import adjust_pvalues, as_list, find_column, require_frame
from asdsubtype.trials._columns import coded, read_diagnoses, with_column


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
    counts = [(flags[a] @ flags[b], sum(flags[a]), sum(flags[b])) for a, b in pairs]
    n, (both, a, b) = len(ids), np.array(counts, int).T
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
