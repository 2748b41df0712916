"""The report of a study: the verdict, then the nine parts that reviewers ask for."""

import hashlib
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from asdsubtype import plotting
from asdsubtype._core import as_category, counted
from asdsubtype.study._participants import OTHER_GROUP
from asdsubtype.study._replication import SAME_GROUPS, Replication
from asdsubtype.study.reporting._citations import citations
from asdsubtype.study.reporting._method_pictures import method_pictures
from asdsubtype.study.reporting._report import Block, Picture, Report, Table, settings_of, versions

if TYPE_CHECKING:
    from asdsubtype.study._study import Study

MAX_SCORES_SHOWN, MAX_GAPS_SHOWN, SEVERITY_SHARE = 12, 5, 0.9
NULL_COLUMNS = {"null_low": "one population: 5%", "null_median": "median", "null_high": "95%"}


def study_report(study: "Study", replication: Replication | None) -> Report:
    """Run the remaining checks, and lay out their results."""
    evidence, subtyper, separation = study.evidence, study.subtyper, study.power()
    kind = "groups" if subtyper.n_clusters_ > 1 else "candidate groups"
    detectable = (
        f"With {len(study.scores)} participants, two equal groups whose centres lay {separation:g} "
        "SDs apart would be found 80% of the time."
        if np.isfinite(separation)
        else f"With {len(study.scores)} participants, there is too little power to say: even "
        "groups far apart would often be missed."
    )
    sections: dict[str, list[Block]] = {
        "1. Participants": _participants(study),
        "2. Evidence": _evidence(study, detectable),
        "3. Stability": _stability(study, kind),
        "4. Profiles": _profiles(study, kind),
        "5. Other explanations": _explanations(study, kind),
        "6. External variables": _external(study, kind),
        "7. Agreement and replication": _agreement(study, replication, kind),
        "8. The method's own results": method_pictures(subtyper)
        or ["Not assessed: this method has none beyond the test."],
        "9. Checklist and methods": [_checklist(study, replication), _methods(study, detectable)],
    }
    lead = [f"{subtyper.describe_groups()} {study.participants}", evidence.meaning]
    lead += [detectable] * (subtyper.n_clusters_ == 1) + [f"Next step: {evidence.next_step}"]
    return Report(study.headline, lead, sections, study.caution)


def _participants(study: "Study") -> list[Block]:
    flow, plan, excluded = study.participants.flow(), study.plan, study.participants.excluded
    blocks: list[Block] = [
        Table(
            "flow", flow.to_frame(), "The rows of the table, those set aside, and those analysed."
        )
    ]
    cases = study.data.drop(excluded.index[excluded["reason"] == OTHER_GROUP])
    sites = (
        pd.Series("all", cases.index)
        if plan.site is None
        else as_category(cases[plan.site]).astype(object).map(str)
    )
    gaps = cases[plan.features + plan.covariates].isna()
    if gaps.any(axis=None) or plan.site is not None:
        lacking = (
            gaps[_telling_columns(gaps)]
            .groupby(sites)
            .sum()
            .rename(columns=lambda name: f"lack {name}".replace("_", " "))
        )
        analysed = pd.Series(cases.index.isin(study.scores.index), cases.index).groupby(sites)
        table = pd.DataFrame({"selected": analysed.size(), "analysed": analysed.sum()}).join(
            lacking
        )
        caption = (
            "By site, with the scores whose absence accounts for the most. Those set aside "
            "may differ from "
            "the rest."
        )
        blocks.append(Table("missing", table.rename_axis("site"), caption))
    if study.audit.empty:
        return [*blocks, "The audit of the table found nothing."]
    # The messages name participants, and the report does not.
    found = study.audit.set_index("severity")[["column", "check"]].fillna("all")
    return [
        *blocks,
        Table("audit", found, "What the audit found. study.audit has the details and remedies."),
    ]


def _telling_columns(gaps: pd.DataFrame) -> list[Any]:
    """Choose columns in turn by the incomplete rows that those before leave unexplained."""
    chosen: list[Any] = []
    while len(chosen) < MAX_GAPS_SHOWN and gaps.any(axis=None):
        chosen.append(gaps.sum().idxmax())
        gaps = gaps[~gaps[chosen[-1]]]
    return chosen


