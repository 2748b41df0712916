"""What a subtyping method is handed besides the scores."""

from dataclasses import dataclass, field

import pandas as pd

from asdsubtype._core import Ints, Resampler
from asdsubtype.evidence._examination import Examination


@dataclass(frozen=True)
class FitContext:
    """The circumstances of one fit, for :meth:`BaseSubtyper.propose_partitions`.

    Attributes
    ----------
    max_clusters : int
        The most groups to propose: the estimator's `max_clusters`, raised to a forced
        `n_clusters` and lowered to what the rows allow.
    resampler : Resampler
        ``resampler.seed`` is an integer seed, ``resampler.rng(name)`` a generator, and
        ``resampler.map`` runs a seeded loop on the estimator's `n_jobs`.
    index, columns : pandas.Index
        The caller's names for participants and scores, to label result tables with.
    groups : ndarray of shape (n_samples,) or None
        Integer codes of the families or persons that rows come from.

    Examples
    --------
    >>> from asdsubtype import BaseSubtyper
    >>> from asdsubtype.datasets import make_subtypes
    >>> class RandomHalves(BaseSubtyper):
    ...     def propose_partitions(self, X, context):
    ...         return [context.resampler.rng("halves").integers(2, size=len(X))]
    >>> RandomHalves(random_state=0).fit(make_subtypes(random_state=0)[0]).n_clusters_
    1
    """

    max_clusters: int
    resampler: Resampler
    index: pd.Index
    columns: pd.Index
    groups: Ints | None
    examination: Examination = field(repr=False)
