"""Keep the fittest clauses of each order, with one of each kind."""

import math
from typing import Any

from asdsubtype._core import Floats, Ints, lean, lean_inlined
from asdsubtype._core.lanes import load, store
from asdsubtype.clauses.search._match_kernels import ORDER, TIE, evaluate, feature_of, mask_of


@lean_inlined
def copy(source: Ints, slot: int, target: Ints, to: int) -> None:
    """Copy a clause."""
    store(target, to, 0, load(source, slot, 0))


@lean_inlined
def _are_variants(first: Ints, a: int, second: Ints, b: int) -> bool:
    """Tell whether two clauses of one order have the same features, and boxes that overlap."""
    shared = 0
    for s in range(first[a, ORDER]):
        for t in range(first[a, ORDER]):
            is_same = feature_of(first, a, s) == feature_of(second, b, t)
            shared += is_same and mask_of(first, a, s) & mask_of(second, b, t) != 0
    return shared == first[a, ORDER]


@lean
def offer(problem: Any, archive: Any, clauses: Ints, slot: int, value: float) -> None:
    """Archive a clause of fitness `value`, in place of its variants or of the least fit."""
    order, key, is_wanted = clauses[slot, ORDER], 0, False
    if not value < archive.thresholds[order] - TIE:
        return
    for term in range(order):
        feature = feature_of(clauses, slot, term)
        key += (feature + 1) ** 3
        is_wanted |= problem.is_wanted[feature]
    kept = archive.clauses
    first = order * archive.size
    if not is_wanted:
        return
    for place in range(first, first + archive.size):
        is_rival = archive.keys[place] == key and archive.fitness[place] <= value + TIE
        if is_rival and _are_variants(kept, place, clauses, slot):
            return
    for term in range(order if archive.min_sensitivity > -math.inf else 0):
        if evaluate(problem, clauses, slot, 1 << term) - value <= archive.min_sensitivity + TIE:
            return
    worst = first
    for place in range(first, first + archive.size):
        if archive.keys[place] == key and _are_variants(kept, place, clauses, slot):
            archive.keys[place], archive.fitness[place], kept[place, ORDER] = 0, 0.0, 0
        if archive.fitness[place] > archive.fitness[worst]:
            worst = place
    copy(clauses, slot, kept, worst)
    archive.keys[worst], archive.fitness[worst] = key, value
    for place in range(first, first + archive.size):
        value = max(value, archive.fitness[place])
    archive.thresholds[order] = min(archive.thresholds[order], value)


@lean
def offer_all(problem: Any, archive: Any, clauses: Ints, values: Floats) -> None:
    """Score clauses into `values`, and offer each in turn."""
    for slot in range(clauses.shape[0]):
        values[slot] = evaluate(problem, clauses, slot, 0)
        offer(problem, archive, clauses, slot, values[slot])
