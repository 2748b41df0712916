"""The result of an analysis."""

import warnings
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from asdsubtype._core import (
    Floats,
    Resampler,
    as_category,
    final_step,
    input_of,
    refuse_repeated_ids,
    require_frame,
    warn,
)
from asdsubtype.evidence import ALPHA, MIN_ROWS, BaseSubtyper, Evidence
from asdsubtype.profiling import SubtypeProfiler
from asdsubtype.study._files import csv_text, write_text
from asdsubtype.study._nuisance import with_nuisance
from asdsubtype.study._participants import OTHER_GROUP, Participants
from asdsubtype.study._pipeline import compared_labels, evidence_of, seen_by
from asdsubtype.study._plan import Plan
from asdsubtype.study._power import power
from asdsubtype.study._preparation import ScoreReader
from asdsubtype.study._replication import Replication, transferred_agreement
from asdsubtype.study._robustness import Robustness, without_each_site
from asdsubtype.study.reporting._report import Report
from asdsubtype.study.reporting._study_page import study_report

# Cohen's "large", on the scale of a correlation.
STRONG_ASSOCIATION = 0.5
N_PERMUTATIONS, MAX_POWER_FEATURES = 1999, 100


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """What :func:`find_subtypes` found. ``print`` it for the verdict in words.

    The slower checks run when they are first asked for, or when the report is written. Where there
    is one group, they describe the candidates.

    Attributes
    ----------
    evidence : Evidence
        Whether there is more than one population.
    participants : Participants
        Who was analysed, and who was set aside and why.
    audit : DataFrame
        The warnings and notes of :func:`audit`.
    scores : DataFrame
        The scores analysed, in their own units, with NaN where they were imputed.
    nuisance, external : DataFrame
        By variable, its association with the groups, as
        :meth:`~asdsubtype.profiling.SubtypeProfiler.compare` gives it.
    model : Pipeline
        The fitted preparation and subtyper.

    Examples
    --------
    >>> from asdsubtype import find_subtypes
    >>> from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort
    >>> data = make_achievement_cohort(random_state=0)
    >>> study = find_subtypes(data, ACHIEVEMENT_SCORES, "group", "autism", random_state=0)
    >>> study.evidence.grade, study.labels.nunique()
    ('separated', 2)
    """

    FILES = ("report.html", "labels.csv", "excluded.csv")

    evidence: Evidence
    participants: Participants
    audit: pd.DataFrame
    scores: pd.DataFrame
    nuisance: pd.DataFrame
    external: pd.DataFrame
    model: Pipeline
    plan: Plan
    data: pd.DataFrame
    _seen: Floats
    _resampler: Resampler

    @classmethod
    def of(
        cls,
        data: pd.DataFrame,
        plan: Plan,
        participants: Participants,
        audit: pd.DataFrame,
        model: Pipeline,
        resampler: Resampler,
    ) -> "Study":
        """Compare a fitted model's groups with the nuisance and external variables."""
        inputs, subtyper = plan.inputs(data, participants.analysed), final_step(model)
        scores = inputs[plan.features]
        table, nuisance = with_nuisance(data.loc[inputs.index], scores, plan)
        profiler = SubtypeProfiler(
            table, compared_labels(subtyper), plan.features, check_codes=False
        )
        of_nuisance, of_external = (
            profiler.compare(names, **_shuffling(names, resampler))
            for names in (nuisance, plan.external)
        )
        with warnings.catch_warnings(action="ignore"):  # fitting has given them
            prepared = input_of(subtyper, model, inputs)
        evidence, seen = evidence_of(subtyper, prepared, resampler), seen_by(subtyper, prepared)
        return cls(
            evidence,
            participants,
            audit,
            scores,
            of_nuisance,
            of_external,
            model,
            plan,
            data,
            seen,
            resampler,
        )

    @property
    def subtyper(self) -> BaseSubtyper:
        """The fitted subtyper, for its tables and plots."""
        return final_step(self.model)

    @property
    def assigner(self) -> Pipeline:
        """The model, after a step that finds and checks its columns in a new table."""
        reader = ScoreReader(self.plan, self.scores.agg(["min", "max"]).to_numpy(float))
        return Pipeline([("read columns", reader), *self.model.steps])

    @property
    def labels(self) -> pd.Series:
        """Each analysed participant's subtype, by ID: all 0 if none were found."""
        return pd.Series(self.subtyper.labels_, self.scores.index, name="subtype")

    @property
    def candidates(self) -> pd.Series:
        """The best split into two or more, by ID, whatever the evidence."""
        return pd.Series(self.subtyper.candidate_labels_, self.scores.index, name="candidate")

    @property
    def explained_by(self) -> list[Any]:
        """The nuisance variables that the reported groups largely follow."""
        table = self.nuisance
        is_strong = (table["strength"] >= STRONG_ASSOCIATION) & ~(table["pvalue_adjusted"] > ALPHA)
        return table.index[is_strong].tolist() if self.subtyper.n_clusters_ > 1 else []

    @property
    def headline(self) -> str:
        """The verdict in one sentence, which names any nuisance variable behind the groups."""
        if names := " and ".join(map(str, self.explained_by)):
            return f"The groups are explained by {names}, and may not be subtypes."
        if self.evidence.grade == "separated" and self.subtyper.n_clusters_ == 1:
            return "There is evidence of separated groups, but this method does not find them."
        return self.evidence.finding

    @property
    def caution(self) -> str:
        """A warning if the reported groups largely follow a nuisance variable, else empty."""
        strengths = self.nuisance["strength"][self.explained_by]
        names = " and ".join(f"{name} (strength {s:.2f})" for name, s in strengths.items())
        return (
            names
            and f"Caution: the groups largely follow {names}, and may not be clinical subtypes."
        )

    @cached_property
    def profiler(self) -> SubtypeProfiler:
        """A profiler of the reported groups, with the controls for reference."""
        controls = self.data.loc[self._control_rows.index] if len(self._control_rows) > 1 else None
        return SubtypeProfiler(
            self.data, self.labels, self.plan.features, controls=controls, check_codes=False
        )

    @cached_property
    def beyond_scores(self) -> pd.DataFrame:
        """Whether the groups explain each numeric external variable better than the scores do."""
        names = [name for name in self.plan.external if self.data[name].dtype.kind in "iuf"]
        labels = pd.Series(compared_labels(self.subtyper), self.scores.index, name="group")
        profiler = SubtypeProfiler(self.data, labels, self.plan.features, check_codes=False)
        return profiler.beyond_scores(names, **_shuffling(names, self._resampler))

    @cached_property
    def robustness(self) -> Robustness:
        """Stability and agreement between methods, beside one population's; and severity."""
        return Robustness.measure(
            self._seen, compared_labels(self.subtyper), self.scores.index, self._resampler
        )

    @cached_property
    def without_sites(self) -> pd.DataFrame | None:
        """:class:`SubtypeTest` again without each of the 12 largest sites, if sites are known."""
        if self.plan.site is None:
            return None
        sites = as_category(self.data[self.plan.site].loc[self.scores.index]).astype(object)
        return without_each_site(self._seen, self.subtyper.labels_, sites, self._resampler)

    @cached_property
    def controls(self) -> BaseSubtyper | None:
        """The same subtyper, fitted to those who are not cases. None if too few have the scores."""
        rows = self._control_rows.dropna()
        if len(rows) < MIN_ROWS:
            return None
        try:
            with warnings.catch_warnings(action="ignore"):  # as of a score that all controls share
                return final_step(clone(self.model).fit(rows))
        except ValueError:  # their scores, or their sites, do not allow the same analysis
            return None

    def power(self, **options: Any) -> float:
        """Give the smallest separation of two groups, in SDs, that this study would have found.

        It simulates cohorts of this size, whose correlations are those within the reported groups.
        See :func:`~asdsubtype.power` for the options.
        """
        seen = pd.DataFrame(self._seen[:, :: 1 + (self._seen.shape[1] - 1) // MAX_POWER_FEATURES])
        within = seen - seen.groupby(self.subtyper.labels_).transform("mean")
        correlation = np.where(np.eye(seen.shape[1]), 1, within.corr().fillna(0))
        settings = {"n_jobs": self._resampler.n_jobs, "random_state": self._resampler.seed}
        options = {"correlation": correlation} | settings | options
        return power(len(seen), seen.shape[1], **options)

    def summary(self) -> pd.DataFrame:
        """Give each group's mean and standard deviation on each score, in its own units."""
        by_group = self.scores.groupby(self.labels)
        table = pd.concat({"mean": by_group.mean().T, "sd": by_group.std().T}, axis=1)
        return table.swaplevel(axis=1).sort_index(axis=1)

    def predict(self, data: Any) -> pd.Series:
        """Assign new participants, from a frame that has the same columns under the same names."""
        return pd.Series(self.assigner.predict(data), require_frame(data).index, name="subtype")

    def replicate(
        self, data: Any, rename: Mapping[Hashable, Hashable] | None = None
    ) -> Replication:
        """Look for the same groups in a second cohort, with the first one's scaling and norms.

        Parameters
        ----------
        data : data frame
            Its cases are selected as the first cohort's were, if it has that column.
        rename : dict, default=None
            From its names for columns to the first cohort's.

        Returns
        -------
        Replication
        """
        table = self.plan.matched(data, rename or {})
        refuse_repeated_ids(table.index)
        participants = self.plan.choose(table)
        inputs = self.plan.inputs(table, participants.analysed)
        prepared = input_of(self.subtyper, self.model, inputs)
        afresh = clone(self.subtyper).fit(prepared)
        agreement, null = transferred_agreement(
            self._seen,
            compared_labels(self.subtyper),
            seen_by(self.subtyper, prepared),
            compared_labels(afresh),
            self._resampler,
        )
        labels = pd.Series(self.subtyper.predict(prepared), inputs.index, name="subtype")
        evidence = evidence_of(afresh, prepared, self._resampler)
        return Replication(
            evidence, participants, labels, agreement, null, self.subtyper.n_clusters_ > 1
        )

    def report(self, replication: Replication | None = None) -> Report:
        """Give the full report, which a notebook shows. It names no participant."""
        return study_report(self, replication)

    def to_html(self, path: str | PathLike[str], replication: Replication | None = None) -> None:
        """Write the report as one self-contained page."""
        self.report(replication).to_html(path)

    def to_csv(self, path: str | PathLike[str]) -> None:
        """Write the ID, `subtype` and `candidate` of each analysed participant."""
        write_text(path, csv_text(pd.concat([self.labels, self.candidates], axis=1)))

    def to_folder(self, path: str | PathLike[str]) -> list[Path]:
        """Write report.html, labels.csv and excluded.csv, replacing any of those names."""
        folder = Path(path).expanduser()
        report, labels, excluded = (folder / n for n in self.FILES)
        self.to_html(report)
        self.to_csv(labels)
        write_text(excluded, csv_text(self.participants.excluded))
        return [report, labels, excluded]

    @cached_property
    def _control_rows(self) -> pd.DataFrame:
        excluded = self.participants.excluded
        rows = excluded.index[excluded["reason"] == OTHER_GROUP]
        try:
            return self.plan.inputs(self.data, rows)
        except ValueError as error:  # only their scores hold a code, which did the cases no harm
            warn(f"The controls are left out of the checks. {error}")
            return self.plan.inputs(self.data, rows[:0])

    def verdict(self) -> str:
        """Say in words who was analysed, what was found, and what the audit warns of."""
        warned = [f"Warning: {m}" for m in self.audit.query("severity == 'warning'")["message"]]
        warned[3:] = [f"audit has {len(warned) - 3} more warnings."] * (len(warned) > 3)
        headline = self.headline if self.explained_by else ""
        lines = [
            headline,
            self.participants,
            self.subtyper.describe_groups(),
            self.caution,
            self.evidence,
            *warned,
        ]
        return "\n".join(filter(None, map(str, lines)))

    def __repr__(self) -> str:
        return self.verdict()

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()


def _shuffling(names: list[Any], resampler: Resampler) -> dict[str, Any]:
    n_permutations = max(N_PERMUTATIONS, 100 * len(names))
    return {
        "n_permutations": n_permutations,
        "n_jobs": resampler.n_jobs,
        "random_state": resampler.seed,
    }
