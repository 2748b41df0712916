"""A clause of two or three terms, as a box among the participants."""

from dataclasses import dataclass
from itertools import combinations, product
from textwrap import fill
from typing import Any, Self

import numpy as np
import pandas as pd

from asdsubtype._core import Floats, as_table, check_aligned, input_of, place_of
from asdsubtype.clauses import Clause, Term
from asdsubtype.plotting._display import MARKERS, Axes, Display, as_text, colour_of, fitted_with

JITTER, MARGIN = 0.25, 0.05


@dataclass(kw_only=True, eq=False, repr=False)
class ClauseBoxDisplay(Display):
    """The participants by class, and the region that a clause matches.

    An open end runs to the edge of the plot. Categories are spread out, with the admitted ones
    side by side. Three terms need axes made with ``projection="3d"``.

    Parameters
    ----------
    clause : Clause
    values : DataFrame
        The clause's features, for the participants who have them all.
    classes : Series

    Attributes
    ----------
    limits_ : ndarray of shape (order, 2)
        The box, as drawn.

    Examples
    --------
    >>> from asdsubtype import ConjunctiveClauseEA
    >>> from asdsubtype.datasets import make_interaction
    >>> X, y, _ = make_interaction(n_features=10, random_state=0)
    >>> model = ConjunctiveClauseEA(max_evaluations=10_000, random_state=0).fit(X, y)
    >>> display = ClauseBoxDisplay.from_estimator(model, X, y)
    """

    clause: Clause
    values: pd.DataFrame
    classes: pd.Series

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: Any, *, clause: int | None = None, ax: "Axes | None" = None
    ) -> Self:
        """Plot a row of `clauses_`: by default the best that can be drawn, selected if any."""
        model = fitted_with(estimator, "clauses_", "Fit ConjunctiveClauseEA.")
        table = model.clauses_
        drawable = table[table["order"].isin([2, 3])]
        if drawable.empty or (clause is not None and clause not in drawable.index):
            raise ValueError(
                "Only a clause of two or three terms can be drawn: rows "
                f"{drawable.index.tolist()[:10]} of clauses_."
            )
        rule = table.at[drawable["selected"].idxmax() if clause is None else clause, "clause"]
        check_aligned(X, y, "y")
        data = as_table(input_of(model, estimator, X))
        values = data.iloc[:, [place_of(data.columns, name) for name in rule.features]]
        is_known = values.notna().all(axis=1).to_numpy()
        return cls(
            clause=rule, values=values[is_known], classes=pd.Series(np.ravel(y)[is_known])
        ).plot(ax)

    def _projection(self) -> str:
        return "3d" if len(self.clause.terms) == 3 else "rectilinear"

    def _draw(self, ax: Any) -> None:
        places, limits = [], []
        for j, (term, name) in enumerate(zip(self.clause.terms, "xyz", strict=False)):
            place, bounds = _laid_out(term, self.values.iloc[:, j], getattr(ax, f"{name}axis"), j)
            places.append(place)
            limits.append(bounds)
        self.limits_ = np.array(limits)
        for position, (label, rows) in enumerate(
            self.classes.groupby(self.classes).indices.items()
        ):
            marker, colour = MARKERS[position % len(MARKERS)], colour_of(position)
            points = np.array(places)[:, rows]
            ax.plot(
                *points, marker, markersize=4, color=colour, alpha=0.7, label=as_text(str(label))
            )
        for ends in combinations(product((0, 1), repeat=len(limits)), 2):
            if np.abs(np.subtract(*ends)).sum() == 1:
                ax.plot(
                    *np.take_along_axis(self.limits_, np.transpose(ends), 1), "k", linewidth=1.2
                )
        title = " and\n".join(fill(str(term), 55, max_lines=1) for term in self.clause.terms)
        ax.set_title(title, parse_math=False, size="small")
        ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1 + 0.1 * (len(limits) - 2), 1))


def _laid_out(term: Term, column: pd.Series, axis: Any, seed: int) -> tuple[Floats, Floats]:
    """Label an axis, and give the participants' places on it and the term's."""
    axis.set_label_text(str(term.feature), parse_math=False)
    if term.levels is None and term.low < term.high:
        values = column.to_numpy(float)
        axis.get_major_locator().set_params(nbins=5)
        margin = MARGIN * np.ptp(values)
        return values, np.clip([term.low, term.high], values.min() - margin, values.max() + margin)
    codes, levels = pd.factorize(column)
    is_admitted = term.admits(pd.Series(levels))
    order = np.argsort(~is_admitted, kind="stable")
    axis.set_ticks(range(len(levels)), [str(level) for level in levels[order]], parse_math=False)
    jitter = np.random.default_rng(seed).uniform(-JITTER, JITTER, len(codes))
    return np.argsort(order)[codes] + jitter, np.array([-0.4, is_admitted.sum() - 0.6])
