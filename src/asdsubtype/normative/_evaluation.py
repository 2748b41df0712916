"""How well norms fit held-out participants, from sums that add up over blocks of rows."""

import numpy as np
from scipy.special import ndtri

from asdsubtype._core import Floats
from asdsubtype.normative.regression._norm import Prediction

CENTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
METRICS = ("ev", "smse", "msll", "mace", "z_mean", "z_sd", "z_skew", "z_kurtosis", "n")
N_SUMS = 10 + CENTILES.size


def sums(prediction: Prediction, Y: Floats, members: Floats) -> Floats:
    """Give (N_SUMS, n_responses, n_groups), for rows whose groups `members` indicates."""
    mean, sd = prediction.norm.baseline[:, :, None]
    with np.errstate(invalid="ignore", divide="ignore"):
        z, y, error = prediction.z(Y), (Y - mean) / sd, (Y - prediction.expected()) / sd
        loss = (z**2 - y**2) / 2 - np.log(sd) - prediction.log_slope(Y)
    present, squares = ~np.isnan(z), z**2
    terms = [present, y, y**2, error, error**2, loss, z, squares, squares * z, squares**2]
    terms += [z <= limit for limit in ndtri(CENTILES)]
    return np.array([np.where(present, term, 0.0) @ members for term in terms])


def metrics(totals: Floats) -> Floats:
    """Turn sums into METRICS, along the first axis. Too few rows give NaN."""
    n = totals[0]
    with np.errstate(invalid="ignore", divide="ignore"):
        y, y2, error, error2, loss, z, z2, z3, z4, *shares = totals[1:] / n
        variance, m2 = np.where(n > 1, y2 - y**2, np.nan), np.where(n > 1, z2 - z**2, np.nan)
        skew = (z3 - 3 * z * z2 + 2 * z**3) / m2**1.5
        kurtosis = (z4 - 4 * z * z3 + 6 * z**2 * z2 - 3 * z**4) / m2**2 - 3
        return np.array(
            [
                1 - (error2 - error**2) / variance,
                error2 / variance,
                loss,
                np.abs(np.moveaxis(shares, 0, -1) - CENTILES).mean(axis=-1),
                z,
                np.sqrt(m2 * n / (n - 1)),
                np.where(n > 2, skew * np.sqrt(n * (n - 1)) / (n - 2), np.nan),
                np.where(n > 3, ((n + 1) * kurtosis + 6) * (n - 1) / (n - 2) / (n - 3), np.nan),
                n,
            ]
        )
