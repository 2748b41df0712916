import numpy as np
import pytest
from matplotlib import pyplot as plt
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline

from asdsubtype import NormativeDeviation, SpectralSubtypes, plotting
from asdsubtype.datasets import make_cortical_maps

X, GROUP, _ = make_cortical_maps(side=6, site_effect=2, n_subtypes=2, effect=2, random_state=0)


@pytest.fixture
def pipeline():
    norm = NormativeDeviation(["age", "sex"], site="site", reference="control")
    yield make_pipeline(norm, SpectralSubtypes(n_clusters=3, random_state=0)).fit(X, GROUP)
    plt.close("all")


def test_a_step_is_found_inside_an_inner_pipeline(pipeline):
    nested = make_pipeline(pipeline[:1], pipeline[1])
    first, second = (
        plotting.CentileDisplay.from_estimator(p, X, "vertex_3") for p in (pipeline, nested)
    )
    assert first.curves.equals(second.curves)


def test_a_point_is_above_a_curve_just_when_its_z_is(pipeline):
    display = plotting.CentileDisplay.from_estimator(pipeline, X, "vertex_3", y=GROUP)
    ages, values = display.points.to_numpy().T
    above = values > np.interp(ages, *display.lines_[0.95].get_data())
    assert_array_equal(above, pipeline[0].transform(X)["vertex_3"] > 1.645)
    assert display.ax_.get_title() == "As if sex M, site average"


def test_quantiles_and_calibration_show_a_site_that_is_too_wide(pipeline):
    z = np.random.default_rng(0).normal(size=(400, 50)) * np.repeat([1, 2], 200)[:, None]
    lines = plotting.QQDisplay.from_deviations(z, sites=["a"] * 200 + ["b"] * 200).lines_
    assert_allclose([np.polyfit(*lines[site].get_data(), 1)[0] for site in "ab"], [1, 2], rtol=0.05)

    shifted = X.assign(**X.iloc[:, 3:].add(X["site"] == "S2", axis=0))[GROUP == "control"]
    means = plotting.SiteCalibrationDisplay.from_estimator(pipeline, shifted).points_["z_mean"]
    assert (means.get_ydata() > 2).tolist() == [False, True, False, False, False, False]


def test_subtype_means_are_averaged_within_parcels(pipeline):
    display = plotting.SubtypeDeviationDisplay.from_estimator(pipeline, parcels=[*"ab"] * 18)
    assert_allclose(
        display.image_.get_array()[:, 1], pipeline[-1].centers_.iloc[:, 1::2].mean(axis=1)
    )
