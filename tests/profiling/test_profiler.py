import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from statsmodels.stats.anova import AnovaRM, anova_lm
from statsmodels.stats.meta_analysis import effectsize_smd

from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort
from asdsubtype.profiling import SubtypeProfiler, composite_scores

SCORES = list(ACHIEVEMENT_SCORES)
WITHIN = {
    "domain": {"math": SCORES[:2], "reading": SCORES[2:]},
    "complexity": {"low": SCORES[::2], "high": SCORES[1::2]},
}
DATA = make_achievement_cohort(random_state=0)
DATA = DATA.join(composite_scores(DATA, WITHIN["domain"]))
CASES, CONTROLS = DATA[:114], DATA[114:]
LABELS = CASES["true_subtype"]
QUICK = {"n_permutations": 999, "random_state": 0}


@pytest.fixture
def profiler():
    return SubtypeProfiler(DATA, LABELS.sample(frac=1, random_state=0), SCORES, controls=CONTROLS)


def test_profiles_equal_scipy_and_statsmodels(profiler):
    row = profiler.profiles("math", baseline="iq", confidence=0.9).loc["lower", "math"]
    own, norm = ((t["math"] - t["iq"]) for t in (CASES[LABELS == "lower"], CONTROLS))
    interval = stats.ttest_1samp(own, 0).confidence_interval(0.9)
    assert_allclose(row[["n", "mean", "sd", "low", "high"]], [42, own.mean(), own.std(), *interval])
    effect, variance = effectsize_smd(own.mean(), own.std(), 42, norm.mean(), norm.std(), 96)
    limits = stats.norm.interval(0.9, effect, np.sqrt(variance))
    assert_allclose(row[["effect_size", "effect_low", "effect_high"]], [effect, *limits], atol=2e-3)


def test_without_controls_a_subtype_is_compared_with_the_rest_and_a_singleton_has_no_interval():
    table = SubtypeProfiler(CASES, LABELS, SCORES).profiles()["effect_size"]
    assert_allclose(table["higher"], -table["lower"])
    alone = SubtypeProfiler(CASES, [1] + [0] * 112 + [-1], SCORES).profiles()
    assert alone["n"].unique().tolist() == [112, 1]
    assert alone.loc[1, ["sd", "low"]].isna().all(axis=None)


def test_mixed_anova_equals_type_three_regressions_of_each_contrast():
    table = SubtypeProfiler(CASES, np.arange(114) % 7 // 3, []).mixed_anova(WITHIN)
    contrasts = {"": [1, 1, 1, 1], "domain": [1, 1, -1, -1], "domain x complexity": [1, -1, -1, 1]}
    for effect, weights in contrasts.items():
        frame = pd.DataFrame({"y": CASES[SCORES] @ weights, "g": np.arange(114) % 7 // 3})
        expected = anova_lm(smf.ols("y ~ C(g, Sum)", frame).fit(), typ=3)[["F", "df", "PR(>F)"]]
        for name, position in ((effect, 0), (f"subtype x {effect}".removesuffix(" x "), 1)):
            if name:
                found = table.loc[name, ["F", "df", "pvalue"]].astype(float)
                assert_allclose(found[:2], expected.iloc[position, :2], rtol=1e-8)
                assert 0 <= found["pvalue"] - expected.iloc[position, 2] * (1 - 1e-9) < 0.05


def test_mixed_anova_becomes_welchs_test_when_the_small_subtype_is_more_spread():
    small = np.arange(114) < 20
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(114, 2)) * (1 + 2 * small[:, None]))
    table = SubtypeProfiler(data, small, []).mixed_anova({"time": {"before": [0], "after": [1]}})
    change = data[0] - data[1]
    welch = stats.ttest_ind(change[small], change[~small], equal_var=False)
    assert table.at["subtype x time", "pvalue"] == pytest.approx(welch.pvalue)


def test_one_group_gives_a_repeated_measures_anova_corrected_for_sphericity():
    row = (
        SubtypeProfiler(CASES, [0] * 114, SCORES)
        .mixed_anova({"test": {s: s for s in SCORES}})
        .iloc[0]
    )
    long = CASES[SCORES].reset_index().melt("id")
    expected = AnovaRM(long, "value", "id", ["variable"]).fit().anova_table.iloc[0]
    centring = np.eye(4) - 1 / 4
    roots = np.linalg.eigvalsh(centring @ CASES[SCORES].cov().to_numpy() @ centring)
    epsilon = roots.sum() ** 2 / (3 * np.sum(roots**2))
    assert_allclose(row[["F", "df", "df_error", "epsilon"]].astype(float), [*expected[:3], epsilon])
    assert row["pvalue"] == pytest.approx(stats.f.sf(row["F"], 3 * epsilon, 339 * epsilon))


def test_scores_that_formed_the_subtypes_get_no_pvalue_even_in_disguise(profiler):
    anova = profiler.mixed_anova(WITHIN)
    assert anova["pvalue"].isna().all()
    assert anova.at["subtype x domain", "partial_eta_squared"] > 0.1
    for test in (profiler.compare, profiler.beyond_scores):
        table = test(["word_reading", "math", "iq"], **QUICK)
        assert table["pvalue"].isna().tolist() == [True, True, False]
        assert table.at["iq", "pvalue_adjusted"] == table.at["iq", "pvalue"]
        assert "formed the subtypes" in table.at["math", "note"]
    with pytest.raises(ValueError, match="'math' cannot predict membership"):
        profiler.membership(["math", "age"])


def test_cut_offs_differences_and_totals_of_many_features_are_seen_through():
    data = CASES.assign(slow=CASES["word_reading"] < 100, gap=CASES["word_reading"] - CASES["iq"])
    profiler = SubtypeProfiler(data, "true_subtype", SCORES)
    assert profiler.compare(["slow", "gap"], covariates="iq", **QUICK)["pvalue"].isna().all()
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 50)))
    profiler = SubtypeProfiler(wide.assign(total=wide.sum(axis=1), copy=wide[3]), wide[0] > 0, wide)
    assert profiler.compare(["total", "copy"], **QUICK)["pvalue"].isna().all()


