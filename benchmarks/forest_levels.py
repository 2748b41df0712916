"""False positives and power of RFProximityCommunities, and the error rate of NetworkEnrichment."""

import argparse
import warnings

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import adjusted_rand_score
from timing import print_heading

from asdsubtype import NetworkEnrichment, RFProximityCommunities
from asdsubtype.datasets import make_case_control, make_connectomes

RUNS, SEED = 300, 2027


def shifted(X, cases, shift, n_columns=10):
    return X + np.outer(cases * shift, np.arange(X.shape[1]) < n_columns)


def blocks(X, rng):
    return (X + rng.normal(size=X.shape)[:, np.arange(X.shape[1]) // 5]) / np.sqrt(2)


HOMOGENEOUS = {
    "Pure noise": lambda X, cases, rng: X,
    "Shifted": lambda X, cases, rng: shifted(X, cases, 0.8),
    "Shifted, correlated": lambda X, cases, rng: shifted(blocks(X, rng), cases, 0.8),
    "Shifted, log-normal": lambda X, cases, rng: np.exp(shifted(X, cases, 0.8)),
    "Shifted, five-point": lambda X, cases, rng: shifted(X, cases, 0.8).round().clip(-2, 2),
    "Normal severity": lambda X, cases, rng: shifted(X, cases, rng.normal(1, 1, len(X))),
    "Skewed severity": lambda X, cases, rng: shifted(X, cases, rng.exponential(1.2, len(X))),
    "Flat severity": lambda X, cases, rng: shifted(X, cases, rng.uniform(0, 3, len(X))),
}


def one_run(name, effect, scale, n_features, run):
    rng, sizes = np.random.default_rng([SEED, run]), [scale * size for size in (25, 13, 9)]
    X, y, truth = make_case_control(
        subgroup_sizes=sizes,
        n_controls=58 * scale,
        n_features=n_features,
        effect=effect,
        random_state=rng,
    )
    cases = (y == "autism").to_numpy()
    X = HOMOGENEOUS[name](X.to_numpy(), cases, rng) if name in HOMOGENEOUS else X
    # The splits play no part in either test, and only noise needs the model's p-value in full.
    n_permutations = 199 if name == "Pure noise" else 19
    model = RFProximityCommunities(n_splits=1, n_permutations=n_permutations, random_state=rng).fit(
        X, y
    )
    counts = model.subgroup_classes_.value_counts()
    agreement = adjusted_rand_score(model.labels_[cases], truth[cases]) if effect else np.nan
    return (
        model.model_pvalue_ <= 0.05,
        counts["autism"] > 1,
        counts["control"] > 1,
        counts["autism"] == 3,
        agreement,
    )


def print_row(name, effect=0, scale=1, n_features=34, runs=RUNS):
    results = Parallel(-1)(
        delayed(one_run)(name, effect, scale, n_features, run) for run in range(runs)
    )
    *rates, three, agreement = np.mean(results, axis=0)
    planted = [f"{100 * three:.0f}", f"{agreement:.2f}"] if effect else ["", ""]
    cells = [
        name,
        f"{105 * scale} x {n_features:,}",
        str(runs),
        *(f"{100 * r:.1f}" for r in rates),
        *planted,
    ]
    print("|", " | ".join(cells), "|", flush=True)


def any_enriched(edges, networks, y, run):
    rng = np.random.default_rng([SEED, run])
    results = (
        NetworkEnrichment(networks, 1999, random_state=rng).fit(edges, rng.permutation(y)).results_
    )
    return results[["pvalue", "pvalue_fwe"]].min().to_numpy() <= 0.05


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--connectivity", help="an .npz with r, roi_network and dx_group; else simulated"
    )
    parser.add_argument("--runs", type=int, default=300, help="a fifth as many of the large tables")
    options = parser.parse_args()
    path, runs = options.connectivity, options.runs
    print_heading(
        "Cases",
        "Size",
        "Runs",
        "Model significant",
        "Cases split",
        "Controls split",
        "Into three",
        "Mean ARI",
    )
    for effect in (1.5, 2, 2.5):
        print_row(f"Three subgroups, d = {effect}", effect, runs=runs)
    for name in HOMOGENEOUS:
        print_row(name, runs=runs)
    for name in ("Shifted, correlated", "Skewed severity", "Flat severity"):
        print_row(name, scale=4, runs=runs // 5)
    for name in ("Pure noise", "Skewed severity"):
        print_row(name, n_features=1000, runs=runs // 5)

    if path:
        with np.load(path) as file:
            y, networks, edges = file["dx_group"], file["roi_network"], np.arctanh(file["r"])
    else:
        y = np.arange(160) % 2
        edges, networks = make_connectomes(y, n_regions=200, random_state=SEED)
    warnings.filterwarnings("ignore", "Left out")
    rates = 100 * np.mean([any_enriched(edges, networks, y, run) for run in range(1000)], axis=0)
    print(
        "\nOf 1,000 shuffles, some pair has pvalue <= 0.05 in {:.1f}%; pvalue_fwe, {:.1f}%.".format(
            *rates
        )
    )
