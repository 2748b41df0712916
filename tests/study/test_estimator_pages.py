import pytest

import asdsubtype as asd
from asdsubtype import datasets


def subtyper(kind):
    return lambda: (kind(random_state=0).fit(datasets.make_subtypes(random_state=0)[0]),)


def forest():
    X, y, _ = datasets.make_case_control(random_state=0)
    return (asd.RFProximityCommunities(200, 5, n_permutations=39, random_state=0).fit(X, y),)


def enrichment():
    X, networks = datasets.make_connectomes(y := [0, 1] * 20, effect=1, random_state=0)
    return (asd.NetworkEnrichment(networks, 999, random_state=0).fit(X, y),)


def norms():
    X, group, _ = datasets.make_cortical_maps(side=4, random_state=0)
    controls = X[group == "control"].drop(columns="sex")
    return asd.NormativeDeviation("age", site="site").fit(controls[:140]), controls[140:]


def clauses():
    X, y, _ = datasets.make_interaction(n_features=10, random_state=0)
    model = asd.ConjunctiveClauseEA(max_order=2, n_permutations=99, random_state=0)
    return model.fit(X[::2], y[::2]), X[1::2], y[1::2]


def trials():
    data = datasets.make_transitive_inference(random_state=0)
    return (asd.HierarchicalTrialModel.from_paper(random_state=0).fit(data, "correct"),)


def splits():
    data = datasets.make_transitive_inference(random_state=0)
    return (
        asd.compare_splits(asd.HierarchicalTrialModel.from_paper(random_state=0), data, "correct"),
    )


CASES = {
    "gap": subtyper(asd.GapStatisticSelector),
    "vote": subtyper(asd.ValidityIndexVote),
    "consensus": subtyper(asd.ConsensusSubsampler),
} | {make.__name__: make for make in (forest, enrichment, norms, clauses, trials, splits)}


@pytest.mark.filterwarnings("ignore:.*norms are extrapolated")
@pytest.mark.parametrize("case", CASES)
def test_each_method_has_a_page_with_a_verdict_a_picture_and_its_settings(case):
    arguments = CASES[case]()
    report = asd.report(*arguments)
    assert report.headline.endswith(".")
    assert "data:image/png" in report.html()
    assert (
        type(getattr(arguments[0], "model", None) if case == "splits" else arguments[0]).__name__
        in report.sections["Methods"][0]
    )


def test_a_page_says_what_was_not_found_or_not_assessed():
    X, y, _ = datasets.make_case_control(subgroup_sizes=[47], random_state=0)
    unsplit = asd.RFProximityCommunities(200, 5, n_permutations=19, random_state=0).fit(X, y)
    assert asd.report(unsplit).headline == "No class is split into subgroups."
    assert asd.report(norms()[0]).sections["Calibration"][0].startswith("Not assessed")
    assert "'attention with visual'" in asd.report(*enrichment()).lead[0]


def test_other_objects_are_refused():
    with pytest.raises(TypeError, match="no report for a dict"):
        asd.report({})
