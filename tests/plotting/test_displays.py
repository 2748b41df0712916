import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from asdsubtype import (
    ConsensusSubsampler,
    GapStatisticSelector,
    SubtypeTest,
    ValidityIndexVote,
    plotting,
)
from asdsubtype.datasets import make_one_population, make_subtypes
from asdsubtype.plotting._display import COLOURS, GREY
from asdsubtype.profiling import SubtypeProfiler

X, TRUTH = make_subtypes(separation=7, random_state=0)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def gap():
    return GapStatisticSelector(n_subsamples=20, random_state=0).fit(X)


def test_gap_curve_rings_the_selected_k_on_the_given_axes(gap):
    ax = plt.subplots()[1]
    display = plotting.GapCurveDisplay.from_estimator(gap, ax=ax)
    assert display.ax_ is ax
    assert_allclose(display.errorbar_.lines[0].get_ydata().astype(float), gap.curve_["gap"])
    assert display.ring_.get_xydata().tolist() == [[2, gap.curve_.at[2, "gap"]]]


def test_dominance_is_in_percent(gap):
    assert_allclose(
        plotting.DominanceDisplay.from_estimator(gap).bars_.datavalues, 100 * gap.dominance_
    )


def test_dendrogram_colours_only_groups_that_are_reported(gap):
    colours = plotting.DendrogramDisplay.from_estimator(gap).tree_["color_list"]
    assert [colours.count(colour) for colour in (*COLOURS[:2], GREY)] == [71, 41, 1]
    noise = SubtypeTest("ward", random_state=0).fit(make_one_population(random_state=0))
    assert set(plotting.DendrogramDisplay.from_estimator(noise).tree_["color_list"]) == {GREY}


def test_a_deep_tree_is_truncated():
    chain = SubtypeTest("single", require=None).fit(np.arange(3000.0)[:, None] ** 1.1)
    assert len(plotting.DendrogramDisplay.from_estimator(chain).tree_["leaves"]) == 200


def test_consensus_is_sorted_into_blocks():
    model = ConsensusSubsampler(n_subsamples=50, random_state=0).fit(X)
    display = plotting.ConsensusDisplay.from_estimator(model, k=2)
    assert_array_equal(TRUTH[display.order_], np.sort(TRUTH))
    assert display.image_.get_array()[:72, :72].mean() > 0.99
    with pytest.raises(ValueError, match="k must be one of 2, 3"):
        plotting.ConsensusDisplay.from_estimator(model, k=9)


def test_separation_puts_each_group_at_its_centre():
    pipeline = make_pipeline(StandardScaler(), SubtypeTest(random_state=0)).fit(X)
    display = plotting.SeparationDisplay.from_estimator(pipeline)
    for group, bars in enumerate(display.bars_):
        centre = np.average([bar.get_center()[0] for bar in bars], weights=bars.datavalues)
        assert centre == pytest.approx(display.pair.index(group), abs=0.05)
    assert (
        sum(bars.datavalues.sum() for bars in display.bars_)
        == 114 - pipeline[-1].evidence_.n_outliers
    )


@pytest.fixture(scope="module")
def vote():
    return ValidityIndexVote("kmeans", n_subsamples=0, random_state=0).fit(X)


def test_votes_stack_up_to_their_counts(vote):
    bars = plotting.VotesDisplay.from_estimator(vote).bars_
    tops = pd.Series(
        [bar.get_y() + 1 for bar in bars], [round(bar.get_center()[0]) for bar in bars]
    )
    assert tops.groupby(level=0).max().to_dict() == vote.votes_[vote.votes_ > 0].to_dict()


def test_index_curves_peak_where_each_index_votes(vote):
    lines = plotting.IndexCurvesDisplay.from_estimator(vote).lines_
    assert {"CH", "DB"} <= set(lines)
    for name, line in lines.items():
        assert [vote.choices_[name], 1] in line.get_xydata().tolist()
        assert line.get_ydata().min() == 0


def test_ribbons_carry_everyone_from_each_k_to_the_next(vote):
    ribbons = plotting.MembershipFlowDisplay.from_estimator(vote).ribbons_
    for k, step in ribbons.groupby("k"):
        shared = pd.crosstab(vote.partitions_[k], vote.partitions_[k + 1]).to_numpy()
        assert sorted(step.groupby(["source", "target"])["size"].sum()) == sorted(
            shared[shared > 0]
        )


@pytest.mark.parametrize("kind", ["line", "radar"])
def test_profiles_pass_through_the_means_and_names_stay_text(kind):
    data = pd.DataFrame(X, columns=["$a^$", *"bcd"])
    profiles = SubtypeProfiler(data, np.where(TRUTH, "$x^$", "y"), data.columns).profiles()
    display = plotting.ProfileDisplay.from_profiles(profiles, kind=kind)
    display.figure_.canvas.draw()
    assert_allclose(display.lines_["y"].get_ydata()[:4], X[TRUTH == 0].mean(axis=0))
    with pytest.raises(ValueError, match="projection='polar'"):
        plotting.ProfileDisplay.from_profiles(profiles, kind="radar", ax=plt.subplots()[1])


def test_plots_never_fit_and_say_what_they_need():
    with pytest.raises(NotFittedError):
        plotting.GapCurveDisplay.from_estimator(GapStatisticSelector())
    with pytest.raises(ValueError, match='Fit it with clusterer="ward"'):
        plotting.DendrogramDisplay.from_estimator(SubtypeTest(require=None).fit(X))
