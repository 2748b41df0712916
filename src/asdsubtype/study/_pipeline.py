"""Assemble the steps from a table to labels, and see what the last of them sees."""

from collections.abc import Hashable
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from asdsubtype._core import Floats, Resampler, Seed, as_list, final_step, seed_unseeded
from asdsubtype.evidence import BaseSubtyper, Evidence, SubtypeTest
from asdsubtype.normative import NormativeDeviation, SpectralSubtypes
from asdsubtype.study._imputation import CopulaImputer
from asdsubtype.study._preparation import CovariateRemover


def norms_of(model: Any) -> NormativeDeviation | None:
    """Give the normative model that begins a Pipeline, frozen or not, if one does."""
    first = model[0] if isinstance(model, Pipeline) else None
    first = first.estimator if isinstance(first, FrozenEstimator) else first
    return first if isinstance(first, NormativeDeviation) else None


def covariates_of(subtyper: Any) -> list[Any]:
    """Name the columns that a subtyper needs besides the scores."""
    norms, last = norms_of(subtyper), final_step(subtyper)
    names = [] if norms is None else [*as_list(norms.covariates), norms.site]
    names += as_list(last.covariates) if isinstance(last, SpectralSubtypes) else []
    return [name for name in dict.fromkeys(names) if name is not None]


def assemble(
    subtyper: Any,
    covariates: list[Hashable],
    regress_out: list[Hashable],
    impute: bool,
    n_jobs: int | None,
    random_state: Seed,
) -> tuple[Pipeline, Resampler]:
    """Make a fresh Pipeline that ends in a subtyper, with every random step seeded."""
    if (
        isinstance(subtyper, Pipeline)
        and norms_of(subtyper)
        and not isinstance(subtyper[-1], BaseSubtyper)
    ):
        subtyper = Pipeline([subtyper.steps[0], ("subtype", SubtypeTest(subtyper[1:]))])
    elif not isinstance(final_step(subtyper), BaseSubtyper):
        subtyper = SubtypeTest(subtyper)
    model = clone(subtyper)
    last = final_step(model)
    steps = list(model.steps) if isinstance(model, Pipeline) else [("subtype", model)]
    if not isinstance(model, Pipeline) and not covariates:
        steps.insert(0, ("scale", StandardScaler().set_output(transform="pandas")))
    resampler = Resampler.from_random_state(
        last.random_state if random_state is None else random_state,
        last.n_jobs if n_jobs is None else n_jobs,
    )
    if regress_out and covariates:
        raise ValueError(
            "The subtyper already takes out its own covariates. Name them all there, and leave out "
            "regress_out."
        )
    if regress_out:
        steps.insert(0, ("adjust", CovariateRemover(regress_out, check_codes=last.check_codes)))
    if impute:
        imputer = CopulaImputer(passthrough=covariates + regress_out, random_state=resampler.seed)
        steps.insert(0, ("fill", imputer))
    model = Pipeline(steps)
    # Not set_params: the __init__ of a user's subtyper need not take them.
    last.random_state, last.n_jobs = resampler.seed, resampler.n_jobs
    seed_unseeded(model, resampler.rng("steps"))
    return model, resampler


def freeze_norms(model: Pipeline, controls: pd.DataFrame) -> None:
    """Fit any normative step to the controls, so that fitting the rest to the cases leaves it."""
    for place, (name, step) in enumerate(model.steps):
        if isinstance(step, NormativeDeviation):
            if controls.empty:
                raise ValueError(
                    "The norms need controls. Give group= and case=, or fit NormativeDeviation "
                    "first and wrap it in FrozenEstimator."
                )
            model.steps[place] = (
                name,
                FrozenEstimator(step.set_params(reference=None).fit(controls)),
            )


def seen_by(subtyper: BaseSubtyper, X: Any) -> Floats:
    """Give the numbers in which a fitted subtyper looks for groups."""
    return subtyper._read(X, reset=False).values


def evidence_of(subtyper: BaseSubtyper, X: Any, resampler: Resampler) -> Evidence:
    """Give a fitted subtyper's evidence, running the test if it was skipped."""
    if subtyper.evidence_ is None:
        test = SubtypeTest(check_codes=False, n_jobs=resampler.n_jobs, random_state=resampler.seed)
        return evidence_of(test.fit(seen_by(subtyper, X)), X, resampler)
    return subtyper.evidence_


def compared_labels(subtyper: BaseSubtyper) -> Any:
    """Give the groups that are reported or, if there is one, the candidates."""
    return subtyper.labels_ if subtyper.n_clusters_ > 1 else subtyper.candidate_labels_
