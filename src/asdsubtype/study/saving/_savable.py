"""The classes that a saved model may hold, and which of their attributes."""

from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from asdsubtype._core import Levels, counted, listing
from asdsubtype.clauses import Clause, ConjunctiveClauseEA, Term
from asdsubtype.evidence import MIN_GROUP_ROWS, Assigner, BaseSubtyper, Evidence, SubtypeTest
from asdsubtype.normative import FITTED_PARTS, FullRank, NormativeDeviation, SpectralSubtypes
from asdsubtype.selection import ConsensusSubsampler, GapStatisticSelector, ValidityIndexVote
from asdsubtype.study._imputation import CopulaImputer
from asdsubtype.study._plan import Plan
from asdsubtype.study._preparation import CovariateRemover, ScoreReader

# These keep nothing of any one participant, so all their attributes are saved.
WHOLE = (
    *(Pipeline, FrozenEstimator, StandardScaler, RobustScaler, MinMaxScaler, PCA),
    *(ScoreReader, Plan, CopulaImputer, CovariateRemover, Evidence, Assigner, Levels),
    *(NormativeDeviation, *FITTED_PARTS, ConjunctiveClauseEA, Clause, Term),
)
SUBTYPERS = (
    SubtypeTest,
    GapStatisticSelector,
    ValidityIndexVote,
    ConsensusSubsampler,
    SpectralSubtypes,
)
CLASSES: dict[str, type] = {kind.__name__: kind for kind in (*WHOLE, *SUBTYPERS)}
# Of a subtyper, only these and its parameters are.
SUBTYPER_ATTRIBUTES = (
    *("evidence_", "n_clusters_", "best_k_", "centers_", "gaps_", "covariates_", "seed_"),
    *("n_features_in_", "feature_names_in_", "_sklearn_output_config"),
    *("_assigner", "_extremes", "_sizes", "_space", "_layout"),
)


def state_of(model: Any) -> tuple[str, dict[str, Any]]:
    """Give the name under which an object is saved, and its attributes."""
    kind = type(model)
    if isinstance(model, BaseSubtyper):
        if (smallest := model._sizes[1:].min()) < MIN_GROUP_ROWS:
            raise ValueError(
                f"One group has {counted(smallest, 'participant')}, whose scores its centre would "
                "give away. Fit fewer groups."
            )
        # A user's own method assigns new participants as every subtyper does.
        kind = kind if kind in SUBTYPERS else SubtypeTest
        defaults = kind().get_params(deep=False)
        state = {name: getattr(model, name, default) for name, default in defaults.items()}
        if not isinstance(state.get("clusterer"), str | None):
            state["clusterer"] = repr(state["clusterer"])  # on record, but not needed to predict
        state |= {name: vars(model)[name] for name in SUBTYPER_ATTRIBUTES if name in vars(model)}
    elif kind in WHOLE:
        state = {name: value for name, value in vars(model).items() if "callback" not in name}
    elif kind is FullRank:
        raise ValueError(
            "A Gaussian process on the full grid needs its participants' covariates to predict, "
            'so it cannot be saved. Use gp_grid="low-rank", or model="auto".'
        )
    else:
        estimators = [
            name
            for name, known in CLASSES.items()
            if hasattr(known, "fit") and hasattr(known, "get_params")
        ]
        raise TypeError(f"A {kind.__name__} cannot be saved. These can: {listing(estimators, 20)}.")
    if isinstance(state.get("random_state"), np.random.Generator | np.random.RandomState):
        state["random_state"] = None
    return kind.__name__, state
