"""Simulated cohorts whose truth is known, and ABIDE."""

from asdsubtype.datasets._abide import Abide, fetch_abide
from asdsubtype.datasets._achievement import ACHIEVEMENT_SCORES, make_achievement_cohort
from asdsubtype.datasets._case_control import make_case_control, make_connectomes
from asdsubtype.datasets._cortical_maps import make_cortical_maps
from asdsubtype.datasets._interactions import make_interaction
from asdsubtype.datasets._one_population import ONE_POPULATION_SHAPES, make_one_population
from asdsubtype.datasets._subtypes import SUBTYPE_PATTERNS, make_subtypes
from asdsubtype.datasets._transitive import (
    TRANSITIVE_DIAGNOSES,
    critical_pairs,
    make_transitive_inference,
    transitive_schedule,
)

__all__ = [
    "ACHIEVEMENT_SCORES",
    "ONE_POPULATION_SHAPES",
    "SUBTYPE_PATTERNS",
    "TRANSITIVE_DIAGNOSES",
    "Abide",
    "critical_pairs",
    "fetch_abide",
    "make_achievement_cohort",
    "make_case_control",
    "make_connectomes",
    "make_cortical_maps",
    "make_interaction",
    "make_one_population",
    "make_subtypes",
    "make_transitive_inference",
    "transitive_schedule",
]
