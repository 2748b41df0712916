"""Every way in which NbClust 3.0.1 departs from the definitions, so that its numbers can be had.

Many are faults. docs/validity.md lists them; keep the two in step.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from asdsubtype._core import Floats
from asdsubtype.metrics.validity import (
    _distance_indices as distance,
    _rules as rules,
    _scatter_indices as scatter,
)
from asdsubtype.metrics.validity._index import ValidityIndex
from asdsubtype.metrics.validity._scatter import Scatter
from asdsubtype.metrics.validity._stack import Split, Stack, finer

GAP_REPLICATES = 10


def as_in_nbclust(name: str, index: ValidityIndex) -> ValidityIndex:
    """Apply the departures, if any, of the index called `name`."""
    return replace(index, **_DEPARTURES.get(name, {}))


def _uncentred(s: Stack) -> Floats:
    """Give X'X, which stands where the total scatter should."""
    means = s.X.mean(axis=1, keepdims=True)
    return s.total_matrix + s.n * (means.swapaxes(1, 2) @ means)[:, None]


def _hartigan(s: Stack) -> Floats:
    return (s.within / finer(s.within) - 1) * (s.n - s.k)


def _ccc(s: Stack) -> Floats:
    return scatter.cubic_criterion_of(s, _uncentred(s))


def _scott(s: Stack) -> Floats:
    whitened_means = s.X.mean(axis=1)[:, None, None] @ s.whitening
    return scatter.scott(s) + s.n * np.log1p(s.n * np.sum(whitened_means**2, axis=(2, 3)))


def _trace_cov_w(s: Stack) -> Floats:
    if s.p == 1:
        raise ValueError("it needs two columns")
    return s.within_matrix.var(axis=-1, ddof=1).sum(axis=-1)


def _friedman(s: Stack) -> Floats:
    singular = np.isnan(s.unexplained[..., :1])
    inverse = np.linalg.inv(np.where(singular[..., None], np.eye(s.p), s.within_matrix))
    products = np.einsum("...ff,...ff->...f", inverse, _uncentred(s) - s.within_matrix)
    return np.where(singular, np.nan, products).sum(axis=-1)


def _rubin(s: Stack) -> Floats:
    return np.sum(s.X**2, axis=(1, 2))[:, None] / s.within


def _c_index(s: Stack) -> Floats:
    low, high, has_singleton = s.ranking.least_within, s.ranking.most_within, (s.sizes == 1).any(-1)
    low = np.where(has_singleton, np.minimum(low, 1), low)
    high = np.where(has_singleton, np.maximum(high, 1), high)
    return np.where(high > low, (s.distances.mean_within - low) / (high - low), np.nan)


def _davies_bouldin(s: Stack) -> Floats:
    return scatter.davies_bouldin_of(s, np.sqrt(s.squares / s.sizes))


def _across_columns(s: Scatter) -> Floats:
    """Give the sum of squares of a centroid's own coordinates, which a singleton is given."""
    return s.p * s.centroids.var(axis=-1)


def _guessed_split(s: Stack) -> tuple[Split, Floats]:
    """Guess the split from the sizes, in order of first appearance. Also give the parent's size."""
    order = np.argsort(np.where(s.sizes > 0, s.first_rows, s.n), axis=-1, kind="stable")
    squares = np.where(s.sizes == 1, _across_columns(s), s.squares)
    sizes, true_squares, squares = np.take_along_axis(
        np.array([s.sizes, s.squares, squares]), order[None], axis=-1
    )
    now, then = sizes, np.roll(sizes, -1, axis=1)
    first = np.argmax(now != then, axis=-1, keepdims=True)
    shifted = then[..., 1:] != now[..., :-1]
    second = np.max(shifted * np.arange(1, now.shape[-1]), axis=-1, keepdims=True, initial=0)
    halves = np.concatenate([first, second], axis=-1)
    is_last = np.where(np.arange(now.shape[1]) == now.shape[1] - 1, np.nan, 0)
    split = Split(
        np.take_along_axis(then, halves, axis=-1).sum(axis=-1) + is_last,
        np.take_along_axis(true_squares, first, axis=-1)[..., 0] + is_last,
        np.take_along_axis(np.roll(squares, -1, axis=1), halves, axis=-1).sum(axis=-1),
    )
    return split, np.take_along_axis(now, first, axis=-1)[..., 0]


def _split(s: Stack) -> Split:
    """Give the guessed split, sized by the parent rather than by its halves."""
    split, size = s.remember(_guessed_split)
    return replace(split, size=size)


def _duda(s: Stack) -> Floats:
    return scatter.duda(s, _split(s))


def _pseudo_t2(s: Stack) -> Floats:
    return scatter.pseudo_t2(s, s.remember(_guessed_split)[0])


def _beale(s: Stack) -> Floats:
    split = _split(s)
    expected = (split.size - 1) / (split.size - 2) * (2 ** (2 / s.p) - 1)
    return (split.whole / split.halves - 1) / expected


