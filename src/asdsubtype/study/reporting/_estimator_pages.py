"""Reports of single estimators, and the pictures and citations that a study's report shares."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from sklearn.utils.validation import check_is_fitted

from asdsubtype import plotting
from asdsubtype._core import counted, final_step, input_of
from asdsubtype.study.reporting._report import Block, Picture, Report, Table, settings_of, versions

# The result that a subtyper may have, how to draw it, and how to read the drawing.
METHOD_PLOTS: dict[str, tuple[Any, str]] = {
    "curve_": (
        plotting.GapCurveDisplay,
        "The gap statistic: how much tighter the clusters are than those of uniform data.",
    ),
    "votes_": (
        plotting.VotesDisplay,
        "The votes of validity indices, which are not independent and cannot vote for one group.",
    ),
    "dominance_": (
        plotting.DominanceDisplay,
        "The number of clusters that subsamples select. This is stability, not evidence.",
    ),
    "consensus_": (
        plotting.ConsensusDisplay,
        "How often two participants cluster together. A cut through one population can be stable.",
    ),
    "linkage_": (plotting.DendrogramDisplay, "The tree. One population has branches too."),
    "covariates_": (plotting.SubtypeDeviationDisplay, "Each group's mean deviation."),
}
_CHEN = "Chen et al. (2019), doi:10.1177/2167702618809353"
_ZABIHI = "Zabihi et al. (2020), doi:10.1038/s41398-020-01057-0"
PAPERS = {
    "GapStatisticSelector": f"Tibshirani et al. (2001), doi:10.1111/1467-9868.00293; {_CHEN}",
    "ValidityIndexVote": f"Charrad et al. (2014), doi:10.18637/jss.v061.i06; {_CHEN}",
    "ConsensusSubsampler": f"Monti et al. (2003), doi:10.1023/A:1023949509487; {_CHEN}",
    "RFProximityCommunities": "Feczko et al. (2018), NeuroImage 172, 674",
    "NetworkEnrichment": "Feczko et al. (2018), NeuroImage 172, 674",
    "NormativeDeviation": _ZABIHI,
    "SpectralSubtypes": _ZABIHI,
    "ConjunctiveClauseEA": "Han et al. (2022), doi:10.1371/journal.pone.0269773",
    "HierarchicalTrialModel": "Kao et al. (2024), doi:10.1002/aur.3225",
}
Sections = dict[str, list[Block]]
NO_DATA = "Not assessed. Give report() {}."


def citations(model: Any) -> str:
    """Cite the methods in an estimator or Pipeline."""
    settings = settings_of(model)
    papers = dict.fromkeys(paper for name, paper in PAPERS.items() if name in settings)
    return f"References: {'; '.join([*papers, 'Pedregosa et al. (2011), JMLR 12, 2825'])}."


def method_pictures(subtyper: Any) -> list[Block]:
    """Draw whatever a subtyper has of its own."""
    pictures: list[Block] = [
        Picture.of(display.from_estimator, caption, subtyper)
        for attribute, (display, caption) in METHOD_PLOTS.items()
        if getattr(subtyper, attribute, None) is not None
    ]
    if subtyper.partitions_.shape[1] > 1:
        caption = "How participants move between clusters as their number grows."
        pictures.append(
            Picture.of(plotting.MembershipFlowDisplay.from_estimator, caption, subtyper)
        )
    return pictures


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
    return (
        f"{counted(model.n_clusters_, 'subgroup')} in "
        f"{counted(model.subgroup_classes_.nunique(), 'class')}.\n{model.verdict()}",
        sections,
    )


def _enrichment(model: Any, X: Any, y: Any) -> tuple[str, Sections]:
    results = model.summary()
    picture = Picture.of(plotting.EnrichmentDisplay.from_estimator, "Each pair of networks.", model)
    table = Table(
        "enrichment", model.results_.set_index(["network_a", "network_b"]).sort_values("pvalue_fwe")
    )
    verdict = (
        f"{(results['pvalue_fwe'] <= 0.05).sum()} of {len(model.results_)} pairs of networks are "
        "enriched. That allows for testing them all."
    )
    return verdict, {"Pairs of networks": [picture, table]}


def _norms(model: Any, X: Any, y: Any) -> tuple[str, Sections]:
    verdict = (
        f"Norms for {model.fitted_.sum():,} responses, from {model.n_reference_:,} participants. "
        f"{model.warped_.sum():,} needed a warp, and {(~model.fitted_).sum():,} more have no norm."
    )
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
    shown, held_out = (
        model.summary(),
        NO_DATA.format("participants who were not searched, and their classes"),
    )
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
