"""An index: a formula, and the rule by which it votes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from asdsubtype._core import Floats, Ints
from asdsubtype.metrics.validity._stack import Stack

Formula = Callable[[Stack], Floats]
Rule = Callable[[Floats, Stack], Floats]
NO_VOTE = -1
UNDEFINED = "it divides by zero here, as with one cluster, or clusters that have no spread"


@dataclass(frozen=True)
class Ballot:
    """What an index makes of a stack.

    Attributes
    ----------
    values : ndarray of shape (n_samples, n_partitions in the window)
    choices : ndarray of shape (n_samples,)
        Positions in the window, or NO_VOTE.
    reason : str
        Why the first sample has no vote, if it has none.
    """

    values: Floats
    choices: Ints
    reason: str = ""


@dataclass(frozen=True)
class ValidityIndex:
    """One row of the table of indices. Without a rule, the index is only to be looked at."""

    formula: Formula
    rule: Rule | None

    def ballot(self, stack: Stack) -> Ballot:
        """Score the partitions and pick one for each sample, or abstain. This never raises."""
        values, abstention = np.full(stack.k.shape, np.nan), np.full(len(stack.k), NO_VOTE)
        try:
            with np.errstate(all="ignore"):
                values = self.formula(stack)
                if self.rule is None:
                    return Ballot(values[:, stack.window], abstention, "it is only read by eye")
                merits = self.rule(values, stack)[:, stack.window]
        except Exception as error:  # also from a user's own index
            return Ballot(values[:, stack.window], abstention, str(error) or repr(error))
        values, is_best = values[:, stack.window], merits == np.fmax.reduce(merits, 1)[:, None]
        choices = np.where(is_best.any(axis=1), is_best.argmax(axis=1), NO_VOTE)
        reason = UNDEFINED if np.isnan(values[0]).all() else "no k in the range meets its criterion"
        return Ballot(values, choices, reason if choices[0] == NO_VOTE else "")
