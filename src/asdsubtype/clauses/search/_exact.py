"""Choose and run the exhaustive searches that a budget of work allows."""

from math import comb
from typing import NamedTuple

import numpy as np

from asdsubtype._core import Floats, Ints
from asdsubtype._core.lanes import LANES, aligned_zeros
from asdsubtype.clauses.search import _scan_kernels as kernels
from asdsubtype.clauses.search._match_kernels import MAX_LEVELS, MAX_ORDER, MISSING
from asdsubtype.clauses.search._problem import Archive, Problem
from asdsubtype.clauses.search._scan_kernels import FEATURE, HITS, MAX_LISTED_LEVELS

GRIDS = (MAX_LEVELS, 32, 16, 8, 4, 2)
# In steps, of about half a nanosecond: to list a term, to judge the eight cells of a triple,
# and to score a clause whose rows have gaps, which `need` often cannot reject.
STEPS_TO_LIST, STEPS_FOR_OCTANTS, STEPS_WITH_GAPS = 200, 10, 8
# Above order 2, evolution is about as good where a scan is affordable at all, so it gets less.
HIGH_ORDER_DISCOUNT = 8
STEPS_BETWEEN_PAUSES = 300_000_000  # for Ctrl-C


class _Work(NamedTuple):
    need: Ints
    tiles: Ints
    sets: Ints
    counts: Ints
    picks: Ints
    sole_features: Ints  # of each tile whose terms all have one, else -1
    clause: Ints


def count_terms(n_levels: Ints, is_nominal: np.ndarray) -> Floats:
    """Count each feature's terms: proper intervals, or proper subsets."""
    return np.where(is_nominal, 2.0**n_levels - 2, n_levels * (n_levels + 1) / 2 - 1)


def count_clauses(n_terms: Floats, order: int) -> float:
    """Count the ways to take one term each from `order` features."""
    ways = np.ones(n_terms.size + 1)
    for _ in range(order):
        ways = np.append(0, np.cumsum(n_terms * ways[:-1]))
    return float(ways[-1])


def is_listable(problem: Problem) -> bool:
    """Tell whether every term of every feature can be listed."""
    return not (problem.n_levels[problem.is_nominal] > MAX_LISTED_LEVELS).any()


def steps_per_clause(problem: Problem) -> float:
    """Estimate the work of counting one clause in a scan."""
    n_words = problem.case_words + problem.n_rows / 32 - problem.first_control_word
    return (1 + n_words / LANES) * (STEPS_WITH_GAPS if problem.has_gaps else 1)


def most_terms(problem: Problem, bins: int) -> Floats:
    """Bound each feature's listed terms, whichever rows are the cases."""
    levels, is_nominal = problem.n_levels, problem.is_nominal
    ends = np.minimum(np.where(is_nominal, levels, np.minimum(levels, bins)), problem.n_cases)
    listed = np.minimum(count_terms(ends, is_nominal) + 1, count_terms(levels, is_nominal))
    return np.where(is_nominal & (levels > MAX_LISTED_LEVELS), ends, listed)


def affordable_grid(problem: Problem, order: int, budget: float) -> int:
    """Give the most bins at which an order can be scanned, or 0. Above 2, it is all or none."""
    for bins in GRIDS if order <= 2 else GRIDS[:1]:
        n_terms = most_terms(problem, bins)
        steps = STEPS_TO_LIST * n_terms.sum()
        if order > 1:
            # A lane is spent on a term of the same feature too, and each prefix has its own cost.
            per_prefix = n_terms.sum() / order + 4 * LANES
            steps += steps_per_clause(problem) * count_clauses(n_terms, order - 1) * per_prefix
        if steps * (1 if order <= 2 else HIGH_ORDER_DISCOUNT) <= budget:
            return min(bins, int(problem.n_levels.max()))
    return 0


def scan(
    problem: Problem, archive: Archive, order: int, bins: int, most_steps: float = np.inf
) -> float:
    """Offer every clause of an order on a grid. Give the work done, or stop above `most_steps`."""
    need = _need(problem, archive, order)
    terms = np.empty((int(most_terms(problem, bins).sum()), 4), np.int64)
    # A later term may exclude every control that an earlier one admits.
    least = need if order == 1 else np.full_like(need, need[0])
    cells = np.empty((MAX_LEVELS, 4), np.int64)
    terms = terms[: kernels.list_terms(problem, bins, least, cells, terms)]
    if order > 1:
        terms = terms[np.argsort(-terms[:, HITS], kind="stable")]
    work = _work(problem, need, terms[: len(terms) * (order > 1)])
    per_tile = LANES * steps_per_clause(problem)
    first, steps = 0, 0.0
    while first < len(terms) and steps <= most_steps:
        most_tiles = int(min(STEPS_BETWEEN_PAUSES, most_steps) / per_tile) + 1
        first, n_tiles = kernels.scan(problem, archive, work, terms, order, first, most_tiles)
        steps += n_tiles * per_tile
    return steps


def can_scan_triples(problem: Problem, budget: float) -> bool:
    """Tell whether every three median splits can be tried."""
    steps = STEPS_FOR_OCTANTS + problem.n_rows / (32 * LANES)
    return comb(problem.n_levels.size, 3) * steps <= budget


def scan_triples(problem: Problem, archive: Archive) -> None:
    """Offer the cells of every three median splits. A category splits at its commonest level."""
    halves = np.zeros((problem.n_levels.size, 4), np.int64)
    for j, codes in enumerate(problem.codes):
        counts = np.bincount(codes[codes != MISSING])
        middle = np.abs(counts.cumsum()[:-1] - counts.sum() / 2).argmin()
        halves[j, :2] = j, 1 << counts.argmax() if problem.is_nominal[j] else ~(-2 << middle)
    work = _work(problem, _need(problem, archive, 3), halves)
    pairs = np.empty((2, len(halves), len(halves) + LANES), np.int32)
    kernels.count_pairs(problem, work, len(halves), pairs)
    for first in range(len(halves) - 2):
        kernels.scan_triples(problem, archive, work, halves, pairs, first)


def _need(problem: Problem, archive: Archive, order: int) -> Ints:
    need = np.empty(problem.n_rows - problem.n_cases + 1, np.uint32)
    kernels.fill_need(problem, order, archive.thresholds[order], need)
    return need


def _work(problem: Problem, need: Ints, terms: Ints) -> _Work:
    sets = np.empty((2 * MAX_ORDER, problem.words.shape[1]), np.uint32)
    tiles = aligned_zeros((-(-len(terms) // LANES) * -(-problem.n_rows // 32), LANES), np.uint32)
    kernels.fill_tiles(problem, terms, sets, tiles)
    counts, clause = np.empty((2, LANES), np.uint32), np.zeros((1, LANES), np.int64)
    starts = np.arange(0, len(terms), LANES)
    low, high = (f.reduceat(terms[:, FEATURE], starts) for f in (np.minimum, np.maximum))
    picks, sole_features = np.empty(MAX_ORDER, np.int64), np.where(low == high, low, -1)
    return _Work(need, tiles, sets, counts, picks, sole_features, clause)
