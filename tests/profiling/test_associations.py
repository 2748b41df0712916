import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from asdsubtype.profiling import SubtypeProfiler


def cohort(seed=0, n=150):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(n, 4)), [f"P{i}" for i in range(n)], [*"iabc"])
    return data.assign(subtype=np.arange(n) % 3, sex=rng.choice(["F", "M"], n))


def test_associations_are_scipys_in_one_family():
    data = cohort().assign(a=lambda d: (d["a"] + d["i"]).round().mask(d["b"] > 1))
    indices = data[["i", "c"]].assign(c=data["c"].mask(data["b"] < -1))[::-1]
    table = SubtypeProfiler(data, "subtype", []).associations(indices, ["a", "b"])
    assert len(table) == 2 * 2 * 4
    for (index, measure, group), row in table.iterrows():
        pairs = pd.concat([indices[index], data[measure]], axis=1).loc[data.index]
        pairs = pairs[(group == "all") | (data["subtype"] == group)].dropna()
        assert_allclose(row[["rho", "pvalue", "n"]], [*stats.spearmanr(pairs), len(pairs)])
        assert row["low"] < row["rho"] < row["high"]
    assert_allclose(table["pvalue_adjusted"], stats.false_discovery_control(table["pvalue"]))


def test_a_covariate_explains_away_an_association():
    data = cohort()
    data[["i", "a"]] += 3 * (data[["sex"]] == "M").to_numpy()
    profiler = SubtypeProfiler(data, "subtype", [])
    assert profiler.associations("i", "a")["rho"].min() > 0.5
    assert profiler.associations("i", "a", covariates="sex")["pvalue_adjusted"].min() > 0.05
    with pytest.raises(ValueError, match="The indices lack 150 participants"):
        profiler.associations(pd.Series(data["i"].to_numpy()), "a")


def test_stronger_within_finds_opposed_slopes_and_holds_its_level():
    data = cohort().assign(a=lambda d: d["a"] + (d["subtype"] - 1) * d["i"])
    row = SubtypeProfiler(data, "subtype", []).stronger_within("i", "a", random_state=0).iloc[0]
    assert row["rho_within"] > 0.5 > 0.2 > abs(row["rho_overall"])
    assert max(row["pvalue"], row["pvalue_heterogeneity"]) < 0.001

    noise = np.random.default_rng(1).normal(size=(150, 200)) + 0.4 * data[["i"]].to_numpy()
    data = data.join(pd.DataFrame(noise, data.index).add_prefix("n"))
    profiler = SubtypeProfiler(data, "subtype", [])
    table = profiler.stronger_within("i", data.columns[6:], n_permutations=3999, random_state=0)
    assert (table[["pvalue", "pvalue_heterogeneity"]] <= 0.05).mean().max() < 0.085


def test_separability_finds_a_difference_and_holds_its_level():
    def separability(data, features=(), **options):
        profiler = SubtypeProfiler(data, "subtype", features)
        return profiler.separability(
            ["a", "b", "sex"], n_permutations=39, random_state=0, **options
        )

    data = cohort().assign(a=lambda d: d["a"] + d["subtype"], b=lambda d: d["b"].mask(d["c"] > 1))
    complete, imputed = separability(data), separability(data, impute=True)
    assert complete["n_left_out"] == imputed["n_imputed"] == data["b"].isna().sum() > 0
    for result in (complete, imputed):
        assert result["pvalue"] == 1 / 40
        assert result["auroc"] > 0.65 > 0.53 > result["chance_auroc"]
    assert np.mean([separability(cohort(seed, 45))["pvalue"] <= 0.05 for seed in range(80)]) < 0.11
    with pytest.raises(ValueError, match="'a' cannot predict membership"):
        separability(data, ["a"])
