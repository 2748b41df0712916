"""Find and validate subtypes in clinical cohorts, or learn that there are none."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from asdsubtype import clauses, cluster, datasets, metrics, plotting, profiling, trials
    from asdsubtype.clauses import ConjunctiveClauseEA
    from asdsubtype.evidence import BaseSubtyper, Evidence, SubtypeTest, check_subtyper
    from asdsubtype.forest import (
        ForestImputer,
        MissingnessFilter,
        ProximityForestClassifier,
        ProximityForestRegressor,
        RFProximityCommunities,
    )
    from asdsubtype.io import join_tables, read_cohort, read_freesurfer, read_maps, write_map
    from asdsubtype.networks import NetworkEnrichment
    from asdsubtype.normative import (
        NormativeDeviation,
        SpectralSubtypes,
        atypicality_index,
        atypicality_probability,
        threshold_deviations,
    )
    from asdsubtype.selection import ConsensusSubsampler, GapStatisticSelector, ValidityIndexVote
    from asdsubtype.study import Study, audit, find_subtypes, load, power, power_curve, report, save
    from asdsubtype.trials import HierarchicalTrialModel, compare_splits

__all__ = [
    "BaseSubtyper",
    "ConjunctiveClauseEA",
    "ConsensusSubsampler",
    "Evidence",
    "ForestImputer",
    "GapStatisticSelector",
    "HierarchicalTrialModel",
    "MissingnessFilter",
    "NetworkEnrichment",
    "NormativeDeviation",
    "ProximityForestClassifier",
    "ProximityForestRegressor",
    "RFProximityCommunities",
    "SpectralSubtypes",
    "Study",
    "SubtypeTest",
    "ValidityIndexVote",
    "atypicality_index",
    "atypicality_probability",
    "audit",
    "check_subtyper",
    "clauses",
    "cluster",
    "compare_splits",
    "datasets",
    "find_subtypes",
    "join_tables",
    "load",
    "metrics",
    "plotting",
    "power",
    "power_curve",
    "profiling",
    "read_cohort",
    "read_freesurfer",
    "read_maps",
    "report",
    "save",
    "threshold_deviations",
    "trials",
    "write_map",
]

# Imported on first use: scikit-learn and numba take seconds that `asdsubtype --help` need not.
_HOMES = {
    "BaseSubtyper": "evidence",
    "ConjunctiveClauseEA": "clauses",
    "ConsensusSubsampler": "selection",
    "Evidence": "evidence",
    "ForestImputer": "forest",
    "GapStatisticSelector": "selection",
    "HierarchicalTrialModel": "trials",
    "MissingnessFilter": "forest",
    "NetworkEnrichment": "networks",
    "NormativeDeviation": "normative",
    "ProximityForestClassifier": "forest",
    "ProximityForestRegressor": "forest",
    "RFProximityCommunities": "forest",
    "SpectralSubtypes": "normative",
    "Study": "study",
    "SubtypeTest": "evidence",
    "ValidityIndexVote": "selection",
    "atypicality_index": "normative",
    "atypicality_probability": "normative",
    "audit": "study",
    "check_subtyper": "evidence",
    "compare_splits": "trials",
    "find_subtypes": "study",
    "join_tables": "io",
    "load": "study",
    "power": "study",
    "power_curve": "study",
    "read_cohort": "io",
    "read_freesurfer": "io",
    "read_maps": "io",
    "report": "study",
    "save": "study",
    "threshold_deviations": "normative",
    "write_map": "io",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
