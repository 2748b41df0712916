import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from asdsubtype import atypicality_index, atypicality_probability, threshold_deviations


def naive_index(values):
    descending = sorted(values[~np.isnan(values)], reverse=True)
    top = descending[: max(round(len(descending) / 100), 1)]
    return np.mean(top[-max(9 * len(top) // 10, 1) :]) if top else np.nan


@given(width=st.sampled_from([1, 2, 68, 149, 151, 1000, 3001]), seed=st.integers(0, 99))
def test_index_is_the_trimmed_mean_of_the_top(width, seed):
    rng = np.random.default_rng(seed)
    z = np.where(rng.random((4, width)) < 0.2, np.nan, rng.normal(size=(4, width)))
    for tail, sizes in {"both": abs(z), "positive": z, "negative": -z}.items():
        assert_allclose(atypicality_index(z, tail=tail), [naive_index(row) for row in sizes])


def test_parcels_are_matched_by_name_or_order():
    z = pd.DataFrame([[1, -2, 3, 9]], ["P1"], [*"abcd"])
    by_name = atypicality_index(z, {"d": None, "c": "back", "b": "front", "a": "front"})
    assert by_name.loc["P1"].to_dict() == {"back": 3, "front": 2}
    pd.testing.assert_frame_equal(by_name, atypicality_index(z, ["front", "front", "back", None]))
    with pytest.raises(ValueError, match="parcels lacks 'b'"):
        atypicality_index(z, {"a": 1})
    with pytest.raises(ValueError, match="parcels has 2 values for 4"):
        atypicality_index(z, [1, 2])


def test_probability_recovers_an_extreme_value_distribution():
    truth = stats.genextreme(-0.1, 2.5, 0.3)
    reference, shares = truth.rvs(2000, random_state=0), np.array([0.1, 0.5, 0.9, 0.99])
    table = atypicality_probability(truth.ppf(shares), reference)
    assert_allclose(table["probability"], shares, atol=0.02)
    assert_allclose(table["pvalue"], 1 - shares, atol=0.02)


def test_threshold_is_benjamini_hochberg_within_each_map():
    rng = np.random.default_rng(0)
    z = rng.normal(size=(20, 300)) * rng.uniform(1, 2, (20, 1))
    expected = np.where(
        stats.false_discovery_control(2 * stats.norm.sf(abs(z)), axis=1) <= 0.05, z, 0
    )
    assert 0 < expected.any(axis=1).sum() < 20
    wall = np.full((20, 50), np.nan)
    assert_array_equal(threshold_deviations(np.c_[z, wall]), np.c_[expected, wall])
