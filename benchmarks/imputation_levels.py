"""How often subtypes are reported when a site-specific instrument is imputed."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from timing import print_heading

from asdsubtype import find_subtypes
from asdsubtype.datasets import make_one_population, make_subtypes

RUNS, N = 100, 114


def finds(seed, shape):
    if shape == "two groups":
        X = make_subtypes(n_samples=N, separation=6, random_state=seed)[0]
    else:
        X = make_one_population(shape, n_samples=N, random_state=seed)
    table = pd.DataFrame(np.random.default_rng(seed).permutation(X), columns=list("abcd"))
    whole = find_subtypes(table, table.columns, random_state=seed).subtyper
    table.iloc[N // 3 :, :2] = np.nan
    imputed = find_subtypes(table, table.columns, impute=True, random_state=seed).subtyper
    return [model.n_clusters_ > 1 for model in (whole, imputed)]


if __name__ == "__main__":
    print_heading("Subtypes are reported, %", "Nothing missing", "Imputed")
    for shape in ("gaussian", "very skewed", "five-point", "floor", "two groups"):
        found = Parallel(-1)(delayed(finds)(2000 + seed, shape) for seed in range(RUNS))
        print(f"| {shape} |", " | ".join(f"{p:.0f}" for p in 100 * np.mean(found, axis=0)), "|")
