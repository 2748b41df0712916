"""Find the fittest clauses for one class: exactly where that is affordable, then by evolution."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from asdsubtype._core import Floats, Ints, Resampler
from asdsubtype._core.lanes import LANES, aligned_zeros
from asdsubtype.clauses.search import _exact
from asdsubtype.clauses.search._archive_kernels import offer_all
from asdsubtype.clauses.search._evolution_kernels import BROOD, LAYER_SIZE, evolve
from asdsubtype.clauses.search._problem import Archive, Problem, all_of, terms_of

# Between stretches of this many, new terms are aimed anew at the cases that few clauses match.
EVALUATIONS_PER_STRETCH, SEED_CASES, NEGLECT_POWER = 400_000, 4096, 3


class _Run(NamedTuple):
    pool: Ints
    values: Floats
    heaps: Ints
    keys: Floats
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
        clauses = self._best_of(problem, np.vstack([found for found, _ in runs]))
        for clause in clauses:
            _tighten(problem, clause)
        # Offered again, because a tightened clause may have a term that now adds nothing.
        return self._best_of(problem, clauses), grids, sum(done for _, done in runs)

    def _best_of(self, problem: Problem, clauses: Ints) -> Ints:
        archive = self._archive()
        offer_all(problem, archive, clauses, np.empty(len(clauses)))
        return archive.ranked()

    def _archive(self) -> Archive:
        return Archive.empty(self.max_order, self.archive_size, self.min_sensitivity)


def _evolve(
    problem: Problem, seeds: Archive, budget: int, *, size: int, rng: np.random.Generator
) -> tuple[Ints, int]:
    archive, cases, done = seeds.copy(), np.flatnonzero(problem.is_case), 0
    n_slots = BROOD + max(LAYER_SIZE, archive.size) + 1  # the last is scrap
    pool, state = aligned_zeros((n_slots, LANES), np.int64), rng.bit_generator.random_raw(1)
    heaps = np.arange(BROOD).reshape(-1, LAYER_SIZE)
    run = _Run(pool, np.zeros(n_slots), heaps, np.zeros(heaps.shape), np.zeros(1, np.int64), state)
    for start in range(0, budget, EVALUATIONS_PER_STRETCH):
        matches = np.zeros(cases.size)
        for clause in archive.ranked():
            matches += all_of(problem.admitted(clause)[0])[cases]
        neglect = (matches.max() + 1 - matches) ** NEGLECT_POWER
        aims = rng.choice(cases, SEED_CASES, p=neglect / neglect.sum())
        done += evolve(problem, archive, run, aims, min(EVALUATIONS_PER_STRETCH, budget - start))
    return archive.ranked(), done


def _tighten(problem: Problem, clause: Ints) -> None:
    """Shrink each term to the cases that the clause matches, which cannot make it less fit."""
    features, masks = terms_of(clause)
    hits = problem.admitted(clause)[0].all(axis=0) & problem.is_case.view(bool)
    for term, levels in enumerate(problem.codes[features][:, hits].astype(np.int64)):
        masks[term] = np.bitwise_or.reduce(1 << levels)
        if not problem.is_nominal[features[term]]:
            masks[term] = (-1 << levels.min()) & ~(-2 << levels.max())
