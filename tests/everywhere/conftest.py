"""One small run of every resampling loop, each giving something to compare."""

import numpy as np
import pytest
from sklearn.cluster import KMeans

import asdsubtype as asd
from asdsubtype import datasets, profiling
from asdsubtype.evidence.stages._flat_null import _cache_for


def subtyper(kind, attribute, **options):
    def run(n_jobs):
        _cache_for.cache_clear()
        X = datasets.make_subtypes(separation=4.6, random_state=0)[0].round(1)
        model = kind(n_jobs=n_jobs, random_state=0, **options).fit(X)
        return model.evidence_, model.labels_, getattr(model, attribute)

    return run


def forest(n_jobs):
    X, y, _ = datasets.make_case_control(random_state=0)
    model = asd.RFProximityCommunities(
        200, 4, n_permutations=19, n_jobs=n_jobs, random_state=0
    ).fit(X, y)
    return model.labels_, model.proximity_, model.model_pvalue_


def imputer(n_jobs):
    X = datasets.make_case_control(missing=0.05, random_state=0)[0]
    return [asd.ForestImputer(10, n_jobs=n_jobs, random_state=0).fit_transform(X)]


def enrichment(n_jobs):
    groups = np.arange(40) % 2
    X, networks = datasets.make_connectomes(groups, random_state=0)
    return [
        asd.NetworkEnrichment(networks, 3000, n_jobs=n_jobs, random_state=0).fit(X, groups).results_
    ]


def normative(n_jobs):
    X, group, _ = datasets.make_cortical_maps(
        n_controls=80, n_cases=60, side=10, n_subtypes=2, random_state=0
    )
    z = asd.NormativeDeviation(
        ["age"], site="site", reference="control", n_jobs=n_jobs
    ).fit_transform(X.drop(columns="sex"), group)
    return z, asd.SpectralSubtypes(n_jobs=n_jobs, random_state=0).fit(z).stability(4)


def clauses(n_jobs):
    X, y, _ = datasets.make_interaction(n_samples=200, n_features=12, random_state=0)
    search = asd.ConjunctiveClauseEA(
        max_order=2,
        max_evaluations=5000,
        n_restarts=2,
        n_permutations=99,
        n_jobs=n_jobs,
        random_state=0,
    )
    return [search.fit(X, y).clauses_]


def trials(n_jobs):
    table = datasets.make_transitive_inference(random_state=0)
    model = asd.HierarchicalTrialModel("t", diagnoses=["ASD"], family="lognormal", random_state=0)
    comparison = asd.compare_splits(model, table, "rt", n_jobs=n_jobs, random_state=0)
    return comparison.table, asd.trials.bootstrap_means(
        table, "rt", "ASD", n_jobs=n_jobs, random_state=0
    )


def study(n_jobs):
    data, scores = datasets.make_achievement_cohort(random_state=0), datasets.ACHIEVEMENT_SCORES
    shared = {"n_jobs": n_jobs, "random_state": 0}
    found = asd.find_subtypes(data, scores, "group", "autism", ["site"], ["iq"], **shared)
    stability = profiling.predictor_stability(data, scores[0], "iq", n_repeats=500, **shared)
    return (
        found.external,
        found.robustness.agreement,
        stability,
        asd.power_curve(60, 2, [5], n_runs=20, **shared),
    )


LOOPS = {
    "test": subtyper(asd.SubtypeTest, "gaps_"),
    "gap": subtyper(asd.GapStatisticSelector, "dominance_", n_subsamples=100),
    "plugged in": subtyper(
        asd.ConsensusSubsampler,
        "stability_",
        clusterer=KMeans(n_init=1),
        max_clusters=3,
        n_subsamples=40,
    ),
    "vote": subtyper(asd.ValidityIndexVote, "dominance_", n_subsamples=100),
    "consensus": subtyper(asd.ConsensusSubsampler, "stability_", n_subsamples=1000),
} | {
    loop.__name__: loop for loop in (forest, imputer, enrichment, normative, clauses, trials, study)
}


@pytest.fixture(params=LOOPS)
def loop(request):
    return LOOPS[request.param]


@pytest.fixture
def assert_identical():
    def check(first, second):
        for one, other in zip(first, second, strict=True):
            assert one.equals(other) if hasattr(one, "equals") else np.array_equal(one, other)

    return check
