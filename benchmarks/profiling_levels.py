"""The percent of data sets in which each p-value of `profiling` is at most 0.05, on noise.

The subtypes hold 63% and 37%. Two predictors are centred and correlate at 0.5; the first, a
covariate, drives both the outcome and the subtypes, and the second is tested.
"""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from timing import print_heading

from asdsubtype.profiling import SubtypeProfiler, multiple_regression, predictor_stability

RUNS, SIZES = 2000, (40, 114)
NOISE = {
    "normal": lambda rng, small: rng.normal(size=small.shape),
    "skewed": lambda rng, small: rng.lognormal(size=small.shape),
    "small group twice as spread": lambda rng, small: rng.normal(size=small.shape) * (1 + small),
}


def pvalues(n, noise, seed):
    rng = np.random.default_rng([n, seed])
    data = pd.DataFrame(rng.normal(size=(n, 2)) + rng.normal(size=(n, 1)), columns=["a", "b"])
    small = (data["a"] + 2 * rng.logistic(size=n)).rank().to_numpy() > 0.63 * n
    for name in ("y", "u", "v", "w"):
        data[name] = data["a"] + NOISE[noise](rng, small)
    data["category"] = rng.choice([*"pqrstu"], n)
    profiler = SubtypeProfiler(data, small, ["a"])
    quick = {"n_permutations": 199, "random_state": rng}
    adjusted = SubtypeProfiler(data, small, [])
    compared = adjusted.compare(["y", "category"], covariates="a", **quick)["pvalue"]
    anova = adjusted.mixed_anova({"test": {name: name for name in "uvw"}})["pvalue"]
    model = {"outcome": "y", "predictors": "b", "covariates": "a"}
    stability = predictor_stability(data, **model, n_repeats=100, **quick).iloc[0]
    return {
        "`compare`, a number": compared["y"],
        "`compare`, a category": compared["category"],
        "`mixed_anova`, interaction": anova["subtype x test"],
        "`membership`": adjusted.membership("b", covariates="a")["pvalue"].iloc[0],
        "`beyond_scores`": profiler.beyond_scores("y", **quick)["pvalue"].item(),
        "`multiple_regression`": multiple_regression(data, **model)["pvalue"].iloc[0],
        "`predictor_stability`": stability["pvalue"],
        "The paper's 1 - predictability": 1 - stability["predictability"],
    }


def rates(n, noise):
    return 100 * (pd.DataFrame([pvalues(n, noise, seed) for seed in range(RUNS)]) <= 0.05).mean()


if __name__ == "__main__":
    cases = [(n, noise) for n in SIZES for noise in NOISE]
    table = pd.concat(Parallel(-1)(delayed(rates)(*case) for case in cases), axis=1)
    print_heading(f"Of {RUNS:,} data sets", *(f"n = {n}, {noise}" for n, noise in cases))
    for name, row in table.iterrows():
        print("|", " | ".join([name, *(f"{rate:.1f}" for rate in row)]), "|")
