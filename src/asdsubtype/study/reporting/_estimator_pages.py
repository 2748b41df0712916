"""Reports of single estimators."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from sklearn.utils.validation import check_is_fitted

from asdsubtype import plotting
from asdsubtype._core import final_step, input_of
from asdsubtype.study.reporting._citations import citations
from asdsubtype.study.reporting._method_pictures import method_pictures
from asdsubtype.study.reporting._report import Block, Picture, Report, Table, settings_of, versions

Sections = dict[str, list[Block]]
NO_DATA = "Not assessed. Give report() {}."


def report(result: Any, X: Any = None, y: Any = None) -> Report:
    """Make the report of a study, a comparison of splits, or any fitted estimator.

    Parameters
    ----------
    result : Study, SplitComparison or estimator
    X, y : optional
        Held-out controls for a normative model, or held-out participants and their classes for
        clauses. Without them, those parts are "not assessed".

    Returns
    -------
    Report
        A notebook shows it. ``to_html(path)`` writes it, and ``to_tables(folder)`` its tables.

    Examples
    --------
    >>> from asdsubtype import SubtypeTest
    >>> from asdsubtype.datasets import make_one_population
    >>> report(SubtypeTest(random_state=0).fit(make_one_population(random_state=0))).headline
    'No evidence of subtypes.'
    """
    if hasattr(result, "report"):
        return result.report()
    # By name, so that reporting on one method does not import the others.
    last = final_step(result)
    page = next((PAGES[c.__name__] for c in type(last).__mro__ if c.__name__ in PAGES), None)
    if page is None:
        raise TypeError(
            f"There is no report for a {type(last).__name__}. Give one of {', '.join(PAGES)}."
        )
    fitted = result if hasattr(result, "fit") else result.model
    check_is_fitted(final_step(fitted))
    verdict, sections = page(last, X if X is None else input_of(last, result, X), y)
    headline, _, rest = verdict.replace(".\n", ". \n", 1).partition(". ")
    methods = f"Settings: {settings_of(fitted)}. Software: {versions()}. {citations(fitted)}"
    return Report(
        headline.rstrip(".") + ".",
        list(filter(None, rest.split("\n"))),
        sections | {"Methods": [methods]},
    )


def _subtyper(model: Any, X: Any, y: Any) -> tuple[str, Sections]:
    finding = "" if model.evidence_ is None else model.evidence_.finding
    gaps: list[Block] = [
        Picture.of(
            plotting.SeparationDisplay.from_estimator,
            "The axis between two neighbouring groups.",
            model,
            gap=gap,
        )
        for gap in model.gaps_.index
    ]
    means = Table(
        "groups",
        model.summary().T.rename_axis("score").add_prefix("group "),
        "Sizes and mean scores.",
    )
    return f"{finding} {model.verdict().replace(finding, '')}".strip(), {
        "Groups": [means, *gaps],
        "The method's own results": method_pictures(model) or ["None beyond the test."],
    }


def _forest(model: Any, X: Any, y: Any) -> tuple[str, Sections]:
    performance = model.performance_.mean().to_frame("mean").rename_axis("measure")
    sections: Sections = {
        "The model": [
            Picture.of(
                plotting.NullDisplay.from_estimator,
                "The model beside those of shuffled outcomes.",
                model,
            ),
            Table("performance", performance, "Over held-out splits."),
            "A model of the nuisance variables alone: not assessed. Fit one to them, and compare.",
        ],
        "Subgroups": [
            Table("subgroups", model.summary()),
            Picture.of(
                plotting.SubgroupAccuracyDisplay.from_estimator,
                "How well each subgroup is predicted.",
                model,
            ),
        ],
    }
    sizes = model.subgroup_classes_.value_counts(sort=False)
    found = " and ".join(f"{k} subgroups in class {name}" for name, k in sizes[sizes > 1].items())
    return f"{found or 'No class is split into subgroups'}.\n{model.verdict()}", sections


def _enrichment(model: Any, X: Any, y: Any) -> tuple[str, Sections]:
    picture = Picture.of(plotting.EnrichmentDisplay.from_estimator, "Each pair of networks.", model)
    table = Table(
        "enrichment", model.results_.set_index(["network_a", "network_b"]).sort_values("pvalue_fwe")
    )
    return model.verdict(), {"Pairs of networks": [picture, table]}


def _norms(model: Any, X: Any, y: Any) -> tuple[str, Sections]:
    verdict = model.verdict()
    if X is None:
        missing = NO_DATA.format("controls that the model was not fitted to")
        return verdict, {
            "Calibration": [missing],
            "Responses": [Table("responses", model.summary()[["n", "warped"]])],
        }
    fit = model.evaluate(X)
    best = fit["ev"].idxmax()
    blocks: list[Block] = [
        Picture.of(
            plotting.QQDisplay.from_deviations,
            "Calibrated z-scores follow the diagonal.",
            model.transform(X),
        ),
        Table(
            "calibration",
            fit.round(2),
            "z should have a mean of 0 and an SD of 1, and msll should be below 0.",
        ),
    ]
    if model.site is not None:
        blocks.insert(
            1,
            Picture.of(
                plotting.SiteCalibrationDisplay.from_estimator, "The same by site.", model, X
            ),
        )
    chart = Picture.of(
        plotting.CentileDisplay.from_estimator,
        "The response that the covariates explain best.",
        model,
        X,
        best,
    )
    return verdict, {"Calibration": blocks, "Centiles": [chart]}


def _clauses(model: Any, X: Any, y: Any) -> tuple[str, Sections]:
    shown = model.summary()
    held_out = NO_DATA.format("participants who were not searched, and their classes")
    tested: list[Block] = [held_out]
    if X is not None and y is not None and len(shown):
        rows = [
            clause.evaluate(X, y)[["ppv", "coverage", "n_matched"]]
            for clause in model.clauses_["clause"][shown.index]
        ]
        tested = [Table("held_out", pd.DataFrame(rows).set_axis(shown["rule"]))]
    blocks: list[Block] = [
        Table(
            "clauses",
            shown.set_index("rule"),
            "On the training rows, where ppv and coverage are inflated by the search.",
        ),
        Picture.of(
            plotting.PpvCoverageDisplay.from_estimator, "Every clause that was kept.", model
        ),
    ]
    searches = Table(
        "searches",
        model.searches_,
        "The grid on which each order is proven, its test, and a perfect clause's p-value.",
    )
    return model.verdict(), {"Clauses": blocks, "Held out": tested, "The search": [searches]}


def _trials(model: Any, X: Any, y: Any) -> tuple[str, Sections]:
    table = model.summary()[["mean", "low_95", "high_95", "rhat", "ess_bulk"]]
    blocks: list[Block] = [Table("population", table, "In the units of the data.")]
    if len(model.pools_) > 1:
        blocks.append(
            Table(
                "contrasts",
                model.contrasts()[["mean", "low_95", "high_95"]],
                "Differences between pools.",
            )
        )
    picture = Picture.of(
        plotting.ParticipantDisplay.from_estimator,
        "Each participant's intercept, over their diagnoses.",
        model,
    )
    return model.verdict(), {"The population": blocks, "Participants": [picture]}


def _splits(comparison: Any, X: Any, y: Any) -> tuple[str, Sections]:
    table = comparison.table[
        ["pvalue", "weight", "difference", "difference_se", "pareto_k", "converged"]
    ]
    blocks: list[Block] = [
        Picture.of(
            plotting.ModelWeightsDisplay.from_comparison, "Only the p-values are tests.", comparison
        ),
        Table("splits", table, "With each model's difference from one pool in leave-one-out fit."),
    ]
    fitted, sections = _trials(comparison.model, X, y)
    return f"{comparison}\n{fitted}", {"One pool or a split": blocks} | sections


PAGES: dict[str, Callable[[Any, Any, Any], tuple[str, Sections]]] = {
    "BaseSubtyper": _subtyper,
    "RFProximityCommunities": _forest,
    "NetworkEnrichment": _enrichment,
    "NormativeDeviation": _norms,
    "ConjunctiveClauseEA": _clauses,
    "HierarchicalTrialModel": _trials,
    "SplitComparison": _splits,
}
