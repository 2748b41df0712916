from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from asdsubtype.profiling import match_controls


def cohort(n, iq, spread, boys, seed):
    rng = np.random.default_rng(seed)
    columns = {
        "iq": rng.normal(iq, spread, n).round(),
        "age": rng.uniform(7, 13, n),
        "sex": np.where(rng.random(n) < boys, "M", "F"),
    }
    return pd.DataFrame(columns, index=[f"{seed}-{i}" for i in range(n)])


CASES, POOL = cohort(114, 100, 17, 0.8, 0), cohort(400, 110, 13, 0.5, 1)


@pytest.mark.parametrize("n_controls", [None, 96])
def test_means_variances_and_shares_come_to_match(n_controls):
    match = match_controls(CASES, POOL, ["iq", "age", "sex"], n_controls=n_controls)
    chosen, numbers = match.controls, ["iq", "age"]
    assert chosen.equals(POOL.loc[chosen.index])
    assert len(chosen) == n_controls if n_controls else len(chosen) > 120
    differences = (chosen[numbers].mean() - CASES[numbers].mean()) / CASES[numbers].std()
    ratios = chosen[numbers].var() / CASES[numbers].var()
    assert (differences.abs() <= 0.1).all()
    assert ratios.between(0.8, 1.25).all()
    assert abs((chosen["sex"] == "M").mean() - (CASES["sex"] == "M").mean()) < 0.05
    assert_allclose(
        match.balance.loc[numbers, ["difference", "variance_ratio"]].T, [differences, ratios]
    )
    assert match.balance.at["iq", "difference_before"] > 0.4


def test_the_search_beats_nearly_all_subsets():
    pool, z = POOL[:14], (POOL["age"][:14] - CASES["age"].mean()) / CASES["age"].std()

    def imbalance(values):
        return np.hypot(np.mean(values) / 0.1, (np.mean(np.square(values)) - 1) / np.log(1.25))

    found = imbalance(z[match_controls(CASES, pool, "age", n_controls=8).controls.index])
    assert np.mean([imbalance(subset) < found for subset in combinations(z, 8)]) < 0.05


def test_row_order_plays_no_part_and_incomplete_rows_are_listed():
    pool = POOL.assign(age=POOL["age"].mask(POOL.index == "1-7"))
    first, second = (match_controls(CASES, p, ["iq", "age"]) for p in (pool, pool[::-1]))
    assert set(first.controls.index) == set(second.controls.index)
    assert first.incomplete.tolist() == ["1-7"]


def test_a_balanced_pool_is_kept_whole():
    assert len(match_controls(CASES, CASES.add_prefix("c", axis=0), ["iq", "sex"]).controls) == 114
    with pytest.raises(ValueError, match="The pool holds 114 of the cases"):
        match_controls(CASES, pd.concat([CASES, POOL]), ["iq", "sex"])


def test_an_impossible_match_is_never_passed_off():
    adults = POOL.assign(age=POOL["age"] + 20)
    with pytest.raises(ValueError, match="still differ on.*'age'"):
        match_controls(CASES, adults, ["iq", "age"])
    with pytest.warns(UserWarning, match="still differ on.*'age'"):
        match_controls(CASES, adults, ["iq", "age"], n_controls=50)
