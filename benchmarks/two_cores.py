"""How much faster each compiled resampling loop runs with n_jobs=2."""

import warnings

import numpy as np
from timing import duration, print_heading, seconds

import asdsubtype as asd
from asdsubtype import datasets, profiling
from asdsubtype.evidence.stages._flat_null import _cache_for

X = datasets.make_subtypes(random_state=0)[0]
large = datasets.make_subtypes(n_samples=1000, n_features=10, random_state=0)[0]
tasks, diagnosis, _ = datasets.make_case_control(random_state=0)
connectomes, networks = datasets.make_connectomes(np.arange(68) % 2, n_regions=200, random_state=0)
features, outcome, _ = datasets.make_interaction(random_state=0)
trials = datasets.make_transitive_inference(n_copies=3, random_state=0)
cortex = datasets.make_cortical_maps(side=150, random_state=0)[0]
cohort = datasets.make_achievement_cohort(n_cases=2000, random_state=0).head(2000)
profiler = profiling.SubtypeProfiler(cohort, cohort["true_subtype"], [])
UNTESTED = {"require": None, "random_state": 0}

LOOPS = {
    "The test, 1,000 x 10": lambda j: asd.SubtypeTest(n_jobs=j).fit(large),
    "Gap subsamples": lambda j: asd.GapStatisticSelector(
        n_subsamples=2000, n_jobs=j, **UNTESTED
    ).fit(X),
    "Vote subsamples": lambda j: asd.ValidityIndexVote(n_subsamples=3000, n_jobs=j, **UNTESTED).fit(
        X
    ),
    "Consensus subsamples": lambda j: asd.ConsensusSubsampler(
        n_subsamples=100_000, n_jobs=j, **UNTESTED
    ).fit(X),
    "Trees": lambda j: asd.ProximityForestClassifier(2000, n_jobs=j).fit(features, outcome),
    "Forests on splits and shuffles": lambda j: asd.RFProximityCommunities(
        n_splits=150, n_jobs=j
    ).fit(tasks, diagnosis),
    "Enrichment": lambda j: asd.NetworkEnrichment(networks, 50_000, n_jobs=j).fit(
        connectomes, np.arange(68) % 2
    ),
    "Normative models": lambda j: asd.NormativeDeviation(["age", "sex"], site="site", n_jobs=j).fit(
        cortex
    ),
    "Evolution, 8 restarts": lambda j: asd.ConjunctiveClauseEA(
        n_restarts=8, max_exact_steps=0, select="top", n_jobs=j
    ).fit(features, outcome),
    "Chains": lambda j: asd.HierarchicalTrialModel("t * distance", n_draws=2000, n_jobs=j).fit(
        trials, "correct"
    ),
    "Five-fold splits": lambda j: profiling.predictor_stability(
        cohort, "iq", "age", n_repeats=40_000, n_jobs=j
    ),
    "Profile shuffles": lambda j: profiler.compare(
        "iq", covariates="age", n_permutations=40_000, n_jobs=j
    ),
}


def timed(loop, n_jobs):
    _cache_for.cache_clear()
    return seconds(lambda: loop(n_jobs))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_heading("Whole call", "One worker", "Two", "Speed-up")
    for title, loop in LOOPS.items():
        one, two = np.min([[timed(loop, n_jobs) for n_jobs in (1, 2)] for _ in range(2)], axis=0)
        print(f"| {title} | {duration(one)} | {duration(two)} | {one / two:.2f} |", flush=True)
