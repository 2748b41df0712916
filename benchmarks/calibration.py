"""How often SubtypeTest reaches each grade, on single populations and on planted subtypes."""

import argparse
import re
from functools import partial

import numpy as np
from battery import PLANTED, SINGLE, scattered, stream
from joblib import Parallel, delayed
from sklearn.metrics import adjusted_rand_score
from timing import print_heading

from asdsubtype._core import Resampler
from asdsubtype.datasets import make_subtypes
from asdsubtype.evidence._examination import Examination

RUNS = {(47, 34): 150, (114, 4): 300, (300, 10): 100, (1000, 10): 40}
# These lie nearest the level, so they get five times the runs.
HARDEST = {"correlated percentiles", "sigmoids", "shelf", "long tail", "half circle", "low step"}
# p_structure costs more, so it is computed in one run of this many.
STRUCTURE_EVERY = 3
TARGETS = [
    ("random direction, D = 4", PLANTED["random direction, D = 4"], 150, 5, 1000),
    ("random direction, D = 5", PLANTED["random direction, D = 5"], 150, 5, 500),
    ("15% subgroup, D = 5", PLANTED["15% subgroup, D = 5"], 114, 4, 1000),
    ("one feature, D = 5", PLANTED["one feature, D = 5"], 150, 30, 200),
    ("one feature, D = 5", PLANTED["one feature, D = 5"], 300, 200, 100),
    *(("level, D = 3", PLANTED["level, D = 3"], n, 4, 50) for n in (2000, 5000, 20_000)),
    ("five, D = 5", PLANTED["five, D = 5"], 114, 4, 200),
    ("eight in a line, D = 6", partial(make_subtypes, n_subtypes=8, separation=6), 400, 4, 100),
    *(
        (f"{k} scattered", partial(scattered, k), n, 2, 200)
        for k, n in ((3, 150), (5, 150), (8, 150), (8, 500))
    ),
]


def examine(name, make, n, p, n_runs, seed):
    rng = stream(seed, name, n)
    for _ in range(n_runs):
        X, truth = make(n_samples=n, n_features=p, random_state=rng)
        yield Examination(X, None, Resampler(0)), truth


def grades(*arguments):
    """The percent graded "overlapping" or better, then the percent graded "separated"."""
    separated, overlapping = [], []
    for run, (exam, _) in enumerate(examine(*arguments)):
        separated.append(exam.is_separated)
        if run % STRUCTURE_EVERY == 0:
            overlapping.append(exam.evidence().meets("overlapping"))
    return f"{100 * np.mean(overlapping):.0f} / {100 * np.mean(separated):.1f}"


def recovery(name, make, n, p, n_runs, seed):
    results = []
    for exam, truth in examine(name, make, n, p, n_runs, seed):
        labels = exam.best_partition(8) * exam.is_separated
        results.append(
            [exam.is_separated, labels.max() == truth.max(), adjusted_rand_score(truth, labels)]
        )
    separated, right, ari = np.mean(results, axis=0)
    return (
        f"| {name} | {n:,} x {p} | {n_runs:,} | {100 * separated:.0f} | {100 * right:.0f} | "
        f"{ari:.2f} |"
    )


def print_grades(title, makers, share, seed):
    runs = {size: max(1, round(share * count)) for size, count in RUNS.items()}
    print_heading(title, *(f"{n} x {p} ({count} runs)" for (n, p), count in runs.items()))
    cells = Parallel(-1, return_as="generator")(
        delayed(grades)(name, make, *size, count * (5 if name in HARDEST else 1), seed)
        for name, make in makers.items()
        for size, count in runs.items()
    )
    for name in makers:
        print(
            "|",
            " | ".join([name + " (x5)" * (name in HARDEST), *(next(cells) for _ in runs)]),
            "|",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="scales the number of runs")
    parser.add_argument("--seed", type=int, default=2028)
    parser.add_argument("--rows", default="", help="only the rows that match this pattern")
    options = parser.parse_args()
    single, planted = (
        {name: make for name, make in makers.items() if re.search(options.rows, name)}
        for makers in (SINGLE, PLANTED)
    )
    print_heading("Subtypes", "Size", "Runs", "Separated, %", "Right k, %", "Mean ARI")
    rows = (
        delayed(recovery)(*target, max(1, round(options.share * n_runs)), options.seed)
        for *target, n_runs in TARGETS
        if re.search(options.rows, target[0])
    )
    print(*Parallel(-1)(rows), sep="\n", flush=True)
    print_grades("One population", single, options.share, options.seed)
    print_grades("Subtypes", planted, options.share, options.seed)
