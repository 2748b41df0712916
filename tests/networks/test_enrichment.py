import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from asdsubtype import NetworkEnrichment
from asdsubtype._core import Shuffler
from asdsubtype.datasets import make_connectomes
from asdsubtype.networks import _enrichment

N, RNG = 48, np.random.default_rng(0)
OUTCOMES = {"two": (np.arange(N) < 30) * 1, "three": np.arange(N) % 3, "score": RNG.normal(size=N)}
MATRICES, NETWORKS = make_connectomes(OUTCOMES["two"], n_regions=45, effect=1.2, random_state=0)
NETWORKS = np.array(NETWORKS)
ROWS, COLUMNS = np.triu_indices(45, 1)
EDGES = MATRICES[:, ROWS, COLUMNS]
PAIRS = [NETWORKS[ROWS], NETWORKS[COLUMNS]]
COVARIATES = pd.DataFrame({"motion": RNG.normal(size=N) + OUTCOMES["two"], "sex": [*"MMFF"] * 12})


def fit(X=EDGES, y=OUTCOMES["two"], n_permutations=199, **keywords):
    return NetworkEnrichment(NETWORKS, n_permutations, random_state=0).fit(X, y, **keywords)


def scipy_hits(y):
    if y.dtype.kind == "f":
        pvalues = stats.pearsonr(EDGES, y[:, None]).pvalue
    else:
        pvalues = stats.f_oneway(*(EDGES[y == group] for group in set(y))).pvalue
    return pd.Series(pvalues < 0.05).groupby(PAIRS).sum().to_numpy()


@pytest.mark.parametrize("kind", OUTCOMES)
def test_hits_and_pvalues_equal_a_loop_over_scipy(kind, monkeypatch):
    y, orders, draw = OUTCOMES[kind], [], Shuffler.draw
    monkeypatch.setattr(Shuffler, "draw", lambda *a: orders.extend(drawn := draw(*a)) or drawn)
    table = fit(MATRICES, y, 59).results_
    hits, edges = np.array([scipy_hits(v) for v in (y, *y[orders])]), table["n_edges"].to_numpy()
    expected = hits.sum(axis=1, keepdims=True) * edges / edges.sum()
    chi2 = (hits > expected) * (hits - expected) ** 2 * (1 / expected + 1 / (edges - expected))
    each = np.mean(chi2[:, None] <= chi2 * (1 + 1e-12), axis=1)
    assert_array_equal(table["n_hits"], hits[0])
    assert_allclose(table["chi2"], chi2[0])
    assert_allclose(table["pvalue"], each[0])
    for p, found in zip(each[0], table["pvalue_fwe"], strict=True):  # ties may fall either way
        assert (
            1 + np.sum(each[1:].min(1) < p) <= round(60 * found) <= 1 + np.sum(each[1:].min(1) <= p)
        )


def test_many_pairs_and_few_permutations_can_still_reach_significance():
    matrices, networks = make_connectomes(
        OUTCOMES["two"], networks=range(17), n_regions=102, effect=3, random_state=0
    )
    model = NetworkEnrichment(networks, 999, random_state=0).fit(matrices, OUTCOMES["two"])
    assert model.summary()["pvalue_fwe"].iloc[0] <= 0.05


def test_repeat_scans_count_once():
    people = np.arange(3 * N) // 3
    repeated = fit(EDGES[people], OUTCOMES["two"][people], groups=people).means_
    pd.testing.assert_frame_equal(repeated, fit().means_)


def test_covariates_and_sites_equal_statsmodels():
    data = COVARIATES.assign(y=OUTCOMES["two"], site=np.arange(N) % 3)
    model = fit(covariates=COVARIATES, groups=data["site"])
    formula = "edge ~ y + motion + sex + C(site)"
    fits = [smf.ols(formula, data.assign(edge=edge)).fit() for edge in EDGES[:, :44].T]
    assert_array_equal(model.hits_[:44], [f.pvalues["y"] < 0.05 for f in fits])
    in_pair = (PAIRS[0] == "attention") & (PAIRS[1] == "visual")
    pair = smf.ols(formula, data.assign(edge=EDGES[:, in_pair].mean(axis=1))).fit()
    expected = [pair.predict(data.assign(y=group)).mean() for group in (0, 1)]
    assert_allclose(model.means_.xs(("attention", "visual"), level=[1, 2])["mean"], expected)


def test_the_sum_over_a_group_counts_as_the_product_does(monkeypatch):
    summed, counter = fit(covariates=COVARIATES).results_, _enrichment.HitCounter
    monkeypatch.setattr(
        _enrichment, "HitCounter", lambda ends, y, *rest: counter(ends, 2 * y, *rest)
    )
    pd.testing.assert_frame_equal(fit(covariates=COVARIATES).results_, summed)


def test_only_the_planted_pair_is_found_whatever_the_workers():
    one, two = (
        NetworkEnrichment(NETWORKS, 3000, n_jobs=n, random_state=0)
        .fit(EDGES, OUTCOMES["two"])
        .results_
        for n in (1, 2)
    )
    assert one.equals(two)
    assert one[one["pvalue_fwe"] <= 0.05].iloc[:, :2].to_numpy().tolist() == [
        ["attention", "visual"]
    ]


def test_a_site_effect_is_a_finding_only_until_sites_are_declared():
    site = OUTCOMES["two"]
    y = np.where(np.arange(N) % 8 == 0, 1 - site, site)
    assert fit(y=y, n_permutations=999).results_["pvalue_fwe"].min() <= 0.05
    assert fit(y=y, n_permutations=999, groups=site).results_["pvalue_fwe"].min() > 0.05


def test_family_wise_error_on_shuffled_labels():
    rng = np.random.default_rng(1)
    least = [
        fit(y=rng.permutation(OUTCOMES["two"]), n_permutations=499).results_.min()
        for _ in range(150)
    ]
    assert np.mean([row["pvalue_fwe"] <= 0.05 for row in least]) <= 0.09
    assert np.mean([row["pvalue"] <= 0.05 for row in least]) > 0.3


def test_constant_and_missing_edges_are_masked_and_reported():
    edges = EDGES.copy()
    edges[:, 0], edges[3, 1] = 0.1, np.nan
    with pytest.warns(UserWarning, match="Left out 2 of 990 edges: 1 missing"):
        model = fit(edges)
    assert model.masked_edges_.to_numpy().tolist() == [[0, 1, "constant"], [0, 2, "missing"]]
    assert model.results_["n_edges"].sum() == 988
    assert model.means_.notna().all(axis=None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": MATRICES[:, 1:, 1:]}, r"networks has 45 labels, but X has shape \(48, 44, 44\)"),
        ({"X": EDGES[:, 44:]}, "networks has 45 labels.*as for 44"),
        ({"y": OUTCOMES["three"] - 1}, "label -1"),
        ({"groups": OUTCOMES["two"]}, "never varies within any of the 2 groups"),
        ({"X": np.vstack([EDGES[1:], np.full(990, -9999)])}, "holds -9999"),
        ({"y": np.ones(N)}, "only one class"),
        ({"covariates": COVARIATES.shift()}, "'motion' is missing in 1 of 48"),
        ({"covariates": OUTCOMES["two"]}, "y follows from the covariates"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    with pytest.raises(ValueError, match=message):
        fit(**arguments)
