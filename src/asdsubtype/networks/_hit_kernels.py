"""Count the edges that pass a threshold."""

from asdsubtype._core import Floats, Ints, kernel
from asdsubtype._core.lanes import LANES, load, splat, store, where_less


@kernel
def count_hits(products: Floats, n_contrasts: int, threshold: float, counts: Floats) -> None:
    """Add to `counts` (1, n_draws) the edges whose squared correlations add up to over `threshold`.

    `products` has one row for each edge, and the draws of one contrast after those of another.
    """
    width = counts.shape[1]
    for edge in range(products.shape[0]):
        for draw in range(0, width, LANES):
            explained = splat(products, 0)
            for contrast in range(n_contrasts):
                correlation = load(products, edge, contrast * width + draw)
                explained = explained + correlation * correlation
            hits = load(counts, 0, draw)
            store(counts, 0, draw, where_less(threshold, explained, hits + 1, hits))


@kernel
def count_two_group_hits(tiles: Floats, members: Ints, thresholds: Floats, counts: Floats) -> None:
    """Do the same for two groups, where a correlation is a sum over the smaller one.

    `tiles` is (n_tiles, n, 4 * LANES) and `members` is (n_draws, size of that group). Each draw
    has its own threshold, and its hits are spread over the lanes of ``counts[draw]``.
    """
    for number in range(tiles.shape[0]):
        tile = tiles[number]
        for draw in range(members.shape[0]):
            a = b = c = d = splat(tile, 0)
            for place in range(members.shape[1]):
                i = members[draw, place]
                a, b = a + load(tile, i, 0), b + load(tile, i, LANES)
                c, d = c + load(tile, i, 2 * LANES), d + load(tile, i, 3 * LANES)
            hits = load(counts, draw, 0)
            for total in (a, b, c, d):
                hits = where_less(thresholds[draw], total * total, hits + 1, hits)
            store(counts, draw, 0, hits)
