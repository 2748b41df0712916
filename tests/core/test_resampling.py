import _thread
import io
import sys
import time

import joblib
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chisquare
from sklearn.callback import FitCallback
from statsmodels.stats.multitest import multipletests

from asdsubtype import GapStatisticSelector
from asdsubtype._core import (
    Resampler,
    Shuffler,
    Subsampler,
    adjust_pvalues,
    monte_carlo_pvalue,
    permutations,
)
from asdsubtype._core.resampling import _progress


def draws(resampler, stream="test"):
    def uniforms(*, size, rng):
        return rng.random(size)

    return np.concatenate(list(resampler.map(stream, uniforms, n_resamples=103, block_size=10)))


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_draws_do_not_depend_on_the_workers(backend):
    with joblib.parallel_config(backend):
        assert_array_equal(draws(Resampler(5, n_jobs=2)), draws(Resampler(5)))


def test_blocks_streams_and_seeds_never_repeat_a_draw():
    everything = [draws(Resampler(5)), draws(Resampler(6)), draws(Resampler(5), "other")]
    assert np.unique(everything).size == 3 * 103


@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState])
def test_generators_give_a_repeatable_seed(make):
    first, again, other = (Resampler.from_random_state(make(s)).seed for s in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_abandons_the_remaining_blocks(n_jobs):
    started = []

    def block(*, size, rng):
        started.append(size)
        if len(started) == 3:
            _thread.interrupt_main()
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        list(Resampler(0, n_jobs).map("test", block, n_resamples=2000, block_size=1))
    assert len(started) < 1000


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_in_a_terminal_but_not_in_a_log(monkeypatch, is_terminal):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(_progress, "SECONDS_BEFORE_BAR", 0)
    draws(Resampler(0))
    assert ("/103" in stream.getvalue()) == is_terminal


class Recorder(FitCallback):
    def __init__(self):
        self.ended = []

    def setup(self, estimator, context): ...

    def teardown(self, estimator, context): ...

    def on_fit_task_begin(self, estimator, context): ...

    def on_fit_task_end(self, estimator, context):
        self.ended.append(context.task_name)


def test_scikit_learn_callbacks_hear_of_each_loop():
    recorder, X = Recorder(), np.random.default_rng(0).normal(size=(30, 2))
    GapStatisticSelector(n_subsamples=5, require=None).set_callbacks(recorder).fit(X)
    assert recorder.ended == ["block", "gap references", "block", "subsamples", "fit"]


@given(st.integers(-3, 3), st.lists(st.integers(-3, 3), max_size=20))
def test_pvalue_counts_the_data_and_ties(observed, null):
    expected = (1 + sum(value >= observed for value in null)) / (1 + len(null))
    assert monte_carlo_pvalue(observed, null) == expected


def test_rounding_and_failed_draws_never_favour_the_data():
    assert monte_carlo_pvalue(0.1 + 0.2, [0.3, np.nan, 0]) == 3 / 4
    assert np.isnan(monte_carlo_pvalue(np.nan, [1, 2]))


@pytest.mark.parametrize("correction", ["holm", "bonferroni", "fdr"])
@given(pvalues=st.lists(st.floats(0, 1), min_size=1, max_size=6))
@settings(max_examples=15)
def test_adjustments_equal_statsmodels_and_skip_nan(correction, pvalues):
    expected = multipletests(pvalues, method=correction.replace("fdr", "fdr_bh"))[1]
    assert_allclose(adjust_pvalues([np.nan, *pvalues], correction), [np.nan, *expected])


def test_every_permutation_is_equally_likely():
    counts = np.unique(
        permutations(4, 24_000, np.random.default_rng(0)), axis=0, return_counts=True
    )[1]
    assert counts.size == 24
    assert chisquare(counts).pvalue > 0.01


@pytest.mark.parametrize("size", [2, 12], ids=["families", "sites"])
def test_shuffles_move_families_whole_and_stay_within_sites(size):
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.repeat(np.arange(8), [size, size + 1] * 4))
    orders = Shuffler(np.arange(groups.size) % 2, groups).draw(20, rng)
    assert (np.sort(orders) == np.arange(groups.size)).all()
    assert all(len(set(zip(groups, groups[order], strict=True))) == 8 for order in orders)
    assert (groups[orders] == groups).all() == (size == 12)


def test_subsamples_have_the_stated_size_and_favour_no_row():
    rng = np.random.default_rng(0)
    (subsets,) = Subsampler(rng.normal(size=(114, 2)), 0.8).draw(2000, rng)
    assert subsets.shape == (2000, 91)
    assert (np.diff(subsets.astype(int)) > 0).all()
    assert_allclose(np.bincount(subsets.ravel()) / 2000, 91 / 114, atol=0.04)


def test_subsamples_keep_families_whole():
    rng = np.random.default_rng(1)
    families = rng.permutation(np.repeat(np.arange(10), np.arange(10) % 3 + 1))
    subsampler = Subsampler(rng.normal(size=(families.size, 2)), 0.5, families)
    for stack in subsampler.draw(50, rng):
        for subset in stack:
            drawn, counts = np.unique(families[subsampler.order[subset]], return_counts=True)
            assert drawn.size == 5
            assert_array_equal(counts, drawn % 3 + 1)
