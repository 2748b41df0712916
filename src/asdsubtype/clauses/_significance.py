"""P-values that allow for the search.

Each order is judged in one of two ways. If an exact search can be repeated on many shuffles, a
clause is compared with the best of each. Otherwise its exact tail is multiplied by the number of
clauses that could have been tried. Both hold however it was found.
"""

from dataclasses import dataclass, field
from math import comb, log10

import numpy as np

from asdsubtype._core import Bools, Floats, Ints, Resampler, Shuffler, are_sites
from asdsubtype.clauses._clause import without_each
from asdsubtype.clauses._fitness import fitness_of, log10_tail
from asdsubtype.clauses.search import _exact
from asdsubtype.clauses.search._match_kernels import MAX_LEVELS, MISSING, ORDER, TIE
from asdsubtype.clauses.search._problem import Archive, Problem, all_of, terms_of
from asdsubtype.evidence import ALPHA

PILOT_SHUFFLES, SHUFFLES_PER_BLOCK = 8, 20
# Shuffling stops after these many if 10 have matched the best clause: p is then above 0.05.
STAGES, ENOUGH_MATCHES = (39, 199), 10
STEPS_TO_RECOUNT = 4  # for each cell of the table, and each term


@dataclass
class Judge:
    """Gives p-values to the clauses of one class.

    Attributes
    ----------
    n_searches : int
        The classes times the orders, by which every p-value is multiplied.
    nulls : dict of {order: ndarray}
        The best fitness of each shuffle, for the orders that were shuffled.
    """

    problem: Problem
    groups: Ints | None
    n_searches: int
    nulls: dict[int, Floats] = field(default_factory=dict)

    def __post_init__(self) -> None:
        problem, groups = self.problem, self.groups
        self._is_case = problem.is_case.view(bool)
        self._shuffler = Shuffler(self._is_case, groups)
        # A number's few open intervals, such as "IQ <= 85", share half of its level. Row 0 has what
        # their tails are multiplied by, and row 1 the same for closed ones.
        n_terms = _exact.count_terms(problem.n_levels, problem.is_nominal)
        n_open = 2.0 * (problem.n_levels - 1)
        is_split = ~problem.is_nominal & (n_terms > 2 * n_open)
        self._log_shares = np.log10(
            np.where(is_split, [2 * n_open, 2 * (n_terms - n_open)], n_terms)
        )
        # For the exact tail, sites are strata, and one member stands for each family.
        self._strata, self._counted = None, np.ones(problem.n_rows, bool)
        if groups is not None and are_sites(groups) and not self._shuffler.is_constant_within:
            self._strata = groups
        elif groups is not None:
            # By the features alone, because the rows are sorted by class.
            order = np.lexsort(problem.codes[:MAX_LEVELS])
            self._counted[:] = False
            self._counted[order[np.unique(groups[order], return_index=True)[1]]] = True

    def shuffle(
        self,
        order: int,
        clauses: Ints,
        best: float,
        n_shuffles: int,
        budget: float,
        resampler: Resampler,
    ) -> None:
        """Find the null distribution of an order's best fitness, if the budget allows."""
        problem = self.problem
        if self.groups is not None and problem.has_gaps:
            return  # shuffles would lose any tie between a site, its gaps and the class
        if len(clauses) and all(self.pvalue(c) <= 1 / (1 + n_shuffles) for c in clauses[::-1]):
            return  # the bound already gives every clause less than any shuffling could
        if 2 * self.n_searches > ALPHA * (n_shuffles + 1) or not _exact.is_listable(problem):
            return
        n_terms = _exact.most_terms(problem, MAX_LEVELS).sum()
        spare = budget / n_shuffles - STEPS_TO_RECOUNT * (problem.codes.size + n_terms)
        if spare <= 0 or order > 2:
            return
        # A pilot has no incumbent to prune with, so it is allowed twice the work.
        rng, limit = resampler.rng(f"pilot {order}"), 2 * PILOT_SHUFFLES * spare
        pilot = _best_of_shuffles(
            problem, self._shuffler, order, 0.0, limit, size=PILOT_SHUFFLES, rng=rng
        )
        if len(pilot) < PILOT_SHUFFLES:
            return
        # Weaker shuffles need not be found: a clause that they match is far from significant.
        cutoff = float(np.quantile(pilot, 0.75))
        null: list[float] = []
        for total in sorted({min(stage, n_shuffles) for stage in (*STAGES, n_shuffles)}):
            for block in resampler.map(
                f"order {order} to {total} shuffles",
                _best_of_shuffles,
                *(problem, self._shuffler, order, cutoff, np.inf),
                n_resamples=total - len(null),
                block_size=SHUFFLES_PER_BLOCK,
            ):
                null += block
            if np.sum(np.array(null) <= best + TIE) >= ENOUGH_MATCHES:
                break
        self.nulls[order] = np.array(null)

    def pvalue(self, clause: Ints, without: int | None = None) -> float:
        """Allow for every clause that the search could have given. One term may be left out."""
        kept = np.arange(clause[ORDER]) != without
        is_known = all_of(self.problem.codes[terms_of(clause)[0][kept]] != MISSING)
        matches = all_of(self.problem.admitted(clause)[0][kept])
        shuffled = 1.0
        if (order := int(kept.sum())) in self.nulls:
            n_as_fit, n_shuffles = self._n_as_fit(order, matches, is_known)
            shuffled = min(self.n_searches * (1 + n_as_fit) / (1 + n_shuffles), 1)
            if n_as_fit:
                return shuffled
        # Below the least p-value of the shuffles the bound is the only test, so this stays valid.
        return min(shuffled, self._bound(self._log_choices(clause)[kept], matches, is_known))

    def least_pvalue(self, order: int, n_shuffles: int) -> float:
        """Give the p-value of a perfect clause on the features that have the fewest terms."""
        perfect = self._is_case, np.ones_like(self._is_case)
        if order not in self.nulls:
            return self._bound(np.sort(self._log_shares[0])[:order], *perfect)
        # Shuffling may have stopped early, which a perfect clause would not have let it do.
        n_as_fit, n_done = self._n_as_fit(order, *perfect)
        return min(self.n_searches * max(n_as_fit / n_done, 1 / (1 + n_shuffles)), 1)

    def term_pvalues(self, clause: Ints) -> Floats:
        """Test each term among the rows that match the others, allowing for the choice of it."""
        admitted, is_known = self.problem.admitted(clause)
        pairs = zip(self._log_choices(clause), without_each(admitted), strict=True)
        return np.array(
            [self._bound(c[None], all_of(admitted), is_known & rest) for c, rest in pairs]
        )

    def has_passenger(self, clause: Ints, term_pvalues: Floats) -> bool:
        """Tell whether some term fails its own test, and the clause is significant without it."""
        failing = np.flatnonzero(term_pvalues > ALPHA).tolist() if clause[ORDER] > 1 else []
        return any(self.pvalue(clause, without=term) <= ALPHA for term in failing)

    def _n_as_fit(self, order: int, matches: Bools, is_known: Bools) -> tuple[int, int]:
        counts = [np.sum(rows & of) for rows in (is_known, matches) for of in (True, self._is_case)]
        value = fitness_of(self.problem.log_factorials, *map(int, counts))
        return int(np.sum(self.nulls[order] <= value + TIE)), self.nulls[order].size

    def _bound(self, log_choices: Floats, matches: Bools, among: Bools) -> float:
        # Each set of features gets an equal share of the level, and shares it among its clauses.
        n_sets = self.n_searches * comb(self.problem.n_levels.size, log_choices.size)
        return 10 ** min(log10(n_sets) + log_choices.sum() + self._log_tail(matches, among), 0)

    def _log_choices(self, clause: Ints) -> Floats:
        features, masks = terms_of(clause)
        is_open = (masks | masks >> self.problem.n_levels[features] - 1) & 1
        return self._log_shares[1 - is_open, features]

    def _log_tail(self, matches: Bools, among: Bools) -> float:
        rows = among & self._counted
        sets = (rows, rows & self._is_case, rows & matches)
        if self._strata is None:
            counts = [[np.count_nonzero(members)] for members in sets]
        else:
            counts = [np.bincount(self._strata, members).astype(int).tolist() for members in sets]
        hits = int(np.count_nonzero(sets[1] & matches))
        return log10_tail(self.problem.log_factorials, list(zip(*counts, strict=True)), hits)


def _best_of_shuffles(
    problem: Problem,
    shuffler: Shuffler,
    order: int,
    cutoff: float,
    most_steps: float,
    *,
    size: int,
    rng: np.random.Generator,
) -> list[float]:
    """Give each shuffle's best fitness, or `cutoff` if that is better, while the work allows."""
    problem, found = problem._replace(words=problem.words.copy()), []
    for is_case in problem.is_case.view(bool)[shuffler.draw(size, rng)]:
        archive = Archive.empty(order, 1, None)
        archive.thresholds[order] = cutoff
        most_steps -= _exact.scan(
            problem.with_cases(is_case), archive, order, MAX_LEVELS, most_steps
        )
        if most_steps < 0:
            break
        found.append(float(archive.thresholds[order]))
    return found
