"""Agreement between two partitions of the same participants."""

from dataclasses import dataclass
from fractions import Fraction
from math import nan, perm, sqrt
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.special import ndtri

from asdsubtype._core import Ints, check_aligned, check_fraction, encode_labels

LOWEST_INDEX = -0.5


@dataclass(frozen=True)
class AdjustedRand:
    """The adjusted Rand index, with its uncertainty.

    Neither variance allows for refitting a clustering, or for both partitions having been
    derived from the same scores.

    Attributes
    ----------
    value : float
        1 for identical partitions, and 0 on average for unrelated ones.
    low, high : float
        The confidence interval, from `variance`. NaN if that is zero, as at perfect agreement,
        where the large-sample interval would claim certainty.
    variance : float
        The large-sample variance when participants are sampled.
    null_variance : float
        The exact variance when one partition is shuffled. It serves to test an index of 0, and
        is far too small for an interval.

    Examples
    --------
    >>> adjusted_rand([0, 0, 1, 1] * 5, [1, 1, 0, 0] * 5).value
    1.0
    """

    value: float
    low: float
    high: float
    variance: float
    null_variance: float


def adjusted_rand(first: Any, second: Any, *, confidence: float = 0.95) -> AdjustedRand:
    """Compute the adjusted Rand index of two partitions, and its interval.

    Parameters
    ----------
    first, second : array-like of shape (n_samples,)
        Labels of any type. -1 is a group like any other.
    confidence : float, default=0.95
        The interval's level.

    Returns
    -------
    AdjustedRand

    Examples
    --------
    >>> index = adjusted_rand([0] * 42 + [1] * 72, [0] * 38 + [1] * 70 + [0] * 6)
    >>> f"{index.value:.2f} ({index.low:.2f} to {index.high:.2f})"
    '0.68 (0.50 to 0.85)'
    """
    check_fraction("confidence", confidence)
    return adjusted_rand_of_table(_named_contingency(first, second)[0], confidence)


def adjusted_rand_of_table(table: Ints, confidence: float = 0.95) -> AdjustedRand:
    """Compute the index from a contingency table."""
    rows, columns, n = table.sum(axis=1), table.sum(axis=0), int(table.sum())
    # In exact arithmetic, because the null variance is a small difference of huge terms.
    in_rows, in_columns = _tuples(rows, 2) / 2, _tuples(columns, 2) / 2
    expected = in_rows * in_columns / max(perm(n, 2) // 2, 1)
    span = (in_rows + in_columns) / 2 - expected
    if span == 0:  # the same trivial partition twice
        return AdjustedRand(1.0, nan, nan, nan, nan)
    value = float((_tuples(table, 2) / 2 - expected) / span)

    influence = 2 * table - rows[:, None] - columns
    scatter = np.sum(table * (influence - np.average(influence, weights=table)) ** 2)
    variance = float(scatter) * ((n - 1) / (2 * n * float(span))) ** 2
    margin = float(ndtri((1 + confidence) / 2)) * sqrt(variance) if variance > 0 else nan
    low, high = np.clip([value - margin, value + margin], LOWEST_INDEX, 1).tolist()

    null_variance = nan
    if n >= 4:
        row_triples, column_triples = _tuples(rows, 3), _tuples(columns, 3)
        disjoint = (in_rows**2 - in_rows - row_triples) * (
            in_columns**2 - in_columns - column_triples
        )
        square = expected + row_triples * column_triples / perm(n, 3) + 4 * disjoint / perm(n, 4)
        null_variance = float((square - expected**2) / span**2)
    return AdjustedRand(value, low, high, variance, null_variance)


def recovery_rates(reference: Any, found: Any) -> pd.DataFrame:
    """Measure how well each group of one partition is recovered in another.

    Groups are matched one to one, for the greatest total overlap.

    Parameters
    ----------
    reference, found : array-like of shape (n_samples,)
        Labels of any type.

    Returns
    -------
    DataFrame
        One row per reference group: its `size`, its `match` in `found` (missing if there is none
        left), `hit_rate` (the share of its members in the match) and `false_alarm_rate` (the
        share of all others in the match).

    Examples
    --------
    >>> rates = recovery_rates(["a", "a", "b", "b", "b"], [1, 1, 1, 0, 0])
    >>> rates.loc["a", ["match", "hit_rate", "false_alarm_rate"]].astype(float).round(2).tolist()
    [1.0, 1.0, 0.33]
    """
    table, groups, others = _named_contingency(reference, found)
    rates = recovery_of_table(table)
    names = [*others, None]
    return pd.DataFrame(rates | {"match": [names[match] for match in rates["match"]]}, index=groups)


def recovery_of_table(table: Ints) -> dict[str, Any]:
    """Compute the rates from a contingency table. `match` is a column of it, or -1."""
    sizes, (rows, matches) = table.sum(axis=1), linear_sum_assignment(table, maximize=True)
    hits, alarms, match = np.zeros(len(table)), np.zeros(len(table)), np.full(len(table), -1)
    hits[rows], match[rows] = table[rows, matches], matches
    alarms[rows] = table.sum(axis=0)[matches] - hits[rows]
    return {
        "size": sizes,
        "match": match,
        "hit_rate": hits / sizes,
        "false_alarm_rate": alarms / np.maximum(sizes.sum() - sizes, 1),
    }


def agreement(first: Ints, second: Ints) -> float:
    """Give just the adjusted Rand index, of labels from -1 up."""
    return adjusted_rand_of_table(contingency(first + 1, second + 1)).value


def contingency(rows: Ints, columns: Ints) -> Ints:
    """Cross-tabulate two partitions that are numbered from 0."""
    shape = rows.max() + 1, columns.max() + 1
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


def _named_contingency(first: Any, second: Any) -> tuple[Ints, pd.Index, pd.Index]:
    check_aligned(first, second, "The second partition")
    if len(first) == 0:
        raise ValueError("The partitions are empty. Give one label per participant.")
    rows, row_names = encode_labels(first, "The first partition")
    columns, column_names = encode_labels(second, "The second partition")
    return contingency(rows, columns), row_names, column_names


def _tuples(counts: Ints, size: int) -> Fraction:
    """Count the ordered ways to pick `size` participants from within one group."""
    return Fraction(sum(perm(count, size) for count in counts[counts >= size].tolist()))
