import numpy as np
import pytest
from matplotlib import pyplot as plt
from numpy.testing import assert_allclose, assert_array_equal

from asdsubtype import HierarchicalTrialModel, compare_splits, plotting
from asdsubtype.datasets import make_transitive_inference

TRIALS = make_transitive_inference(random_state=0)


@pytest.fixture(scope="module")
def comparison():
    model = HierarchicalTrialModel("t", diagnoses=["ASD", "CD"], family="lognormal", random_state=0)
    yield compare_splits(model, TRIALS, "rt")
    plt.close("all")


def test_estimates_stand_over_the_right_diagnoses(comparison):
    model = comparison.models["ASD"]
    means = plotting.PopulationDisplay.from_estimator(model, "t").means_.get_ydata()
    assert_allclose(means, model.posterior_["population_mean"][..., 1].mean(axis=(0, 1)))
    display = plotting.ParticipantDisplay.from_estimator(model)
    ids = display.intervals.index
    assert_allclose(
        display.means_.get_ydata(), model.coefficients(shrunk=True).loc[ids, "Intercept"]
    )
    assert_array_equal(
        display.grid_.collections[0].get_array()[1:],
        TRIALS.groupby("id")[["ASD", "CD"]].first().loc[ids].T,
    )


@pytest.mark.parametrize("by", ["t", "distance", "answer"])
def test_curves_follow_the_data(comparison, by):
    display = plotting.TrialCurveDisplay.from_estimator(
        comparison.models["ASD"], TRIALS, "rt", by, n_bins=6
    )
    own = TRIALS.query("ASD == 1")
    observed = np.exp(np.log(own["rt"]).groupby(own["t"] // 14 if by == "t" else own[by]).mean())
    assert_allclose(display.points_["ASD = 1"].get_ydata(), observed)
    assert_allclose(display.lines_["ASD = 1"].get_ydata(), observed, rtol=0.15)


def test_weights(comparison):
    bars = plotting.ModelWeightsDisplay.from_comparison(comparison).bars_
    assert_allclose([bar.get_width() for bar in bars], comparison.table["weight"])
