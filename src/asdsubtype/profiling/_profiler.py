"""The questions that can be asked of labels."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Columns,
    Resampler,
    Seed,
    Variables,
    adjust_pvalues,
    as_list,
    check_choice,
    check_count,
    check_fraction,
    encode_labels,
    listing,
)
from asdsubtype.evidence import ALPHA
from asdsubtype.profiling import _anova, _external
from asdsubtype.profiling._associations import associations, stronger_within
from asdsubtype.profiling._circularity import CIRCULAR, is_circular
from asdsubtype.profiling._describe import describe_groups
from asdsubtype.profiling._labelled import CORRECTIONS, MIN_ROWS, Correction, LabelledCohort
from asdsubtype.profiling._regression import membership_odds
from asdsubtype.profiling._separability import separability


class SubtypeProfiler:
    """Describe subtypes, and relate them to other variables.

    Groups differ on the scores that formed them even in pure noise. Those scores, and anything
    that follows from them, such as a composite, are therefore described but never given p-values.

    `n` counts the participants used. Tests also give `n_left_out`, those who lack a variable or a
    label.

    Parameters
    ----------
    data : data frame
        One row per participant.
    labels : Series, array-like or column name
        Subtypes of any type, from any method. A Series is joined to `data` by ID, and may cover
        only some of it. Otherwise give one label per row. -1 and missing labels are left out.
    features : list of str
        The columns that formed the subtypes. Give ``[]`` only if none of `data` did.
    controls : data frame, default=None
        A control group with the same columns, for :meth:`profiles`.
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.

    Attributes
    ----------
    labels : Series
        The labels in use, by ID.
    features : list of str

    Examples
    --------
    >>> from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort
    >>> data = make_achievement_cohort(random_state=0)
    >>> profiler = SubtypeProfiler(data, data["true_subtype"].dropna(), ACHIEVEMENT_SCORES)
    >>> table = profiler.compare(["iq", "severity", "word_reading"], random_state=0)
    >>> (table["pvalue_adjusted"] < 0.05).tolist()
    [True, False, False]
    >>> table.at["word_reading", "note"]
    'it formed the subtypes, or follows from scores that did'
    """

    def __init__(
        self,
        data: Any,
        labels: Any,
        features: Columns,
        *,
        controls: Any = None,
        check_codes: bool = True,
    ) -> None:
        self._table = Variables.of(data, check_codes)
        self._controls = None if controls is None else Variables.of(controls, check_codes)
        self._cohort = LabelledCohort(self._table, labels, features)
        self.labels, self.features = self._cohort.labels, self._cohort.features

    def profiles(
        self,
        scores: Columns | None = None,
        *,
        baseline: Hashable | None = None,
        confidence: float = 0.95,
    ) -> pd.DataFrame:
        """Describe each subtype, and the controls, in the scores' own units.

        Intervals take the subtypes as given. On scores that formed them, they understate the
        uncertainty, and effect sizes between subtypes are inflated.

        Parameters
        ----------
        scores : list of str, default=None
            Numeric columns; by default the features.
        baseline : str, default=None
            A column on the same scale, such as IQ, to subtract from each score first.
        confidence : float, default=0.95
            The intervals' level.

        Returns
        -------
        DataFrame
            By group and score: `n`, `mean`, `sd`, the mean's interval (`low`, `high`), and
            Hedges's g (`effect_size`, `effect_low`, `effect_high`). That compares a subtype with
            the controls or, if there are none, with all other subtypes.
        """
        check_fraction("confidence", confidence)
        scores = self.features if scores is None else as_list(scores)
        if not scores:
            raise ValueError("scores is empty. Name the columns to describe.")
        own = _deviances(self._table, scores, baseline, self.labels.index)
        groups = {
            group: (own[self.labels == group], own[self.labels != group])
            for group in sorted(self.labels.unique().tolist())
        }
        if self._controls is not None:
            if "controls" in groups:
                raise ValueError('A subtype is called "controls". Rename it, or omit controls=.')
            norm = _deviances(self._controls, scores, baseline, self._controls.data.index)
            norm = norm.set_axis(own.columns, axis=1)
            groups = {group: (members, norm) for group, (members, _) in groups.items()}
            groups["controls"] = norm, norm[:0]
        return describe_groups(groups, confidence)

    def mixed_anova(self, within: Mapping[str, Mapping[Any, Columns]]) -> pd.DataFrame:
        """Analyse subtype by the factors that lay out some scores, such as domain and complexity.

        Sums of squares are of type III. Each p-value is the larger of the classical one, corrected
        for non-sphericity by Greenhouse and Geisser's `epsilon`, and one that lets the subtypes
        differ in spread.

        Parameters
        ----------
        within : dict of {factor: {level: list of columns}}
            Each score is listed once under each factor.

        Returns
        -------
        DataFrame
            By effect: `F`, `df`, `df_error`, `epsilon`, `partial_eta_squared` and `pvalue`. If any
            of the scores formed the subtypes, every p-value is NaN, with a `note`: even an effect
            within participants is judged against an error that the clustering has shrunk.
        """
        layout = {
            factor: {level: self._table.names(names)[0] for level, names in levels.items()}
            for factor, levels in within.items()
        }
        (names,) = self._table.names(_anova.cell_columns(layout))
        Y = self._table.numbers(names, self.labels.index).dropna()
        groups, levels = encode_labels(self.labels.loc[Y.index], "labels")
        if len(Y) < len(levels) + MIN_ROWS:
            raise ValueError(f"Too few rows: {len(Y)} have all of {listing(names)}.")
        table = _anova.mixed_anova(Y.to_numpy(), groups, {f: len(v) for f, v in layout.items()})
        if len(levels) > 1 and any(
            is_circular(Y[name], Y[[]], self._cohort.scores) for name in names
        ):
            return table.assign(pvalue=np.nan, **self._cohort.counts(Y), note=CIRCULAR)
        return table.assign(**self._cohort.counts(Y), note="")

    def compare(
        self,
        variables: Columns,
        *,
        covariates: Columns = (),
        correction: Correction = "holm",
        n_permutations: int = 9999,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> pd.DataFrame:
        """Test whether the subtypes differ on each variable, by permutation.

        Parameters
        ----------
        variables : list of str
            Numbers, whose means are compared without assuming equal variances, or categories.
        covariates : list of str, default=()
            Numbers or categories to adjust for.
        correction : {"holm", "bonferroni", "fdr"}, default="holm"
            Controls the family-wise error over `variables`, or the false discovery rate.
        n_permutations : int, default=9999
            Shuffles for each variable.
        n_jobs : int or None, default=None
            Workers, as in joblib. They never change the result.
        random_state : int, Generator, RandomState or None, default=None
            Fixes the result.

        Returns
        -------
        DataFrame
            By variable: its `kind`, the `strength` of the association from 0 to 1 (the partial
            correlation ratio, or Cramér's V), `pvalue`, `pvalue_adjusted`, and a `note` on why
            there is none.
        """
        names, adjusted = self._table.names(variables, covariates)
        resampler = Resampler.from_random_state(random_state, n_jobs)

        def test(values: pd.Series, others: pd.DataFrame) -> dict[str, Any]:
            labels = self.labels.loc[values.index]
            return _external.compare(values, labels, others, resampler, n_permutations)

        values = self._table.mixed(names, self.labels.index)
        others = self._table.mixed(adjusted, self.labels.index)
        return self._cohort.test_each(
            values, others, test, ["kind", "strength"], correction, n_permutations
        )

    def beyond_scores(
        self,
        outcomes: Columns,
        *,
        covariates: Columns = (),
        correction: Correction = "holm",
        n_permutations: int = 9999,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> pd.DataFrame:
        """Test whether the subtypes explain each outcome any better than the features do.

        A cut through one population differs on whatever correlates with the scores. Subtypes earn
        their place if they add to a linear model of the scores, which may also follow a cubic in
        their first principal component.

        Parameters
        ----------
        outcomes : list of str
            Numeric columns.
        covariates, correction, n_permutations, n_jobs, random_state
            As in :meth:`compare`.

        Returns
        -------
        DataFrame
            By outcome: the leave-one-out R-squared of the covariates with the scores
            (`r2_scores`), with the subtypes (`r2_subtypes`) and with both (`r2_both`); the `gain`,
            which is the share of the scores' error that the subtypes remove; and its `pvalue`.
        """
        if not self.features:
            raise ValueError("features is empty, so there are no scores to compare subtypes with.")
        names, adjusted = self._table.names(outcomes, covariates)
        resampler = Resampler.from_random_state(random_state, n_jobs)
        rows = self._cohort.scores.index

        def test(values: pd.Series, others: pd.DataFrame) -> dict[str, Any]:
            labels, scores = self.labels.loc[values.index], self._cohort.scores.loc[values.index]
            return _external.beyond_scores(
                values, labels, scores, others, resampler, n_permutations
            )

        values, others = self._table.numbers(names, rows), self._table.mixed(adjusted, rows)
        columns = ["r2_scores", "r2_subtypes", "r2_both", "gain"]
        return self._cohort.test_each(values, others, test, columns, correction, n_permutations)

    def membership(
        self,
        predictors: Columns,
        *,
        covariates: Columns = (),
        reference: Any = None,
        confidence: float = 0.95,
    ) -> pd.DataFrame:
        """Estimate how each predictor changes the odds of each subtype, by logistic regression.

        Parameters
        ----------
        predictors, covariates : list of str
            Numbers or categories. All enter the model alike, and the covariates are listed last.
        reference : label, default=None
            The subtype that the others are compared with; by default the largest.
        confidence : float, default=0.95
            The intervals' level.

        Returns
        -------
        DataFrame
            By subtype and term: the `coefficient` and its `se`, the `odds_ratio` for one unit with
            its interval (`low`, `high`), and Wald's `pvalue`, which is not adjusted.
        """
        check_fraction("confidence", confidence)
        tested, adjusted = self._table.names(predictors, covariates)
        if not tested:
            raise ValueError("predictors is empty. Name at least one column.")
        table = self._table.mixed(tested + adjusted, self.labels.index).dropna()
        self._cohort.refuse_circular(table)
        labels = self.labels.loc[table.index]
        if labels.nunique() < 2:
            raise ValueError(
                f"The {len(labels)} participants who have every variable are all in one group, so "
                "there is no membership to predict."
            )
        sizes = labels.value_counts().sort_index()
        reference = sizes.idxmax() if reference is None else reference
        check_choice("reference", reference, sizes.index.tolist())
        return membership_odds(labels, table, reference, confidence).assign(
            **self._cohort.counts(table)
        )

    def separability(
        self,
        measures: Columns,
        *,
        impute: bool = False,
        n_permutations: int = 999,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> pd.Series:
        """Test whether the measures together tell the subtypes apart, by a linear SVM.

        Parameters
        ----------
        measures : list of str
            Numbers or categories that played no part in forming the subtypes.
        impute : bool, default=False
            Give a missing value the mean of its measure, and so keep that participant. The labels
            play no part in this, so the test stays valid.
        n_permutations, n_jobs, random_state
            As in :meth:`compare`.

        Returns
        -------
        Series
            Over five folds, the `accuracy` and the mean pairwise `auroc`, each with its mean
            under shuffled labels (`chance_accuracy`, `chance_auroc`); the AUROC's `pvalue`; and
            `n_imputed`, the values filled in.
        """
        check_count("n_permutations", n_permutations, round(1 / ALPHA) - 1)
        table = self._table.mixed(self._table.names(measures)[0], self.labels.index)
        table = table.dropna(how="all" if impute else "any")
        self._cohort.refuse_circular(table)
        resampler = Resampler.from_random_state(random_state, n_jobs)
        result = separability(table, self.labels.loc[table.index], resampler, n_permutations)
        return pd.Series(result | self._cohort.counts(table))

    def associations(
        self,
        indices: Any,
        measures: Columns,
        *,
        covariates: Columns = (),
        correction: Correction = "fdr",
        confidence: float = 0.95,
    ) -> pd.DataFrame:
        """Correlate atypicality with symptoms or polygenic scores, overall and within subtypes.

        All the tests form one family. Some subtype will show a stronger correlation than the whole
        cohort by chance alone: :meth:`stronger_within` tests that.

        Parameters
        ----------
        indices : Series, DataFrame, array or column names
            Such as :func:`~asdsubtype.atypicality_index` gives, for the whole map or by parcel.
            They are joined by ID, and an array by position.
        measures : list of str
            Numeric columns.
        covariates : list of str, default=()
            Numbers or categories to partial out of the ranks, such as site.
        correction : {"holm", "bonferroni", "fdr"}, default="fdr"
            As in :meth:`compare`.
        confidence : float, default=0.95
            The intervals' level.

        Returns
        -------
        DataFrame
            By index, measure and group ("all", then each subtype): Spearman's `rho`, its interval
            (`low`, `high`), `pvalue`, and `pvalue_adjusted`. Under 10 participants give NaN.
        """
        check_fraction("confidence", confidence)
        check_choice("correction", correction, CORRECTIONS)
        names, adjusted = self._table.names(measures, covariates)
        values = self._table.numbers(names, self.labels.index)
        others = self._table.mixed(adjusted, self.labels.index)
        table = associations(self._cohort.indices(indices), values, others, self.labels, confidence)
        return table.assign(pvalue_adjusted=adjust_pvalues(table["pvalue"], correction))

    def stronger_within(
        self,
        index: Any,
        measures: Columns,
        *,
        correction: Correction = "fdr",
        n_permutations: int = 9999,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> pd.DataFrame:
        """Test whether an index follows each measure more closely within subtypes than by chance.

        Correlations are larger in any small groups, so the subtypes are compared with shuffled
        ones of their sizes.

        Parameters
        ----------
        index : Series or column name
            One index, as in :meth:`associations`.
        measures : list of str
            Numeric columns.
        correction, n_permutations, n_jobs, random_state
            As in :meth:`compare`.

        Returns
        -------
        DataFrame
            By measure, from correlations of the cohort's ranks: `rho_overall`; `rho_within`, the
            subtypes' typical absolute value; `rho_chance`, the same for shuffled subtypes; and
            `pvalue`. `pvalue_heterogeneity`, which is not adjusted, tests only whether the
            subtypes' correlations differ from each other.
        """
        indices = self._cohort.indices(index)
        if indices.shape[1] != 1:
            raise ValueError(f"index must be one column; got {indices.shape[1]}. Choose one.")
        resampler = Resampler.from_random_state(random_state, n_jobs)

        def test(values: pd.Series, others: pd.DataFrame) -> dict[str, Any]:
            labels = self.labels.loc[values.index]
            return stronger_within(others.iloc[:, 0], values, labels, resampler, n_permutations)

        values = self._table.numbers(self._table.names(measures)[0], self.labels.index)
        columns = ["rho_overall", "rho_within", "rho_chance", "pvalue_heterogeneity"]
        return self._cohort.test_each(values, indices, test, columns, correction, n_permutations)


def _deviances(
    table: Variables, scores: Columns, baseline: Hashable | None, rows: pd.Index
) -> pd.DataFrame:
    names, base = table.names(scores)[0], table.names([] if baseline is None else [baseline])[0]
    values = table.numbers(names, rows)
    return values.sub(table.numbers(base, rows)[base[0]], axis=0) if base else values
