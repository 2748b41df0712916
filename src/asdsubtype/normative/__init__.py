"""Normative models of brain maps, and subtypes of the deviations from them."""

from asdsubtype.normative._atypicality import (
    atypicality_index,
    atypicality_probability,
    threshold_deviations,
)
from asdsubtype.normative._deviation import NormativeDeviation
from asdsubtype.normative.subtypes._spectral import SpectralSubtypes

__all__ = [
    "NormativeDeviation",
    "SpectralSubtypes",
    "atypicality_index",
    "atypicality_probability",
    "threshold_deviations",
]
