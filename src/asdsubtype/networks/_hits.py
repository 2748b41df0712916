"""Edges that relate to a predictor, counted by pair of networks, for the data and for shuffles."""

from dataclasses import dataclass

import numpy as np

from asdsubtype._core import Floats, Ints, Shuffler, monte_carlo_pvalue
from asdsubtype._core.lanes import LANES, aligned_zeros
from asdsubtype.networks._hit_kernels import count_hits, count_two_group_hits

# A tile, and the products of a few tiles with a block of draws, stay in the cache.
EDGES_PER_TILE, TILES_PER_PRODUCT, DRAWS_PER_BLOCK = 4 * LANES, 4, 1024
SINGLE = np.dtype(np.float32)


def unit_residuals(values: Floats, nuisance: Floats) -> Floats:
    """Take an orthonormal basis out of each row, and scale it to length 1. 0 if nothing is left."""
    shifted = values - values[:, :1]
    residuals = shifted - shifted @ nuisance @ nuisance.T
    lengths = np.linalg.norm(residuals, axis=1, keepdims=True)
    is_left = lengths > 1e-9 * np.linalg.norm(shifted, axis=1, keepdims=True)
    return np.divide(residuals, lengths, out=np.zeros_like(residuals), where=is_left)


@dataclass(frozen=True)
class HitCounter:
    """Counts each pair's hits after shuffling the predictor.

    Attributes
    ----------
    ends : ndarray of shape (n_pairs,)
        Pair b has the tiles up to ``ends[b]``.
    predictor : ndarray of shape (n, n_contrasts)
    nuisance : ndarray of shape (n, n_terms)
        An orthonormal basis, which the edges are already free of.
    threshold : float
        The share of an edge's variance that makes it a hit.
    """

    ends: Ints
    predictor: Floats
    nuisance: Floats
    shuffler: Shuffler
    threshold: float

    def count(self, tiles: Floats, *, size: int, rng: np.random.Generator) -> Ints:
        """Give the hits as (size, n_pairs)."""
        shuffled = self.predictor[self.shuffler.draw(size, rng)]
        residuals = shuffled - self.nuisance @ (self.nuisance.T @ shuffled)
        totals, by_pair = shuffled.sum(axis=(1, 2)), np.split(tiles, self.ends[:-1])
        if shuffled.shape[2] == 1 and np.isin(shuffled[0], (0, 1)).all() and np.ptp(totals) == 0:
            smaller = shuffled[..., 0] == (2 * totals[0] < shuffled.shape[1])
            members = np.nonzero(smaller)[1].reshape(size, -1).astype(np.uint32)
            thresholds = (self.threshold * np.sum(residuals**2, axis=(1, 2))).astype(SINGLE)
            counts = aligned_zeros((len(by_pair), size, LANES), SINGLE)
            for own, out in zip(by_pair, counts, strict=True):
                count_two_group_hits(own, members, thresholds, out)
            return counts.sum(axis=2).T.astype(int)

        (n, q), width = self.predictor.shape, size + -size % LANES
        draws, counts = np.zeros((n, q, width), SINGLE), np.zeros((len(by_pair), 1, width), SINGLE)
        draws[..., :size] = np.linalg.qr(residuals).Q.transpose(1, 2, 0)
        for own, out in zip(by_pair, counts, strict=True):
            for start in range(0, len(own), TILES_PER_PRODUCT):
                edges = own[start : start + TILES_PER_PRODUCT].swapaxes(1, 2).reshape(-1, n)
                count_hits(edges @ draws.reshape(n, -1), q, self.threshold, out)
        return counts[:, 0, :size].T.astype(int)


def in_tiles(edges: Floats, n_edges: Ints) -> tuple[Floats, Ints]:
    """Cut (n_edges, n), sorted by pair, into tiles of one pair each. Give where each pair's end."""
    n_tiles = -(-n_edges // EDGES_PER_TILE)
    padding = np.cumsum(n_tiles * EDGES_PER_TILE - n_edges)
    places = np.arange(len(edges)) + np.repeat(np.append(0, padding[:-1]), n_edges)
    tiles = aligned_zeros((n_tiles.sum(), edges.shape[1], EDGES_PER_TILE), SINGLE)
    tiles[places // EDGES_PER_TILE, :, places % EDGES_PER_TILE] = edges
    return tiles, n_tiles.cumsum()


def enrichment(hits: Ints, n_edges: Ints) -> Floats:
    """Give the chi-square of each pair's hits against the overall rate; 0 without an excess."""
    rate = hits.sum(axis=-1, keepdims=True) / n_edges.sum()
    excess = np.maximum(hits - rate * n_edges, 0)
    return np.divide(
        excess**2, rate * (1 - rate) * n_edges, out=np.zeros(hits.shape), where=excess > 0
    )


def pvalues(statistics: Floats) -> tuple[Floats, Floats]:
    """Give the first row's p-values, alone and family-wise by Westfall and Young's least p."""
    ascending = np.sort(statistics, axis=0)
    each = np.column_stack(
        [
            len(s) - np.searchsorted(order, s)
            for s, order in zip(statistics.T, ascending.T, strict=True)
        ]
    ) / len(statistics)
    # Every pair has a draw at the least possible p. Unless such ties are broken, by the size of
    # the statistic, no p-value could fall below the number of pairs over the number of draws.
    merits = statistics / (1 + statistics.max()) / len(statistics) - each
    return each[0], monte_carlo_pvalue(merits[0], merits[1:].max(axis=1))
