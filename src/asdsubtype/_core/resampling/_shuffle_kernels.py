"""Shuffles and draws, in bulk."""

import numpy as np

from asdsubtype._core._kernel import inlined, kernel
from asdsubtype._core._types import Floats, Ints


def permutations(n: int, size: int, rng: np.random.Generator) -> Ints:
    """Draw `size` orders of `n` rows, several times as fast as numpy does."""
    orders = np.empty((size, n), np.uint32)
    _shuffle_each(rng.random((size, n)), orders)
    return orders


def random_integers(n: int, shape: tuple[int, int], rng: np.random.Generator) -> Ints:
    """Draw whole numbers below `n`, two from each 64 raw bits."""
    count = shape[0] * shape[1]
    draws = rng.bit_generator.random_raw(-(-count // 2)).view(np.uint32)[:count]
    _scale(draws, n)
    return draws.reshape(shape)


@inlined
def random_bits(state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Advance a SplitMix64 generator. Give its state, and 64 random bits."""
    state += np.uint64(0x9E3779B97F4A7C15)
    z = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, z ^ (z >> np.uint64(31))


@inlined
def random_below(state: np.uint64, n: int) -> tuple[np.uint64, np.uint32]:
    """Give the generator's next state, and a whole number below `n`."""
    state, z = random_bits(state)
    return state, np.uint32(((z >> np.uint64(32)) * np.uint64(n)) >> np.uint64(32))


@kernel
def _scale(draws: Ints, n: int) -> None:
    for i in range(draws.size):
        draws[i] = (np.uint64(draws[i]) * np.uint64(n)) >> np.uint64(32)


@inlined
def _shuffle(uniforms: Floats, order: Ints) -> None:
    """Number `order` from 0, and draw its first places at random: one for each uniform."""
    for place in range(order.size):
        order[place] = place
    for place in range(uniforms.size):
        pick = np.uint32(place + int(uniforms[place] * (order.size - place)))
        order[place], order[pick] = order[pick], order[place]


@kernel
def _shuffle_each(uniforms: Floats, orders: Ints) -> None:
    for s in range(orders.shape[0]):
        _shuffle(uniforms[s], orders[s])


@kernel
def leave_out(units: Ints, n_units: int, uniforms: Floats, subsets: Ints, n_rows: Ints) -> None:
    """Leave out one unit for each uniform, and list the rows of the other units.

    `units` gives each row's unit. Subset s is the first ``n_rows[s]`` of ``subsets[s]``.
    """
    order, kept = np.empty(n_units, np.uint32), np.empty(n_units, np.uint32)
    for s in range(uniforms.shape[0]):
        _shuffle(uniforms[s], order)
        for unit in range(n_units):
            kept[unit] = 1
        for place in range(uniforms.shape[1]):
            kept[order[place]] = 0
        count = np.uint32(0)
        for row in range(units.size):
            subsets[s, count] = row  # kept only when counted: a branch would be unpredictable
            count = np.uint32(count + kept[units[row]])
        n_rows[s] = count
