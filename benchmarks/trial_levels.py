"""How often a split is declared, and how often intervals hold the truth."""

import warnings

import numpy as np
from joblib import Parallel, delayed
from timing import print_heading

from asdsubtype import HierarchicalTrialModel, compare_splits
from asdsubtype.datasets import make_transitive_inference

OUTCOMES = {"correct": "bernoulli", "rt": "lognormal"}
SCENARIOS = {
    "No split": (0, 0, False, 300),
    "No split; most with ASD stop half-way": (0, 0, True, 200),
    "The paper's learning rate; speeding by 0.002": (0.0088, 0.002, False, 100),
    "Twice both": (0.0176, 0.004, False, 100),
}
# Without ASD: the mean intercept, and the slopes on t and distance.
TRUTHS = {"correct": [0.567, -0.0003, 0.1], "rt": [6.81, -0.002, 0]}


def declares(seed, learning_gap, speeding_gap, stop_early):
    warnings.simplefilter("ignore")  # the test needs only rough chains, so they are cut short
    trials = make_transitive_inference(
        learning_gap=learning_gap, speeding_gap=speeding_gap, random_state=seed
    )
    if stop_early:
        trials = trials.query("ASD == 0 or t < 42 or IQ > 112")
    short = {"n_chains": 1, "n_draws": 300, "max_draws": 300, "random_state": seed}
    models = {y: HierarchicalTrialModel.from_paper(family=f, **short) for y, f in OUTCOMES.items()}
    return [
        compare_splits(m, trials, y, n_permutations=999).split is not None
        for y, m in models.items()
    ]


def covers(seed):
    trials, covered = make_transitive_inference(random_state=seed), []
    for y, family in OUTCOMES.items():
        model = HierarchicalTrialModel.from_paper(split_by="ASD", family=family, random_state=seed)
        rows = model.fit(trials, y).summary()[:3]
        covered += [
            ((rows[f"low_{p}"] < TRUTHS[y]) & (rows[f"high_{p}"] > TRUTHS[y])).mean()
            for p in (80, 95)
        ]
    return covered


def percents(runs, function, *arguments):
    results = Parallel(-1)(delayed(function)(1000 + seed, *arguments) for seed in range(runs))
    return [f"{100 * share:.1f}" for share in np.mean(results, axis=0)]


if __name__ == "__main__":
    print_heading("A split is declared, %", "Runs", "Accuracy", "Reaction time")
    for name, (*arguments, runs) in SCENARIOS.items():
        print(
            f"| {name} | {runs} | {' | '.join(percents(runs, declares, *arguments))} |", flush=True
        )
    print("\n80% and 95% intervals, for accuracy and then reaction time:", *percents(150, covers))
