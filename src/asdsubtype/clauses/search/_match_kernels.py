"""Count the rows that a clause matches, 512 at a time, and score it.

A clause is a row of 16 integers: its order, then each term's feature and mask of levels.
"""

from typing import Any

import numpy as np

from asdsubtype._core import Floats, Ints, kernel, lean, lean_inlined
from asdsubtype._core.lanes import LANES, Vector, count_bits, lane_sum, load, splat

ORDER, MAX_ORDER = 0, 7
MAX_LEVELS, MISSING = 64, 255
# The first rows of a problem's words: everyone, and the cases.
EVERYONE, CASES = 0, 1
TIE = 1e-9


@lean_inlined
def feature_of(clauses: Ints, slot: int, term: int) -> int:
    """Read a term's feature."""
    return clauses[slot, 1 + 2 * term]


@lean_inlined
def mask_of(clauses: Ints, slot: int, term: int) -> int:
    """Read a term's levels, one bit each."""
    return clauses[slot, 2 + 2 * term]


@lean_inlined
def put_term(clauses: Ints, slot: int, term: int, feature: int, mask: int) -> None:
    """Write a term."""
    clauses[slot, 1 + 2 * term], clauses[slot, 2 + 2 * term] = feature, mask


@lean_inlined
def interval(low: int, high: int) -> int:
    """Give the mask of the levels from `low` to `high`, both included."""
    return (-1 << low) & ~(-2 << high)


@lean_inlined
def lowest(mask: int) -> int:
    """Give the first level in a mask."""
    return count_bits((mask & -mask) - 1)


@lean_inlined
def term_words(problem: Any, feature: int, mask: int, start: int) -> Vector:
    """Give the rows that a term admits. Each run of levels is the difference of two stored sets."""
    first, words = problem.firsts[feature], splat(problem.words, 0)
    while True:
        rest, low = mask & (mask + (mask & -mask)), first + lowest(mask)
        words ^= load(problem.words, low, start)
        words ^= load(problem.words, low + count_bits(mask ^ rest), start)
        if rest == 0:
            return words
        mask = rest


@lean_inlined
def fitness(log_factorials: Any, n_rows: int, n_cases: int, matched: int, hits: int) -> float:
    """Give log10 of the hypergeometric probability, or 0 unless the cases are over-represented."""
    table, n_controls, misses = log_factorials, n_rows - n_cases, matched - hits
    value = (table[n_cases] + table[n_controls] - table[n_rows]) + (
        (table[matched] + table[n_rows - matched] - table[hits] - table[misses])
        - (table[n_cases - hits] + table[n_controls - misses])
    )
    return value if hits * n_rows > matched * n_cases else 0.0


@lean_inlined
def _count(problem: Any, clauses: Ints, slot: int, opened: int) -> tuple[int, int]:
    """Count the rows and cases that match, if the terms in the bits of `opened` admit all."""
    matched = hits = splat(problem.words, 0)
    for start in range(0, problem.words.shape[1], LANES):
        words = load(problem.words, EVERYONE, start)
        for term in range(clauses[slot, ORDER]):
            feature, mask = feature_of(clauses, slot, term), mask_of(clauses, slot, term)
            if opened >> term & 1:
                mask = interval(0, problem.n_levels[feature] - 1)
            words &= term_words(problem, feature, mask, start)
        matched += count_bits(words)
        hits += count_bits(words & load(problem.words, CASES, start))
    return int(lane_sum(matched)), int(lane_sum(hits))


@lean_inlined
def evaluate(problem: Any, clauses: Ints, slot: int, opened: int) -> float:
    """Score a clause, less any `opened` terms, on the rows that have all its features."""
    n_rows, n_cases = problem.n_rows, problem.n_cases
    if problem.has_gaps:
        n_rows, n_cases = _count(problem, clauses, slot, -1)
    matched, hits = _count(problem, clauses, slot, opened)
    return fitness(problem.log_factorials, n_rows, n_cases, matched, hits)


@lean
def fill_words(codes: Ints, firsts: Ints, n_levels: Ints, words: Ints) -> None:
    """For each feature and level, mark the rows below that level. Missing rows are below none."""
    for j in range(codes.shape[0]):
        for i in range(codes.shape[1]):
            if codes[j, i] != MISSING:
                words[firsts[j] + codes[j, i] + 1, i >> 5] |= 1 << (i & 31)
        for row in range(firsts[j], firsts[j] + n_levels[j]):
            for w in range(words.shape[1]):
                words[row + 1, w] |= words[row, w]


@kernel
def fitness_of_each(log_factorials: Floats, n_rows: int, n_cases: int, counts: Ints) -> Floats:
    """Score each column of matched cases and controls."""
    values = np.empty(counts.shape[1])
    for i in range(values.size):
        matched = counts[0, i] + counts[1, i]
        values[i] = fitness(log_factorials, n_rows, n_cases, matched, counts[0, i])
    return values
