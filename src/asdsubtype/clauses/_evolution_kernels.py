"""The age-layered evolutionary search of Hanley et al. (2020), with operators that tune bounds.

Each layer is a heap whose root is its least fit member, so a child costs one comparison unless it
is good enough to stay. Ageing only renames the layers.
"""

from typing import Any

import numpy as np

from asdsubtype._core import Floats, Ints, lean, lean_inlined
from asdsubtype._core._lanes import count_bits
from asdsubtype._core._shuffle_kernels import random_below
from asdsubtype.clauses._archive_kernels import copy, offer
from asdsubtype.clauses._match_kernels import (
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
CHILD = N_LAYERS * LAYER_SIZE  # the slot after the layers
# Out of 40: half the children come from crossover, and the others from one of these moves.
CROSS, SHIFT, REDRAW, FLIP, DROP, ADD, REPLACE = 20, 24, 27, 28, 30, 35, 40
# A generation can be barren, as when only one clause exists. So many in a row end the run.
MOST_BARREN = 100


@lean_inlined
def _draw(state: Ints, n: int) -> int:
    state[0], value = random_below(state[0], n)
    return np.int64(value)


@lean_inlined
def _wide_term(problem: Any, pool: Ints, term: int, case: int, state: Ints) -> bool:
    """Give the child a term on a new feature that admits one case, with each end open or random."""
    feature = _draw(state, problem.n_levels.size)
    level, top = np.int64(problem.codes[feature, case]), problem.n_levels[feature] - 1
    is_new = level != MISSING
    for other in range(pool[CHILD, ORDER]):
        is_new &= other == term or feature_of(pool, CHILD, other) != feature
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
    put_term(pool, CHILD, term, feature, mask)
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
def _flip(problem: Any, pool: Ints, term: int) -> None:
    """Turn a term into its opposite, or the wider side of that."""
    feature = feature_of(pool, CHILD, term)
    mask = mask_of(pool, CHILD, term) ^ interval(0, problem.n_levels[feature] - 1)
    upper = mask & (mask + (mask & -mask))
    if upper != 0 and not problem.is_nominal[feature]:
        mask = upper if 2 * count_bits(upper) > count_bits(mask) else mask ^ upper
    put_term(pool, CHILD, term, feature, mask)


@lean_inlined
def _mutate(problem: Any, pool: Ints, move: int, max_order: int, cases: Ints, state: Ints) -> bool:
    order = pool[CHILD, ORDER]
    term = _draw(state, order)
    if move < REDRAW:
        feature, before = feature_of(pool, CHILD, term), mask_of(pool, CHILD, term)
        mask = _altered(problem, feature, before, move, state)
        put_term(pool, CHILD, term, feature, mask)
        return mask != 0 and mask != before
    if move < FLIP:  # two at once reach the other half of an exclusive or
        _flip(problem, pool, term)
        if order > 1:
            _flip(problem, pool, (term + 1 + _draw(state, order - 1)) % order)
        return True
    if move < DROP:
        last = pool[CHILD, ORDER] = order - 1
        put_term(pool, CHILD, term, feature_of(pool, CHILD, last), mask_of(pool, CHILD, last))
        return last > 0
    if move < ADD and order < max_order:
        term, pool[CHILD, ORDER] = order, order + 1
    return _wide_term(problem, pool, term, cases[_draw(state, cases.size)], state)


@lean_inlined
def _cross(pool: Ints, mates: Ints, mate: int, max_order: int, state: Ints) -> bool:
    """Take each feature's term, or its absence, from either the child's parent or the mate."""
    choices, own, order = _draw(state, 1 << 16), pool[CHILD, ORDER], 0
    copy(pool, CHILD, pool, CHILD + 1)
    for s in range(own):  # written always, and kept by counting: branches would be unpredictable
        put_term(pool, CHILD, order, feature_of(pool, CHILD + 1, s), mask_of(pool, CHILD + 1, s))
        order += choices >> s & 1
    for t in range(mates[mate, ORDER]):
        feature, is_taken = feature_of(mates, mate, t), choices >> (8 + t) & 1
        for s in range(own):
            is_taken = ~choices >> s & 1 if feature_of(pool, CHILD + 1, s) == feature else is_taken
        if is_taken:
            put_term(pool, CHILD, min(order, max_order - 1), feature, mask_of(mates, mate, t))
            order += 1
    pool[CHILD, ORDER] = order
    return 0 < order <= max_order


@lean_inlined
def _newborn(problem: Any, pool: Ints, max_order: int, cases: Ints, state: Ints) -> bool:
    case, pool[CHILD, ORDER] = cases[_draw(state, cases.size)], 0
    for _ in range(1 + _draw(state, max_order)):
        pool[CHILD, ORDER] += _wide_term(problem, pool, pool[CHILD, ORDER], case, state)
    return pool[CHILD, ORDER] > 0


@lean_inlined
def _admit(pool: Ints, values: Floats, heaps: Ints, layer: int, value: float) -> None:
    """Let the child replace the layer's least fit member."""
    first, place = layer * LAYER_SIZE, 0
    slot = heaps[first]
    copy(pool, CHILD, pool, slot)
    values[slot] = value
    while 2 * place + 1 < LAYER_SIZE:
        below = 2 * place + 1
        below += values[heaps[first + below + 1]] > values[heaps[first + below]]
        if values[heaps[first + below]] <= value:
            break
        heaps[first + place], place = heaps[first + below], below
    heaps[first + place] = slot


@lean
def evolve(problem: Any, archive: Any, run: Any, cases: Ints, n_evaluations: int) -> int:
    """Breed until `n_evaluations` clauses have been scored, and give their number.

    New terms are drawn around the rows in `cases`. `run` holds all that is needed to go on.
    """
    pool, values, state, max_order = run.pool, run.values, run.state, archive.thresholds.size - 1
    done = barren = 0
    while barren < MOST_BARREN:
        age, phase = divmod(run.generation[0], GENERATIONS_PER_AGE)
        run.generation[0] += 1
        youngest, oldest, before = age % N_LAYERS, (age + 1) % N_LAYERS, done
        for slot in range(youngest * LAYER_SIZE, (youngest + 1) * LAYER_SIZE if phase == 0 else 0):
            pool[slot, ORDER], values[slot] = 0, 0.0
        # Every member breeds, and then every archived clause, whose children join the oldest.
        for family in range(N_LAYERS + max_order):
            is_layer = family < N_LAYERS
            parents, scores = (pool, values) if is_layer else (archive.clauses, archive.fitness)
            size, layer = (LAYER_SIZE, family) if is_layer else (archive.size, oldest)
            first = size * (family if is_layer else family - N_LAYERS + 1)
            for parent in range(first, first + size):
                move = _draw(state, REPLACE)
                copy(parents, parent, pool, CHILD)
                if pool[CHILD, ORDER] == 0 or (family == youngest and phase == 0):
                    is_born = is_layer and _newborn(problem, pool, max_order, cases, state)
                elif move < CROSS:
                    mate = first + _draw(state, size)
                    for _ in range(TOURNAMENT - 1):
                        rival = first + _draw(state, size)
                        mate = rival if scores[rival] < scores[mate] else mate
                    is_born = _cross(pool, parents, mate, max_order, state)
                else:
                    is_born = _mutate(problem, pool, move, max_order, cases, state)
                if not is_born:
                    continue
                value = evaluate(problem, pool, CHILD, 0)
                # Unless it was mutated, one that scores as its parent does is a copy of it.
                if move >= CROSS or abs(value - scores[parent]) > TIE:
                    if value < archive.thresholds[pool[CHILD, ORDER]] - TIE:
                        offer(problem, archive, pool, CHILD, value)
                    if value < values[run.heaps[layer * LAYER_SIZE]]:
                        _admit(pool, values, run.heaps, layer, value)
                done += 1
                if done == n_evaluations:
                    return done
        barren = 0 if done > before else barren + 1
    return done
