"""Subtypes of whole maps of deviation."""

from collections.abc import Hashable, Iterable
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from asdsubtype._core import (
    Bools,
    Floats,
    Ints,
    Resampler,
    Scores,
    Seed,
    as_list,
    canonical_order,
    check_choice,
    check_count,
    in_parallel,
    listing,
    plain,
    share,
    unit_columns,
    warn,
)
from asdsubtype.evidence import BaseSubtyper, FitContext, Requirement
from asdsubtype.metrics import held_out_scores, pairwise_auroc, stratified_folds
from asdsubtype.normative.maps import _provenance
from asdsubtype.normative.maps._layout import Layout
from asdsubtype.normative.maps._maps import Maps, noted_table
from asdsubtype.normative.subtypes._embedding import agreement_without, cluster, embed
from asdsubtype.normative.subtypes._map_space import MAX_COLUMNS_TESTED, MapSpace

# k groups take k - 1 eigenvectors. Directions in which everyone varies, such as overall thickness,
# can come before those, so up to this many more are tried.
SPARE_EIGENVECTORS = 3


class SpectralSubtypes(BaseSubtyper):
    """Cluster patients by the direction of their deviation maps, if the evidence supports it.

    Patients of one site or sex share the error in its estimated norm, which over many responses
    makes clusters of its own. Covariates are therefore regressed out first. What
    :class:`NormativeDeviation` returns brings its covariates along; otherwise name them. A subtype
    that coincides with a covariate is removed with it.

    Parameters
    ----------
    covariates : list of str or int, or None, default=()
        Columns to regress out, besides those that the deviations bring. The first
        gets a spline. Text and a few whole numbers are categories. None takes out nothing, not
        even the mean map.
    criterion : {"gaps", "auroc"}, default="gaps"
        Choose the partition with the clearest gaps or, as the paper does, the one that a linear
        support vector machine best predicts. That favours two groups, whatever the truth.
    n_clusters : "auto" or int, default="auto"
        An integer forces that many groups, as descriptive strata.
    max_clusters : int, default=10
        The most groups to consider.
    require : {"separated", "overlapping", None}, default="separated"
        The grade needed to report more than one group. None skips the test.
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.
    n_jobs : int or None, default=None
        Workers, as in joblib. They never change the result.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the result.

    Attributes
    ----------
    evidence_ : Evidence or None
        The verdict. See :class:`BaseSubtyper` for `labels_` and the other shared attributes.
    centers_ : DataFrame of shape (n_groups, n_responses)
        Each group's mean deviation, as given. Responses that are missing for everyone, such as
        the medial wall, stay NaN and play no part.
    covariates_ : list
        What was regressed out.

    References
    ----------
    Zabihi et al. (2020), Translational Psychiatry 10, 384.

    Examples
    --------
    >>> from asdsubtype import NormativeDeviation
    >>> from asdsubtype.datasets import make_cortical_maps
    >>> X, group, _ = make_cortical_maps(n_subtypes=5, random_state=0)
    >>> norm = NormativeDeviation(["age", "sex"], site="site").fit(X[group == "control"])
    >>> model = SpectralSubtypes(random_state=0).fit(norm.transform(X[group == "autism"]))
    >>> model.n_clusters_, model.covariates_
    (5, ['age', 'sex', 'site'])
    """

    _layout: Layout
    _space: MapSpace
    _coordinates: Floats
    _is_used_up: Bools

    def __init__(
        self,
        covariates: Iterable[Hashable] | str | None = (),
        *,
        criterion: Literal["gaps", "auroc"] = "gaps",
        n_clusters: int | Literal["auto"] = "auto",
        max_clusters: int = 10,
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
        self.covariates = covariates
        self.criterion = criterion

    @classmethod
    def from_paper(cls, **overrides: Any) -> Self:
        """Give the protocol of Zabihi et al. (2020): no adjustment, no test, and K by AUROC."""
        protocol: dict[str, Any] = {"covariates": None, "criterion": "auroc", "require": None}
        return cls(**protocol | overrides)

    def propose_partitions(self, X: Floats, context: FitContext) -> Iterable[Any]:
        """Give a spectral partition for each number of groups, best first by `criterion`."""
        check_choice("criterion", self.criterion, ["gaps", "auroc"])
        exam, rng = context.examination, context.resampler.rng("k-means")
        order = canonical_order(X)
        self._rows = order[~self._is_used_up[order]]
        spare = SPARE_EIGENVECTORS * (self.criterion == "gaps")
        embedding = embed(self._coordinates[self._rows], context.max_clusters - 1 + spare)
        self._recipes: dict[int, tuple[int, int, Ints]] = {}
        merits: dict[int, tuple[bool, float]] = {}
        for k in range(2, min(context.max_clusters, self._rows.size) + 1):
            for depth in sorted(
                {min(k - 1 + more, embedding.shape[1]) for more in range(spare + 1)}
            ):
                labels = cluster(embedding, depth, k, rng)
                if self.criterion == "auroc":
                    merit = (True, np.nan_to_num(self._auroc(labels)))
                else:
                    merit = exam.merit(self._for_all_rows(labels))
                if k not in merits or merit > merits[k]:
                    self._recipes[k], merits[k] = (depth, k, labels), merit
        ranked = sorted(merits, key=merits.__getitem__, reverse=True)
        return [self._for_all_rows(self._recipes[k][-1]) for k in ranked]

    def fit(self, X: Any, y: Any = None, *, groups: Any = None) -> Self:
        """Test the patients' maps for subtypes, and label them. See :meth:`BaseSubtyper.fit`."""
        super().fit(X, y, groups=groups)
        is_unadjusted = self.covariates is not None and not self.covariates_
        if is_unadjusted and self.n_clusters_ > 1 and self.n_features_in_ > MAX_COLUMNS_TESTED:
            warn(
                "No covariates came with these maps, so none were regressed out, and the groups "
                "may be sites. Add site and the other covariates as columns, and name them in "
                "covariates=."
            )
        return self

    def separability(self) -> pd.Series:
        """Give the paper's mean pairwise AUROC of a cross-validated linear SVM, by k.

        It describes, and does not test: clusters of pure noise score above 0.9. It is NaN where a
        group has one member.
        """
        check_is_fitted(self)
        values = {k: self._auroc(labels) for k, (*_, labels) in self._recipes.items()}
        return pd.Series(values, name="auroc").rename_axis("k")

    def stability(self, n_drops: int = 500) -> pd.DataFrame:
        """Leave out one participant at a time, cluster the rest, and compare, by k.

        It describes, and does not test: two halves of pure noise are nearly perfectly stable.

        Parameters
        ----------
        n_drops : int, default=500
            In a larger cohort, this many are chosen at random.

        Returns
        -------
        DataFrame
            The `mean` and `min` of the adjusted Rand index with the partition of everyone.
        """
        check_is_fitted(self)
        check_count("n_drops", n_drops, 1)
        resampler, recipes = Resampler(self.seed_), list(self._recipes.values())
        coordinates = share(self._coordinates[self._rows])
        calls = (
            (coordinates, row, recipes, resampler.rng("drop", row))
            for row in resampler.rng("drops")
            .permutation(len(self._coordinates[self._rows]))[:n_drops]
            .tolist()
        )
        indices = pd.DataFrame(
            list(in_parallel(agreement_without, calls, self.n_jobs)), columns=list(self._recipes)
        )
        return indices.agg(["mean", "min"]).T.rename_axis("k")

    def structure_coefficients(self, X: Any) -> pd.DataFrame:
        """Correlate each response with the cross-validated SVM score of each group.

        They show where groups differ. The groups came from the same maps, so there are no
        p-values.

        Parameters
        ----------
        X : data frame or array
            The table that was given to `fit`, which does not keep it.

        Returns
        -------
        DataFrame of shape (n_groups, n_responses)
        """
        scores = self._new_scores(X)
        if scores.shape != self._scores.shape or not np.allclose(scores, self._scores):
            raise ValueError("X must be the table that was given to fit, in the same order.")
        rows = self._rows[self.labels_[self._rows] >= 0]
        if self.n_clusters_ == 1 or np.bincount(self.labels_[rows]).min() < 2:
            raise ValueError(
                "Structure coefficients need two groups or more, each of two participants or more. "
                "To describe strata of one population, set n_clusters."
            )
        decisions, maps = self._decisions(rows, self.labels_[rows]), self._layout.maps(self, X)
        weights = unit_columns(decisions).T
        parts = [weights @ unit_columns(maps.values(block)[rows]) for block in maps.blocks()]
        return pd.DataFrame(np.hstack(parts), columns=maps.responses).rename_axis("subtype")

    def describe_groups(self) -> str:
        """Say in a sentence how many groups are reported, and what was regressed out first."""
        described = super().describe_groups()
        return described + f" Regressed out: {listing(self.covariates_, 10)}." * bool(
            self.covariates_
        )

    def _read(self, X: Any, *, reset: bool) -> Scores:
        if not reset:
            maps = self._layout.maps(self, X)
            scores = self._space.scores(maps, self._covariates_of(maps), self.check_codes)
            return Scores(scores, maps.table.index, pd.RangeIndex(scores.shape[1]))
        table = noted_table(X)
        remembered = _provenance.remembered_names(table)
        known = {plain(name) for name in remembered}
        named = [
            name
            for name in ([] if self.covariates is None else as_list(self.covariates))
            if plain(name) not in known
        ]
        maps = Maps.split(X, [name for name in remembered if name in table] + named)
        self._layout = Layout.record(self, maps)
        self.covariates_ = list(dict.fromkeys([*remembered, *maps.covariates.columns.tolist()]))
        if self.covariates is None:
            self.covariates_ = []
        self._space, self._scores, self._coordinates, self._is_used_up = MapSpace.fit(
            maps, self._covariates_of(maps), self.check_codes
        )
        if self._is_used_up.any():
            warn(
                f"Participants {listing(table.index[self._is_used_up].tolist())} are alone in "
                "their site or category, so nothing is left of their maps once it is regressed "
                "out. If there are subtypes, they get none (-1)."
            )
        return Scores(self._scores, table.index, pd.RangeIndex(self._scores.shape[1]))

    def _covariates_of(self, maps: Maps) -> pd.DataFrame | None:
        if self.covariates is None:
            return None
        return _provenance.completed(maps.covariates, maps.table, self.covariates_)

    def _centres(self, X: Any, scores: Scores) -> pd.DataFrame:
        maps = self._layout.maps(self, X)
        members = self.labels_ == np.arange(self.n_clusters_)[:, None]
        shares = members / members.sum(axis=1, keepdims=True)
        means = np.hstack([shares @ maps.values(block) for block in maps.blocks()])
        return pd.DataFrame(means, columns=maps.responses)

    def _for_all_rows(self, labels: Ints) -> Ints:
        everyone = np.full(len(self._coordinates), -1)
        everyone[self._rows] = labels
        return everyone

    def _auroc(self, labels: Ints) -> float:
        labels = np.unique(labels, return_inverse=True)[1]
        if labels.max() == 0 or np.bincount(labels).min() < 2:
            return np.nan
        return float(pairwise_auroc(self._decisions(self._rows, labels)[None], labels[None])[0])

    def _decisions(self, rows: Ints, labels: Ints) -> Floats:
        folds = stratified_folds(labels[None], Resampler(self.seed_).rng("folds"))
        return held_out_scores(self._coordinates[rows], labels[None], folds)[0]
