"""The searches against exact arithmetic, brute force and planted rules."""

import json
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import hypergeom

from asdsubtype import ConjunctiveClauseEA
from asdsubtype.clauses import Clause, Term, clause_fitness, expected_perfect_clauses
from asdsubtype.clauses._fitness import log10_tail
from asdsubtype.clauses.search._problem import log10_factorials
from asdsubtype.datasets import make_interaction

REFERENCE = json.loads((Path(__file__).parents[1] / "reference" / "clauses.json").read_text())
TRUTHS = {
    "multiplexer_6": (6, lambda x: x[2 + x[0] + 2 * x[1]]),
    "multiplexer_11": (11, lambda x: x[3 + x[0] + 2 * x[1] + 4 * x[2]]),
    "majority_on_3": (3, lambda x: sum(x) >= 2),
    "majority_on_5": (5, lambda x: sum(x) >= 3),
    "majority_on_5_x40": (5, lambda x: sum(x) >= 3),
    "majority_on_7": (7, lambda x: sum(x) >= 4),
    "parity_3_of_6": (6, lambda x: x[0] ^ x[1] ^ x[2]),
}
pytestmark = pytest.mark.filterwarnings("ignore:No clause is selected", "ignore:Constant or empty")


def searcher(**parameters):
    exact = {"max_evaluations": 0, "min_sensitivity": None, "n_permutations": 0, "select": "top"}
    return ConjunctiveClauseEA(**exact | {"random_state": 0} | parameters)


def truth_table(name):
    width, function = TRUTHS[name]
    X = np.tile(
        np.arange(2**width)[:, None] >> np.arange(width) & 1, (40 if "x40" in name else 1, 1)
    )
    return X, np.array([int(function(x)) for x in X])


def pattern(clause, width):
    values = {term.feature: f"{term.low:g}" for term in clause.terms}
    return "".join(values.get(j, "#") for j in range(width))


def test_fitness_tails_and_chance_are_exact():
    for row in REFERENCE["fitness"]:
        N, K, n, k = (row[name] for name in "NKnk")
        assert clause_fitness(N, K, n, k) == pytest.approx(row["fitness"], abs=1e-9)
        tail = log10_tail(log10_factorials(N), [(N, K, n)], k)
        assert tail == pytest.approx(row["log10_upper_tail"], abs=1e-9)
    for row in REFERENCE["chance_perfect_clauses"]["rows"]:
        sizes = row["cases"], row["controls"], row["features"]
        assert_allclose([expected_perfect_clauses(*sizes, d) for d in (1, 2, 3)], row["expected"])


def test_stratified_tail_sums_over_strata():
    strata = [(12, 9, 7), (20, 4, 11), (5, 5, 2)]
    pmfs = [hypergeom(*stratum).pmf(range(12)) for stratum in strata]
    expected = sum(
        np.prod([p[k] for p, k in zip(pmfs, ks, strict=True)])
        for ks in product(range(12), repeat=3)
        if sum(ks) >= 11
    )
    assert 10 ** log10_tail(log10_factorials(20), strata, 11) == pytest.approx(expected)


@pytest.mark.parametrize(
    "engine", [{}, {"max_exact_steps": 0, "max_evaluations": 200_000}], ids=["exact", "evolved"]
)
@pytest.mark.parametrize("name", TRUTHS)
def test_boolean_problems(name, engine):
    (X, y), known = truth_table(name), REFERENCE["boolean"][name]
    model = searcher(
        max_order=len(known["best_by_order"]), archive_size=400, n_clauses=2000, **engine
    ).fit(X, y)
    clauses = model.clauses_.assign(
        pattern=[pattern(c, X.shape[1]) for c in model.clauses_["clause"]]
    )
    assert clauses["certified"].all() != bool(engine)
    for best in known["best_by_order"][: 4 if engine else None]:
        own = clauses[clauses["order"] == best["order"]]
        optimal = own[np.isclose(own["fitness"], best["fitness"], rtol=0, atol=1e-9)]
        assert sorted(optimal["pattern"]) == sorted(best["optimal_clauses"])
        assert (own["fitness"] > best["fitness"] - 1e-9).all()
    true = clauses.set_index("pattern").loc[known["true_rules"]]
    assert_allclose(true["fitness"], known["true_rule_fitness"], atol=1e-9)
    sensitivity = list(known["first_true_rule_sensitivity"].values())
    assert_allclose(true["sensitivity"].iloc[0], sensitivity, atol=1e-9)
    predicted = model.predict(X)
    union = clause_fitness(len(y), y.sum(), predicted.sum(), (predicted & y).sum())
    assert union == pytest.approx(known["true_dnf_fitness"], abs=1e-9)


