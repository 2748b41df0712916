"""Rank-normalised R-hat and effective sizes (Vehtari et al. 2021), for all parameters at once.

ArviZ gives the same numbers one parameter at a time, which takes as long as the sampling.
"""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.special import ndtri

from asdsubtype._core import Floats

TAIL = 0.05


def diagnose(draws: Floats) -> Floats:
    """Give R-hat, and the bulk and tail effective sizes, of (n_parameters, n_chains, n_draws)."""
    half, flat = draws.shape[2] // 2, draws.reshape(len(draws), -1)
    halves = np.concatenate([draws[..., :half], draws[..., -half:]], axis=1)
    low, median, high = np.quantile(flat, [TAIL, 0.5, 1 - TAIL], axis=1)[..., None, None]
    bulk, folded = _normal_scores(halves), _normal_scores(np.abs(halves - median))
    with np.errstate(invalid="ignore", divide="ignore"):
        tail = np.minimum(_effective_size(halves <= low), _effective_size(halves <= high))
        return np.column_stack(
            [np.maximum(_rhat(bulk), _rhat(folded)), _effective_size(bulk), tail]
        )


def _normal_scores(draws: Floats) -> Floats:
    flat = draws.reshape(len(draws), -1)
    scores, n = np.empty(flat.shape), flat.shape[1]
    quantiles = ndtri((np.arange(1, n + 1) - 3 / 8) / (n + 1 / 4))
    np.put_along_axis(scores, np.argsort(flat), quantiles, axis=1)
    return scores.reshape(draws.shape)


def _rhat(draws: Floats) -> Floats:
    within, between = draws.var(axis=2, ddof=1).mean(axis=1), draws.mean(axis=2).var(axis=1, ddof=1)
    return np.sqrt(between / within + 1 - 1 / draws.shape[2])


def _effective_size(draws: np.ndarray) -> Floats:
    """Sum the autocorrelations in pairs, for as long as those are positive, and never rising."""
    _, n_chains, n = draws.shape
    means, length = draws.mean(axis=2, keepdims=True), next_fast_len(2 * n, real=True)
    spectra = rfft((draws - means).astype(np.float32), length)
    covariances = irfft((spectra.real**2 + spectra.imag**2).mean(axis=1), length)[:, :n] / n
    total = covariances[:, :1] + means.var(axis=1, ddof=1)
    correlations = 1 - (covariances[:, :1] * n / (n - 1) - covariances) / total
    correlations[:, 0] = 1
    evens, odds = correlations[:, : n - 2 : 2], correlations[:, 1 : n - 1 : 2]
    pairs = np.minimum.accumulate(evens + odds, axis=1)
    n_kept = np.sum(pairs[:, :-1] > 0, axis=1, keepdims=True)
    kept = np.sum(pairs, axis=1, where=np.arange(pairs.shape[1]) < n_kept)
    time = 2 * kept - 1 + np.maximum(np.take_along_axis(evens, n_kept, axis=1)[:, 0], 0)
    return n_chains * n / np.maximum(time, 1 / np.log10(n_chains * n))
