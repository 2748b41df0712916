"""The forest beside ranger and scikit-learn, and enrichment beside a loop over SciPy's t-test."""

from functools import partial

import numpy as np
from scipy.stats import ttest_ind
from sklearn.ensemble import RandomForestClassifier
from timing import compare, duration, in_python, in_r, print_heading, seconds

from asdsubtype import NetworkEnrichment, ProximityForestClassifier, RFProximityCommunities
from asdsubtype.datasets import make_case_control


def forest(n_train, n, p, our_trees, their_trees, repeats=1):
    """Fit to `n_train` rows, and give predictions and leaves for `n`."""
    rng = np.random.default_rng(0)
    y = (rng.random(n) < 0.45).astype(int)
    X = rng.normal(size=(n, p)) + 0.8 * y[:, None] * (np.arange(p) < 8)

    def run(model, repeats):
        for _ in range(repeats):
            model.fit(X[:n_train], y[:n_train])
            model.predict(X)
            model.apply(X)

    ours = ProximityForestClassifier(our_trees)
    theirs = RandomForestClassifier(their_trees, max_features=round(p**0.5))
    compare(
        f"A tree, {n_train:,} x {p}",
        in_python(lambda: run(ours, 5 * repeats), 5 * repeats * our_trees),
        {
            "ranger": in_r("ranger.R", np.column_stack([y, X]), n_train, their_trees, repeats),
            "scikit-learn": in_python(lambda: run(theirs, 1), their_trees),
        },
    )


def enrichment(n_regions=352, n_networks=14):
    rng, y = np.random.default_rng(0), np.arange(68) < 26
    networks = rng.integers(n_networks, size=n_regions)
    X = rng.normal(size=(68, n_regions * (n_regions - 1) // 2))
    low, high = np.sort(networks[np.array(np.triu_indices(n_regions, 1))], axis=0)

    def loop():
        for shuffled in rng.permuted(np.tile(y, (20, 1)), axis=1):
            np.bincount(low * n_networks + high, ttest_ind(X[shuffled], X[~shuffled]).pvalue < 0.05)

    compare(
        f"A permutation, 68 x {X.shape[1]:,} edges",
        in_python(lambda: NetworkEnrichment(networks).fit(X, y), 10_000),
        {"`ttest_ind` on all edges at once": in_python(loop, 20)},
    )


if __name__ == "__main__":
    print_heading("Unit of work", "Ours", "Peer", "Theirs", "Ratio (range)")
    forest(63, 105, 34, 1000, 1000, repeats=10)
    forest(1200, 1200, 200, 100, 100)
    forest(10_000, 10_000, 100, 50, 10)
    enrichment()
    for title, missing, model in (
        ("The default", 0, RFProximityCommunities(n_jobs=2)),
        ("The paper's 2,000 forests", 0, RFProximityCommunities.from_paper(n_jobs=2)),
        ("The same with 3% imputed", 0.03, RFProximityCommunities.from_paper(n_jobs=2)),
    ):
        X, y, _ = make_case_control(effect=1, missing=missing, random_state=0)
        print(f"{title}, 105 x 34, two cores: {duration(seconds(partial(model.fit, X, y)))}")
