"""Orders of rows and numberings of groups that do not depend on how a file was sorted."""

from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core._types import Floats, Ints


def canonical_order(X: Floats) -> Ints:
    """Sort the rows by their first column, then their second, and so on.

    Ties and random draws are resolved in this order, so shuffling the rows changes no result.
    """
    order = np.argsort(X[:, 0], kind="stable")
    return order if np.diff(X[order, 0]).all() else np.lexsort(X.T[::-1])


def count_distinct_rows(X: Floats) -> int:
    """Count the different rows."""
    return 1 + int(np.diff(X[canonical_order(X)], axis=0).any(axis=1).sum())


def number_by_size(labels: Ints, X: Floats) -> Ints:
    """Renumber groups from 0 by falling size, or by canonical order if equal. -1 stays -1."""
    in_order = labels[canonical_order(X)]
    groups, first, sizes = np.unique(in_order[in_order >= 0], return_index=True, return_counts=True)
    numbers = np.full(labels.max() + 2, -1)
    numbers[groups[np.lexsort((first, -sizes))]] = np.arange(groups.size)
    return numbers[labels]


def encode_labels(labels: Any, name: str) -> tuple[Ints, pd.Index]:
    """Code labels of any type as 0, 1, ... in sorted order. Return the codes and the levels."""
    if np.ndim(labels) != 1:
        raise ValueError(f"{name} must hold one label per row; got shape {np.shape(labels)}.")
    # numpy would turn a list's NaN among strings into the label "nan".
    values = pd.Series(labels) if isinstance(labels, list | pd.Series) else np.asarray(labels)
    codes, levels = pd.factorize(values, sort=True)
    if (codes < 0).any():
        raise ValueError(
            f"{name} is missing in {np.sum(codes < 0)} of {codes.size} rows, first in row "
            f"{pd.Series(values).index[codes < 0][0]}. Fill it in, or leave those rows out."
        )
    return codes, pd.Index(levels)
