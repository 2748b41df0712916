"""Exhaustive search, over every combination of listed terms or of median splits.

Terms lie in tiles of 16, one to a lane, so that one pass over the words counts 16 clauses. Fitness
improves with more cases and with fewer controls, so `need[f]`, the fewest cases that beat the
archive with f controls, rejects nearly every clause in one comparison.
"""

from typing import Any

import numpy as np

from asdsubtype._core import Ints, lean, lean_inlined
from asdsubtype._core.lanes import LANES, count_bits, load, splat, store
from asdsubtype.clauses.search._archive_kernels import offer
from asdsubtype.clauses.search._match_kernels import (
    CASES,
    EVERYONE,
    MISSING,
    ORDER,
    TIE,
    evaluate,
    feature_of,
    fitness,
    interval,
    put_term,
    term_words,
)

FEATURE, MASK, HITS, MISSES = range(4)  # the columns of a list of terms
# A category with more levels has too many subsets to list.
MAX_LISTED_LEVELS = 12
TILES_PER_OFFER = 2  # of equal work


@lean
def fill_need(problem: Any, order: int, threshold: float, need: Ints) -> None:
    """Tabulate `need`. Rows with gaps can only help a clause by being cases that it would miss."""
    n_controls, hits = problem.n_rows - problem.n_cases, 1
    fewest = problem.n_cases - order * problem.most_missing_cases
    for misses in range(n_controls + 1):
        while hits <= problem.n_cases:
            cases, table = max(fewest, hits), problem.log_factorials
            if fitness(table, cases + n_controls, cases, hits + misses, hits) < threshold - TIE / 2:
                break
            hits += 1
        need[misses] = hits


@lean_inlined
def _emit(terms: Ints, count: int, feature: int, mask: int, hits: int, misses: int) -> int:
    terms[count, FEATURE], terms[count, MASK] = feature, mask
    terms[count, HITS], terms[count, MISSES] = hits, misses
    return count + 1


@lean
def list_terms(problem: Any, bins: int, need: Ints, cells: Ints, terms: Ints) -> int:
    """List the terms on a grid of `bins` that pass `need`, and whose ends hold a case."""
    count = 0
    for j in range(problem.n_levels.size):
        n_levels, is_nominal, observed = problem.n_levels[j], problem.is_nominal[j], 0
        for level in range(n_levels):
            _emit(cells, level, j, 1 << level, 0, 0)
        for i in range(problem.n_rows):
            if problem.codes[j, i] != MISSING:
                cells[problem.codes[j, i], MISSES - problem.is_case[i]] += 1
                observed += 1
        n_cells, below, last = 0, 0, -1
        for level in range(n_levels):
            mask, hits, misses = cells[level, MASK], cells[level, HITS], cells[level, MISSES]
            cell = level
            if n_levels > bins and not is_nominal:
                cell = (2 * below + hits + misses) * bins // (2 * observed)
            if cell == last:
                n_cells -= 1
                mask, hits = mask | cells[n_cells, MASK], hits + cells[n_cells, HITS]
                misses += cells[n_cells, MISSES]
            below, last = below + cells[level, HITS] + cells[level, MISSES], cell
            if hits > 0 or not is_nominal:
                n_cells = _emit(cells, n_cells, j, mask, hits, misses)

        everything = interval(0, n_levels - 1)
        if is_nominal and n_levels <= MAX_LISTED_LEVELS:
            for subset in range(1, 1 << n_cells):
                mask = hits = misses = 0
                for c in range(n_cells):
                    if subset >> c & 1:
                        mask, hits = mask | cells[c, MASK], hits + cells[c, HITS]
                        misses += cells[c, MISSES]
                if hits >= need[misses] and mask != everything:
                    count = _emit(terms, count, j, mask, hits, misses)
            continue
        for a in range(n_cells):
            mask = hits = misses = 0
            for b in range(a, a if cells[a, HITS] == 0 else a + 1 if is_nominal else n_cells):
                mask, hits = mask | cells[b, MASK], hits + cells[b, HITS]
                misses += cells[b, MISSES]
                if cells[b, HITS] > 0 and hits >= need[misses] and mask != everything:
                    count = _emit(terms, count, j, mask, hits, misses)
    return count


