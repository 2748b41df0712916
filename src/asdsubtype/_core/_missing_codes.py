"""Spot missing-value codes, such as -9999, that were read as scores."""

import numpy as np

from asdsubtype._core._scores import Scores
from asdsubtype._core._types import Bools, Floats

_MAGNITUDES = (99, 777, 888, 998, 999, 7777, 8888, 9998, 9999, 99999, 999999)
USUAL_CODES = (-9, *_MAGNITUDES, *(-code for code in _MAGNITUDES))
# 999 is also a valid volume. It is a code when it lies this many ranges beyond the other values.
RANGES_FOR_USUAL_CODE = 2
# Any new or repeated value this far out is one too, which finds codes that a scaler has disguised.
RANGES_FOR_ANY_VALUE = 25


def refuse_missing_codes(scores: Scores, known: Floats | None = None) -> None:
    """Raise if a column seems to hold an undeclared code.

    `known` is the (2, n_features) minimum and maximum seen in training, when the scores are new.
    """
    X = scores.values
    suspect = np.isin(X, USUAL_CODES)
    if known is None:
        low = X.min(axis=0, where=~suspect, initial=np.inf)
        high = X.max(axis=0, where=~suspect, initial=-np.inf)
    else:
        low, high = known
    with np.errstate(invalid="ignore"):  # a column may hold nothing but codes
        margin = RANGES_FOR_USUAL_CODE * np.maximum(high - low, np.maximum(high, -low) / 2)
        far = (low - margin > X) | (high + margin < X) | ((X < -9) & (low >= 0))
    is_code = suspect & far & (low <= high)
    if known is not None:
        margin = RANGES_FOR_ANY_VALUE * (high - low)
        is_code |= ((low - margin > X) | (high + margin < X)) & (high > low)
    elif not is_code.any():
        is_code = _far_repeated_extreme(X) | _far_repeated_extreme(-X)
    if not is_code.any():
        return

    names, columns = scores.names, np.flatnonzero(is_code.any(axis=0))
    first = columns[0]
    codes = ", ".join(f"{code:g}" for code in np.unique(X[is_code]).tolist()[:5])
    others = ", ".join(names[j] for j in columns[1:6]) + ", ..." * (columns.size > 6)
    value = X[is_code[:, first], first][0]
    raise ValueError(
        f"Column {names[first]} holds {value:g} in {np.sum(X[:, first] == value)} of {len(X)} "
        "rows, far outside its other values: it looks like a missing-value code, which would "
        f"form a false subtype. {f'So do columns {others}. ' if others else ''}"
        f"Declare it when reading the file, with read_cohort(..., missing_values=[{codes}]) or "
        f"--missing {codes.replace(',', '')}. If it is a real score, give the estimator "
        "check_codes=False, or use --no-check-codes."
    )


def _far_repeated_extreme(X: Floats) -> Bools:
    is_top = X.max(axis=0) == X
    runner_up = X.max(axis=0, where=~is_top, initial=-np.inf)
    spread = runner_up - X.min(axis=0)
    is_far = (spread > 0) & (X.max(axis=0) - runner_up > RANGES_FOR_ANY_VALUE * spread)
    return is_top & is_far & (is_top.sum(axis=0) > 1)
