"""Normative models of brain maps, and subtypes of the deviations from them."""

from asdsubtype.normative._atypicality import (
    as_deviations,
    atypicality_index,
    atypicality_probability,
    parcels_in_order,
    threshold_deviations,
)
from asdsubtype.normative._deviation import NormativeDeviation
from asdsubtype.normative._parts import FITTED_PARTS
from asdsubtype.normative.regression._covariance import FullRank
from asdsubtype.normative.regression._design import Coding
from asdsubtype.normative.subtypes._spectral import SpectralSubtypes

__all__ = [
    "FITTED_PARTS",
    "Coding",
    "FullRank",
    "NormativeDeviation",
    "SpectralSubtypes",
    "as_deviations",
    "atypicality_index",
    "atypicality_probability",
    "parcels_in_order",
    "threshold_deviations",
]
