"""Search for one class's clauses, judge them, and tabulate them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import Bools, Ints, Resampler
from asdsubtype.clauses._binning import Bins, Categories
from asdsubtype.clauses._clause import Clause, measure
from asdsubtype.clauses._significance import Judge
from asdsubtype.clauses.search._match_kernels import MAX_LEVELS, ORDER
from asdsubtype.clauses.search._problem import Problem, terms_of
from asdsubtype.clauses.search._search import Search
from asdsubtype.evidence import ALPHA

COLUMNS = {
    **{"rule": str, "target": object, "features": object, "order": int},
    **dict.fromkeys(["fitness", "ppv", "coverage", "pvalue", "term_pvalue"], float),
    **{"certified": bool, "grid": int, "selected": bool, "n_matched": int, "n": int},
    **{"sensitivity": object, "clause": object},
}


@dataclass(frozen=True)
class Findings:
    """One class's clauses, best first, and how each order was searched and judged."""

    clauses: pd.DataFrame
    searches: pd.DataFrame
    n_evaluations: int


@dataclass(frozen=True)
class Discovery:
    """The binned features, in the random order that breaks ties, and the settings.

    Attributes
    ----------
    places : ndarray
        Each feature's position in the caller's table, which `names` and `scales` describe.
    """

    codes: Ints
    places: Ints
    names: list[Any]
    scales: list[Bins | Categories]
    is_wanted: Bools
    groups: Ints | None
    search: Search
    n_permutations: int
    n_targets: int

    def run(self, target: Any, is_case: Bools, resampler: Resampler) -> Findings:
        """Find one class's clauses. `selected` marks those that are significant on their merits."""
        # Cases first, then by content, so that the order of a file changes nothing.
        rows = np.ascontiguousarray(np.vstack([~is_case, self.codes]).T)
        rows = np.argsort(rows.view(f"V{rows.shape[1]}").ravel(), kind="stable")
        is_nominal = np.array([self.scales[place].is_nominal for place in self.places])
        problem = Problem.of(
            self.codes.take(rows, axis=1), is_nominal, self.is_wanted, is_case[rows]
        )
        groups = None if self.groups is None else self.groups[rows]
        judge = Judge(problem, groups, self.n_targets * self.search.max_order)

        clauses, grids, n_evaluations = self.search.run(problem, resampler)
        found = [measure(*problem.admitted(clause), is_case[rows]) for clause in clauses]
        for order in grids:
            own = [
                row["fitness"] for row, c in zip(found, clauses, strict=True) if c[ORDER] == order
            ]
            budget = self.search.max_exact_steps
            judge.shuffle(
                order,
                clauses[clauses[:, ORDER] == order],
                min(own, default=0.0),
                self.n_permutations,
                budget,
                resampler,
            )
        for row, clause in zip(found, clauses, strict=True):
            row |= self._described(clause, row["sensitivity"], target, judge)
            row |= {"certified": grids[row["order"]] > 0, "grid": grids[row["order"]]}

        table = pd.DataFrame(found, columns=list(COLUMNS)).astype(COLUMNS)
        is_lost = not table["selected"].any() and (table["pvalue"] <= ALPHA).any()
        if is_lost and self.is_wanted.all():
            table.loc[table["pvalue"].idxmin(), "selected"] = True  # its shorter form was not kept
        searches = pd.DataFrame(
            {
                "target": [target] * len(grids),
                "order": list(grids),
                "grid": list(grids.values()),
                "test": ["permutation" if order in judge.nulls else "bound" for order in grids],
                "least_pvalue": [judge.least_pvalue(order, self.n_permutations) for order in grids],
            }
        )
        return Findings(
            table.iloc[resampler.rng("ties").permutation(len(table))], searches, n_evaluations
        )

    def _described(
        self, clause: Ints, sensitivity: Any, target: Any, judge: Judge
    ) -> dict[str, Any]:
        features, masks = terms_of(clause)
        in_order = np.argsort(self.places[features])
        terms = (
            self.scales[place].term(
                self.names[place], np.flatnonzero(mask >> np.arange(MAX_LEVELS) & 1)
            )
            for place, mask in zip(self.places[features[in_order]], masks[in_order], strict=True)
        )
        rule = Clause(tuple(terms), target)
        pvalue = judge.pvalue(clause)
        of_terms = judge.term_pvalues(clause)
        return {
            "rule": str(rule),
            "target": target,
            "features": rule.features,
            "order": features.size,
            "pvalue": pvalue,
            "term_pvalue": of_terms.max(),
            "selected": pvalue <= ALPHA and not judge.has_passenger(clause, of_terms),
            "sensitivity": tuple(sensitivity[term] for term in in_order),
            "clause": rule,
        }