def test_labels_of_any_form(profiler):
    expected = profiler.membership("iq")["pvalue"].item()
    for labels in (LABELS == "lower", LABELS.to_dict(), LABELS.astype("category"), "true_subtype"):
        found = SubtypeProfiler(DATA, labels, SCORES).membership("iq")["pvalue"].item()
        assert found == pytest.approx(expected)


def test_merged_spellings_are_announced():
    with pytest.warns(UserWarning, match="'aa' is read as 'AA'"):
        SubtypeProfiler(CASES.assign(x=["AA", "aa"] * 57), LABELS, []).compare("x", **QUICK)


def test_comparison_agrees_with_ancova(profiler):
    table = profiler.compare(
        ["severity", "spatial_memory"], covariates=["age", "site"], random_state=0
    )
    for name, row in table.iterrows():
        formula = f"{name} ~ true_subtype + age + site"
        t = smf.ols(formula, CASES).fit().tvalues.iloc[1]
        assert row["strength"] == pytest.approx(abs(t) / np.sqrt(t**2 + 109))
        robust = smf.ols(formula, CASES).fit(cov_type="HC2", use_t=True).pvalues.iloc[1]
        assert row["pvalue"] == pytest.approx(robust, abs=0.02)


def test_a_covariate_explains_a_difference_away():
    rng = np.random.default_rng(0)
    age = 3.0 * (LABELS == "lower") + rng.normal(size=114)
    data = CASES.assign(age=age, height=age + rng.normal(size=114))
    profiler = SubtypeProfiler(data, LABELS, SCORES)
    assert profiler.compare("height", **QUICK)["pvalue"].item() == 0.001
    assert profiler.compare("height", covariates="age", **QUICK)["pvalue"].item() > 0.05


def test_workers_and_row_order_change_nothing(profiler):
    shuffled = SubtypeProfiler(DATA[::-1], LABELS, SCORES)
    for method in ("compare", "beyond_scores"):
        first = getattr(profiler, method)(["severity", "age"], covariates="site", random_state=0)
        second = getattr(shuffled, method)(
            ["severity", "age"], covariates="site", n_jobs=2, random_state=0
        )
        pd.testing.assert_frame_equal(first, second)


def test_kinds_of_variable_and_missing_values():
    data = CASES.assign(
        vineland_composite=CASES["iq"],
        SITE_ID=np.arange(114) % 9,
        sex=np.resize(["M", "M ", "F"], 114),
        clinic=np.resize([1, 2, 3, 4], 114),
        visit=pd.date_range("2020-01-01", periods=114),
        boxed=CASES["age"].astype(object).where(np.arange(114) > 9),
        absent=np.nan,
    )
    table = SubtypeProfiler(data, LABELS, SCORES).compare(data.columns[-7:], **QUICK)
    assert table["kind"][:6].tolist() == ["number", *["category"] * 3, "number", "number"]
    two_sexes = pd.crosstab(LABELS, data["sex"] == "F")
    assert table.at["sex", "strength"] == pytest.approx(stats.contingency.association(two_sexes))
    assert table["n_left_out"][-2:].tolist() == [10, 114]
    assert table.at["absent", "note"] == "too few participants have it"


