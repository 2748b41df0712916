"""Validity indices: one table of formulas, over work that they share.

The indices themselves are exported by `asdsubtype.metrics`. These names serve the vote.
"""

from asdsubtype.metrics.validity._index import NO_VOTE, Ballot, ValidityIndex
from asdsubtype.metrics.validity._rules import direction
from asdsubtype.metrics.validity._stack import References, Stack
from asdsubtype.metrics.validity._table import Variant, choose_indices

__all__ = [
    "NO_VOTE",
    "Ballot",
    "References",
    "Stack",
    "ValidityIndex",
    "Variant",
    "choose_indices",
    "direction",
]
