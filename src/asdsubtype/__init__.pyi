# The public names: read by editors and type checkers, and by __init__.py to import them lazily.

from . import (
    clauses as clauses,
    cluster as cluster,
    datasets as datasets,
    evidence as evidence,
    metrics as metrics,
    plotting as plotting,
    profiling as profiling,
    study as study,
    trials as trials,
)
from .clauses import ConjunctiveClauseEA as ConjunctiveClauseEA
from .evidence import (
    BaseSubtyper as BaseSubtyper,
    Evidence as Evidence,
    SubtypeTest as SubtypeTest,
    check_subtyper as check_subtyper,
)
from .forest import (
    ForestImputer as ForestImputer,
    MissingnessFilter as MissingnessFilter,
    ProximityForestClassifier as ProximityForestClassifier,
    ProximityForestRegressor as ProximityForestRegressor,
    RFProximityCommunities as RFProximityCommunities,
)
from .io import (
    join_tables as join_tables,
    read_cohort as read_cohort,
    read_freesurfer as read_freesurfer,
    read_maps as read_maps,
    write_map as write_map,
)
from .networks import NetworkEnrichment as NetworkEnrichment
from .normative import (
    NormativeDeviation as NormativeDeviation,
    SpectralSubtypes as SpectralSubtypes,
    atypicality_index as atypicality_index,
    atypicality_probability as atypicality_probability,
    threshold_deviations as threshold_deviations,
)
from .selection import (
    ConsensusSubsampler as ConsensusSubsampler,
    GapStatisticSelector as GapStatisticSelector,
    ValidityIndexVote as ValidityIndexVote,
)
from .study import (
    Study as Study,
    audit as audit,
    find_subtypes as find_subtypes,
    load as load,
    power as power,
    power_curve as power_curve,
    report as report,
    save as save,
)
from .trials import (
    HierarchicalTrialModel as HierarchicalTrialModel,
    compare_splits as compare_splits,
)

__version__: str