@pytest.mark.filterwarnings("ignore:'C' was deprecated")  # in scikit-learn 1.10
def test_membership_equals_unpenalised_logistic_regression(profiler):
    table = profiler.membership(["verbal_memory", "severity"], covariates="site").loc["lower"]
    fit = smf.logit("y ~ verbal_memory + severity + site", CASES.assign(y=1 * (LABELS == "lower")))
    fit, order = fit.fit(disp=False), [3, 4, 1, 2]
    assert_allclose(table["coefficient"], fit.params.iloc[order], rtol=1e-6)
    assert_allclose(table["pvalue"], fit.pvalues.iloc[order], rtol=1e-5)
    assert_allclose(table[["low", "high"]], np.exp(fit.conf_int().iloc[order]), rtol=1e-6)

    three = np.arange(114) % 3
    table = SubtypeProfiler(CASES, three, []).membership(["age", "severity"], reference=1)
    slopes = (
        LogisticRegression(C=1e9, tol=1e-9, max_iter=999)
        .fit(CASES[["age", "severity"]], three)
        .coef_
    )
    assert_allclose(table["coefficient"], (slopes[[0, 2]] - slopes[1]).ravel(), atol=1e-4)


def test_leave_one_out_fit_equals_scikit_learn(profiler):
    def error(columns):
        predictions = cross_val_predict(LinearRegression(), columns, CASES["iq"], cv=LeaveOneOut())
        return mean_squared_error(CASES["iq"], predictions)

    z = stats.zscore(CASES[SCORES])
    scores = np.column_stack([z, np.linalg.svd(z)[0][:, :1] ** [2, 3]])
    group = (LABELS == "lower").to_numpy(float)[:, None]
    errors = [error(c) for c in (scores, group, np.hstack([scores, group]), np.ones((114, 1)))]
    row = profiler.beyond_scores("iq", **QUICK).iloc[0, :4].astype(float)
    assert_allclose(row, [*(1 - np.divide(errors[:3], errors[3])), 1 - errors[2] / errors[0]])


def test_subtypes_add_to_the_scores_only_when_the_outcome_has_a_step():
    noise = np.random.default_rng(0).normal(size=114)
    level = stats.zscore(CASES[SCORES].mean(axis=1))
    data = CASES.assign(step=6 * (LABELS == "lower") + noise, curve=level + level**2 + noise)
    profiler = SubtypeProfiler(data, LABELS, SCORES)
    assert (profiler.compare(["step", "curve"], **QUICK)["pvalue"] < 0.01).all()
    assert (profiler.beyond_scores(["step", "curve"], **QUICK)["pvalue"] < 0.05).tolist() == [
        True,
        False,
    ]


def test_singleton_subtype_redundant_features_and_more_features_than_rows():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 50))).add_prefix("x")
    wide = wide.assign(flat=1.0, copy=wide["x0"], total=wide["x0"] + wide["x1"])
    profiler = SubtypeProfiler(
        wide.assign(y=np.arange(30.0)), [0] * 15 + [1] * 14 + [2], wide.columns
    )
    assert profiler.compare("y", **QUICK)["pvalue"].item() < 0.01
    assert profiler.beyond_scores("y", **QUICK)["pvalue"].item() < 0.01
    assert profiler.profiles().shape == (3 * 53, 8)
    with pytest.raises(ValueError, match="The odds are infinite: 'y'"):
        profiler.membership("y")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SubtypeProfiler(CASES, LABELS.reset_index(drop=True), []), "not the IDs of data"),
        (lambda: SubtypeProfiler(DATA, LABELS.to_numpy(), []), "114 values for 210 rows"),
        (
            lambda: SubtypeProfiler(DATA.reset_index(), pd.Series([0, 1] * 57), []),
            "give an array in the order of the rows",
        ),
    ],
)
def test_labels_that_could_be_mismatched_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (CASES["age"].astype(str).shift(fill_value="unknown"), "holds text.*'unknown'"),
        (CASES["age"].shift(fill_value=-9999), "holds -9999"),
        (["L", "R", "-9999"] * 38, "category -9999"),
        (CASES.index, "too many to be categories"),
    ],
)
def test_spoilt_variables_are_refused(column, message):
    with pytest.raises(ValueError, match=f"'x'.*{message}"):
        SubtypeProfiler(CASES.assign(x=column), LABELS, SCORES).compare("x")


def test_an_incomplete_layout_is_explained(profiler):
    with pytest.raises(ValueError, match="under 'math'; got.*List every score once"):
        profiler.mixed_anova({"domain": WITHIN["domain"]})
