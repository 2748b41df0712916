from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from asdsubtype import ConsensusSubsampler
from asdsubtype._core import Subsampler
from asdsubtype.datasets import make_subtypes

N = 45
X = make_subtypes(n_samples=N, separation=2.5, random_state=0)[0]


@pytest.fixture(scope="module")
def fitted():
    """A fit, and SciPy's partitions of the very subsamples that it drew."""
    drawn, draw = [], Subsampler.draw

    def record(self, size, rng):
        stacks = draw(self, size, rng)
        drawn.extend(self.order[stacks[0]])
        return stacks

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Subsampler, "draw", record)
        model = ConsensusSubsampler.from_paper(n_subsamples=300, random_state=0).fit(X)
    trees = [linkage(X[rows], "complete") for rows in drawn]
    return model, drawn, {k: [fcluster(tree, k, "maxclust") for tree in trees] for k in (2, 3, 4)}


@pytest.mark.parametrize("k", [2, 3, 4])
def test_matrix_and_its_clusters_equal_a_naive_twin(fitted, k):
    model, drawn, labels = fitted
    both, together = np.zeros((2, N, N))
    for rows, found in zip(drawn, labels[k], strict=True):
        both[np.ix_(rows, rows)] += 1
        together[np.ix_(rows, rows)] += found == found[:, None]
    assert_allclose(model.consensus_[k], together / both)
    tree = linkage(squareform(1 - together / both), "average")
    assert adjusted_rand_score(model.partitions_[k], fcluster(tree, k, "maxclust")) == 1


@pytest.mark.parametrize("k", [2, 3, 4])
def test_statistics_equal_their_definitions(fitted, k):
    model, drawn, labels = fitted
    M, row = model.consensus_[k], model.stability_.loc[k]
    consensus, whole = model.partitions_[k], model.whole_sample_partitions_[k]
    pairs = squareform(M, checks=False)
    assert row["pac"] == pytest.approx(np.mean((pairs > 0.1) & (pairs <= 0.9)))
    assert row["cdf_area"] == pytest.approx(np.mean([pairs <= j / 100 for j in range(1, 101)]))
    previous = model.stability_["cdf_area"].get(k - 1)
    assert row["delta_area"] == pytest.approx(row["cdf_area"] / (previous or 1) - bool(previous))
    assert row["ari"] == pytest.approx(adjusted_rand_score(consensus, whole))
    assert adjusted_rand_score(whole, fcluster(linkage(X, "complete"), k, "maxclust")) == 1

    for cluster, rates in model.cluster_stability_.loc[k].iterrows():
        R, Q = (set(np.flatnonzero(m)) for m in (whole == cluster, consensus == rates["match"]))
        assert rates["hit_rate"] == pytest.approx(len(R & Q) / len(R))
        assert rates["false_alarm_rate"] == pytest.approx(len(Q - R) / (N - len(R)))
        assert rates["consensus"] == pytest.approx(np.mean([M[p] for p in combinations(Q, 2)]))
        items = [np.mean([M[i, j] for j in Q - {i}]) for i in range(N)]
        assert_allclose(model.item_consensus_[k][rates["match"]], items)
        best = [
            max(
                len(R & C) / len(R & set(rows) | C)
                for C in (set(rows[found == c]) for c in set(found))
            )
            for rows, found in zip(drawn, labels[k], strict=True)
            if R & set(rows)
        ]
        assert rates["jaccard"] == pytest.approx(np.mean(best))


def test_the_lowest_pac_is_selected(fitted):
    summary = fitted[0].summary()
    assert summary["preferred"].idxmax() == summary["pac"].idxmin() == fitted[0].n_clusters_


def test_a_scikit_learn_clusterer_gives_the_same_matrix():
    ours, theirs = (
        ConsensusSubsampler(c, max_clusters=2, n_subsamples=12, require=None, random_state=0).fit(X)
        for c in ("ward", AgglomerativeClustering())
    )
    assert_allclose(ours.consensus_[2], theirs.consensus_[2])


def test_pairs_never_drawn_are_nan_with_a_warning():
    with pytest.warns(UserWarning, match="360 pairs.*Raise n_subsamples"):
        model = ConsensusSubsampler.from_paper(n_subsamples=1, random_state=0).fit(X)
    assert np.isnan(model.consensus_[2]).sum() == 45 * 44 - 36 * 35


def test_tables_carry_the_participants_ids():
    frame = pd.DataFrame(X, index=[f"P{i}" for i in range(N)])
    model = ConsensusSubsampler.from_paper(n_subsamples=50, random_state=0).fit(frame)
    for table in (model.partitions_, model.whole_sample_partitions_, model.item_consensus_[2]):
        assert table.index.equals(frame.index)


def test_matrices_too_large_are_refused():
    with pytest.raises(ValueError, match=r"at most 5,000 rows; got 5,001\. Lower max_clusters"):
        ConsensusSubsampler().fit(np.random.default_rng(0).normal(size=(5001, 2)))
