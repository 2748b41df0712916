"""How often SubtypeTest reaches each grade, on single populations and on planted subtypes.

Each cell is the percent graded "overlapping" or better, then the percent graded "separated".
"""

import argparse
import zlib
from functools import partial

import numpy as np
from joblib import Parallel, delayed
from timing import print_heading

from asdsubtype import SubtypeTest
from asdsubtype.datasets import ONE_POPULATION_SHAPES, make_one_population, make_subtypes

RUNS = {(47, 34): 300, (114, 4): 500, (300, 10): 200, (1000, 10): 100}
PLANTED = {
    "level": {},
    "profile": {"pattern": "profile"},
    "15% subgroup": {"shares": [85, 15]},
    "one feature": {"pattern": "one feature", "correlation": 0},
    "triangle": {"pattern": "simplex", "n_subtypes": 3},
    "three in a line": {"n_subtypes": 3},
    "five": {"pattern": "simplex", "n_subtypes": 5},
    "unequal spread": {"spreads": [2 / 3, 4 / 3]},
}


def planted(five_point=False, **options):
    X = make_subtypes(**options)[0]
    return np.clip(np.round(1.2 * (X - X.mean(0)) / X.std(0)), -2, 2) if five_point else X


def alternatives():
    for name, options in PLANTED.items():
        for distance in (3, 4, 5) if name in ("level", "profile") else (4, 5):
            yield f"{name}, D = {distance}", partial(planted, separation=distance, **options)
    for name in ("level", "profile"):
        yield f"five-point {name}, D = 5", partial(planted, five_point=True, **PLANTED[name])


def cell(name, make, n, p, n_runs, seed):
    rng, reached = np.random.default_rng([seed, zlib.crc32(name.encode()), n]), []
    for _ in range(n_runs):
        X = make(n_samples=n, n_features=p, random_state=rng)
        evidence = SubtypeTest(check_codes=False, random_state=rng).fit(X).evidence_
        reached.append([evidence.meets("overlapping"), evidence.meets("separated")])
    return "{:.0f} / {:.1f}".format(*100 * np.mean(reached, axis=0))


def print_table(title, makers, share, seed):
    runs = {size: max(1, round(share * count)) for size, count in RUNS.items()}
    print_heading(title, *(f"{n} x {p} ({count} runs)" for (n, p), count in runs.items()))
    cells = Parallel(-1, return_as="generator")(
        delayed(cell)(name, make, *size, count, seed)
        for name, make in makers.items()
        for size, count in runs.items()
    )
    for name in makers:
        print("|", " | ".join([name, *(next(cells) for _ in runs)]), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="scales the number of runs")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    nulls = {shape: partial(make_one_population, shape) for shape in ONE_POPULATION_SHAPES}
    print_table("One population", nulls, options.share, options.seed)
    print_table("Subtypes", dict(alternatives()), options.share / 2, options.seed)