@pytest.mark.parametrize("name", ["multiplexer_6", "multiplexer_11"])
def test_rule_set_is_the_multiplexers_own(name):
    X, y = truth_table(name)
    model = ConjunctiveClauseEA(select="top", max_evaluations=100_000, random_state=0).fit(X, y)
    found = {pattern(clause, X.shape[1]) for clause in model.rules_["clause"]}
    assert found == set(REFERENCE["boolean"][name]["true_rules"])


@pytest.mark.parametrize("name", ["complete", "with_missing"])
def test_mixed_types(name):
    known, y = REFERENCE["mixed_types"][name], REFERENCE["mixed_types"]["y"]
    X = pd.DataFrame(known["X"], dtype=float)
    clauses = searcher(max_order=3, categorical=[3], archive_size=500).fit(X, y).clauses_
    best = clauses.groupby(clauses["features"].map(lambda f: ",".join(map(str, f))))[
        "fitness"
    ].min()
    for row in known["best_by_order"]:
        expected = pd.Series(row["best_per_feature_set"])
        assert_allclose(best[expected.index], expected, atol=1e-9)
        terms = [Term(**term) for term in row["best"]["one_optimal_clause"]]
        measured = Clause(tuple(terms)).evaluate(X, y)
        assert_allclose(
            measured[["fitness", "n", "n_matched"]].astype(float),
            [row["best"][key] for key in ("fitness", "N", "n")],
        )


def every_term(column, is_nominal):
    levels = np.unique(column.dropna())
    if is_nominal:
        subsets = [s for size in range(1, len(levels)) for s in combinations(levels, size)]
        return [column.isin(subset).to_numpy() for subset in subsets]
    ends = [(a, b) for a in levels for b in levels if a <= b and (a, b) != (levels[0], levels[-1])]
    return [column.between(a, b).to_numpy() for a, b in ends]


def brute_force(X, y, order):
    best = 0
    for features in combinations(X, order):
        known = X[list(features)].notna().all(axis=1).to_numpy()
        terms = [every_term(X[j], j == 0) for j in features]
        if matches := [np.all(chosen, axis=0) & known for chosen in product(*terms)]:
            N, K, n, k = known.sum(), y[known].sum(), np.sum(matches, axis=1), np.array(matches) @ y
            best = min(best, *hypergeom.logpmf(k, N, K, n)[k * N > n * K] / np.log(10), 0)
    return best


@settings(max_examples=40)
@given(
    n=st.sampled_from([9, 33, 70, 600]),
    missing=st.sampled_from([0, 0.1, 0.4]),
    seed=st.integers(0, 10**6),
)
def test_exact_search_equals_brute_force(n, missing, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers([4, 6, 4, 2], size=(n, 4))).mask(rng.random((n, 4)) < missing)
    y = (rng.permutation(n) < rng.integers(2, n - 1)).astype(int)
    # The smallest archive prunes hardest.
    clauses = searcher(max_order=3, categorical=[0], archive_size=1).fit(X, y).clauses_
    for order in (1, 2, 3):
        found = min([0, *clauses.query("order == @order")["fitness"]])
        assert found == pytest.approx(brute_force(X, y, order), abs=1e-9)


@settings(max_examples=15)
@given(
    n=st.sampled_from([20, 64, 300]), scale=st.sampled_from([1e-9, 1, 1e7]), seed=st.integers(0, 99)
)
def test_printed_rules_match_the_rows_that_were_scored(n, scale, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(scale * rng.normal(size=(n, 3)), columns=[*"abc"]).mask(
        rng.random((n, 3)) < 0.1
    )
    X, y = X.assign(d=rng.poisson(3, n), e=rng.integers(2, size=n)), np.arange(n) % 3 == 0
    clauses = (
        ConjunctiveClauseEA(max_evaluations=20_000, max_exact_steps=0, select="top", archive_size=6)
        .set_params(random_state=seed)
        .fit(X, y)
        .clauses_
    )
    for row in clauses.itertuples():
        assert_array_equal(X.eval(row.rule.replace(" = ", " == ")), row.clause.matches(X))
        measured = row.clause.evaluate(X, y)
        assert_allclose(
            [*measured[:3], *measured["sensitivity"]],
            [row.fitness, row.ppv, row.coverage, *row.sensitivity],
            atol=1e-9,
        )
        assert min(row.sensitivity) > 0


@pytest.mark.parametrize(
    ("kind", "order"), [("box", 2), ("box", 3), ("box", 4), ("parity", 2), ("parity", 3)]
)
def test_planted_rules_are_found_and_nothing_else_is_selected(kind, order):
    X, y, planted = make_interaction(kind, order=order, random_state=0)
    model = ConjunctiveClauseEA(max_exact_steps=3e8, max_evaluations=500_000, random_state=0).fit(
        X, y
    )
    assert list(model.clauses_.query("order == @order")["features"].iloc[0]) == planted
    assert model.get_feature_names_out().tolist() == planted
    assert model.searches_["grid"].tolist() == [32, 8, 0, 0]
    assert model.score(X, y) > (0.93 if kind == "parity" else 0.79)
