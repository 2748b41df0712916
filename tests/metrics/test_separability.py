import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

from asdsubtype.metrics._svm import held_out_scores, pairwise_auroc, stratified_folds


@pytest.mark.parametrize("width", [4, 90])
def test_scores_and_auroc_are_scikit_learns(width):
    rng, labels = np.random.default_rng(0), np.repeat([0, 1, 2], [40, 25, 15])
    X = rng.normal(size=(80, width)) + 1.5 * np.eye(3, width)[labels]
    (folds,) = stratified_folds(labels[None], rng)
    assert np.bincount(folds[labels == 2]).tolist() == [3] * 5
    (scores,) = held_out_scores(X, labels[None], folds[None])
    for fold in range(5):
        svm = LinearSVC(tol=1e-10, max_iter=100_000).fit(X[folds != fold], labels[folds != fold])
        assert_allclose(scores[folds == fold], svm.decision_function(X[folds == fold]), atol=1e-4)
    pairs = [(i, np.isin(labels, [i, j])) for i in range(3) for j in range(3) if i != j]
    expected = np.mean([roc_auc_score(labels[rows] == i, scores[rows, i]) for i, rows in pairs])
    assert pairwise_auroc(scores[None], labels[None])[0] == pytest.approx(expected)