def _evidence(study: "Study", detectable: str) -> list[Block]:
    evidence = study.evidence
    questions = {
        "Is there a gap between groups?": evidence.p_separation,
        "Is there more structure than distributions and correlations give?": evidence.p_structure,
    }
    caption = (
        "The grade is "
        f"\N{LEFT DOUBLE QUOTATION MARK}{evidence.grade}\N{RIGHT DOUBLE QUOTATION MARK}. It is "
        "separated if the first p-value is at most 0.05, else overlapping if the second is, else "
        "one population."
    )
    band = (
        "Grey: the middle 90% of Gaussian cohorts with the same correlations. Skew alone can lift "
        "the line above it."
    )
    return [
        Table(
            "evidence", pd.Series(questions, name="p").rename_axis("question").to_frame(), caption
        ),
        detectable,
        Picture.of(plotting.FitByKDisplay.from_study, band, study),
        Table("fit_by_k", study.robustness.fit_by_k.round(3).rename(columns=NULL_COLUMNS)),
    ]


def _stability(study: "Study", kind: str) -> list[Block]:
    measures = study.robustness
    observed, _, median, high = measures.agreement.loc["subsamples"]
    labels = study.labels if study.subtyper.n_clusters_ > 1 else study.candidates
    by_group = measures.by_participant.groupby(labels.rename("group"))
    table = pd.DataFrame({"mean": by_group.mean(), "least": by_group.min()})
    return [
        f"k-means and the {kind} agree at an adjusted Rand index of "
        f"{measures.methods['k-means']:.2f}."
        + f" They are different splits, so what follows says little about the {kind}."
        * bool(measures.methods["k-means"] < SAME_GROUPS),
        "On 80% subsamples, k-means agrees with its partition of everyone at an adjusted Rand "
        f"index of {observed:.2f}. One population would give {median:.2f}, and up to {high:.2f}: "
        "stability alone is no evidence of subtypes.",
        Table(
            "stability",
            table,
            f"How often the members of the {kind} cluster with their own, in those subsamples.",
        ),
    ]


def _profiles(study: "Study", kind: str) -> list[Block]:
    subtyper, profiles = study.subtyper, study.profiler.profiles()
    blocks: list[Block] = []
    if (sizes := profiles["effect_size"].abs().groupby("score", sort=False).max().dropna()).size:
        shown = profiles[
            profiles.index.get_level_values("score").isin(sizes.nlargest(MAX_SCORES_SHOWN).index)
        ]
        against = (
            "the controls" if "controls" in profiles.index.unique("group") else "the other groups"
        )
        caption = (
            f"Differences from {against}, in SDs, with 95% intervals, on up to {MAX_SCORES_SHOWN} "
            "scores."
        )
        blocks.append(
            Picture.of(
                plotting.ProfileDisplay.from_profiles, caption, shown, statistic="effect_size"
            )
        )
    caption = (
        "Means and 95% intervals in the scores' own units. There are no p-values: groups differ on "
        "the scores that formed them even in pure noise."
    )
    blocks.append(Table("profiles", profiles[["n", "mean", "sd", "low", "high"]], caption))
    for gap, (first, second, _, depth) in subtyper.gaps_.iterrows():
        caption = (
            f"Participants along the axis between {kind} {first:.0f} and {second:.0f}. The lowest "
            f"density between them is {depth:.0%} of the lower peak."
        ) + " The axis is chosen to show a valley, so a shallow one arises by chance." * (
            subtyper.n_clusters_ == 1
        )
        blocks.append(
            Picture.of(plotting.SeparationDisplay.from_estimator, caption, subtyper, gap=gap)
        )
    return blocks


def _associations(name: str, table: pd.DataFrame, kind: str) -> Table:
    notes = "".join(
        f" {variable} is not tested: {note}." for variable, note in table["note"].items() if note
    )
    columns = {
        "kind": "read as",
        "n": "n",
        "strength": "strength",
        "pvalue": "p",
        "pvalue_adjusted": "p (Holm)",
    }
    caption = (
        "Strength runs from 0 to 1: Cramér's V, or the correlation ratio. p comes from shuffling "
        f"the {kind}."
    )
    return Table(name, table[list(columns)].rename(columns=columns), caption + notes)


