"""A quick slice of benchmarks/profiling_levels.py. Bounds allow for binomial error."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from asdsubtype.profiling import SubtypeProfiler, multiple_regression

N = 60


def share_significant(test, n_columns):
    batches = np.arange(n_columns).reshape(-1, 10)
    return np.mean([test(b, n_permutations=199, random_state=0)["pvalue"] <= 0.05 for b in batches])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("noise", ["skewed", "unequal spread", "sparse categories"])
def test_comparisons_hold_their_level_beside_many_covariates(rng, noise):
    labels = np.arange(N) // 45
    values = {
        "skewed": np.exp(1.5 * rng.normal(size=(N, 200))),
        "unequal spread": rng.normal(size=(N, 200)) * (1 + 2 * labels[:, None]),
        "sparse categories": rng.choice([*"abcdefghij"], (N, 200)),
    }[noise]
    data = pd.DataFrame(values).assign(site=np.arange(N) % 8, age=labels + rng.normal(size=N))
    test = partial(SubtypeProfiler(data, labels, []).compare, covariates=["site", "age"])
    assert 0 < share_significant(test, 200) <= 0.09


def test_a_category_that_varies_more_at_one_site_holds_its_level(rng):
    chance = np.repeat([0.03, 0.5], [160, 40])
    data = pd.DataFrame(rng.random((200, 200)) < chance[:, None]).assign(site=chance > 0.1)
    profiler = SubtypeProfiler(data, rng.random(200) < chance, [])
    assert share_significant(partial(profiler.compare, covariates="site"), 200) <= 0.09


def test_a_cut_through_one_population_adds_nothing_to_its_scores(rng):
    scores = rng.normal(size=(N, 3)) + rng.normal(size=(N, 1))
    data = pd.DataFrame(np.hstack([scores[:, :1] + rng.normal(size=(N, 200)), scores]))
    profiler = SubtypeProfiler(data, scores.sum(axis=1) > 0, range(200, 203))
    assert share_significant(profiler.compare, 20) > 0.9
    assert 0.01 <= share_significant(profiler.beyond_scores, 200) <= 0.09


def test_regressions_hold_their_level_on_centred_correlated_predictors(rng):
    pvalues = []
    for _ in range(100):
        data = pd.DataFrame(rng.normal(size=(N, 3)) + rng.normal(size=(N, 1)))
        data["y"] = data[0] + rng.normal(size=N) * (0.5 + data[1].abs())
        labels = data[0] + 2 * rng.logistic(size=N) > 0
        linear = multiple_regression(data, "y", [1, 2], covariates=[0])
        logistic = SubtypeProfiler(data, labels, []).membership([1, 2], covariates=[0])
        pvalues.append([linear["pvalue"].iloc[:2], logistic["pvalue"].iloc[:2]])
    assert (np.mean(np.array(pvalues) <= 0.05, axis=(0, 2)) <= 0.09).all()
