import numpy as np
import pytest
from matplotlib import pyplot as plt
from numpy.testing import assert_array_equal

from asdsubtype import ConjunctiveClauseEA, plotting
from asdsubtype.datasets import make_interaction


@pytest.fixture(params=[2, 3])
def fitted(request):
    X, y, planted = make_interaction(n_features=6, order=request.param, random_state=0)
    X[planted[0]] = np.array([*"abcdefgh"])[(4 * X[planted[0]] + 4).astype(int)]
    yield ConjunctiveClauseEA(max_evaluations=50_000, random_state=0).fit(X, y), X, y
    plt.close("all")


def test_the_box_holds_just_the_matching_participants(fitted):
    model, X, y = fitted
    display = plotting.ClauseBoxDisplay.from_estimator(model, X, y)
    cases = display.ax_.lines[1]
    points = np.transpose(cases.get_data_3d() if display.ax_.name == "3d" else cases.get_data())
    inside = ((display.limits_[:, 0] <= points) & (points <= display.limits_[:, 1])).all(axis=1)
    assert_array_equal(inside, display.clause.matches(X[y == 1]))
    with pytest.raises(ValueError, match="two or three terms"):
        plotting.ClauseBoxDisplay.from_estimator(
            model, X, y, clause=model.clauses_["order"].idxmin()
        )


def test_points_and_bars_count_the_clauses(fitted):
    model, clauses = fitted[0], fitted[0].clauses_
    points = plotting.PpvCoverageDisplay.from_estimator(model).points_[2].get_offsets()
    assert_array_equal(points, clauses.query("order == 2")[["coverage", "ppv"]])
    bars = plotting.FeatureFrequencyDisplay.from_estimator(model).bars_
    total = sum(bar.get_width() for group in bars.values() for bar in group)
    assert total == clauses.query("selected")["order"].sum()
