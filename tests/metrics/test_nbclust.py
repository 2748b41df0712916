import numpy as np
import pytest
from numpy.testing import assert_allclose

from asdsubtype import ValidityIndexVote, metrics
from asdsubtype.cluster import as_clusterer
from asdsubtype.metrics.validity import References, Stack, choose_indices

CASES = [
    (name, method)
    for name in ("iris", "usarrests", "cohort_one", "cohort_two")
    for method in ("complete", "ward.D2", "average")
]


@pytest.mark.parametrize(("name", "method"), CASES)
def test_every_index_and_vote_equals_r_on_its_own_labels(r_reference, name, method):
    data = r_reference["datasets"][name]
    X, expected = np.array(data["X"], float), data["linkage"][method]
    labels = np.array([[1] * len(X), *expected["labels"].values()]) - 1
    clusterer = as_clusterer(method.removesuffix(".D2"), len(X))
    stack = Stack(X[None], labels[None], [], slice(1, 8), References(clusterer, 0, None))
    indices = choose_indices(None, "nbclust")
    for (index, values), best_k in zip(
        expected["nbclust"]["index"].items(), expected["nbclust"]["best_k"], strict=True
    ):
        ballot = indices[index].ballot(stack)
        assert_allclose(ballot.values[0], values, rtol=1e-6, err_msg=index)
        assert ballot.choices[0] + 2 == max(best_k, 1), index


@pytest.mark.parametrize(("name", "method"), [c for c in CASES if c != ("iris", "complete")])
def test_from_paper_equals_r_wherever_ties_play_no_part(r_reference, name, method):
    data = r_reference["datasets"][name]
    expected = data["linkage"][method]["nbclust"]
    vote = ValidityIndexVote.from_paper(clusterer=method.removesuffix(".D2"), n_subsamples=0)
    vote.fit(data["X"])
    assert vote.scores_.columns.tolist() == list(expected["index"])
    assert_allclose(vote.scores_.T, list(expected["index"].values()), rtol=1e-6)
    assert vote.n_clusters_ == expected["majority_k"]
    assert vote.votes_.tolist() == [expected["best_k"].count(k) for k in range(2, 9)]


def test_plain_functions_give_the_same_numbers(r_reference):
    data = r_reference["datasets"]["iris"]
    X, expected = data["X"], data["linkage"]["complete"]
    four, five, six, eight = (expected["labels"][k] for k in "4568")
    found = {
        "KL": metrics.krzanowski_lai(X, five, coarser=four, finer=six, variant="nbclust"),
        "Duda": metrics.duda(X, five, finer=six, variant="nbclust"),
        "Gap": metrics.gap(X, five, clusterer="complete", variant="nbclust"),
        "SDindex": metrics.sd_index(X, five, finest=eight, variant="nbclust"),
        "Tau": metrics.tau(X, five, variant="nbclust"),
    }
    assert found == pytest.approx({name: expected["nbclust"]["index"][name][3] for name in found})
