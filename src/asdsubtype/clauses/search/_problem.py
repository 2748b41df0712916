"""The arrays that the kernels work on."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from asdsubtype._core import Bools, Floats, Ints
from asdsubtype._core.lanes import LANES, aligned_zeros
from asdsubtype.clauses.search._match_kernels import CASES, EVERYONE, MISSING, ORDER, fill_words


@lru_cache(maxsize=4)
def log10_factorials(n: int) -> Floats:
    """Tabulate log10 of 0! to n!."""
    return gammaln(np.arange(1, n + 2)) / np.log(10)


class Problem(NamedTuple):
    """Binned features as sets of rows, and the class to be matched.

    Attributes
    ----------
    codes : ndarray of shape (n_features, n_rows)
        Levels, or MISSING.
    words : ndarray of uint32
        One set of rows in each row: everyone, the cases, and from ``firsts[j]`` on those below
        each level of feature j.
    is_wanted : ndarray of shape (n_features,)
        A clause is kept only if it has one of these features.
    case_words, first_control_word : int
        Where the cases end and the controls begin. Sorting rows by class halves a scan's work.
    """

    codes: Ints
    n_levels: Ints
    is_nominal: Bools
    is_wanted: Bools
    firsts: Ints
    words: Ints
    log_factorials: Floats
    n_rows: int
    has_gaps: bool
    is_case: Ints
    n_cases: int = 0
    most_missing_cases: int = 0
    case_words: int = 0
    first_control_word: int = 0

    @classmethod
    def of(cls, codes: Ints, is_nominal: Bools, is_wanted: Bools, is_case: Bools) -> "Problem":
        """Build the sets of rows."""
        n, is_missing = codes.shape[1], codes == MISSING
        n_levels = np.max(codes, axis=1, where=~is_missing, initial=0).astype(np.int64) + 1
        ends = CASES + 1 + np.cumsum(n_levels + 1)
        firsts = ends - n_levels - 1
        words = aligned_zeros((ends[-1], LANES * -(-n // (32 * LANES))), np.uint32)
        fill_words(codes, firsts, n_levels, words)
        _pack(np.ones(n, bool), words[EVERYONE])
        parts = codes, n_levels, is_nominal, is_wanted, firsts, words, log10_factorials(n)
        return cls(*parts, n, bool(is_missing.any()), np.empty(0, np.uint8)).with_cases(is_case)

    def with_cases(self, is_case: Bools) -> "Problem":
        """Change the class. `words` is changed in place."""
        _pack(is_case, self.words[CASES])
        cases, gaps = np.flatnonzero(is_case), 0
        if self.has_gaps:
            gaps = int(np.sum(self.codes[:, cases] == MISSING, axis=1).max())
        return self._replace(
            is_case=is_case.view(np.uint8),
            n_cases=cases.size,
            most_missing_cases=gaps,
            case_words=int(cases[-1]) // 32 + 1,
            first_control_word=int(is_case.argmin()) // 32,
        )

    def admitted(self, clause: Ints) -> tuple[Bools, Bools]:
        """Give the rows that each term admits, as (order, n_rows), and those with every feature."""
        features, masks = terms_of(clause)
        codes = self.codes[features]
        is_known = codes != MISSING
        return (masks[:, None] >> codes & 1 == 1) & is_known, all_of(is_known)


class Archive(NamedTuple):
    """For each order from 0, `size` places for clauses, and the fitness needed to enter."""

    clauses: Ints
    fitness: Floats
    keys: Ints
    thresholds: Floats
    size: int
    min_sensitivity: float

    @classmethod
    def empty(cls, max_order: int, size: int, min_sensitivity: float | None) -> "Archive":
        """Make room."""
        n = (max_order + 1) * size
        least = -np.inf if min_sensitivity is None else float(min_sensitivity)
        clauses, keys = np.zeros((n, LANES), np.int64), np.zeros(n, np.int64)
        return cls(clauses, np.zeros(n), keys, np.zeros(max_order + 1), size, least)

    def copy(self) -> "Archive":
        """Copy the arrays too."""
        return Archive(*(part.copy() for part in self[:4]), *self[4:])  # type: ignore[arg-type,call-arg]

    def ranked(self) -> Ints:
        """Give the clauses, fittest first."""
        clauses = self.clauses[np.argsort(self.fitness.round(9), kind="stable")]
        return clauses[clauses[:, ORDER] > 0]


def all_of(conditions: Bools) -> Bools:
    """Give the columns in which every row is true."""
    return np.logical_and.reduce(conditions)


def terms_of(clause: Ints) -> tuple[Ints, Ints]:
    """Give views of a clause's features and masks."""
    end = 1 + 2 * clause[ORDER]
    return clause[1:end:2], clause[2:end:2]


def _pack(rows: Bools, words: Ints) -> None:
    packed = np.packbits(rows, bitorder="little")
    words.view(np.uint8)[: packed.size] = packed