def _duda_stops(values: Floats, s: Stack) -> Floats:
    return rules.duda_stops(values, s, _split(s))


def _pseudo_t2_stops(values: Floats, s: Stack) -> Floats:
    split, size = s.remember(_guessed_split)
    limit = rules.duda_limit(size, s.p)
    return rules.first(values <= (split.size - 2) * (1 - limit) / limit)


def _beale_stops(values: Floats, s: Stack) -> Floats:
    return rules.beale_stops(values, s, _split(s))


def _point_biserial(s: Stack) -> Floats:
    return distance.point_biserial(s) * np.sqrt(1 - 1 / s.distances.n_pairs)


def r_uniforms(n: int) -> Floats:
    """Give what R's ``set.seed(1); runif(n)`` does: a Mersenne Twister with its own seeding."""
    words = np.cumsum(np.cumprod([1, *[69069] * 675], dtype=np.uint32), dtype=np.uint32)
    twister = np.random.MT19937()
    twister.state = {"bit_generator": "MT19937", "state": {"key": words[52:], "pos": 624}}
    return twister.random_raw(n) / 2**32


def _gap_and_error(s: Stack) -> tuple[Floats, Floats]:
    """Use one reference set, on the box's diagonal, and count it in two different ways."""
    Z = s.X.min(axis=1, keepdims=True) + r_uniforms(s.n)[:, None] * np.ptp(s.X, axis=1)[:, None]
    # Every sample's reference is the same line, stretched, so one clustering serves all.
    labels = s.references.clusterer.partition(Z[0], s.k.max(), s.references.rng).labels
    z = Scatter(Z, labels[s.k - 1], [])
    unbiased = z.squares * z.sizes / (z.sizes - 1)
    singletons = np.floor(_across_columns(z) / max(s.p - 1, 1))
    once = np.log(z.within)
    repeated = np.log(np.where(z.sizes == 1, singletons, unbiased).sum(axis=-1))
    logs = np.array([once, *[repeated] * (GAP_REPLICATES - 1)])
    return logs.mean(axis=0) - np.log(s.within), logs.std(axis=0) * np.sqrt(1 + 1 / GAP_REPLICATES)


def _gap(s: Stack) -> Floats:
    return s.remember(_gap_and_error)[0]


def _gap_stops(values: Floats, s: Stack) -> Floats:
    return rules.first(values >= finer(values - s.remember(_gap_and_error)[1]))


def _mcclain(s: Stack) -> Floats:
    return distance.mcclain(s) * s.distances.n_between / s.distances.n_within


def _g_plus(s: Stack) -> Floats:
    return distance.g_plus(s) * (s.distances.n_pairs - 1) / 2


def _tau(s: Stack) -> Floats:
    d, r = s.distances, s.ranking
    ties = d.n_within * d.n_between - r.concordant - r.discordant
    return (r.concordant - r.discordant) / np.sqrt((d.n_pairs - ties) * d.n_pairs)


def _hubert(s: Stack) -> Floats:
    """Centre on means that include the diagonal, and divide by norms of column variances."""
    product, mean_q, _ = distance.centroid_distance_moments(s)
    covariance = product - mean_q * s.distances.mean * (1 - 1 / s.n**2)
    everyone = np.zeros((len(s.X), 1, s.n), np.int32)
    means = Stack(s.X, everyone, [], s.window, s.references).distances.own[:, 0] * (1 - 1 / s.n)
    variances = s.total / s.n + np.sum(s.centred**2, axis=-1) - means**2
    Q, shares = np.nan_to_num(s.centroid_distances), s.sizes[..., None] / s.n
    q_variances = (Q**2 @ shares - (Q @ shares) ** 2)[..., 0]
    norm_q = np.sqrt(np.sum(s.sizes * q_variances**2, axis=-1))
    return covariance / (np.linalg.norm(variances, axis=-1, keepdims=True) * norm_q)


_DEPARTURES: dict[str, dict[str, Any]] = {
    "Hartigan": {"formula": _hartigan, "rule": rules.largest_jump},
    "CCC": {"formula": _ccc},
    "Scott": {"formula": _scott},
    "Marriot": {"rule": rules.elbow},
    "TrCovW": {"formula": _trace_cov_w},
    "Friedman": {"formula": _friedman},
    "Rubin": {"formula": _rubin},
    "Cindex": {"formula": _c_index},
    "DB": {"formula": _davies_bouldin},
    "Silhouette": {"formula": partial(distance.silhouette, singleton=1)},
    "Duda": {"formula": _duda, "rule": _duda_stops},
    "Pseudot2": {"formula": _pseudo_t2, "rule": _pseudo_t2_stops},
    "Beale": {"formula": _beale, "rule": _beale_stops},
    "Ptbiserial": {"formula": _point_biserial},
    "Gap": {"formula": _gap, "rule": _gap_stops},
    "McClain": {"formula": _mcclain},
    "Gplus": {"formula": _g_plus},
    "Tau": {"formula": _tau},
    "Hubert": {"formula": _hubert},
}
