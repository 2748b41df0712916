"""Every subtyper at its defaults, beside the rules that users would otherwise apply.

Prints one table and draws docs/comparison.svg. The ABIDE rows need --abide1 and --abide2, the two
phenotype files. The NbClust vote, the plain gap rule and PAC use this package's kernels, which the
tests match to R, so their times are far below R's.
"""

import argparse
import time
import warnings
from pathlib import Path

import diptest
import numpy as np
import pandas as pd
from battery import PLANTED, SINGLE, stream
from joblib import Parallel, delayed
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

import asdsubtype as asd

KS = range(2, 9)
OURS = [
    "SubtypeTest",
    "GapStatisticSelector",
    "ValidityIndexVote",
    "ConsensusSubsampler",
    "SpectralSubtypes",
]
NINE_SCORES = [
    "FIQ",
    "VIQ",
    "PIQ",
    "ADI_R_SOCIAL_TOTAL_A",
    "ADI_R_VERBAL_TOTAL_BV",
    "ADI_RRB_TOTAL_C",
    "ADOS_COMM",
    "ADOS_SOCIAL",
    "ADOS_STEREO_BEHAV",
]
SRS = [
    f"SRS_{s}_T" for s in ("AWARENESS", "COGNITION", "COMMUNICATION", "MOTIVATION", "MANNERISMS")
]


def fitting(kind, **options):
    return lambda X: kind(check_codes=False, random_state=0, **options).fit(X).labels_


def silhouette(X):
    partitions = [KMeans(k, n_init=3, random_state=0).fit_predict(X) for k in KS]
    return max(partitions, key=lambda labels: silhouette_score(X, labels))


def mixture_bic(X):
    mixtures = [GaussianMixture(k, random_state=0).fit(X) for k in (1, *KS)]
    return min(mixtures, key=lambda mixture: mixture.bic(X)).predict(X)


def dip(X):
    first = PCA(1).fit_transform(X)
    if diptest.diptest(first[:, 0])[1] > 0.05:
        return np.zeros(len(X), int)
    return KMeans(2, n_init=3, random_state=0).fit_predict(first)


METHODS = {name: fitting(getattr(asd, name)) for name in OURS} | {
    "Silhouette, k-means": silhouette,
    "Plain gap rule": fitting(
        asd.GapStatisticSelector.from_paper, clusterer="kmeans", n_subsamples=0
    ),
    "NbClust vote": fitting(asd.ValidityIndexVote.from_paper, clusterer="ward", n_subsamples=0),
    "Mixture BIC": mixture_bic,
    "Consensus PAC": fitting(asd.ConsensusSubsampler, n_subsamples=1000, require=None),
    "Dip on the first component": dip,
}


def judge(cohort, X, truth, methods=METHODS):
    """Give a row for each method. All get z-scores, as a careful user would give them."""
    X, rows = scale(X), []
    for method, label in methods.items():
        with warnings.catch_warnings(action="ignore"):
            start, labels = time.perf_counter(), label(X)
            seconds = time.perf_counter() - start
        k, ari = np.unique(labels[labels >= 0]).size, adjusted_rand_score(truth, labels)
        rows.append((cohort, method, np.unique(truth).size, k, ari, seconds))
    return pd.DataFrame(rows, columns=["cohort", "method", "true_k", "k", "ari", "seconds"])


def simulated(makers, sizes, seed):
    for name, make in makers.items():
        for (n, p), n_runs in sizes.items():
            rng = stream(seed, name, n)
            for _ in range(n_runs):
                yield name, *make(n_samples=n, n_features=p, random_state=rng)


def real(abide1, abide2):
    iris = datasets.load_iris(return_X_y=True)
    yield "Iris", *iris
    yield "Wine", *datasets.load_wine(return_X_y=True)
    yield "Tumours", *datasets.load_breast_cancer(return_X_y=True)
    yield "One iris species", iris[0][50:100], iris[1][50:100]
    if abide1:
        table = (
            asd.read_cohort(abide1, "SUB_ID", [-9999]).query("DX_GROUP == 1")[NINE_SCORES].dropna()
        )
        yield "ABIDE I, autistic", table.to_numpy(float), np.zeros(len(table), int)
    if abide2:
        table = asd.read_cohort(abide2, "SUB_ID").dropna(subset=SRS)
        yield (
            "ABIDE II SRS, with controls",
            table[SRS].to_numpy(float),
            table["DX_GROUP"].to_numpy(int),
        )


def summarise(results):
    single, planted = (
        results[rows].groupby("method", sort=False)
        for rows in (results["true_k"] == 1, results["true_k"] > 1)
    )
    return pd.DataFrame(
        {
            "False subtypes, %": single["k"].agg(lambda k: 100 * np.mean(k > 1)),
            "Power, %": planted["k"].agg(lambda k: 100 * np.mean(k > 1)),
            "Right k, %": 100
            * planted[["k", "true_k"]].apply(lambda rows: np.mean(rows["k"] == rows["true_k"])),
            "Mean ARI": planted["ari"].mean(),
            "Median ms": 1000 * results.groupby("method", sort=False)["seconds"].median(),
        }
    )


def draw(table, path):
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(1, 3, figsize=(9, 3.6), sharey=True, layout="constrained")
    colours = ["#0072B2" if method in OURS else "#999999" for method in table.index]
    titles = [
        "False subtypes, % (lower is better)",
        "Planted subtypes split, %",
        "Right number of subtypes, %",
    ]
    for ax, column, title in zip(axes, table, titles, strict=False):
        ax.bar_label(ax.barh(table.index, table[column], color=colours), fmt="%.0f", padding=2)
        ax.set(xlim=(0, 115), xticks=[0, 50, 100], xlabel=title)
        ax.spines[["top", "right"]].set_visible(False)
    axes[0].invert_yaxis()
    figure.savefig(path, facecolor="white", metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4, help="of each single population at 114 x 4")
    parser.add_argument("--seed", type=int, default=2028)
    parser.add_argument("--abide1")
    parser.add_argument("--abide2")
    options = parser.parse_args()
    cohorts = [
        *simulated(SINGLE, {(114, 4): options.runs, (47, 34): options.runs // 2}, options.seed),
        *simulated(PLANTED, {(114, 4): 2 * options.runs}, options.seed),
    ]
    results, on_real = (
        pd.concat(Parallel(-1)(delayed(judge)(*cohort) for cohort in some))
        for some in (cohorts, real(options.abide1, options.abide2))
    )
    table = summarise(results)
    draw(table, Path(__file__).parents[1] / "docs" / "comparison.svg")
    on_real["cell"] = [
        f"{k} ({ari:.2f})" if true_k > 1 else str(k)
        for true_k, k, ari in on_real[["true_k", "k", "ari"]].itertuples(index=False)
    ]
    table = table.round(dict.fromkeys(table, 1) | {"Mean ARI": 2, "Median ms": 0})
    table = table.astype({"Median ms": int}).join(
        on_real.pivot_table("cell", "method", "cohort", aggfunc="first", sort=False)
    )
    print(
        "Runs, by whether subtypes were planted:",
        (results["true_k"] > 1).value_counts().to_dict(),
        "over",
        len(METHODS),
    )
    print("| Method |", " | ".join(table), "|\n" + "|---" * (1 + table.shape[1]) + "|")
    for method, row in table.iterrows():
        print(f"| {method} |", " | ".join(map(str, row)), "|")
