import numpy as np
import pandas as pd
import pytest

from asdsubtype import audit, find_subtypes, read_cohort
from asdsubtype.datasets import make_one_population

N = 200


def clean(seed=0, shape="gaussian"):
    rng = np.random.default_rng(seed)
    scores = make_one_population(shape, n_samples=N, n_features=8, random_state=seed)
    table = pd.DataFrame(scores, [f"P{i}" for i in range(N)], list("abcdefgh"))
    return table.assign(dx=rng.choice(["asd", "td"], N), site=rng.choice(list("WXYZ"), N))


def with_cell(column, value):
    return lambda t: t.assign(**{column: [value, *t[column][1:]]})


# fault: (how it is made, severity, column, check)
FAULTS = {
    "code": (with_cell("a", -9999), "error", "a", "missing codes"),
    "stray text": (with_cell("a", "`"), "error", "a", "text in numbers"),
    "age 383": (with_cell("a", 383.5), "warning", "a", "impossible values"),
    "failed region": (
        lambda t: t.assign(lh_thickness=[0, *np.linspace(2, 3, N - 1)]),
        *("warning", "lh_thickness", "impossible values"),
    ),
    "instrument not given at a site": (
        lambda t: t.assign(a=t["a"].where(t["site"] != "X")),
        *("warning", "a", "missing by site"),
    ),
    "instrument not given to controls": (
        lambda t: t.assign(a=t["a"].where(t["dx"] == "asd")),
        *("warning", "a", "missingness leak"),
    ),
    "ID as a feature": (lambda t: t.assign(SUB_ID=range(N)), "error", "SUB_ID", "identifiers"),
    "site codes": (lambda t: t.assign(scanner=[1, 2] * 100), "error", "scanner", "identifiers"),
    "perhaps site codes": (
        lambda t: t.assign(site_visits=[1, 2] * 100),
        "warning",
        "site_visits",
        "identifiers",
    ),
    "repeated ID": (lambda t: t.rename({"P1": "P0"}), "error", None, "repeated ids"),
    "rounded IDs": (
        lambda t: t.set_axis(1e19 + 1e9 * np.arange(N)),
        *("error", None, "repeated ids"),
    ),
    "ties": (lambda t: t.round(-1).assign(a=[0, 1] * 100), "note", None, "repeated rows"),
    "entered twice": (
        lambda t: pd.concat([t, t[:1].rename({"P0": "Q"})]),
        *("warning", None, "repeated rows"),
    ),
    "total": (lambda t: t.assign(all=t["a"] + t["b"]), "warning", "all", "derived scores"),
    "copy": (lambda t: t.assign(twin=2 * t["a"]), "warning", "twin", "derived scores"),
    "site with no controls": (
        lambda t: t.assign(dx=t["dx"].where(t["site"] != "X", "asd")),
        *("warning", "site", "one sided sites"),
    ),
    "site effect": (
        lambda t: t.assign(a=t["a"] + 3 * (t["site"] == "X")),
        *("warning", "site", "site effects"),
    ),
    "bad scans": (lambda t: t.assign(qc=["OK", "fail"] * 100), "note", "qc", "failed scans"),
    "label from a score": (
        lambda t: t.assign(dx=np.where(t["a"] > t["a"].median(), "asd", "td")),
        *("warning", "a", "label leak"),
    ),
    "wider than long": (lambda t: t[:7], "note", None, "few participants"),
    "shifted cells": (
        lambda t: t.assign(**{"Unnamed: 10": ["x"] + [None] * (N - 1)}),
        *("error", "Unnamed: 10", "damaged layout"),
    ),
    "constant": (lambda t: t.assign(a=1.0), "warning", "a", "constant columns"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_named(fault):
    damage, *expected = FAULTS[fault]
    table = damage(clean())
    before, found = table.copy(), audit(table, group="dx", site="site")
    assert expected in found[["severity", "column", "check"]].to_numpy().tolist()
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize("seed", range(30))
def test_clean_tables_raise_no_alarm(seed):
    assert audit(clean(seed), group="dx", site="site")["message"].tolist() == []


def test_an_error_stops_the_analysis_and_a_warning_is_shown():
    with pytest.raises(ValueError, match="'SUB_ID' numbers the participants"):
        find_subtypes(clean().assign(SUB_ID=range(N)), ["a", "b", "SUB_ID"])
    study = find_subtypes(clean().eval("all = a + b"), ["a", "b", "c", "all"], random_state=0)
    assert "Warning: Column 'all' is 100% explained by" in str(study)


def test_abide_shows_its_known_traps(cohorts):
    path = cohorts / "abide1" / "Phenotypic_V1_0b_preprocessed1.csv"
    scores = ["FIQ", "VIQ", "PIQ", "ADOS_COMM"]
    assert audit(read_cohort(path, "SUB_ID"), scores)["check"][0] == "missing codes"
    found = audit(read_cohort(path, "SUB_ID", -9999), scores, "DX_GROUP", "SITE_ID")
    pairs = set(zip(found["check"], found["column"], strict=True))
    assert {("derived scores", "FIQ"), ("missingness leak", "ADOS_COMM")} <= pairs


def test_the_advice_on_missing_scores_brings_back_as_many_as_it_says():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 5)), columns=[*"abcde"])
    table.loc[:39, ["a", "b"]] = table.loc[35:44, "c"] = np.nan  # a and b are one test
    (message,) = audit(table).query("check == 'missing by site'")["message"]
    assert message.endswith("Leaving out 'a', 'b' would bring back 35.")
    assert len(table.drop(columns=["a", "b"]).dropna()) == len(table.dropna()) + 35
