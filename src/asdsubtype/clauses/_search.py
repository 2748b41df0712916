"""Find the fittest clauses for one class: exactly where that is affordable, then by evolution."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from asdsubtype._core import Floats, Ints, Resampler
from asdsubtype._core._lanes import LANES
from asdsubtype.clauses import _exact
from asdsubtype.clauses._archive_kernels import offer_all
from asdsubtype.clauses._evolution_kernels import CHILD, evolve
from asdsubtype.clauses._problem import Archive, Problem, all_of, terms_of

# Between stretches of this many, new terms are aimed anew at the cases that few clauses match.
EVALUATIONS_PER_STRETCH, SEED_CASES, NEGLECT_POWER = 400_000, 4096, 3


class _Run(NamedTuple):
    pool: Ints
    values: Floats
    heaps: Ints
    generation: Ints
    state: Ints


@dataclass(frozen=True)
class Search:
    """The settings of a search."""

    max_order: int
    archive_size: int
    min_sensitivity: float | None
    max_exact_steps: float
    max_evaluations: int
    n_restarts: int

    def run(self, problem: Problem, resampler: Resampler) -> tuple[Ints, dict[int, int], int]:
        """Give the clauses, the bins on which each order is proven (or 0), and the evaluations."""
        seeds, grids = self._archive(), {}
        for order in range(1, self.max_order + 1):
            if bins := _exact.affordable_grid(problem, order, self.max_exact_steps):
                _exact.scan(problem, seeds, order, bins)
            elif order == 3 and _exact.can_scan_triples(problem, self.max_exact_steps):
                _exact.scan_triples(problem, seeds)
            grids[order] = bins * _exact.is_listable(problem)
        runs = list(
            resampler.map(
                "evolution",
                _evolve,
                problem,
                seeds,
                self.max_evaluations,
                n_resamples=self.n_restarts,
                block_size=1,
            )
        )
        # Offered again, because a tightened clause may duplicate another or lose a term's purpose.
        clauses = np.array([_tightened(problem, c) for found, _ in runs for c in found], np.int64)
        final = self._archive()
        offer_all(problem, final, clauses.reshape(-1, LANES), np.empty(len(clauses)))
        return final.ranked(), grids, sum(done for _, done in runs)

    def _archive(self) -> Archive:
        return Archive.empty(self.max_order, self.archive_size, self.min_sensitivity)


def _evolve(
    problem: Problem, seeds: Archive, budget: int, *, size: int, rng: np.random.Generator
) -> tuple[Ints, int]:
    archive, cases, done = seeds.copy(), np.flatnonzero(problem.is_case), 0
    pool, state = np.zeros((CHILD + 2, LANES), np.int64), rng.bit_generator.random_raw(1)
    run = _Run(pool, np.zeros(CHILD), np.arange(CHILD), np.zeros(1, np.int64), state)
    for start in range(0, budget, EVALUATIONS_PER_STRETCH):
        matches = np.zeros(cases.size)
        for clause in archive.ranked():
            matches += all_of(problem.admitted(clause)[0])[cases]
        neglect = (matches.max() + 1 - matches) ** NEGLECT_POWER
        aims = rng.choice(cases, SEED_CASES, p=neglect / neglect.sum())
        done += evolve(problem, archive, run, aims, min(EVALUATIONS_PER_STRETCH, budget - start))
    return archive.ranked(), done


def _tightened(problem: Problem, clause: Ints) -> Ints:
    """Shrink each term to the cases that the clause matches, which cannot make it less fit."""
    features, masks = terms_of(clause)
    hits = problem.admitted(clause)[0].all(axis=0) & problem.is_case.view(bool)
    for term, levels in enumerate(problem.codes[features][:, hits].astype(np.int64)):
        masks[term] = np.bitwise_or.reduce(1 << levels)
        if not problem.is_nominal[features[term]]:
            masks[term] = (-1 << levels.min()) & ~(-2 << levels.max())
    return clause
