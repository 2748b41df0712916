"""Calls that users make, on cohorts `times` the size of each paper's.

Each family yields a title, our call and, where another package does the same work, its call.
"""

import io
import subprocess
import sys
from dataclasses import replace
from functools import partial

import fastcluster
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn import cluster, ensemble, metrics as reference
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import asdsubtype as asd
from asdsubtype import datasets, metrics, plotting, profiling

SCORES = list(datasets.ACHIEVEMENT_SCORES)


def command(*arguments, **options):
    subprocess.run(
        [sys.executable, "-m", "asdsubtype", *map(str, arguments)],
        check=True,
        capture_output=True,
        **options,
    )


def drawn(display, *arguments):
    display.from_estimator(*arguments).figure_.savefig(io.BytesIO())
    plt.close("all")


def achievement(times, **options):
    return datasets.make_achievement_cohort(n_cases=114 * times, random_state=0, **options).head(
        114 * times
    )


def subtypers(times, folder):
    frame = achievement(times)[SCORES].astype(float)
    X, test = datasets.make_subtypes(n_samples=len(frame), random_state=0)[0], asd.SubtypeTest()
    pipeline = make_pipeline(StandardScaler(), asd.SubtypeTest())
    yield "SubtypeTest: fit an array", partial(asd.SubtypeTest().fit, X)
    yield (
        "SubtypeTest: fit five-point items",
        partial(asd.SubtypeTest().fit, (X / 2).round().clip(-1, 3)),
    )
    yield "SubtypeTest: fit a frame of whole numbers", partial(test.fit, frame)
    peer = QuadraticDiscriminantAnalysis().fit(frame, test.fit(frame).candidate_labels_)
    yield (
        "SubtypeTest: predict one row",
        partial(test.predict, frame[:1]),
        partial(peer.predict, frame[:1]),
    )
    yield (
        "SubtypeTest: transform all rows",
        partial(test.transform, frame),
        partial(peer.predict_proba, frame),
    )
    yield "SubtypeTest: Pipeline", lambda: pipeline.fit(frame).predict(frame)
    yield (
        "SubtypeTest: grid search of six fits",
        partial(
            GridSearchCV(pipeline, {"subtypetest__n_clusters": [1, 2]}, cv=3, refit=False).fit,
            frame,
        ),
    )
    yield (
        "SubtypeTest: scikit-learn's KMeans plugged in",
        partial(asd.SubtypeTest(cluster.KMeans(3)).fit, frame),
    )
    yield "SeparationDisplay", partial(drawn, plotting.SeparationDisplay, test)
    for kind in (asd.GapStatisticSelector, asd.ValidityIndexVote, asd.ConsensusSubsampler):
        yield f"{kind.__name__}: fit", partial(kind().fit, frame)


def building_blocks(times, folder):
    X, labels = datasets.make_subtypes(n_samples=114 * times, random_state=0)
    yield (
        "cluster.linkage: Ward",
        partial(asd.cluster.linkage, X),
        partial(fastcluster.linkage_vector, X, "ward"),
    )
    yield (
        "cluster.partitions: k-means to k = 8",
        partial(asd.cluster.partitions, X, "kmeans"),
        lambda: [cluster.KMeans(k, n_init=10).fit(X) for k in range(2, 9)],
    )
    for name in ("silhouette", "calinski_harabasz", "davies_bouldin"):
        yield (
            f"metrics.{name}",
            *(
                partial(score, X, labels)
                for score in (getattr(metrics, name), getattr(reference, f"{name}_score"))
            ),
        )
    yield (
        "metrics.adjusted_rand",
        *(
            partial(score, labels, labels[::-1])
            for score in (metrics.adjusted_rand, reference.adjusted_rand_score)
        ),
    )


