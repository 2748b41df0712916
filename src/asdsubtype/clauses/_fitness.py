"""The hypergeometric distribution: a clause's fitness, its tail, and what chance alone achieves."""

from fractions import Fraction
from math import comb

import numpy as np

from asdsubtype._core import Floats, check_count
from asdsubtype.clauses.search._match_kernels import fitness_of_each
from asdsubtype.clauses.search._problem import log10_factorials


def clause_fitness(n_rows: int, n_cases: int, n_matched: int, n_matched_cases: int) -> float:
    """Score a clause by how unlikely its table is by chance. Lower is better.

    Parameters
    ----------
    n_rows, n_cases : int
        The participants who have every feature of the clause, and the cases among them.
    n_matched, n_matched_cases : int
        Those whom it matches, and the cases among them.

    Returns
    -------
    float
        log10 of the hypergeometric probability, or 0 unless cases are over-represented among the
        matches. It is not a p-value.

    Examples
    --------
    >>> round(clause_fitness(21, 7, 7, 7), 4)
    -5.0655
    """
    check_count("n_rows", n_rows, 0)
    check_count("n_cases", n_cases, 0, n_rows)
    check_count("n_matched", n_matched, 0, n_rows)
    fewest = max(0, n_matched + n_cases - n_rows)
    check_count("n_matched_cases", n_matched_cases, fewest, min(n_matched, n_cases))
    return fitness_of(log10_factorials(n_rows), n_rows, n_cases, n_matched, n_matched_cases)


def fitness_of(table: Floats, n_rows: int, n_cases: int, matched: int, hits: int) -> float:
    """Do the same without checks, from a table of log factorials."""
    counts = np.array([[hits], [matched - hits]], np.int64)
    return float(fitness_of_each(table, int(n_rows), int(n_cases), counts)[0])


def expected_perfect_clauses(n_cases: int, n_controls: int, n_features: int, order: int) -> float:
    """Count the sets of noise features on which some clause matches every case and no control.

    It is the exact expectation for independent continuous features. Use it to plan a study: unless
    it is well below 0.05, not even a perfect clause of that order can be significant.

    Examples
    --------
    >>> round(expected_perfect_clauses(7, 14, 289, order=2), 1)
    71.8
    """
    check_count("n_cases", n_cases, 2)
    check_count("n_controls", n_controls, 1, 2000)
    check_count("order", order, 1)
    # Inclusion and exclusion over the controls that lie within the cases' range on every feature.
    chance = sum(
        (-1) ** s * comb(n_controls, s) * Fraction(comb(n_cases, 2), comb(n_cases + s, 2)) ** order
        for s in range(n_controls + 1)
    )
    return float(comb(n_features, order) * chance)


def log10_tail(table: Floats, strata: list[tuple[int, int, int]], hits: int) -> float:
    """Give log10 P(at least `hits` cases match), shuffling within (rows, cases, matched) strata."""
    logs = np.zeros(1)
    for n_rows, n_cases, matched in strata:
        fewest = max(0, matched + n_cases - n_rows)
        k, hits = np.arange(fewest, min(matched, n_cases) + 1), hits - fewest
        own = -(table[k] + table[n_cases - k] + table[matched - k])
        own -= table[n_rows - n_cases - matched + k] + table[n_rows]
        own += table[[n_cases, n_rows - n_cases, matched, n_rows - matched]].sum()
        with np.errstate(divide="ignore"):  # a sum over strata may underflow to 0
            logs = own if logs.size == 1 else np.log10(np.convolve(10**logs, 10**own))
    return min(float(np.logaddexp.reduce(logs[max(hits, 0) :] * np.log(10)) / np.log(10)), 0.0)
