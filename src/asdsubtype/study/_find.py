"""The whole analysis in one call."""

from collections.abc import Hashable
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from asdsubtype._core import (
    Resampler,
    Seed,
    final_step,
    find_column,
    refuse_non_numeric,
    refuse_repeated_ids,
    require_frame,
    seed_unseeded,
)
from asdsubtype._core._variables import Columns, Variables
from asdsubtype.evidence import BaseSubtyper, SubtypeTest
from asdsubtype.profiling import SubtypeProfiler
from asdsubtype.study._participants import Participants
from asdsubtype.study._study import Study

N_PERMUTATIONS = 1999


def find_subtypes(
    data: Any,
    features: Columns,
    group: Hashable | None = None,
    case: Any = None,
    nuisance: Columns = (),
    external: Columns = (),
    subtyper: Any = None,
    n_jobs: int | None = None,
    random_state: Seed = None,
) -> Study:
    """Learn whether a cohort has subtypes, how many, and who is in which.

    Participants who lack a score are set aside and counted. The scores of the rest are
    standardised and handed to the subtyper.

    Parameters
    ----------
    data : data frame
        One row per participant, indexed by ID, as :func:`read_cohort` gives it.
    features : list of str
        The columns of scores in which to look for subtypes. Letter case does not matter.
    group : str, default=None
        The column that tells cases from others. Without it, everyone is analysed.
    case : value or list of values, default=None
        What marks a case in `group`.
    nuisance : list of str, default=()
        Columns that should not explain the groups, such as site, sex or age. They are tested
        against the groups, and are not regressed out.
    external : list of str, default=()
        Columns on which real subtypes should differ, such as a later outcome.
    subtyper : estimator or str, default=None
        By default :class:`SubtypeTest`. Any other subtyper; a Pipeline that ends in one, which
        then does its own scaling; or a clusterer, whose partition is put to the test.
    n_jobs : int or None, default=None
        Workers, as in joblib. They never change the result.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the result. The seed used is recorded in ``evidence.seed``.

    Returns
    -------
    Study

    Examples
    --------
    >>> from asdsubtype.datasets import make_achievement_cohort
    >>> data = make_achievement_cohort(random_state=0)
    >>> scores = ["numerical_operations", "math_reasoning", "word_reading"]
    >>> study = find_subtypes(data, scores, group="group", case="autism", random_state=0)
    >>> study.evidence.grade, study.labels.nunique()
    ('separated', 2)
    """
    table = require_frame(data)
    refuse_repeated_ids(table.index)
    if (group is None) != (case is None):
        raise ValueError(
            "group and case go together: name the column and the value in it that marks a case, "
            "or leave out both to analyse everyone."
        )
    variables = Variables(table, check_codes=getattr(final_step(subtyper), "check_codes", True))
    features, nuisance, external = variables.names(features, nuisance, external)
    if not features:
        raise ValueError("features is empty. Name the columns of scores to analyse.")
    refuse_non_numeric(table[features])
    groups = None if group is None else table[find_column(table, group)]
    participants = Participants.choose(table[features], groups, case)
    # Checked now, before a long fit, and before scaling disguises a missing-value code.
    scores = variables.numbers(features, participants.analysed)
    variables.mixed(nuisance + external, participants.analysed)

    model, resampler = _model(subtyper, n_jobs, random_state)
    fitted = final_step(model)
    model.fit(scores)
    evidence = fitted.evidence_
    if evidence is None:
        test = SubtypeTest(check_codes=False, n_jobs=n_jobs, random_state=resampler.seed)
        evidence = test.fit(_seen_by_final_step(model, scores)).evidence_

    compared = fitted.labels_ if fitted.n_clusters_ > 1 else fitted.candidate_labels_
    profiler = SubtypeProfiler(table.loc[scores.index], compared, features, check_codes=False)
    nuisance_table, external_table = (
        profiler.compare(
            names,
            n_permutations=max(N_PERMUTATIONS, 100 * len(names)),
            n_jobs=resampler.n_jobs,
            random_state=resampler.seed,
        )
        for names in (nuisance, external)
    )
    return Study(evidence, participants, scores, nuisance_table, external_table, model)


def _model(subtyper: Any, n_jobs: int | None, random_state: Seed) -> tuple[Pipeline, Resampler]:
    """Make a fresh Pipeline that ends in a subtyper, with every random step seeded."""
    if not isinstance(final_step(subtyper), BaseSubtyper):
        subtyper = SubtypeTest(subtyper)
    model = clone(subtyper)
    if not isinstance(model, Pipeline):
        scaler = StandardScaler().set_output(transform="pandas")
        model = Pipeline([("scale", scaler), ("subtype", model)])
    last = final_step(model)
    resampler = Resampler.from_random_state(
        last.random_state if random_state is None else random_state,
        last.n_jobs if n_jobs is None else n_jobs,
    )
    last.set_params(random_state=resampler.seed, n_jobs=resampler.n_jobs)
    seed_unseeded(model, resampler.rng("steps"))
    return model, resampler


def _seen_by_final_step(model: Any, X: Any) -> Any:
    while isinstance(model, Pipeline):
        X, model = model[:-1].transform(X) if len(model) > 1 else X, model[-1]
    return X