@lean
def fill_tiles(problem: Any, terms: Ints, spare: Ints, tiles: Ints) -> None:
    """Lay out each term's rows: word w of term t is ``tiles[t // 16 * n_words + w, t % 16]``."""
    n_words = (problem.n_rows + 31) // 32
    for t in range(terms.shape[0]):
        for start in range(0, n_words, LANES):
            store(spare, 0, start, term_words(problem, terms[t, FEATURE], terms[t, MASK], start))
        for w in range(n_words):
            tiles[t // LANES * n_words + w, t % LANES] = spare[0, w]


@lean_inlined
def _narrow(problem: Any, tiles: Ints, term: int, sets: Ints, depth: int) -> int:
    """Intersect the cases and the controls at one depth with a term. Count the cases left."""
    n_words, hits = (problem.n_rows + 31) // 32, 0
    for w in range(n_words):
        word = tiles[term // LANES * n_words + w, term % LANES]
        sets[2 * depth + 2, w] = sets[2 * depth, w] & word
        sets[2 * depth + 3, w] = sets[2 * depth + 1, w] & word
        hits += count_bits(np.int64(sets[2 * depth + 2, w]))
    return hits


@lean_inlined
def _count_tile(problem: Any, tiles: Ints, tile: int, sets: Ints, depth: int, counts: Ints) -> None:
    """Count the cases and the controls at one depth that each of 16 terms admits."""
    n_words = (problem.n_rows + 31) // 32
    hits = misses = splat(tiles, 0)
    for w in range(problem.case_words):
        hits += count_bits(load(tiles, tile * n_words + w, 0) & sets[2 * depth, w])
    for w in range(problem.first_control_word, n_words):
        misses += count_bits(load(tiles, tile * n_words + w, 0) & sets[2 * depth + 1, w])
    store(counts, 0, 0, hits)
    store(counts, 1, 0, misses)


@lean
def _submit(problem: Any, archive: Any, work: Any) -> None:
    """Offer the clause at hand, and keep `need` up to date."""
    clause, order = work.clause, work.clause[0, ORDER]
    before = archive.thresholds[order]
    offer(problem, archive, clause, 0, evaluate(problem, clause, 0, 0))
    if archive.thresholds[order] < before:
        fill_need(problem, order, archive.thresholds[order], work.need)


@lean_inlined
def _is_new(clause: Ints, n_terms: int, feature: int) -> bool:
    is_new = True
    for term in range(n_terms):
        is_new &= feature_of(clause, 0, term) != feature
    return is_new


@lean_inlined
def _begin(problem: Any, work: Any, order: int) -> None:
    work.clause[0, ORDER] = order
    for w in range(problem.words.shape[1]):
        work.sets[0, w] = problem.words[CASES, w]
        work.sets[1, w] = problem.words[CASES, w] ^ problem.words[EVERYONE, w]


@lean
def scan(
    problem: Any, archive: Any, work: Any, terms: Ints, order: int, first: int, most_tiles: int
) -> tuple[int, int]:
    """Try every clause of `order` terms, from those whose first is `first` on.

    Above order 1, `terms` must be sorted by falling cases. It pauses once it has counted
    `most_tiles`, and gives where to go on and that count.
    """
    need, picks, counts, n_terms, n_tiles = work.need, work.picks, work.counts, terms.shape[0], 0
    _begin(problem, work, order)
    if order == 1:
        for t in range(n_terms):
            if terms[t, HITS] >= need[terms[t, MISSES]]:
                put_term(work.clause, 0, 0, terms[t, FEATURE], terms[t, MASK])
                _submit(problem, archive, work)
        return n_terms, 0
    depth, picks[0] = 0, first - 1
    while depth >= 0:
        t = picks[depth] = picks[depth] + 1
        if t >= n_terms or terms[t, HITS] < need[0]:
            depth -= 1
            continue
        if depth == 0 and n_tiles >= most_tiles:
            return t, n_tiles
        is_new = _is_new(work.clause, depth, terms[t, FEATURE])
        if not is_new or _narrow(problem, work.tiles, t, work.sets, depth) < need[0]:
            continue
        put_term(work.clause, 0, depth, terms[t, FEATURE], terms[t, MASK])
        if depth < order - 2:
            depth += 1
            picks[depth] = t
            continue
        for start in range((t + 1) // LANES * LANES, n_terms, LANES):
            if terms[start, HITS] < need[0]:
                break
            if not _is_new(work.clause, order - 1, work.sole_features[start // LANES]):
                continue
            _count_tile(problem, work.tiles, start // LANES, work.sets, depth + 1, counts)
            n_tiles += 1
            passes = False
            for lane in range(LANES):
                passes |= counts[0, lane] >= need[counts[1, lane]]
            for last in range(max(start, t + 1), start + LANES if passes else 0):
                passes = counts[0, last - start] >= need[counts[1, last - start]]
                if passes and _is_new(work.clause, order - 1, terms[last, FEATURE]):
                    n_tiles += TILES_PER_OFFER
                    put_term(work.clause, 0, order - 1, terms[last, FEATURE], terms[last, MASK])
                    _submit(problem, archive, work)
    return n_terms, n_tiles


@lean
def count_pairs(problem: Any, work: Any, n_terms: int, pairs: Ints) -> None:
    """Count the cases and the controls that each pair of terms admits, as (2, n_terms, padded)."""
    _begin(problem, work, 2)
    for a in range(n_terms):
        _narrow(problem, work.tiles, a, work.sets, 0)
        for start in range(0, n_terms, LANES):
            _count_tile(problem, work.tiles, start // LANES, work.sets, 1, work.counts)
            for lane in range(LANES):
                pairs[0, a, start + lane] = work.counts[0, lane]
                pairs[1, a, start + lane] = work.counts[1, lane]


@lean_inlined
def _octants(pairs: Ints, side: int, a: int, b: int, c: int, abc: int, total: int) -> Any:
    """Count the eight cells of three splits by inclusion and exclusion. Bit i opposes split i."""
    ab, ac, bc = pairs[side, a, b] - abc, pairs[side, a, c] - abc, pairs[side, b, c] - abc
    only_a, only_b = pairs[side, a, a] - ab - ac - abc, pairs[side, b, b] - ab - bc - abc
    only_c = pairs[side, c, c] - ac - bc - abc
    neither = total - pairs[side, a, a] - only_b - only_c - bc
    return abc, bc, ac, only_c, ab, only_b, only_a, neither


@lean
def scan_triples(problem: Any, archive: Any, work: Any, halves: Ints, pairs: Ints, a: int) -> None:
    """Try the eight cells of every three splits in `halves` whose first is `a`.

    A row that lacks a feature is screened as on the far side of its split, then scored exactly.
    """
    need, counts, n_terms = work.need, work.counts, halves.shape[0]
    n_cases, n_controls = problem.n_cases, problem.n_rows - problem.n_cases
    _begin(problem, work, 3)
    _narrow(problem, work.tiles, a, work.sets, 0)
    for b in range(a + 1, n_terms):
        _narrow(problem, work.tiles, b, work.sets, 1)
        for start in range((b + 1) // LANES * LANES, n_terms, LANES):
            _count_tile(problem, work.tiles, start // LANES, work.sets, 2, counts)
            for c in range(max(start, b + 1), min(start + LANES, n_terms)):
                hits = _octants(pairs, 0, a, b, c, np.int64(counts[0, c - start]), n_cases)
                misses = _octants(pairs, 1, a, b, c, np.int64(counts[1, c - start]), n_controls)
                passes = 0
                for cell in range(8):
                    passes |= (hits[cell] >= need[np.uint64(misses[cell])]) << cell
                for cell in range(8 if passes else 0):
                    if passes >> cell & 1:
                        for term, t in enumerate((a, b, c)):
                            feature = halves[t, FEATURE]
                            opposite = interval(0, problem.n_levels[feature] - 1)
                            mask = halves[t, MASK] ^ opposite * (cell >> term & 1)
                            put_term(work.clause, 0, term, feature, mask)
                        _submit(problem, archive, work)
