"""Which values of a category are one, in every method that reads categories."""

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

import asdsubtype as asd
from asdsubtype.profiling import multiple_regression

CODES = np.arange(120) % 3
NOISE = np.random.default_rng(0).normal(size=(2, 120))
APART = {
    "genotypes": pd.Categorical(np.array(["AA", "Aa", "aa"])[CODES]),
    "ordered": pd.Categorical(np.array(["AA", "Aa", "aa"])[CODES], ordered=True),
    "versions": pd.Categorical(np.array(["1.1", "1.10", "01.1"])[CODES]),
    "long numbers": pd.Categorical(2**60 + CODES),
}
CLASSIFIERS = [
    asd.ProximityForestClassifier(20, random_state=0),
    asd.ConjunctiveClauseEA(max_order=1, random_state=0),
]


@pytest.mark.parametrize("name", APART)
@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=["forest", "clauses"])
def test_declared_categories_stay_apart_even_in_one_new_row(classifier, name):
    X, y = pd.DataFrame({"kind": APART[name]}), CODES == 1
    classifier.fit(X, y)
    assert [classifier.predict(X[i : i + 1].astype(object))[0] for i in range(3)] == [0, 1, 0]


@pytest.mark.parametrize(
    "sites", [*APART.values(), APART["versions"].astype(str)], ids=[*APART, "text"]
)
def test_sites_that_are_spelt_nearly_alike_get_their_own_norms(sites):
    X = pd.DataFrame({"age": NOISE[0], "site": sites, "volume": 5 * CODES + NOISE[1]})
    z = asd.NormativeDeviation("age", site="site").fit_transform(X)["volume"]
    assert z.groupby(CODES).mean().abs().max() < 0.2


def test_other_spellings_in_text_are_one_category_with_a_warning():
    clean = pd.DataFrame({"sex": np.where(CODES == 1, "F", "M"), "score": NOISE[0]})
    messy = clean.assign(sex=clean["sex"].mask(NOISE[1] > 1, clean["sex"].str.lower()))
    for run in (
        lambda table: CLASSIFIERS[0].fit(table, CODES == 1).predict_proba(table),
        lambda table: CLASSIFIERS[1].fit(table, CODES == 1).clauses_["fitness"],
        lambda table: multiple_regression(table, "score", "sex"),
    ):
        with pytest.warns(UserWarning, match="In 'sex', 'f' is read as 'F'"):
            result = run(messy)
        np.testing.assert_array_equal(result, run(clean))


@pytest.mark.filterwarnings("ignore:In 'site', 'x' is read as 'X'")
def test_a_study_takes_a_site_in_two_spellings_as_one():
    clean = pd.DataFrame({"a": NOISE[0], "b": NOISE[1], "site": np.array([*"XYZ"])[CODES]})
    messy = clean.assign(site=clean["site"].mask(NOISE[1] > 0, clean["site"].str.lower()))
    first, second = (
        asd.find_subtypes(t, [*"ab"], site="site", random_state=0) for t in (clean, messy)
    )
    pd.testing.assert_frame_equal(first.nuisance, second.nuisance)
    pd.testing.assert_frame_equal(first.without_sites, second.without_sites)


def test_true_and_false_stay_numbers_through_the_imputer():
    X = pd.DataFrame({"score": NOISE[0], "flag": CODES == 1}).assign(
        other=np.where(NOISE[1] > 1, np.nan, NOISE[1])
    )
    assert (
        make_pipeline(asd.ForestImputer(5, random_state=0), asd.SubtypeTest())
        .fit(X)[-1]
        .n_clusters_
        == 1
    )


def test_a_misspelt_reference_among_others_is_refused():
    X, y = (
        pd.DataFrame({"age": NOISE[0], "volume": NOISE[1]}),
        np.array(["asd", "td", "sib"])[CODES],
    )
    with pytest.raises(
        ValueError, match="reference, a value of y, must be among 'asd', 'sib', 'td'"
    ):
        asd.NormativeDeviation("age", reference=["td", "sibling"]).fit(X, y)
