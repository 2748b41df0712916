"""How well a partition holds up, each measure beside what one population would give.

Stability and agreement look good in pure noise, so neither means anything alone. They are measured
with k-means, which is quick enough to rerun on many Gaussian cohorts with the same correlations.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from asdsubtype._core import Floats, Ints, Resampler, canonical_order, principal_axes
from asdsubtype.cluster import KMeans, as_clusterer
from asdsubtype.evidence import MIN_ROWS, Assigner, SubtypeTest
from asdsubtype.metrics import agreement, contingency, recovery_of_table

N_NULL_COHORTS, N_SUBSAMPLES, SUBSAMPLE = 19, 15, 0.8
MAX_ROWS, MAX_COMPONENTS, MAX_K, MAX_SITES = 500, 20, 6, 12
MAX_ROWS_TO_RETEST = 10_000
LINKAGES = ("ward", "complete", "average")
BAND = ["observed", "null_low", "null_median", "null_high"]


def sample_of(X: Floats, rng: np.random.Generator) -> tuple[Ints, Floats, Floats]:
    """Choose rows, whatever their order. Give them, their centre, and their leading axes."""
    rows = canonical_order(X)[np.sort(rng.permutation(len(X))[:MAX_ROWS])]
    centre = X[rows].mean(axis=0)
    return rows, centre, principal_axes(X[rows] - centre, MAX_COMPONENTS)[1]


def beside_null(observed: Floats, null: Floats, index: pd.Index) -> pd.DataFrame:
    """Tabulate values beside the middle 90% of one population's."""
    return pd.DataFrame(
        np.c_[observed, np.quantile(null, [0.05, 0.5, 0.95], axis=0).T], index, BAND
    )


@dataclass(frozen=True)
class Robustness:
    """Measures of a partition.

    Attributes
    ----------
    fit_by_k, agreement : DataFrame
        The `observed` value, and the median and 90% range of one population's. The first has the
        share of variance that k-means explains at each k. The second has adjusted Rand indices: of
        k-means with itself on 80% subsamples ("subsamples"), and with each linkage.
    methods : Series
        The adjusted Rand index of each of those methods with the partition itself.
    by_participant : Series
        How often a participant clusters with their own group, in subsamples. At most 500 are used.
    severity : float
        The share of the labels that cut-offs on the first principal component reproduce.

    Examples
    --------
    >>> from asdsubtype import find_subtypes
    >>> from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort
    >>> data = make_achievement_cohort(random_state=0)
    >>> study = find_subtypes(data, ACHIEVEMENT_SCORES, "group", "autism", random_state=0)
    >>> bool(study.robustness.methods["k-means"] > 0.8)
    True
    """

    fit_by_k: pd.DataFrame
    agreement: pd.DataFrame
    methods: pd.Series
    by_participant: pd.Series
    severity: float

    @classmethod
    def measure(cls, X: Floats, labels: Ints, ids: pd.Index, resampler: Resampler) -> "Robustness":
        """Measure labels from -1 up, on the scores as the subtyper saw them."""
        rng, k = resampler.rng("robustness"), max(int(labels.max()) + 1, 2)
        rows, centre, axes = sample_of(X, rng)
        points, own = (X[rows] - centre) @ axes, labels[rows]
        most = min(MAX_K, len(rows) - 1)
        observed, partitions, subsamples = _measures(points, k, most, rng)
        blocks = resampler.map(
            "one population", _null_block, points, k, most, n_resamples=N_NULL_COHORTS, block_size=2
        )
        names = pd.Index([*range(1, most + 1), "subsamples", *LINKAGES], dtype=object)
        table = beside_null(observed, np.vstack(list(blocks)), names)

        stays = np.full((len(subsamples), len(rows)), np.nan)
        for draw, (kept, found) in enumerate(subsamples):
            # One to one, or unrelated clusters would all go to the largest group.
            matches = recovery_of_table(contingency(found, own[kept] + 1))["match"]
            stays[draw, kept] = matches[found] == own[kept] + 1
        first, known = (X - centre) @ axes[:, :1], labels >= 0
        assigned = np.unique(labels[known])[
            Assigner.fit(first[known], labels[known]).predict(first[known])
        ]
        return cls(
            table.iloc[:most].rename_axis("k"),
            table.iloc[most:].rename_axis("k-means with"),
            pd.Series(
                {name: agreement(own, found) for name, found in partitions.items()}, name="ari"
            ),
            pd.DataFrame(stays, columns=ids[rows]).mean().rename("stability"),
            float(np.mean(assigned == labels[known])),
        )


def _measures(
    points: Floats, k: int, most: int, rng: np.random.Generator
) -> tuple[Floats, dict[str, Ints], list[tuple[Ints, Ints]]]:
    n, by_k = len(points), KMeans().partition(points, max(most, k), rng).labels
    explained = []
    for labels in by_k[:most]:
        members = np.eye(labels.max() + 1)[labels]
        explained.append(
            np.sum((members.T @ points).T ** 2 / members.sum(axis=0).clip(1)) / np.sum(points**2)
        )
    samples = [rng.permutation(n)[: max(round(SUBSAMPLE * n), k)] for _ in range(N_SUBSAMPLES)]
    subsamples: list[tuple[Ints, Ints]] = [
        (kept, KMeans().partition_into(points[kept], k, rng)) for kept in samples
    ]
    stability = np.mean([agreement(by_k[k - 1][kept], found) for kept, found in subsamples])
    linked = {name: as_clusterer(name, n).partition(points, k, rng).labels[-1] for name in LINKAGES}
    values = [*explained, stability, *(agreement(by_k[k - 1], found) for found in linked.values())]
    return np.array(values), {"k-means": by_k[k - 1]} | linked, subsamples


def _null_block(
    points: Floats, k: int, most: int, *, size: int, rng: np.random.Generator
) -> Floats:
    cohorts = rng.standard_normal((size, *points.shape)) * points.std(axis=0)
    return np.array(
        [_measures(cohort - cohort.mean(axis=0), k, most, rng)[0] for cohort in cohorts]
    )


def without_each_site(
    X: Floats, labels: Ints, sites: pd.Series, resampler: Resampler
) -> pd.DataFrame:
    """Test again without each of the largest sites, and compare the labels of those who remain."""
    rows = {}
    test = SubtypeTest(check_codes=False, n_jobs=resampler.n_jobs, random_state=resampler.seed)
    ranks = np.empty(len(X), int)
    ranks[canonical_order(X)] = resampler.rng("sites").permutation(len(X))
    for site, count in sites.value_counts().iloc[:MAX_SITES].items():
        kept = (sites != site).to_numpy(bool, na_value=True)
        kept = kept & (ranks < MAX_ROWS_TO_RETEST)
        if count and kept.sum() >= MIN_ROWS and (varies := np.ptp(X[kept], axis=0) > 0).any():
            test.fit(X[kept][:, varies])
            index = agreement(labels[kept], test.labels_)
            rows[site] = (count, getattr(test.evidence_, "grade", None), test.n_clusters_, index)
    columns = ["n_left_out", "grade", "n_groups", "ari"]
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="without"), columns)
