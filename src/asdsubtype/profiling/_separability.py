"""Whether clinical measures, taken together, tell subtypes apart."""

from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Floats,
    Ints,
    Resampler,
    block_size_for,
    canonical_order,
    encode_labels,
    model_terms,
    monte_carlo_pvalue,
    permutations,
    z_scores,
)
from asdsubtype.metrics import N_FOLDS, held_out_scores, pairwise_auroc, stratified_folds


def separability(
    table: pd.DataFrame, labels: pd.Series, resampler: Resampler, n_permutations: int
) -> dict[str, Any]:
    """Cross-validate on the labels and on shuffles of them. Missing values get the mean."""
    codes, groups = encode_labels(labels, "labels")
    sizes = np.bincount(codes)
    if table.empty or len(groups) < 2 or sizes.min() < N_FOLDS:
        raise ValueError(
            f"Five folds need two subtypes or more, each with {N_FOLDS} participants who have the "
            f"measures; there are {dict(zip(groups.tolist(), sizes.tolist(), strict=True))}. Use "
            "fewer measures, set impute=True, or give small subtypes the label -1."
        )
    parts = [model_terms(table[[name]].dropna()).reindex(table.index) for name in table]
    terms = pd.concat(parts, axis=1).dropna(axis=1, how="all")
    X = terms.fillna(terms.mean()).to_numpy()
    order = canonical_order(np.column_stack([X, codes]))
    X, codes = z_scores(X)[order], codes[order]
    ((accuracy, auroc),) = _performance(X, codes[None], resampler.rng("folds"))
    blocks = resampler.map(
        "shuffled subtypes",
        _null_block,
        X,
        codes,
        n_resamples=n_permutations,
        block_size=block_size_for(300 * len(groups) * (X.size + len(X)), most=64),
    )
    null = np.vstack(list(blocks))
    return {
        "accuracy": accuracy,
        "chance_accuracy": null[:, 0].mean(),
        "auroc": auroc,
        "chance_auroc": null[:, 1].mean(),
        "pvalue": float(monte_carlo_pvalue(auroc, null[:, 1])),
        "n_imputed": int(table.isna().to_numpy().sum()),
    }


def _null_block(X: Floats, codes: Ints, *, size: int, rng: np.random.Generator) -> Floats:
    return _performance(X, codes[permutations(len(X), size, rng)], rng)


def _performance(X: Floats, labels: Ints, rng: np.random.Generator) -> Floats:
    scores = held_out_scores(X, labels, stratified_folds(labels, rng))
    accuracy = np.mean(scores.argmax(axis=2) == labels, axis=1)
    return np.column_stack([accuracy, pairwise_auroc(scores, labels)])
