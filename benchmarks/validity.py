"""The thirty indices beside NbClust, and the five-fold analysis beside statsmodels."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from resampling import cohort
from scipy.stats import pearsonr
from timing import compare, in_python, in_r, print_heading

from asdsubtype import ValidityIndexVote
from asdsubtype.profiling import predictor_stability


def vote(n, p, variant, ours, r):
    X, model = cohort(n, p), ValidityIndexVote.from_paper(variant=variant, n_subsamples=ours)
    compare(
        f"Vote, {variant}, {n} x {p}",
        in_python(lambda: model.fit(X), ours),
        {'NbClust `"alllong"`': in_r("nbclust.R", X, r)},
    )


def statsmodels_loop(X, y, n_repeats):
    rng, design, counts = np.random.default_rng(0), sm.add_constant(X), np.zeros((2, 3))
    for _ in range(n_repeats):
        folds, pvalues, predicted = rng.permutation(len(y)) % 5, [], np.empty((len(y), 3))
        for fold in range(5):
            fit = sm.OLS(y[folds != fold], design[folds != fold]).fit()
            pvalues.append(fit.pvalues[1:4])
            predicted[folds == fold] = fit.params[1:4] * X[folds == fold, :3]
        counts += np.less(
            [np.median(pvalues, axis=0), pearsonr(predicted, y[:, None]).pvalue], 0.05
        )


def five_fold(n, n_covariates):
    table = pd.DataFrame(cohort(n, 4 + n_covariates))
    model = {"outcome": 0, "predictors": [1, 2, 3], "covariates": table.columns[4:]}
    X, y = table.to_numpy()[:, 1:], table[0].to_numpy()
    compare(
        f"Five-fold, {n} rows, {3 + n_covariates} terms",
        in_python(lambda: predictor_stability(table, **model, n_permutations=0), 10_000),
        {"statsmodels loop": in_python(lambda: statsmodels_loop(X, y, 300), 300)},
    )


if __name__ == "__main__":
    print_heading("Per subsample or split", "Ours", "Peer", "Theirs", "Ratio (range)")
    five_fold(114, 2)
    five_fold(600, 8)
    vote(114, 4, "nbclust", ours=2000, r=2)
    vote(114, 4, "corrected", ours=2000, r=2)
    vote(200, 10, "corrected", ours=500, r=1)
