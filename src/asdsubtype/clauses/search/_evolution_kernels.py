"""The age-layered evolutionary search of Hanley et al. (2020), with operators that tune bounds.

Each layer is a heap whose root is its least fit member, so a child costs one comparison unless it
is good enough to stay. Ageing only renames the layers.
"""

from typing import Any

import numpy as np

from asdsubtype._core import Ints, lean, lean_inlined, random_below
from asdsubtype._core.lanes import count_bits
from asdsubtype.clauses.search._archive_kernels import copy, offer
from asdsubtype.clauses.search._match_kernels import (
    MISSING,
    ORDER,
    TIE,
    evaluate,
    feature_of,
    interval,
    lowest,
    mask_of,
    put_term,
)

N_LAYERS, GENERATIONS_PER_AGE, TOURNAMENT = 5, 3, 3
LAYER_SIZE = 201  # odd, so that every parent in a heap has two children
BROOD = N_LAYERS * LAYER_SIZE  # where the children begin, after the layers
# The moves of a mutation, as cumulative chances out of 20.
SHIFT, REDRAW, FLIP, DROP, ADD, REPLACE = 4, 7, 8, 10, 15, 20
# A generation can be barren, as when only one clause exists. So many in a row end the run.
MAX_BARREN = 100


@lean_inlined
def _draw(state: Ints, n: int) -> int:
    state[0], value = random_below(state[0], n)
    return np.int64(value)


@lean_inlined
def _wide_term(problem: Any, pool: Ints, child: int, term: int, case: int, state: Ints) -> bool:
    """Give the child a term on a new feature that admits one case, with each end open or random."""
    feature = _draw(state, problem.n_levels.size)
    level, top = np.int64(problem.codes[feature, case]), problem.n_levels[feature] - 1
    is_new = level != MISSING
    for other in range(pool[child, ORDER]):
        is_new &= other == term or feature_of(pool, child, other) != feature
    if not is_new:
        return False
    if problem.is_nominal[feature]:
        mask = (_draw(state, 1 << 32) << 32 | _draw(state, 1 << 32)) & interval(0, top) | 1 << level
    else:
        # Half of each range lies beyond the end.
        low = max(level - _draw(state, 2 * level + 1), 0)
        mask = interval(low, min(level + _draw(state, 2 * (top - level) + 1), top))
    if mask == interval(0, top):  # which would be no term
        mask = 1 << level
    put_term(pool, child, term, feature, mask)
    return True


@lean_inlined
def _altered(problem: Any, feature: int, mask: int, move: int, state: Ints) -> int:
    """Shift or redraw one bound, or add or remove one level. 0 if no term is left."""
    top = problem.n_levels[feature] - 1
    if problem.is_nominal[feature] or top == 1:
        mask ^= 3 if top == 1 else 1 << _draw(state, top + 1)
    else:
        low, bits = lowest(mask), _draw(state, 1 << 16)
        high = low + count_bits(mask) - 1
        least, most = (low, top) if bits & 1 else (0, high)
        bound = (high if bits & 1 else low) + ((bits & 2) - 1) * (1 + lowest(bits >> 2 | 1 << 14))
        if move >= SHIFT:
            bound = least + _draw(state, most - least + 1)
        bound = min(max(bound, least), most)
        mask = interval(low, bound) if bits & 1 else interval(bound, high)
    return 0 if mask == interval(0, top) else mask


@lean_inlined
def _flip(problem: Any, pool: Ints, child: int, term: int) -> None:
    """Turn a term into its opposite, or the wider side of that."""
    feature = feature_of(pool, child, term)
    mask = mask_of(pool, child, term) ^ interval(0, problem.n_levels[feature] - 1)
    upper = mask & (mask + (mask & -mask))
    if upper != 0 and not problem.is_nominal[feature]:
        mask = upper if 2 * count_bits(upper) > count_bits(mask) else mask ^ upper
    put_term(pool, child, term, feature, mask)


@lean_inlined
def _mutate(problem: Any, pool: Ints, child: int, max_order: int, cases: Ints, state: Ints) -> bool:
    order, move = pool[child, ORDER], _draw(state, REPLACE)
    term = _draw(state, order)
    if move < REDRAW:
        feature, before = feature_of(pool, child, term), mask_of(pool, child, term)
        mask = _altered(problem, feature, before, move, state)
        put_term(pool, child, term, feature, mask)
        return mask != 0 and mask != before
    if move < FLIP:  # two at once reach the other half of an exclusive or
        _flip(problem, pool, child, term)
        if order > 1:
            _flip(problem, pool, child, (term + 1 + _draw(state, order - 1)) % order)
        return True
    if move < DROP:
        last = pool[child, ORDER] = order - 1
        put_term(pool, child, term, feature_of(pool, child, last), mask_of(pool, child, last))
        return last > 0
    if move < ADD and order < max_order:
        term, pool[child, ORDER] = order, order + 1
    return _wide_term(problem, pool, child, term, cases[_draw(state, cases.size)], state)


