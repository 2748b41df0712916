"""The trial model beside PyMC with nutpie, and the paper's twelve fits.

PYMC_PYTHON names the Python of an environment with pymc and nutpie.
"""

import argparse
import json
import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from timing import duration, in_process, print_heading, seconds

from asdsubtype import HierarchicalTrialModel, compare_splits
from asdsubtype.datasets import make_transitive_inference
from asdsubtype.trials._trials import Layout


def reference_trials():
    data = json.loads((Path(__file__).parents[1] / "tests/reference/trials.json").read_text())[
        "data"
    ]
    ids, t = np.divmod(np.arange(40 * 84), 84)
    distance = np.ravel(np.subtract(data["lower_item"], data["higher_item"])) - 8 / 3
    return pd.DataFrame(np.array(data["diagnoses"])[ids], columns=data["diagnosis_names"]).assign(
        id=ids,
        t=t,
        distance=distance,
        correct=np.ravel(data["correct"]),
        rt=np.ravel(data["rt_ms"]),
    )


def side_by_side(title, model, table, y):
    """Time four chains of each. Both are judged on the means, SDs and diagnosis constants."""
    costs = []
    with threadpool_limits(1):
        for seed in range(4):  # the first loads the kernels
            elapsed = seconds(partial(model.set_params(random_state=seed).fit, table, y))
            judged = model.diagnostics_.drop("population_correlation")["ess_bulk"]
            costs.append(elapsed / judged.min())
    names = ("formula", "participant", "diagnoses", "split_by", "family", "check_codes")
    trials = Layout.learn(table, y, **{name: getattr(model, name) for name in names})[1]
    people = trials.people
    columns = np.c_[trials.y, people, trials.pools[people], trials.X, trials.diagnoses[people]]
    python = os.environ.get("PYMC_PYTHON", sys.executable)
    ours = np.median(costs[1:])
    theirs = in_process(python, "pymc_trials.py", columns, model.family)()
    print(f"| {title} | {1 / ours:,.0f} | {1 / theirs:,.0f} | {theirs / ours:,.0f}x |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fhch2010", help="the data set of R's afex, as a CSV file")
    file = parser.parse_args().fhch2010
    table = reference_trials()
    paper = HierarchicalTrialModel.from_paper
    outcomes = {"correct": "bernoulli", "rt": "lognormal"}
    print_heading("Least bulk effective draws a second", "Ours", "PyMC and nutpie", "Ratio")
    for y, family in outcomes.items():
        side_by_side(f"40 x 84 trials, {family}", paper(split_by="ASD", family=family), table, y)
    if file:
        words, model = pd.read_csv(file), HierarchicalTrialModel("stimulus * frequency")
        side_by_side(
            "Lexical decision, 96% correct", model, words.query("task == 'lexdec'"), "correct"
        )
        model.set_params(split_by="task", family="lognormal")
        side_by_side("Both tasks, reaction time", model, words.query("correct"), "rt")

    elapsed = sum(
        seconds(partial(compare_splits, paper(family=f, n_jobs=2), table, y))
        for y, f in outcomes.items()
    )
    print(f"\nThe paper's twelve fits and their comparison, two cores: {duration(elapsed)}")
    for copies in (1, 10, 100):
        table = make_transitive_inference(n_copies=copies, random_state=0)
        times = [
            duration(seconds(partial(paper(family=f).fit, table, y))) for y, f in outcomes.items()
        ]
        print(
            f"{40 * copies} participants, accuracy and reaction time: {', '.join(times)}",
            flush=True,
        )
