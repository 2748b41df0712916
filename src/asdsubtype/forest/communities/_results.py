"""What a fitted community analysis can say and show."""

from heapq import nlargest
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.utils.validation import check_is_fitted

from asdsubtype._core import Floats, Ints, check_count, refuse_repeated_ids
from asdsubtype.evidence import ALPHA, Evidence
from asdsubtype.forest._encoding import Encoded

ONLY_GAPS = (
    "Only the pattern of missing values predicts the outcome: the values themselves do not. It may "
    "reflect which tests each group or site was given."
)
ALSO_GAPS = "The pattern of missing values predicts the outcome too, which flatters the model."


class CommunityResultsMixin:
    """The reading methods of :class:`RFProximityCommunities`."""

    labels_: Ints
    subgroup_classes_: pd.Series
    subject_accuracy_: pd.Series
    evidence_: dict[Any, Evidence | None] | None
    model_score_: float
    null_scores_: Floats
    model_pvalue_: float
    missingness_pvalue_: float | None
    values_pvalue_: float | None
    excluded_: pd.Index
    _data: Encoded
    _score_name: str

    @property
    def proximity_(self) -> Any:
        raise NotImplementedError

    def summary(self) -> pd.DataFrame:
        """Give each subgroup's class, its size, and how well its members are predicted."""
        check_is_fitted(self)
        by_subgroup = self.subject_accuracy_.groupby(self.labels_)
        columns = {
            "n_participants": by_subgroup.size(),
            self.subject_accuracy_.name: by_subgroup.mean(),
        }
        return self.subgroup_classes_.to_frame().join(pd.DataFrame(columns))

    def verdict(self) -> str:
        """Say in words whether the model beats chance, and what is found in each class."""
        check_is_fitted(self)
        beats = "beats" if self.model_pvalue_ <= ALPHA else "does not beat"
        lines = [
            f"The forest {beats} chance: out-of-bag {self._score_name} = {self.model_score_:.2f}, "
            f"against {np.nanmean(self.null_scores_):.2f} when shuffled; p = "
            f"{self.model_pvalue_:.3g}.",
            self._missingness_note(),
            f"Set aside for missing values: {len(self.excluded_)}." * bool(len(self.excluded_)),
        ]
        for name, rows in self.summary().groupby("class", sort=False):
            sizes = rows["n_participants"].tolist()
            found = (
                f"{len(sizes)} subgroups, of {sizes}" if sizes[1:] else f"one group of {sizes[0]}"
            )
            evidence = None if self.evidence_ is None else self.evidence_[name]
            tested = (
                "Not tested for subtypes"
                + (": too few independent rows, or no variation." if self.evidence_ else ".")
                if evidence is None
                else f"{evidence.finding} (p_separation = {evidence.p_separation:.3g})"
            )
            title = name if isinstance(name, str) else f"Class {name!s}"
            lines.append(f"{title}: {found}. {tested}")
        return "\n".join(filter(None, lines))

    def percentiles(self, group: Any = None, *, n_features: int = 8) -> pd.DataFrame:
        """Describe one class's subgroups on the numeric features that most tell them apart.

        Those features formed the subgroups, so the differences are no evidence for them.

        Parameters
        ----------
        group : class, default=None
            By default the one with the most subgroups.
        n_features : int, default=8
            How many features.

        Returns
        -------
        DataFrame
            By subgroup and feature: `n`, and the `median` and quartiles (`low`, `high`) of the
            members' percentiles among all participants.
        """
        check_is_fitted(self)
        check_count("n_features", n_features, 1)
        classes, table = self.subgroup_classes_, self._data.table
        group = classes.value_counts().idxmax() if group is None else group
        if group not in classes.tolist():
            raise ValueError(f"group must be one of {classes.unique().tolist()}; got {group!r}.")
        if table.is_category.all():
            raise ValueError("Percentiles need a numeric feature, and all of these are categories.")
        values = pd.DataFrame(
            np.where(table.missing, np.nan, table.columns).T, columns=self._data.columns
        )
        members = np.isin(self.labels_, classes.index[classes == group])
        ranks = 100 * values.loc[:, ~table.is_category].rank(pct=True)[members]
        by_subgroup = ranks.groupby(self.labels_[members])
        spread = (
            by_subgroup.transform("mean").var()
            if by_subgroup.ngroups > 1
            else (ranks.mean() - 50).abs()
        )
        chosen = ranks.columns[ranks.columns.isin(spread.nlargest(n_features).index)]
        parts = {"n": by_subgroup.count()} | {
            name: by_subgroup.quantile(share)
            for name, share in (("median", 0.5), ("low", 0.25), ("high", 0.75))
        }
        stacked = pd.DataFrame({name: part[chosen].stack() for name, part in parts.items()})
        return stacked.rename_axis(["group", "score"])

    def to_networkx(self, n_neighbors: int = 10) -> Any:
        """Give a graph of participants, each joined to their `n_neighbors` closest.

        Nodes are the caller's IDs, with the attributes `subgroup` and `group` (the class). An
        edge's `weight` is the proximity.
        """
        import networkx

        check_is_fitted(self)
        check_count("n_neighbors", n_neighbors, 1)
        ids, graph, matrix = self._data.index, networkx.Graph(), csr_array(self.proximity_)
        refuse_repeated_ids(ids)
        classes = self.subgroup_classes_.to_dict()
        for name, label in zip(ids, self.labels_.tolist(), strict=True):
            graph.add_node(name, subgroup=label, group=classes.get(label, ""))
        for i, (start, stop) in enumerate(pairwise(matrix.indptr)):
            links = zip(matrix.data[start:stop].tolist(), matrix.indices[start:stop], strict=True)
            strongest = nlargest(n_neighbors, ((weight, j) for weight, j in links if j != i))
            graph.add_weighted_edges_from((ids[i], ids[j], weight) for weight, j in strongest)
        return graph

    def _missingness_note(self) -> str:
        if self.values_pvalue_ is None:
            return ""
        return ALSO_GAPS if self.values_pvalue_ <= ALPHA else ONLY_GAPS