def studies(times, folder):
    data, file = achievement(times, missing=0.03), folder / "cohort.csv"
    data.to_csv(file)
    find = partial(asd.find_subtypes, data, SCORES, nuisance=["site", "age"])
    study, complete = find(), achievement(times)
    yield "read_cohort", partial(asd.read_cohort, file, "id")
    yield "audit", partial(asd.audit, data, SCORES)
    yield "find_subtypes: 3% missing, set aside", find
    yield "find_subtypes: 3% missing, imputed", partial(find, impute=True)
    yield "Study: predict one row", partial(study.predict, complete[:1])
    yield "Study: replicate", partial(study.replicate, complete)
    yield "Study: report, with its checks", lambda: replace(study).to_folder(folder)
    yield (
        "save and load",
        lambda: asd.load(asd.save(study.model, folder / "model.npz") or folder / "model.npz"),
    )
    yield (
        "asdsubtype run",
        partial(command, "run", file, "--id", "id", "--features", *SCORES, "--out", folder),
    )
    yield "power", partial(asd.power, len(data), 4)
    profiler = profiling.SubtypeProfiler(complete, complete["true_subtype"], SCORES)
    yield "SubtypeProfiler: profiles", profiler.profiles
    yield "SubtypeProfiler: compare", partial(profiler.compare, "iq", covariates="site")
    yield (
        "multiple_regression",
        partial(profiling.multiple_regression, complete, SCORES[0], "iq", covariates="site"),
    )
    yield (
        "predictor_stability",
        partial(profiling.predictor_stability, complete, SCORES[0], "iq", covariates="site"),
    )
    cases = complete.nlargest(len(data) // 2, "age").add_prefix("case", axis=0)
    yield "match_controls", partial(profiling.match_controls, cases, complete, ["age", "iq"])


def forests(times, folder):
    sizes = {
        "subgroup_sizes": times * np.array([25, 13, 9]),
        "n_controls": 58 * times,
        "random_state": 0,
    }
    X, y, _ = datasets.make_case_control(**sizes)
    holes = datasets.make_case_control(**sizes, missing=0.03)[0]
    pair = asd.ProximityForestClassifier(100), ensemble.RandomForestClassifier(100)
    yield "Forest classifier: fit, 3% missing", *(partial(forest.fit, holes, y) for forest in pair)
    pair = [forest if hasattr(forest, "classes_") else forest.fit(holes, y) for forest in pair]
    yield "Forest classifier: predict one row", *(partial(forest.predict, X[:1]) for forest in pair)
    yield "Forest classifier: predict all rows", *(partial(forest.predict, X) for forest in pair)
    settings = {"n_estimators": 30, "max_features": 1 / 3, "min_samples_leaf": 5}
    yield (
        "Forest regressor: fit, tied",
        *(
            partial(kind(**settings).fit, X.round(), X.sum(axis=1))
            for kind in (asd.ProximityForestRegressor, ensemble.RandomForestRegressor)
        ),
    )
    yield (
        "MissingnessFilter, then ForestImputer",
        partial(make_pipeline(asd.MissingnessFilter(), asd.ForestImputer()).fit_transform, holes),
    )
    yield "RFProximityCommunities: fit", partial(asd.RFProximityCommunities().fit, X, y)
    groups = np.arange(68 * times) % 2
    matrices, networks = datasets.make_connectomes(groups, random_state=0)
    yield "NetworkEnrichment: fit", partial(asd.NetworkEnrichment(networks).fit, matrices, groups)


def maps(times, folder):
    X, group, _ = datasets.make_cortical_maps(
        side=round(36 * times**0.5), n_subtypes=3, random_state=0
    )
    norm = asd.NormativeDeviation(["age", "sex"], site="site", reference="control")
    z, spectral = norm.fit_transform(X, group)[group == "autism"], asd.SpectralSubtypes()
    yield "NormativeDeviation: fit_transform", partial(norm.fit_transform, X, group)
    yield "NormativeDeviation: transform one row", partial(norm.transform, X[:1])
    yield "NormativeDeviation: transform all rows", partial(norm.transform, X)
    yield "SpectralSubtypes: fit", partial(spectral.fit, z)
    yield "SpectralSubtypes: predict one row", partial(spectral.fit(z).predict, z[:1])
    yield "atypicality_index", partial(asd.atypicality_index, z)
    yield "threshold_deviations", partial(asd.threshold_deviations, z)


def rules(times, folder):
    X, y, _ = datasets.make_interaction(n_samples=45 * times, n_features=289, random_state=0)
    model = asd.ConjunctiveClauseEA()
    items = X.round().mask(np.random.default_rng(0).random(X.shape) < 0.1)
    yield (
        "ConjunctiveClauseEA: fit, tied and 10% missing",
        partial(asd.ConjunctiveClauseEA().fit, items, y),
    )
    yield "ConjunctiveClauseEA: fit", partial(model.fit, X, y)
    yield "ConjunctiveClauseEA: predict one row", partial(model.fit(X, y).predict, X[:1])


def trials(times, folder):
    table = datasets.make_transitive_inference(n_copies=times, random_state=0)
    model = asd.HierarchicalTrialModel("t * distance", diagnoses=["ASD"], family="lognormal")
    yield "HierarchicalTrialModel: fit", partial(model.fit, table, "rt")
    yield "HierarchicalTrialModel: predict one row", partial(model.predict, pd.DataFrame(table[:1]))
    if times < 100:
        yield "compare_splits: one diagnosis", partial(asd.compare_splits, model, table, "rt")


FAMILIES = [subtypers, building_blocks, studies, forests, maps, rules, trials]