def _explanations(study: "Study", kind: str) -> list[Block]:
    severity, controls = study.robustness.severity, study.controls
    blocks: list[Block] = [
        "Nuisance variables: not assessed. Name site, sex, age or data quality as nuisance."
    ]
    if len(study.nuisance):
        blocks = [
            f"A strong association suggests that the {kind} reflect that variable.",
            _associations("nuisance", study.nuisance, kind),
        ]
    blocks.append(
        f"Severity: cut-offs on one score, the first principal component, reproduce {severity:.0%} "
        "of the labels."
        + f" The {kind} differ mainly along that one dimension."
        * (severity >= SEVERITY_SHARE)
    )
    if controls is None:
        return [*blocks, "Controls: not assessed, as too few have the same scores."]
    both = controls.n_clusters_ > 1 < study.subtyper.n_clusters_
    return [
        *blocks,
        f"Controls, by the same analysis: {controls.describe_groups()}"
        + " So the groups may not be particular to the cases." * both,
    ]


def _external(study: "Study", kind: str) -> list[Block]:
    if study.external.empty:
        return [
            f"Not assessed. Name outcomes as external variables, to see whether the {kind} differ "
            "on them."
        ]
    blocks: list[Block] = [
        "A cut through one population also differs on anything that correlates with the scores.",
        _associations("external", study.external, kind),
    ]
    if len(study.beyond_scores):
        columns = {
            "r2_scores": "R², scores",
            "r2_subtypes": "R², groups",
            "r2_both": "R², both",
            "pvalue_adjusted": "p (Holm)",
        }
        table = study.beyond_scores[list(columns)].rename(columns=columns)
        blocks.append(
            Table(
                "beyond_scores",
                table,
                f"Whether the {kind} predict any better than the continuous scores do, out of "
                "sample.",
            )
        )
    return blocks


def _agreement(study: "Study", replication: Replication | None, kind: str) -> list[Block]:
    measures, sites = study.robustness, study.without_sites
    table = measures.agreement.drop("subsamples").rename(
        columns=NULL_COLUMNS | {"observed": "with k-means"}
    )
    table.insert(0, f"with the {kind}", measures.methods)
    return [
        Table(
            "methods",
            (table.round(2) + 0).rename_axis("linkage"),
            "Adjusted Rand indices of other methods. One population's are with k-means.",
        ),
        "Leaving out sites: not assessed. Name the site."
        if sites is None or sites.empty
        else Table(
            "without_sites",
            sites,
            "The test again without each of the largest sites, and the adjusted Rand index with "
            "the reported labels.",
        ),
        "Replication: not assessed." if replication is None else f"Replication: {replication}",
    ]


def _checklist(study: "Study", replication: Replication | None) -> Table:
    done = {
        "Separation, against one population": True,
        "Power": True,
        "Stability, against one population": True,
        "Agreement between methods": True,
        "Severity gradient": True,
        "Nuisance variables": len(study.nuisance) > 0,
        "The same analysis on controls": study.controls is not None,
        "Leaving out each site": study.without_sites is not None and len(study.without_sites) > 0,
        "External validation": len(study.external) > 0,
        "Independent replication": replication is not None,
        "Stability over time": False,
    }
    states = pd.Series(done).map({True: "assessed", False: "not assessed"})
    return Table(
        "checklist",
        states.rename_axis("check").to_frame("state"),
        "The paragraph below is ready to paste.",
    )


def _methods(study: "Study", detectable: str) -> str:
    evidence, plan, scores = study.evidence, study.plan, study.scores
    rows = np.sort(pd.util.hash_pandas_object(scores, index=False).to_numpy())
    named = (
        ", ".join(map(str, scores.columns))
        if scores.shape[1] <= MAX_SCORES_SHOWN
        else f"{scores.shape[1]} measures"
    )
    gaps = int(scores.isna().to_numpy().sum())
    return " ".join(
        [
            f"We looked for subtypes in {named}. {study.participants}",
            *[f"{gaps} missing values were drawn from a single Gaussian copula."] * bool(gaps),
            *[f"Scores were adjusted for {', '.join(map(str, plan.covariates))}."]
            * bool(plan.covariates),
            f"The leading {counted(evidence.n_components, 'principal component')} of "
            f"{evidence.n_tested} participants, less {counted(evidence.n_outliers, 'outlier')}, "
            "were searched for gaps between groups. The clearest was tested against flat "
            f"populations and against those with one peak (p = {evidence.p_separation:.2g}), and "
            f"the fit of k-means with that in a Gaussian copula (p = {evidence.p_structure:.2g}). "
            f"{study.headline} {detectable}",
            f"Settings: {settings_of(study.model)}. Seed {evidence.seed}; {versions()}; SHA-256 of "
            f"the scores {hashlib.sha256(rows.tobytes()).hexdigest()[:16]}.",
            citations(study.model),
        ]
    )
