import numpy as np
import pytest
from matplotlib import pyplot as plt
from numpy.testing import assert_allclose, assert_array_equal

from asdsubtype import NetworkEnrichment, RFProximityCommunities, plotting
from asdsubtype.datasets import make_case_control, make_connectomes


@pytest.fixture(autouse=True)
def draw_and_close():
    yield
    for number in plt.get_fignums():
        plt.figure(number).canvas.draw()
    plt.close("all")


@pytest.fixture(scope="module")
def model():
    X, y, _ = make_case_control(effect=3, random_state=0)
    return RFProximityCommunities(random_state=0).fit(X, y.replace("autism", "$a^$"))


def test_null_holds_every_shuffle(model):
    assert plotting.NullDisplay.from_estimator(model).null_bars_.datavalues.sum() == 199
    with pytest.raises(ValueError, match="pool_splits=True"):
        plotting.NullDisplay.from_estimator(model, measure="accuracy")


def test_proximity_is_sorted_by_subgroup(model):
    display = plotting.ProximityDisplay.from_estimator(model)
    assert_array_equal(model.labels_[display.order_], np.sort(model.labels_))


def test_graph_has_every_participant(model):
    points = plotting.CommunityGraphDisplay.from_estimator(model).points_
    assert [len(p.get_offsets()) for p in points.values()] == [25, 13, 9, 58]


def test_accuracy_and_radar_show_the_tables(model):
    bars = plotting.SubgroupAccuracyDisplay.from_estimator(model).bars_
    assert_allclose(bars.datavalues, model.summary()["accuracy"])
    line = plotting.PercentileRadarDisplay.from_estimator(model).lines_[2]
    assert_allclose(line.get_ydata()[:-1], model.percentiles().loc[2, "median"])


def test_the_enriched_pair_is_starred_and_comes_first():
    y = np.arange(60) % 2
    matrices, networks = make_connectomes(y, effect=1, random_state=0)
    model = NetworkEnrichment(networks, 999, random_state=0).fit(matrices, y)
    assert plotting.EnrichmentDisplay.from_estimator(model).stars_.get_offsets().tolist() == [
        [0, 4]
    ]
    bars = plotting.ConnectivityDisplay.from_estimator(model).errorbars_
    assert bars[1].lines[0].get_ydata()[0] == model.means_.at[(1, "attention", "visual"), "mean"]
