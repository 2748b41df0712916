"""The clause search beside batched numpy and pysubgroup, and default fits at three sizes.

PYSUBGROUP_PYTHON names the Python of an environment with pysubgroup 0.9.
"""

import os
import sys
import warnings
from functools import partial

import numpy as np
from scipy.special import gammaln
from timing import compare, duration, in_process, in_python, print_heading, seconds

from asdsubtype import ConjunctiveClauseEA
from asdsubtype.datasets import make_interaction


def batched_numpy(X, y, n_batches=200, size=200, order=3):
    """Only score random clauses, by masks on one-byte bins and a table of log factorials."""
    rng, n, cases = np.random.default_rng(0), len(y), int(y.sum())
    levels = np.ascontiguousarray((X.argsort(0).argsort(0) * 32 // n).T, np.uint8)
    table, is_case = gammaln(np.arange(1, n + 2)), y.astype(bool)
    features = rng.integers(len(levels), size=(n_batches, order, size))
    lows, highs = np.sort(rng.integers(32, size=(2, *features.shape, 1), dtype=np.uint8), axis=0)

    def run():
        for chosen, low, high in zip(features, lows, highs, strict=True):
            values = levels[chosen]
            matches = ((values >= low) & (values <= high)).all(axis=0)
            matched, hits = matches.sum(axis=1), (matches & is_case).sum(axis=1)
            cells = (hits, matched - hits, cases - hits, n - cases - matched + hits)
            np.min(table[matched] + table[n - matched] - sum(table[cell] for cell in cells))

    return in_python(run, n_batches * size)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    table, y, planted = make_interaction("parity", random_state=0)
    X, y, names = table.to_numpy(), y.to_numpy(), [f"x{table.columns.get_loc(n)}" for n in planted]
    python = os.environ.get("PYSUBGROUP_PYTHON", sys.executable)
    pysubgroup = partial(in_process, python, "pysubgroup_search.py", np.c_[y, X])

    print_heading("500 x 300", "Ours", "Peer", "Theirs", "Ratio (range)")
    evolution = ConjunctiveClauseEA.from_paper(max_order=4)
    compare(
        "A clause, bred and scored",
        in_python(partial(evolution.fit, X, y), 10_000_000),
        {"numpy, scoring only": batched_numpy(X, y), "pysubgroup": pysubgroup("clause", *names)},
    )
    halves = ConjunctiveClauseEA(
        max_order=2, max_bins=2, max_evaluations=0, archive_size=5, n_permutations=0
    )
    assert table.columns[halves.fit(X, y).get_support()].tolist() == planted
    compare(
        "Finding parity of 2 among median splits",
        in_python(partial(halves.fit, X, y), 1),
        {"pysubgroup": pysubgroup("search", *names)},
    )

    print_heading("Default fit", "Noise", "A box of order 3")
    for n, p in ((21, 289), (45, 289), (500, 300), (5000, 1000), (50_000, 100)):
        sets = [
            make_interaction(k, n_samples=n, n_features=p, order=3, random_state=0)
            for k in ("noise", "box")
        ]
        times = [duration(seconds(partial(ConjunctiveClauseEA().fit, X, y))) for X, y, _ in sets]
        print(f"| {n:,} x {p:,} | {' | '.join(times)} |", flush=True)
