"""How often clauses are selected from noise, and how often planted ones are found."""

import warnings

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import print_heading

from asdsubtype import ConjunctiveClauseEA
from asdsubtype.datasets import make_interaction

FIRST_SEED = 1000


def fitted(seed, kind, n, p, order=2, spoil=None):
    warnings.simplefilter("ignore")
    X, y, planted = make_interaction(
        kind, n_samples=n, n_features=p, order=order, random_state=seed
    )
    if spoil:  # correlated, on a five-point scale, and a tenth missing
        rng = np.random.default_rng(seed + 1)
        X = (X + rng.uniform(-1, 1, (n, 1))).round().mask(rng.random(X.shape) < 0.1)
    return ConjunctiveClauseEA(random_state=seed).fit(X, y), planted


def selects(seed, *arguments):
    return fitted(seed, "noise", *arguments)[0].get_support().any()


def finds(seed, kind, n, p, order):
    model, planted = fitted(seed, kind, n, p, order)
    best = model.clauses_.query("order == @order").iloc[0]
    chosen = set(model.get_feature_names_out())
    return list(best["features"]) == planted, best["selected"], not chosen <= set(planted)


def accuracies(seed):
    X, y, _ = make_interaction("noise", n_samples=28, n_features=289, random_state=seed)
    selector = ConjunctiveClauseEA(
        max_order=2, max_evaluations=0, n_permutations=0, select="top", random_state=seed
    )
    neighbours = make_pipeline(StandardScaler(), KNeighborsClassifier(3))
    routes = (make_pipeline(selector, neighbours), X), (neighbours, selector.fit_transform(X, y))
    return [
        balanced_accuracy_score(y, cross_val_predict(m, t, y, cv=LeaveOneOut())) for m, t in routes
    ]


def mean_over(runs, function, *arguments):
    seeds = range(FIRST_SEED, FIRST_SEED + runs)
    return np.mean(Parallel(-1)(delayed(function)(seed, *arguments) for seed in seeds), axis=0)


if __name__ == "__main__":
    print_heading("Noise", "Runs", "Something selected, %")
    for n, p, spoil, runs in (
        (21, 289, 0, 200),
        (45, 50, 0, 400),
        (120, 20, 1, 400),
        (500, 300, 0, 100),
    ):
        share = mean_over(runs, selects, n, p, 2, spoil)
        print(
            f"| {n} x {p}{', items with gaps' * spoil} | {runs} | {100 * share:.1f} |", flush=True
        )
    print_heading("Planted, of 10 runs", "Best of its order", "Selected", "Other features selected")
    for n, p in ((500, 300), (5000, 1000)):
        for kind, order in (("box", 2), ("box", 3), ("box", 4), ("parity", 2), ("parity", 3)):
            counts = " | ".join(
                f"{10 * share:.0f}" for share in mean_over(10, finds, kind, n, p, order)
            )
            print(f"| {kind.title()} of {order}, {n:,} x {p:,} | {counts} |", flush=True)
    inside, outside = mean_over(40, accuracies)
    print(f"\nBalanced accuracy on noise: {inside:.2f} inside the folds, {outside:.2f} outside.")
