"""Measures of partitions, usable with labels from anywhere."""

from asdsubtype.metrics._agreement import AdjustedRand, adjusted_rand, recovery_rates

__all__ = ["AdjustedRand", "adjusted_rand", "recovery_rates"]
