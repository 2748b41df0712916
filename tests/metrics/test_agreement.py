from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from sklearn.metrics import adjusted_rand_score

from asdsubtype.metrics import adjusted_rand, recovery_rates


def labels_of(table):
    rows, columns = np.indices(np.shape(table))
    return np.repeat(rows, np.ravel(table)), np.repeat(columns, np.ravel(table))


@given(st.lists(st.tuples(st.integers(-1, 3), st.sampled_from("abc")), min_size=1, max_size=30))
def test_index_equals_scikit_learn(pairs):
    first, second = map(list, zip(*pairs, strict=True))
    assert adjusted_rand(first, second).value == pytest.approx(adjusted_rand_score(first, second))


def test_variances_equal_reference_values():
    index = adjusted_rand(*labels_of([[38, 4], [6, 66]]))
    assert (index.value, index.null_variance, index.variance) == pytest.approx(
        (0.676206872150, 2.42377658629e-4, 7.67714874312e-3), rel=1e-10
    )


def test_null_variance_equals_that_over_all_permutations():
    first, second = [0, 0, 0, 1, 1, 2, 2], [0, 0, 0, 0, 1, 1, 1]
    values = [adjusted_rand_score(first, shuffled) for shuffled in set(permutations(second))]
    assert adjusted_rand(first, second).null_variance == pytest.approx(np.var(values))


def test_interval_covers_the_population_value():
    shares = np.array([[0.3, 0.07], [0.1, 0.53]])
    truth = adjusted_rand_score(*labels_of((shares * 1e5).round().astype(int)))
    tables = np.random.default_rng(0).multinomial(200, shares.ravel(), 600).reshape(-1, 2, 2)
    intervals = [adjusted_rand(*labels_of(table)) for table in tables]
    assert 0.92 <= np.mean([index.low <= truth <= index.high for index in intervals]) <= 0.98


def test_perfect_agreement_claims_no_interval():
    index = adjusted_rand([0, 0, 1, 1, 2], [*"bbaac"])
    assert index.value == 1
    assert np.isnan([index.low, index.high]).all()


def test_groups_are_matched_for_the_greatest_total_overlap():
    rates = recovery_rates(*labels_of([[5, 4], [4, 0], [1, 0]]))
    assert rates["match"].tolist()[:2] == [1, 0]
    assert pd.isna(rates.at[2, "match"])
    assert rates["hit_rate"].tolist() == pytest.approx([4 / 9, 1, 0])
    assert rates["false_alarm_rate"].tolist() == pytest.approx([0, 6 / 10, 0])


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ([0, 1], "2 values for 3 rows"),
        (["a", np.nan, "b"], "missing in 1 of 3 rows"),
        (pd.Series([0, 1, 1], index=[2, 1, 0]), "another index"),
    ],
)
def test_partitions_that_do_not_pair_up_are_refused(second, message):
    with pytest.raises(ValueError, match=message):
        adjusted_rand(pd.Series([0, 0, 1]), second)
