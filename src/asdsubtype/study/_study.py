"""The result of an analysis."""

from dataclasses import dataclass
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from asdsubtype._core import (
    check_scores,
    final_step,
    find_column,
    refuse_missing_codes,
    require_frame,
)
from asdsubtype.evidence import ALPHA, BaseSubtyper, Evidence
from asdsubtype.study._files import csv_text, write_text
from asdsubtype.study._participants import Participants
from asdsubtype.study._report import render_report

# Cohen's "large", on the scale of a correlation.
STRONG_ASSOCIATION = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """What :func:`find_subtypes` found. ``print`` it for the verdict in words.

    Attributes
    ----------
    evidence : Evidence
        Whether there is more than one population.
    participants : Participants
        Who was analysed, and who was set aside and why.
    scores : DataFrame
        The scores analysed, in their own units.
    nuisance, external : DataFrame
        By variable, its association with the groups or, if there is one group, with the
        candidates, as :meth:`~asdsubtype.profiling.SubtypeProfiler.compare` gives it.
    model : Pipeline
        The fitted scaling and subtyper.
    """

    FILES = ("report.html", "labels.csv", "excluded.csv")

    evidence: Evidence
    participants: Participants
    scores: pd.DataFrame
    nuisance: pd.DataFrame
    external: pd.DataFrame
    model: Pipeline

    @property
    def subtyper(self) -> BaseSubtyper:
        """The fitted subtyper, for its tables and plots."""
        return final_step(self.model)

    @property
    def labels(self) -> pd.Series:
        """Each analysed participant's subtype, by ID: all 0 if none were found."""
        return pd.Series(self.subtyper.labels_, self.scores.index, name="subtype")

    @property
    def candidates(self) -> pd.Series:
        """The best split into two or more, by ID, whatever the evidence."""
        return pd.Series(self.subtyper.candidate_labels_, self.scores.index, name="candidate")

    @property
    def caution(self) -> str:
        """A warning if the reported groups largely follow a nuisance variable, else empty."""
        table = self.nuisance
        strong = table[
            (table["strength"] >= STRONG_ASSOCIATION) & ~(table["pvalue_adjusted"] > ALPHA)
        ]
        if strong.empty or self.subtyper.n_clusters_ == 1:
            return ""
        names = " and ".join(f"{name} (strength {s:.2f})" for name, s in strong["strength"].items())
        return f"Caution: the groups largely follow {names}, and may not be clinical subtypes."

    def summary(self) -> pd.DataFrame:
        """Give each group's mean and standard deviation on each score, in its own units."""
        by_group = self.scores.astype(float).groupby(self.labels)
        table = pd.concat({"mean": by_group.mean().T, "sd": by_group.std().T}, axis=1)
        return table.swaplevel(axis=1).sort_index(axis=1)

    def predict(self, data: Any) -> pd.Series:
        """Assign new participants, from a frame that has the same scores under the same names."""
        table = require_frame(data)
        new = table[[find_column(table, name) for name in self.scores]]
        new = new.set_axis(self.scores.columns, axis=1)
        scores = check_scores(new)
        if self.subtyper.check_codes:
            refuse_missing_codes(scores, self.scores.agg(["min", "max"]).to_numpy(float))
        return pd.Series(self.model.predict(new), new.index, name="subtype")

    def to_html(self, path: str | PathLike[str]) -> None:
        """Write the report as one self-contained page. It names no participant."""
        write_text(path, render_report(self))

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

    def __repr__(self) -> str:
        groups = self.subtyper.describe_groups()
        return "\n".join(
            filter(None, map(str, [self.participants, groups, self.caution, self.evidence]))
        )

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{escape(line)}</p>" for line in repr(self).split("\n"))
        return lines + self.summary().to_html(max_rows=30, float_format="{:.4g}".format)
