"""Stage 5: which groups? Keep the clearest gaps, then test each group for more."""

import numpy as np

from asdsubtype._core import Ints
from asdsubtype.evidence._evidence import ALPHA
from asdsubtype.evidence.stages._separation import Separation


def best_split(separation: Separation, most: int) -> Ints:
    """Label the kept rows with the main search's partition of most merit, significant or not.

    If no gap is beyond chance, the best of many is an arbitrary cut. The first component's halves
    at least describe the cohort.
    """
    best = max(
        (cell for cell in separation.cells if cell.sizes.size <= most),
        key=lambda cell: (cell.sizes.min() >= separation.min_group_size, cell.gaps.merit),
    )
    halves = separation.cells[0]
    is_arbitrary = best.gaps.merit <= 0 and halves.sizes.min() >= separation.min_group_size
    return (halves if is_arbitrary else best).labels


def separated_groups(separation: Separation, most: int) -> Ints:
    """Label all rows with up to `most` groups that significant gaps divide. Outliers get -1.

    One search rarely finds all of groups that differ in size, spread or spacing. Those that it
    leaves together show their gap when they are standardised and searched on their own.
    """
    labels, n_groups, waiting = np.zeros(len(separation.scores), int), 1, [(0, separation)]
    while waiting and n_groups < most:
        group, part = waiting.pop(0)
        significant = [cell for pvalue, cell in part.tested if pvalue <= ALPHA]
        if not significant:
            continue
        cell = max(significant, key=lambda cell: cell.gaps.merit)
        rank = np.argsort(np.argsort(-cell.gaps.scores))
        keep = (rank == 0) | cell.gaps.clear & (rank < most - n_groups)
        pieces = np.unique(cell.gaps.merge(cell.labels, keep), return_inverse=True)[1]
        names = np.array([group, *range(n_groups, n_groups + keep.sum())])
        rows, n_groups = np.flatnonzero(labels == group), n_groups + keep.sum()
        labels[rows] = -1
        labels[rows[part.kept]] = names[pieces]
        for name in names.tolist():
            scores = separation.scores[labels == name]
            if len(scores) >= 2 * part.min_group_size and np.ptp(scores, axis=0).any():
                waiting.append((name, Separation(scores, part.min_group_size, part.resampler)))
    return labels
