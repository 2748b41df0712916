"""The five ways to read a number of clusters off a gap curve, named as in R's ``maxSE``."""

import numpy as np

from asdsubtype._core import Floats, Ints

RULES = ("firstSEmax", "Tibs2001SEmax", "globalSEmax", "firstmax", "globalmax")


def select_k(gap: Floats, se: Floats, rule: str) -> Ints:
    """Apply `rule` to curves along the last axis, which runs over k = 1, 2, ..."""
    if rule in ("globalmax", "globalSEmax"):
        peak = gap.argmax(axis=-1)
    else:
        allowance = se[..., 1:] if rule == "Tibs2001SEmax" else 0
        stops = np.ones(gap.shape, bool)
        stops[..., :-1] = gap[..., :-1] >= gap[..., 1:] - allowance
        peak = stops.argmax(axis=-1)
    if rule in ("firstSEmax", "globalSEmax"):
        near_enough = np.take_along_axis(gap - se, peak[..., np.newaxis], axis=-1)
        peak = (gap >= near_enough).argmax(axis=-1)
    return peak + 1
