"""The whole analysis in one call."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from asdsubtype._core import (
    CATEGORY_NAMES,
    Columns,
    Seed,
    Variables,
    final_step,
    find_column,
    plain,
    refuse_non_numeric,
    refuse_repeated_ids,
    require_frame,
)
from asdsubtype.study import _pipeline
from asdsubtype.study._participants import OTHER_GROUP, is_case
from asdsubtype.study._plan import Plan
from asdsubtype.study._study import Study
from asdsubtype.study.auditing._audit import findings
from asdsubtype.study.auditing._cohort import ERROR, Cohort

MAX_ERRORS_QUOTED = 3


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
    *,
    site: Hashable | None = None,
    impute: bool = False,
    regress_out: Columns = (),
) -> Study:
    """Learn whether a cohort has subtypes, how many, and who is in which.

    The table is audited first, and a fault that would make the result wrong stops the analysis. The
    scores are then standardised and handed to the subtyper, and its groups are checked.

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
        then does its own scaling; or a clusterer, whose partition is put to the test. A Pipeline
        may begin with :class:`NormativeDeviation`, which is fitted to everyone who is not a case.
    n_jobs : int or None, default=None
        Workers, as in joblib. They never change the result.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the result. The seed used is recorded in ``evidence.seed``.
    site : str, default=None
        The column of sites, which is also a nuisance variable. By default, one of those whose name
        says so.
    impute : bool, default=False
        By default, those who lack a score are set aside and counted. True keeps those who have at
        least half, and draws the rest as one population would have them.
    regress_out : list of str, default=()
        Columns whose linear effects are first removed from the scores. Subtypes that go with them
        are weakened too.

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
            "group and case go together: name the column and the value in it that marks a case, or "
            "leave out both to analyse everyone."
        )
    check_codes = getattr(final_step(subtyper), "check_codes", True)
    variables = Variables(table, check_codes)
    features, nuisance, external = variables.names(features, nuisance, external)
    if not features:
        raise ValueError("features is empty. Name the columns of scores to analyse.")
    regress_out = variables.names(features, regress_out)[1]
    covariates = [find_column(table, name) for name in _pipeline.covariates_of(subtyper)]
    features = [name for name in features if name not in covariates]
    sites = [
        name
        for name in (*nuisance, *regress_out, *covariates)
        if CATEGORY_NAMES.search(plain(name))
    ]
    site = next(iter(sites), None) if site is None else find_column(table, site)
    adjusted = [name for name in covariates + regress_out if name not in external]
    nuisance = list(dict.fromkeys([*nuisance, *[site] * (site is not None), *adjusted]))
    variables.names(features, nuisance, external)
    refuse_non_numeric(table[features])
    group = None if group is None else find_column(table, group)
    plan = Plan(
        features,
        covariates + regress_out,
        group,
        case,
        site,
        nuisance,
        external,
        bool(impute),
        check_codes,
    )

    participants = plan.choose(table)
    audited = _audited(table, plan)
    variables.mixed([*nuisance, *external], participants.analysed)  # before a long fit
    model, resampler = _pipeline.assemble(
        subtyper, covariates, regress_out, plan.imputes, n_jobs, random_state
    )
    controls = participants.excluded.index[participants.excluded["reason"] == OTHER_GROUP]
    if _pipeline.norms_of(subtyper):
        _pipeline.freeze_norms(model, plan.inputs(table, controls).dropna(subset=covariates))
    model.fit(plan.inputs(table, participants.analysed))
    used = list(
        dict.fromkeys(
            [*features, *plan.covariates, *nuisance, *external, *[group] * (group is not None)]
        )
    )
    return Study.of(table[used].copy(), plan, participants, audited, model, resampler)


def _audited(table: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """Audit the cases, and the others for what only they can show. Stop on any error."""
    sites, groups = (None if name is None else table[name] for name in (plan.site, plan.group))
    rows = slice(None) if groups is None else is_case(groups, plan.case)
    own = None if sites is None else sites[rows]
    found = findings(Cohort.of(table[rows], plan.features, None, own, plan.check_codes))
    if groups is not None:
        between = findings(Cohort.of(table, plan.features, groups, sites, plan.check_codes))
        found = pd.concat(
            [found, between[between["check"] == "one sided sites"]], ignore_index=True
        )
    if plan.site in plan.covariates:  # the remedy is already taken
        found = found[found["check"] != "site effects"]
    if errors := found.loc[found["severity"] == ERROR, "message"].tolist():
        more = f" audit() lists all {len(errors)} errors." * (len(errors) > MAX_ERRORS_QUOTED)
        raise ValueError(" ".join(errors[:MAX_ERRORS_QUOTED]) + more)
    return found
