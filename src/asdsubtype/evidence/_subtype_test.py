"""The test on its own, or around any clusterer."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from asdsubtype._core import Floats, Ints, Seed, z_scores
from asdsubtype.cluster import KMeans, PluggedIn, as_clusterer
from asdsubtype.evidence._base import BaseSubtyper
from asdsubtype.evidence._context import FitContext
from asdsubtype.evidence._evidence import Requirement
from asdsubtype.evidence._examination import Examination


class SubtypeTest(BaseSubtyper):
    """Test whether a cohort has subtypes and, if so, find them.

    The null hypothesis is one population, which may be skewed, rounded, bounded or stretched
    along a continuum. Subtypes are reported only if a gap divides them that is clearer than such
    a population shows by chance. The level is established by simulation, not by proof, and a gap
    can also be a site or a sex difference: compare the groups with those.

    Parameters
    ----------
    clusterer : None, str or estimator, default=None
        None searches the leading principal components for groups, whatever the units
        of the columns. "ward", "complete", "average", "single" and "kmeans" offer their
        partition with the clearest gaps. A scikit-learn clusterer or Pipeline offers the
        partition that it is set up to find.
    n_clusters : "auto" or int, default="auto"
        An integer forces that many groups, as descriptive strata. If the built-in search found
        no separated groups of that number, they come from k-means on z-scores. They can then
        differ from the candidates of "auto", which follow the clearest gap if there is any.
    max_clusters : int, default=8
        The most groups to consider.
    require : {"separated", "overlapping", None}, default="separated"
        The grade needed to report more than one group. None skips the test.
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.
    n_jobs : int or None, default=None
        Workers, as in joblib. They never change the result.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the partition of `clusterer`. The test and the built-in search do not depend on it.

    Attributes
    ----------
    evidence_ : Evidence or None
        The verdict. See :class:`BaseSubtyper` for `labels_` and the other shared attributes.
    linkage_ : ndarray of shape (n_samples - 1, 4) or None
        The SciPy tree, if `clusterer` names a linkage.

    Examples
    --------
    >>> from asdsubtype.datasets import make_one_population, make_subtypes
    >>> X, truth = make_subtypes(separation=6, random_state=0)
    >>> test = SubtypeTest(random_state=0).fit(X)
    >>> test.evidence_.grade, test.n_clusters_
    ('separated', 2)
    >>> skewed = make_one_population("log-normal", random_state=0)
    >>> SubtypeTest(random_state=0).fit(skewed).n_clusters_
    1
    """

    def __init__(
        self,
        clusterer: Any = None,
        *,
        n_clusters: int | Literal["auto"] = "auto",
        max_clusters: int = 8,
        require: Requirement = "separated",
        check_codes: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            n_clusters=n_clusters,
            max_clusters=max_clusters,
            require=require,
            check_codes=check_codes,
            n_jobs=n_jobs,
            random_state=random_state,
        )
        self.clusterer = clusterer

    def propose_partitions(self, X: Floats, context: FitContext) -> Iterable[Any]:
        """Give the partitions of the built-in search or of the clusterer, clearest gaps first."""
        exam, rng = context.examination, context.resampler.rng("clusterer")
        forced = None if self.n_clusters in ("auto", 1) else int(self.n_clusters)
        self.linkage_ = None
        if self.clusterer is None:
            labels = exam.best_partition(forced or context.max_clusters)
            if forced is None or (forced == np.unique(labels).size and exam.is_separated):
                return [labels]
            return [KMeans().partition(z_scores(X), forced, rng).labels[-1]]

        clusterer = as_clusterer(self.clusterer, len(X), context.columns.tolist())
        if isinstance(clusterer, PluggedIn):
            return [clusterer.own_partition(X, forced, rng)]

        found = clusterer.partition(X, context.max_clusters, rng)
        self.linkage_ = found.tree
        return sorted(found.labels[1:], key=exam.merit, reverse=True)

    def _merge(self, candidate: Ints, exam: Examination) -> Ints:
        # The search's own partition has been through the test, and stands.
        return candidate if self.clusterer is None else super()._merge(candidate, exam)
