import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit

from asdsubtype import HierarchicalTrialModel, compare_splits
from asdsubtype.datasets import (
    TRANSITIVE_DIAGNOSES,
    critical_pairs,
    make_transitive_inference,
    transitive_schedule,
)
from asdsubtype.trials import bootstrap_means, comorbidity_overlap
from asdsubtype.trials._loo import psis_loo, stacking_weights


def test_psis_and_stacking_are_rs(reference):
    known = reference["loo"]
    results = np.array([psis_loo(np.transpose(draws)) for draws in known["log_lik"]])
    for (elpd, p_loo, shape), model in zip(
        results.transpose(0, 2, 1), known["models"], strict=True
    ):
        assert_allclose([elpd, shape], [model["elpd_i"], model["pareto_k"]], atol=1e-8)
        assert p_loo.sum() == pytest.approx(model["p_loo"])
    assert_allclose(stacking_weights(results[..., 0].T), known["stacking_weights_tight"], atol=2e-5)
    assert_allclose(psis_loo(np.full((1, 100), -2.0))[0, :2], [-2, 0], atol=1e-12)


def test_a_real_split_is_declared_and_a_plain_shift_is_not():
    model = HierarchicalTrialModel("t", diagnoses=["CD", "ASD"], family="lognormal", random_state=0)
    real = compare_splits(
        model, make_transitive_inference(speeding_gap=0.008, random_state=0), "rt"
    )
    assert (real.split, real.model.split_by, real.table.index.tolist()) == (
        "ASD",
        "ASD",
        ["pooled", "CD", "ASD"],
    )
    assert real.table["weight"].sum() == pytest.approx(1)
    trials = make_transitive_inference(random_state=1)
    shift = compare_splits(model, trials, "rt")
    assert (shift.split, shift.model.split_by) == (None, None)
    assert str(shift).startswith("No evidence of a split")
    # With no constant to take it up, the same shift is a difference between pools.
    assert (
        compare_splits(model.set_params(diagnoses=(), split_by="ASD"), trials, "rt").split == "ASD"
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("fault", ["ceiling", "fewer trials"])
def test_a_diagnosis_that_only_makes_estimates_noisier_is_no_split(fault):
    ids, declared = np.repeat(np.arange(60), 60), 0
    for rng in map(np.random.default_rng, range(20)):
        trials = pd.DataFrame({"id": ids, "x": rng.normal(size=ids.size), "ASD": ids % 2})
        logits = rng.normal([4, -1], [0.4, 0.15], (60, 2))[ids]
        linear = (
            logits[:, 0]
            + logits[:, 1] * trials["x"]
            - (2 * trials["ASD"] if fault == "ceiling" else 3)
        )
        trials["y"] = rng.random(ids.size) < expit(linear)
        trials = trials[(fault == "ceiling") | (trials["ASD"] == 0) | (trials.index % 4 == 0)]
        model = HierarchicalTrialModel("x", diagnoses="ASD", n_chains=1, n_draws=200, max_draws=200)
        declared += (
            compare_splits(model, trials, "y", n_permutations=199, random_state=0).split is not None
        )
    assert declared <= 3


def test_overlap_is_exact(reference, reference_trials):
    table = comorbidity_overlap(reference_trials, TRANSITIVE_DIAGNOSES, involving="asd")
    expected = pd.DataFrame(reference["overlap"]).T[["observed", "mean", "sd", "p_doubled_tail"]]
    assert_allclose(table.iloc[:, :4], expected)
    assert (table["pvalue_adjusted"] < 0.05).tolist() == [False, False, True, False]


def test_bootstrap_resamples_participants():
    first = make_transitive_inference(random_state=0).query("t < 12")
    table = bootstrap_means(first, "rt", "ASD", by="pair", log=True, random_state=0)
    assert table.index.unique("pair").tolist() == critical_pairs()
    means = (
        np.log(first.query("pair == 'CE'").set_index(["ASD", "id"])["rt"])
        .groupby(["ASD", "id"])
        .mean()
    )
    samples = means[1], means[0]
    interval = stats.bootstrap(
        samples, lambda a, b, axis: a.mean(axis) - b.mean(axis), method="percentile", random_state=0
    )
    row = table.loc[("CE", "1 - 0")]
    assert row["mean"] == pytest.approx(samples[0].mean() - samples[1].mean())
    assert_allclose(row[["low_95", "high_95"]], interval.confidence_interval, atol=0.015)


@pytest.mark.parametrize("n_items", [5, 7, 9])
def test_schedule(n_items):
    schedule = transitive_schedule(n_items, random_state=0)
    n_critical = (n_items - 3) * (n_items - 4) // 2
    training, test = (schedule[schedule["phase"] == phase] for phase in ("training", "test"))
    assert set(schedule.groupby(["phase", "block", "pair", "answer"]).size()) == {1}
    assert (len(training), len(test)) == (30 * (n_items - 1), 2 * n_items * (n_items - 1))
    assert test["critical"][: 2 * n_critical].all()
    assert test["critical"].sum() == 4 * n_critical
    assert test["distance"].mean() == pytest.approx(0)
    winners = schedule["left"].where(schedule["answer"] == "left", schedule["right"])
    assert set(winners.groupby(schedule["pair"].str[0]).nunique()) == {1}


def test_simulator_has_the_papers_diagnoses(reference):
    flags = make_transitive_inference(random_state=0).groupby("id")[TRANSITIVE_DIAGNOSES].first()
    assert flags.to_numpy().tolist() == reference["data"]["diagnoses"]
