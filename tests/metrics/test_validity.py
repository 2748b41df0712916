import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, strategies as st
from scipy.cluster.hierarchy import cut_tree, linkage
from sklearn.metrics import silhouette_score

from asdsubtype import GapStatisticSelector, metrics
from asdsubtype.datasets import make_subtypes
from asdsubtype.metrics.validity import _stack

from .naive_indices import all_but_gap

X, TRUTH = make_subtypes(n_samples=60, random_state=0)


@given(
    n=st.integers(18, 50),
    p=st.integers(1, 4),
    k=st.integers(2, 5),
    tied=st.booleans(),
    seed=st.integers(0, 999),
)
def test_every_function_equals_its_naive_twin(n, p, k, tied, seed):
    rng = np.random.default_rng(seed)
    Y = rng.normal(50, 9, (n, p))
    Y = Y.round() if tied else Y
    labels = cut_tree(linkage(Y, "ward"), k)[:, 0]
    labels[0] = k if seed % 2 and np.sum(labels == labels[0]) > 1 else labels[0]  # a singleton
    coarser = np.minimum(labels, labels.max() - 1)
    largest = labels == np.bincount(labels).argmax()
    finer = np.where(largest & (Y[:, 0] > Y[largest, 0].mean()), labels.max() + 1, labels)
    neighbours = {"coarser": coarser, "finer": finer, "finest": finer}
    with np.errstate(all="ignore"):
        twins = all_but_gap(Y, coarser, labels, finer)
    assume(np.isfinite(list(twins.values())).all())
    for name, expected in twins.items():
        function = getattr(metrics, metrics.VALIDITY_INDICES[name].formula.__name__)
        needed = {
            key: neighbours[key]
            for key in inspect.signature(function).parameters & neighbours.keys()
        }
        assert function(Y, labels, **needed) == pytest.approx(expected, rel=1e-6, abs=1e-9), name


def test_gap_equals_the_selectors_within_monte_carlo_error():
    selector = GapStatisticSelector(power=2, n_references=2000, n_subsamples=0, random_state=0)
    expected = selector.fit(X).curve_.loc[3]
    found = metrics.gap(X, selector.partitions_[3], random_state=1)
    assert found == pytest.approx(expected["gap"], abs=0.4 * expected["se"])


def test_any_labels_many_clusters_and_a_large_offset():
    names = np.array([f"c{i % 23}" for i in range(60)])
    assert metrics.silhouette(X + 1e7, names) == pytest.approx(silhouette_score(X, names), abs=1e-7)


def test_functions_are_plain():
    assert pickle.loads(pickle.dumps(metrics.dunn)) is metrics.dunn
    assert 'NbClust calls it "Dunn". Higher is better.' in metrics.dunn.__doc__
    with pytest.raises(TypeError, match="finer"):
        metrics.hartigan(X, TRUTH)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (X[:, 0] + X[:, 2], "column 'e' follows from 'a', 'c'"),
        (X[:, 1], "column 'e' follows from 'b'"),
        (TRUTH, "does not vary within them"),
    ],
)
def test_a_singular_scatter_matrix_is_traced_to_its_cause(column, message):
    table = pd.DataFrame(X, columns=[*"abcd"]).assign(e=column)
    with pytest.raises(ValueError, match=f"Scott cannot be computed.*{message}"):
        metrics.scott(table, TRUTH)
    assert metrics.ratkowsky(table, TRUTH) > 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.friedman(X[:4], [0, 0, 1, 1]), "more rows than columns.*4 x 4"),
        (lambda: metrics.silhouette(X, np.zeros(60)), "needs at least two clusters"),
        (lambda: metrics.duda(X, TRUTH, finer=np.arange(60) % 3), "nested partitions"),
        (lambda: metrics.frey(X, TRUTH, finer=TRUTH), "finer must have 3"),
        (lambda: metrics.gamma(X, TRUTH), "limited to 50 rows"),
    ],
)
def test_what_cannot_be_computed_says_why(call, message, monkeypatch):
    monkeypatch.setattr(_stack, "MAX_ROWS_TO_SORT", 50)
    with pytest.raises(ValueError, match=message):
        call()
