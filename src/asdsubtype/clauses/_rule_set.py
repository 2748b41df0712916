"""The second stage: join clauses by "or", to match the cases as well as possible."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import Bools, Ints
from asdsubtype.clauses.search._match_kernels import fitness_of_each
from asdsubtype.clauses.search._problem import log10_factorials

MAX_RULES, N_STARTS = 40, 12
# How many cases a false match is taken to cost while a set is grown. At the last, only pure clauses
# are added, which finds true rules that overlap although an impure one is fitter than each.
FALSE_MATCH_COSTS = (1, 3, 1e9)
# A clause must improve the fitness by this much to be worth reading.
COST_OF_RULE = 0.1


def learn_rules(
    table: pd.DataFrame, codes: Ints, classes: Any, targets: list[int], candidates: pd.DataFrame
) -> tuple[list[int], int]:
    """Give the candidates to predict with, and the class of a row that matches none of them."""
    chosen, is_matched = [], np.zeros(len(table), bool)
    for target in targets:
        own = candidates.loc[candidates["target"] == classes[target], "clause"]
        matches = np.array([rule.matches(table) for rule in own], bool).reshape(-1, len(table))
        picks = join(matches, codes == target)
        chosen += own.index[picks].tolist()
        is_matched |= matches[picks].any(axis=0)
    counts = np.bincount(codes, ~is_matched + 1 / (2 * codes.size))  # ties go to the larger
    if chosen and len(targets) < len(counts):  # else the rules would tell nothing apart
        counts[targets] = 0
    return sorted(chosen), int(counts.argmax())


def join(matches: Bools, is_case: Bools) -> list[int]:
    """Choose among the rows of `matches`, fittest first, the clauses whose union is fittest.

    Sets are grown greedily from several starts, and each is then improved by adding, dropping or
    exchanging one clause at a time.
    """
    if not len(matches):
        return []
    unions = _Unions(matches, is_case)
    grown = {
        tuple(sorted(unions.grown(first, cost)))
        for cost in np.multiply(FALSE_MATCH_COSTS, is_case.sum() / np.sum(~is_case))
        for first in np.argsort(-matches.dot(np.where(is_case, 1, -cost)), kind="stable")[
            :N_STARTS
        ].tolist()
    }
    promising = sorted(grown, key=lambda chosen: (unions.cost(list(chosen)), chosen))[:N_STARTS]
    return sorted(min((unions.improved(list(chosen)) for chosen in promising), key=unions.cost))


class _Unions:
    def __init__(self, matches: Bools, is_case: Bools) -> None:
        # Packed, as (2, n_clauses, n_words): the cases, and the controls.
        sides = np.packbits([matches & is_case, matches & ~is_case], axis=2)
        self._sets = np.pad(sides, ((0, 0), (0, 0), (0, -sides.shape[2] % 8))).view(np.uint64)
        n = is_case.size
        self._fitness = partial(fitness_of_each, log10_factorials(n), n, int(is_case.sum()))

    def cost(self, chosen: list[int]) -> float:
        counts = np.bitwise_count(self._union(chosen)).sum(axis=2, dtype=int)
        return round(float(self._fitness(counts)[0]), 9) + COST_OF_RULE * len(chosen)

    def grown(self, first: int, false_match_cost: float) -> list[int]:
        """Add the clause that gains most until none gains, and give the best set on the way."""
        chosen, costs = [first], [self.cost([first])]
        while len(chosen) < MAX_RULES:
            counts = self._with_each(chosen)
            hits, misses = counts - counts[:, [first]]
            if (gains := hits - false_match_cost * misses).max() <= 0:
                break
            chosen.append(int(gains.argmax()))
            costs.append(self._fitness(counts[:, chosen[-1:]])[0] + COST_OF_RULE * len(chosen))
        return chosen[: int(np.argmin(costs)) + 1]

    def improved(self, chosen: list[int]) -> list[int]:
        """Make the best single change until none helps."""
        while True:
            kept = [
                chosen[:i] + chosen[i + 1 :] for i in range(len(chosen) + (len(chosen) < MAX_RULES))
            ]
            added = [
                [*rest, int(self._fitness(self._with_each(rest)).round(9).argmin())]
                for rest in kept
            ]
            best = min([chosen, *filter(None, kept), *added], key=self.cost)
            if best is chosen:
                return chosen
            chosen = best

    def _union(self, chosen: list[int]) -> Ints:
        return np.bitwise_or.reduce(self._sets[:, chosen], axis=1, keepdims=True)

    def _with_each(self, chosen: list[int]) -> Ints:
        return np.bitwise_count(self._sets | self._union(chosen)).sum(axis=2, dtype=int)
