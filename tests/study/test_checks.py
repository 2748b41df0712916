"""What a study does before and after its fit."""

import numpy as np
import pandas as pd
import pytest

from asdsubtype import SubtypeTest, find_subtypes, power, power_curve
from asdsubtype._core import Resampler
from asdsubtype.datasets import make_one_population, make_subtypes
from asdsubtype.study import Robustness

SCORES = list("abcd")


def cohort(seed=0, separation=7, pattern="level", n=150):
    if separation:
        X, truth = make_subtypes(pattern, n_samples=n, separation=separation, random_state=seed)
    else:
        X, truth = make_one_population(n_samples=n, random_state=seed), np.zeros(n, int)
    sites = np.random.default_rng(seed).choice(list("XYZ"), n)
    return pd.DataFrame(X, [f"P{i}" for i in range(n)], SCORES).assign(truth=truth, site=sites)


def analyse(table, **options):
    return find_subtypes(table, SCORES, random_state=0, **options)


def test_imputing_instruments_that_a_site_lacks_makes_no_subtypes():
    n_false = 0
    for seed in range(12):
        table = cohort(seed, separation=0)
        table.loc[table["site"] != "X", ["c", "d"]] = np.nan
        study = analyse(table, impute=True)
        assert len(study.labels) == len(table)
        n_false += study.labels.nunique() > 1
    assert n_false <= 1


def test_chance_gaps_among_few_values_are_not_copied():
    def thinned(seed, n_kept):
        table = cohort(seed, separation=0, n=60)
        table.iloc[n_kept:, 0] = np.nan
        return analyse(table, impute=True)

    assert sum(thinned(seed, 15).labels.nunique() > 1 for seed in range(12)) <= 1
    with pytest.raises(ValueError, match="'a' has only 14 values in 60 rows"):
        thinned(0, 14)


def test_a_curve_that_regression_leaves_is_headlined():
    table = cohort(separation=0, n=300)
    table["age"] = np.tile([8, 14, 20], 100) + np.random.default_rng(0).normal(0, 0.5, 300)
    table[SCORES] += 1.5 * table[["age"]].clip(upper=14).to_numpy()
    assert "explained by age, in bands" in analyse(table, regress_out="age").headline


def test_imputing_keeps_real_subtypes():
    table = cohort()
    table.iloc[::10, 0] = np.nan
    study = analyse(table, impute=True)
    assert abs(study.labels.corr(table["truth"])) > 0.9
    assert "pattern of missing scores" in study.nuisance.index


def test_subtypes_that_are_sites_are_headlined_and_can_be_regressed_out():
    table = cohort().eval("site = truth")
    study = analyse(table, site="site")
    assert study.report().headline.startswith("The groups are explained by site")
    assert analyse(table, site="site", regress_out="site").labels.nunique() == 1


def test_real_subtypes_survive_every_check():
    study = analyse(cohort(), site="site")
    assert study.explained_by == []
    assert study.without_sites.select_dtypes(float).iloc[:, -1].min() > 0.9
    assert study.robustness.methods.max() > 0.9


def test_stability_of_noise_lies_in_the_null_band():
    study = analyse(cohort(1, 0), subtyper=SubtypeTest(max_clusters=2))  # the band depends on k
    observed, low, _, high = study.robustness.agreement.loc["subsamples"]
    assert 0.5 < low < observed < high


def test_severity_tells_a_gradient_from_shapes():
    assert analyse(cohort()).robustness.severity > 0.95
    corners = cohort(separation=0, n=160)
    corners[SCORES] += 12 * np.tile(np.eye(4), (40, 1))
    assert analyse(corners).robustness.severity < 0.9


def test_controls_get_the_same_analysis():
    table = pd.concat({"asd": cohort(), "td": cohort(1, 0)}, names=["dx", "id"]).reset_index("dx")
    study = analyse(table.set_axis(range(300)), group="dx", case="asd")
    assert (study.subtyper.n_clusters_, study.controls.n_clusters_) == (2, 1)


def test_replication_needs_the_same_groups_and_matches_columns_by_name():
    study, second = analyse(cohort()), cohort(1).rename(columns={"a": "first"}).iloc[:, ::-1]
    with pytest.raises(ValueError, match="lacks 'a'"):
        study.replicate(second)
    replication = study.replicate(second, rename={"first": "a"})
    assert replication.replicated
    assert abs(replication.labels.corr(second["truth"])) > 0.95
    assert not study.replicate(cohort(2, 0)).replicated
    assert "Replication: not assessed" not in study.report(replication).html()


def test_noise_does_not_replicate():
    assert not analyse(cohort(3, 0)).replicate(cohort(4, 0)).replicated


def test_power_grows_with_separation_and_size():
    curve = power_curve(114, 4, [0, 7], n_runs=20)
    assert curve.tolist() == pytest.approx([0, 1], abs=0.1)
    assert power(500, 4, n_runs=20) < power(30, 4, n_runs=20)


def test_a_negative_report_has_nine_parts_and_says_what_was_not_assessed(tmp_path):
    report = analyse(cohort(1, 0)).report()
    assert (report.headline, len(report.sections)) == ("No evidence of subtypes.", 9)
    report.to_tables(tmp_path)
    checklist = pd.read_csv(tmp_path / "checklist.csv", index_col=0)["state"]
    assert checklist[["Power", "External validation"]].tolist() == ["assessed", "not assessed"]


def test_labels_that_k_means_does_not_find_are_stable_only_by_chance():
    X, ids = np.random.default_rng(0).normal(size=(200, 2)) * [5, 1], pd.RangeIndex(200)
    labels = (X[:, 1] > 0.3).astype(int)
    stability = Robustness.measure(X, labels, ids, Resampler(0)).by_participant
    assert stability.groupby(labels).mean().between(0.35, 0.65).all()
