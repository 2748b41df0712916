"""How an index picks a partition.

A rule gives each partition a merit. The highest wins, the coarser on a tie, and NaN never does.
"""

import numpy as np
from scipy.special import fdtrc

from asdsubtype._core import Bools, Floats
from asdsubtype.metrics.validity._scatter_indices import log_marriot
from asdsubtype.metrics.validity._stack import Split, Stack, coarser, finer

# The customary thresholds, as compared by Milligan and Cooper (1985).
HARTIGAN_LIMIT, DUDA_Z, BEALE_ALPHA = 10, 3.2, 0.1


def highest(values: Floats, s: Stack) -> Floats:
    """Higher is better."""
    return values


def lowest(values: Floats, s: Stack) -> Floats:
    """Lower is better."""
    return -values


def largest_jump(values: Floats, s: Stack) -> Floats:
    """The best k, after the first, is the one that changes it most."""
    values = _inside_range(values, s)
    return np.abs(values - coarser(values))


def elbow(values: Floats, s: Stack) -> Floats:
    """The best k is where its fall slows most."""
    values = _inside_range(values, s)
    return finer(values) - 2 * values + coarser(values)


def knee(values: Floats, s: Stack) -> Floats:
    """The best k is where its rise slows most."""
    return -elbow(values, s)


def lowest_marriot(values: Floats, s: Stack) -> Floats:
    """Lower is better."""
    return -log_marriot(s)


def hartigan_stops(values: Floats, s: Stack) -> Floats:
    """The best k is the first at which it is at most 10."""
    return first(values <= HARTIGAN_LIMIT)


def duda_stops(values: Floats, s: Stack, split: Split | None = None) -> Floats:
    """The best k is the first whose split is not significant."""
    return first(values >= duda_limit((split or s.split).size, s.p))


def pseudo_t2_stops(values: Floats, s: Stack) -> Floats:
    """The best k is the first whose split is not significant."""
    limit = duda_limit(s.split.size, s.p)
    # A cluster so small that the limit is not positive can never be split with confidence.
    return first((limit <= 0) | (values <= (s.split.size - 2) * (1 - limit) / limit))


def beale_stops(values: Floats, s: Stack, split: Split | None = None) -> Floats:
    """The best k is the first whose split is not significant."""
    degrees = ((split or s.split).size - 2) * s.p
    return first(fdtrc(s.p, degrees, np.maximum(values, 0)) >= BEALE_ALPHA)


def gap_stops(values: Floats, s: Stack) -> Floats:
    """The best k is the first within a standard error of the next."""
    return first(values >= finer(values - s.gap[1]))


def frey_stops(values: Floats, s: Stack) -> Floats:
    """The best k is the last before it falls below 1."""
    stops = finer(values) < 1
    stops[:, : s.window.start - 1] = False
    return first(stops & (stops.cumsum(axis=1) == 1))


def _inside_range(values: Floats, s: Stack) -> Floats:
    """Hide the range's neighbours. The step from one cluster to two would nearly always win."""
    inside = np.full(values.shape, np.nan)
    inside[:, s.window] = values[:, s.window]
    return inside


def duda_limit(size: Floats, p: int) -> Floats:
    """Give the share below which splitting one Gaussian cluster rarely takes its sum of squares."""
    return 1 - 2 / (np.pi * p) - DUDA_Z * np.sqrt(2 * (1 - 8 / (np.pi**2 * p)) / (size * p))


def first(condition: Bools) -> Floats:
    """Give equal merit wherever `condition` holds, so that the coarsest such partition wins."""
    return np.where(condition, 0, np.nan)


def direction(rule: object) -> int:
    """Give 1 if a rule prefers the highest value, -1 if the lowest, and 0 otherwise."""
    return (rule is highest) - (rule in (lowest, lowest_marriot))
