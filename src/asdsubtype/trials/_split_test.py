"""Test whether any column divides participants who do the task differently.

Each participant is fitted alone. A diagnosis constant already allows for a plain shift, so the test
looks at slopes, residual SDs, and how widely those and the intercepts are spread.
"""

import numpy as np

from asdsubtype._core import Floats, Ints, Resampler, block_size_for, monte_carlo_pvalue
from asdsubtype._core._variables import NEGLIGIBLE, basis

# Estimates from fewer trials are noisier, so only participants whose numbers of trials are within
# this ratio are shuffled with each other.
SIMILAR_TRIALS = 1.3


def split_pvalues(
    estimates: Floats,
    n_trials: Ints,
    diagnoses: Floats,
    splits: list[Ints],
    tests_shift: list[bool],
    resampler: Resampler,
    n_permutations: int,
) -> tuple[Floats, Floats]:
    """Give each split's largest correlation with a feature, and a p-value that allows for all."""
    strata = np.unique(
        np.log(n_trials.max() / n_trials) // np.log(SIMILAR_TRIALS), return_inverse=True
    )[1]
    order = np.argsort(strata, kind="stable")
    features = _standardised(_features(estimates, diagnoses), strata)[order]
    groups = [np.eye(codes.max() + 1)[codes][:, int(codes.max() == 1) :] for codes in splits]
    owners = np.repeat(np.arange(len(splits)), [members.shape[1] for members in groups])
    indicators = _standardised(np.hstack(groups), strata)[order].T
    counted = np.ones((len(indicators), features.shape[1]))
    counted[:, 0] = np.array(tests_shift)[owners]

    strengths = np.zeros(len(splits))
    np.maximum.at(strengths, owners, np.max(np.abs(indicators @ features) * counted, axis=1))
    blocks = resampler.map(
        "shuffled participants",
        _null_block,
        *(indicators, features, counted, strata[order]),
        n_resamples=n_permutations,
        block_size=block_size_for(50 * features.size),
    )
    return strengths, monte_carlo_pvalue(strengths, np.concatenate(list(blocks)))


def _features(estimates: Floats, diagnoses: Floats) -> Floats:
    """Take the diagnoses out of the intercept, and add each estimate's distance from the median."""
    span, values = basis(diagnoses), estimates - estimates.mean(axis=0)
    freedom = 1 - 1 / len(values) - np.sum(span**2, axis=1)
    values[:, 0] -= span @ (span.T @ values[:, 0])
    values[:, 0] /= np.sqrt(np.maximum(freedom, NEGLIGIBLE))
    return np.hstack([values, np.abs(values - np.median(values, axis=0))])


def _standardised(columns: Floats, strata: Ints) -> Floats:
    members = np.eye(strata.max() + 1)[strata]
    centred = columns - members @ (members.T @ columns / members.sum(axis=0)[:, None])
    lengths = np.linalg.norm(centred, axis=0)
    return centred / np.where(lengths > NEGLIGIBLE, lengths, np.inf)


def _null_block(
    indicators: Floats,
    features: Floats,
    counted: Floats,
    strata: Ints,
    *,
    size: int,
    rng: np.random.Generator,
) -> Floats:
    orders = np.argsort(strata + rng.random((size, strata.size)))
    return np.max(np.abs(indicators @ features[orders]) * counted, axis=(1, 2))
