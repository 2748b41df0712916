"""Spot missing-value codes, such as -9999, that were read as scores."""

import numpy as np

from asdsubtype._core._messages import listing
from asdsubtype._core._types import Bools, Floats
from asdsubtype._core.inputs._scores import Scores

_MAGNITUDES = (99, 777, 888, 997, 998, 999, 7777, 8888, 9997, 9998, 9999, 99999, 999999)
USUAL_CODES = (-9, *_MAGNITUDES, *(-code for code in _MAGNITUDES))
# 999 is also a valid volume. It is a code when it lies this many ranges beyond the other values.
RANGES_FOR_USUAL_CODE = 2
# A new participant's value is one when it lies this far out, even if a scaler has disguised it.
RANGES_FOR_NEW_VALUE = 5
# So are a few values that many rows share, beyond a hole of this many ranges and scale steps.
PILE_VALUES, PILE_ROWS, RANGES_FOR_PILE, STEPS_FOR_PILE = 3, 3, 0.5, 4
MIN_ROWS_FOR_PILE = 20  # fewer leave such holes by chance
# Declared for a whole file, a smaller code would also erase real scores, such as an IQ of 99.
MIN_CODE_FOR_ALL_COLUMNS = 1000


def refuse_missing_codes(
    scores: Scores, known: Floats | None = None, *, outliers_expected: bool = False
) -> None:
    """Raise if a column seems to hold an undeclared code.

    `known` is the (2, n_features) minimum and maximum seen in training, when the scores are new.
    If `outliers_expected`, only the usual codes count, however far out another value lies.
    """
    X, (low, high) = scores.values, scores.extremes
    if known is not None and not ((low < known[0]) | (high > known[1])).any():
        return
    is_code = np.zeros(X.shape, bool)
    if (np.abs(scores.extremes) >= 9).any():
        is_code = _usual_codes(X, known)
    if known is not None and not outliers_expected:
        margin = RANGES_FOR_NEW_VALUE * (known[1] - known[0])
        for j in np.flatnonzero(
            ((low < known[0] - margin) | (high > known[1] + margin)) & (margin > 0)
        ):
            is_code[:, j] |= (X[:, j] < known[0, j] - margin[j]) | (
                X[:, j] > known[1, j] + margin[j]
            )
    elif len(X) >= MIN_ROWS_FOR_PILE and not outliers_expected:
        ascending = np.sort(X.T.copy())
        piled = np.flatnonzero(
            (ascending[:, PILE_ROWS - 1 :] == ascending[:, : 1 - PILE_ROWS]).any(1)
        )
        widest = np.fmax.reduce(np.diff(ascending[piled]), axis=1)
        for j in piled[widest > (high - low)[piled] / 10]:
            is_code[:, j] |= (X[:, j] >= _far_pile(X[:, j])) | (-X[:, j] >= _far_pile(-X[:, j]))
    if is_code.any():
        raise ValueError(_complaint(scores, is_code))


def _usual_codes(X: Floats, known: Floats | None) -> Bools:
    suspect = (np.abs(X) >= 9) & (np.rint(X) == X)  # a quick sieve
    if suspect.any():
        suspect[suspect] = np.isin(X[suspect], USUAL_CODES)
    if not suspect.any():
        return suspect
    if known is None:
        low = np.fmin.reduce(X, axis=0, where=~suspect, initial=np.inf)
        high = np.fmax.reduce(X, axis=0, where=~suspect, initial=-np.inf)
    else:
        low, high = known
    with np.errstate(invalid="ignore"):  # a column may hold nothing but codes
        margin = RANGES_FOR_USUAL_CODE * np.maximum(high - low, np.maximum(high, -low) / 2)
        far = (low - margin > X) | (high + margin < X) | ((X < 0) & (low >= 0))
    return suspect & far & (low <= high)


def _far_pile(column: Floats) -> float:
    """Give the value from which a pile lies beyond a hole at the top, or infinity."""
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    for start in range(max(values.size - PILE_VALUES, 2), values.size):
        hole, spread = values[start] - values[start - 1], values[start - 1] - values[0]
        pile = counts[start:]
        if pile.max() < PILE_ROWS or hole <= RANGES_FOR_PILE * spread:
            continue
        # A subtype at the end of a short scale is spread over its few values; a code is not.
        is_one_value = pile.max() >= 0.75 * pile.sum() or hole > RANGES_FOR_NEW_VALUE * spread
        if is_one_value and hole > (STEPS_FOR_PILE - 0.5) * np.median(np.diff(values[:start])):
            return values[start]
    return np.inf


def _complaint(scores: Scores, is_code: Bools) -> str:
    X, names, columns = scores.values, scores.names, np.flatnonzero(is_code.any(axis=0))
    first = columns[0]
    codes, counts = np.unique(X[is_code[:, first], first], return_counts=True)
    written = [f"{code:g}" for code in codes[:5]]
    in_python, on_command_line = f"[{', '.join(written)}]", " ".join(written)
    if np.abs(codes).min() < MIN_CODE_FOR_ALL_COLUMNS:
        in_python = f"{{{names[first]}: {in_python}}}"
        on_command_line = " ".join(f"{scores.columns[first]}={code}" for code in written)
    others = listing(scores.columns[columns[1:]].tolist())
    return (
        f"Column {names[first]} holds {codes[counts.argmax()]:g} in {counts.max()} of {len(X)} "
        "rows, far outside its other values: it looks like a missing-value code, which would "
        f"distort the result. {f'So do columns {others}. ' if others else ''}Declare it when "
        f"reading the file, with read_cohort(..., missing_values={in_python}) or --missing "
        f"{on_command_line}. If it is a real score, set check_codes=False, or use --no-check-codes."
    )