@lean_inlined
def _cross(
    pool: Ints, child: int, parents: Ints, parent: int, mate: int, max_order: int, state: Ints
) -> bool:
    """Take each feature's term, or its absence, from either parent."""
    choices, own, order = _draw(state, 1 << 16), parents[parent, ORDER], 0
    # Written always, and kept by counting: branches on the choices would be unpredictable.
    for s in range(own):
        put_term(pool, child, order, feature_of(parents, parent, s), mask_of(parents, parent, s))
        order += choices >> s & 1
    for t in range(parents[mate, ORDER]):
        feature, is_taken = feature_of(parents, mate, t), choices >> (8 + t)
        for s in range(own):
            is_taken = ~choices >> s if feature_of(parents, parent, s) == feature else is_taken
        slot = child + (order >= max_order)
        put_term(pool, slot, min(order, max_order - 1), feature, mask_of(parents, mate, t))
        order += is_taken & 1
    pool[child, ORDER] = order
    return 0 < order <= max_order


@lean_inlined
def _newborn(
    problem: Any, pool: Ints, child: int, max_order: int, cases: Ints, state: Ints
) -> bool:
    case, pool[child, ORDER] = cases[_draw(state, cases.size)], 0
    for _ in range(1 + _draw(state, max_order)):
        pool[child, ORDER] += _wide_term(problem, pool, child, pool[child, ORDER], case, state)
    return pool[child, ORDER] > 0


@lean_inlined
def _admit(run: Any, child: int, layer: int) -> None:
    """Let the child replace the layer's least fit member."""
    heap, keys, value = run.heaps, run.keys, run.values[child]
    slot, place = heap[layer, 0], np.uint32(0)
    copy(run.pool, child, run.pool, slot)
    run.values[slot] = value
    while 2 * place + 1 < LAYER_SIZE:
        below = np.uint32(2 * place + 1)
        below = np.uint32(below + (keys[layer, np.uint32(below + 1)] > keys[layer, below]))
        if keys[layer, below] <= value:
            break
        heap[layer, place] = heap[layer, below]
        keys[layer, place] = keys[layer, below]
        place = below
    heap[layer, place], keys[layer, place] = slot, value


@lean
def evolve(problem: Any, archive: Any, run: Any, cases: Ints, n_evaluations: int) -> int:
    """Breed until `n_evaluations` clauses have been scored, and give their number.

    New terms are drawn around the rows in `cases`. `run` holds all that is needed to go on.
    """
    pool, values, state, max_order = run.pool, run.values, run.state, archive.thresholds.size - 1
    done = barren = 0
    while barren < MAX_BARREN and done < n_evaluations:
        age, phase = divmod(run.generation[0], GENERATIONS_PER_AGE)
        run.generation[0] += 1
        youngest, oldest, before = age % N_LAYERS, (age + 1) % N_LAYERS, done
        for place in range(LAYER_SIZE if phase == 0 else 0):
            slot = youngest * LAYER_SIZE + place
            pool[slot, ORDER], values[slot], run.keys[youngest, place] = 0, 0.0, 0.0
        # Every member breeds, and then every archived clause, whose children join the oldest.
        for family in range(N_LAYERS + max_order):
            is_layer = family < N_LAYERS
            parents, scores = (pool, values) if is_layer else (archive.clauses, archive.fitness)
            size, layer = (LAYER_SIZE, family) if is_layer else (archive.size, oldest)
            first, child = size * (family if is_layer else family - N_LAYERS + 1), BROOD
            for parent in range(first, first + size):
                values[child] = 1.0
                if parents[parent, ORDER] == 0:
                    child += is_layer and _newborn(problem, pool, child, max_order, cases, state)
                elif (parent + age + phase) & 1:  # in turns, which a processor can predict
                    mate = first + _draw(state, size)
                    for _ in range(TOURNAMENT - 1):
                        rival = first + _draw(state, size)
                        mate = rival if scores[rival] < scores[mate] else mate
                    values[child] = scores[parent]  # if it scores this, it is a copy
                    child += _cross(pool, child, parents, parent, mate, max_order, state)
                else:
                    copy(parents, parent, pool, child)
                    child += _mutate(problem, pool, child, max_order, cases, state)
            # Scored apart from breeding and judging, so that their loads from memory overlap.
            end = min(child, BROOD + n_evaluations - done)
            for child in range(BROOD, end):
                value = evaluate(problem, pool, child, 0)
                values[child] = value if abs(value - values[child]) > TIE else 0.0
            for child in range(BROOD, end):
                if values[child] < archive.thresholds[pool[child, ORDER]] - TIE:
                    offer(problem, archive, pool, child, values[child])
                if values[child] < run.keys[layer, 0]:
                    _admit(run, child, layer)
            done += end - BROOD
        barren = 0 if done > before else barren + 1
    return done
