"""Everything that needs the labels, behind one guard against circular tests."""

from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from asdsubtype._core import (
    Columns,
    Resampler,
    Seed,
    Variables,
    adjust_pvalues,
    as_list,
    check_aligned,
    check_choice,
    check_count,
    check_fraction,
    encode_labels,
    find_column,
    listing,
    refuse_coded_levels,
    refuse_repeated_ids,
)
from asdsubtype.evidence import ALPHA
from asdsubtype.profiling import _anova, _external
from asdsubtype.profiling._associations import associations, stronger_within
from asdsubtype.profiling._circularity import CIRCULAR, is_circular
from asdsubtype.profiling._describe import describe_groups
from asdsubtype.profiling._regression import membership_odds
from asdsubtype.profiling._separability import separability

Correction = Literal["holm", "bonferroni", "fdr"]
FEWEST_ROWS = 5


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
        given = _by_id(labels, self._table.data)
        self._n_given, self.labels = len(given), given[given.notna() & ~given.isin([-1, "-1"])]
        if self.labels.empty:
            raise ValueError("No participant has a label. Give labels other than -1 or missing.")
        if len({isinstance(label, str) for label in self.labels.unique()}) > 1:
            raise ValueError("labels mixes text and numbers. Convert them to one or the other.")
        if check_codes:
            refuse_coded_levels(self.labels.rename("labels"))
        (self.features,) = self._table.names(features)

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
        if len(Y) < len(levels) + FEWEST_ROWS:
            raise ValueError(f"Too few rows: {len(Y)} have all of {listing(names)}.")
        table = _anova.mixed_anova(Y.to_numpy(), groups, {f: len(v) for f, v in layout.items()})
        if len(levels) > 1 and any(is_circular(Y[name], Y[[]], self._scores) for name in names):
            return table.assign(pvalue=np.nan, **self._counts(Y), note=CIRCULAR)
        return table.assign(**self._counts(Y), note="")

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
        return self._test_each(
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
        resampler, rows = Resampler.from_random_state(random_state, n_jobs), self._scores.index

        def test(values: pd.Series, others: pd.DataFrame) -> dict[str, Any]:
            labels, scores = self.labels.loc[values.index], self._scores.loc[values.index]
            return _external.beyond_scores(
                values, labels, scores, others, resampler, n_permutations
            )

        values, others = self._table.numbers(names, rows), self._table.mixed(adjusted, rows)
        columns = ["r2_scores", "r2_subtypes", "r2_both", "gain"]
        return self._test_each(values, others, test, columns, correction, n_permutations)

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
        self._refuse_circular(table)
        labels = self.labels.loc[table.index]
        if labels.nunique() < 2:
            raise ValueError(
                f"The {len(labels)} participants who have every variable are all in one group, so "
                "there is no membership to predict."
            )
        sizes = labels.value_counts().sort_index()
        reference = sizes.idxmax() if reference is None else reference
        if reference not in sizes.index.tolist():
            raise ValueError(f"reference must be one of {sizes.index.tolist()}; got {reference!r}.")
        return membership_odds(labels, table, reference, confidence).assign(**self._counts(table))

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
        self._refuse_circular(table)
        resampler = Resampler.from_random_state(random_state, n_jobs)
        result = separability(table, self.labels.loc[table.index], resampler, n_permutations)
        return pd.Series(result | self._counts(table))

    def associations(
        self, indices: Any, measures: Columns, *, covariates: Columns = (), confidence: float = 0.95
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
        confidence : float, default=0.95
            The intervals' level.

        Returns
        -------
        DataFrame
            By index, measure and group ("all", then each subtype): Spearman's `rho`, its interval
            (`low`, `high`), `pvalue`, and `pvalue_fdr`. Under 10 participants give NaN.
        """
        check_fraction("confidence", confidence)
        names, adjusted = self._table.names(measures, covariates)
        values = self._table.numbers(names, self.labels.index)
        others = self._table.mixed(adjusted, self.labels.index)
        table = associations(self._indices(indices), values, others, self.labels, confidence)
        return table.assign(pvalue_fdr=adjust_pvalues(table["pvalue"], "fdr"))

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
        indices = self._indices(index)
        if indices.shape[1] != 1:
            raise ValueError(f"index must be one column; got {indices.shape[1]}. Choose one.")
        resampler = Resampler.from_random_state(random_state, n_jobs)

        def test(values: pd.Series, others: pd.DataFrame) -> dict[str, Any]:
            labels = self.labels.loc[values.index]
            return stronger_within(others.iloc[:, 0], values, labels, resampler, n_permutations)

        values = self._table.numbers(self._table.names(measures)[0], self.labels.index)
        columns = ["rho_overall", "rho_within", "rho_chance", "pvalue_heterogeneity"]
        return self._test_each(values, indices, test, columns, correction, n_permutations)

    def _indices(self, indices: Any) -> pd.DataFrame:
        data = self._table.data
        if isinstance(indices, np.ndarray):
            check_aligned(data, indices, "indices")
            indices = pd.DataFrame(indices, data.index)
        if not isinstance(indices, pd.Series | pd.DataFrame):
            return self._table.numbers(self._table.names(indices)[0], self.labels.index)
        table = Variables.of(pd.DataFrame(indices), check_codes=False)
        if all(t.index.equals(pd.RangeIndex(len(t))) for t in (data, indices)):
            check_aligned(data, indices, "indices")  # row numbers do not say who is who
        if absent := self.labels.index[~self.labels.index.isin(table.data.index)].tolist():
            raise ValueError(
                f"The indices lack {len(absent)} participants who have a label, such as "
                f"{listing(absent, 3)}. Index them by the same IDs as data."
            )
        return table.numbers(table.data.columns.tolist(), self.labels.index)

    def _refuse_circular(self, table: pd.DataFrame) -> None:
        for name in table:
            others = table.drop(columns=[name]).loc[table[name].notna()].dropna(axis=1)
            if is_circular(table[name].dropna(), others, self._scores):
                raise ValueError(f"Column {name!r} cannot predict membership: {CIRCULAR}.")

    @cached_property
    def _scores(self) -> pd.DataFrame:
        return self._table.numbers(self.features, self.labels.index).dropna()

    def _counts(self, used: pd.DataFrame | pd.Series) -> dict[str, int]:
        return {"n": len(used), "n_left_out": self._n_given - len(used)}

    def _test_each(
        self,
        variables: pd.DataFrame,
        covariates: pd.DataFrame,
        test: Callable[[pd.Series, pd.DataFrame], dict[str, Any]],
        columns: list[str],
        correction: Correction,
        n_permutations: int,
    ) -> pd.DataFrame:
        check_choice("correction", correction, ["holm", "bonferroni", "fdr"])
        # With fewer, no p-value could survive the correction.
        check_count("n_permutations", n_permutations, max(1, round(variables.shape[1] / ALPHA) - 1))
        covariates, rows = covariates.dropna(), []
        for name in variables:
            values = variables[name].loc[covariates.index].dropna()
            if len(values) < FEWEST_ROWS:
                result: dict[str, Any] = {"note": "too few participants have it"}
            elif self.labels.loc[values.index].nunique() < 2:
                result = {"note": "those who have it are all in one group"}
            else:
                result = test(values, covariates.loc[values.index])
                if is_circular(values, covariates, self._scores):
                    result |= {"pvalue": np.nan, "note": CIRCULAR}
            rows.append(result | self._counts(values))
        table = pd.DataFrame(
            rows,
            index=variables.columns.rename("variable"),
            columns=[*columns, "pvalue", "pvalue_adjusted", "n", "n_left_out", "note"],
        )
        return table.assign(pvalue_adjusted=adjust_pvalues(table["pvalue"], correction))


def _by_id(labels: Any, data: pd.DataFrame) -> pd.Series:
    index = data.index
    if isinstance(labels, str):
        return data[find_column(data, labels)].astype(object).infer_objects()
    if not isinstance(labels, pd.Series | Mapping):
        if np.ndim(labels) != 1:
            raise ValueError(f"labels must hold one label per row; got shape {np.shape(labels)}.")
        check_aligned(index, labels, "labels")
        return pd.Series(list(labels), index)
    labels = pd.Series(labels)
    refuse_repeated_ids(labels.index)
    # Row numbers from 0 are what pd.Series(array) gets by default, and say nothing of who is who.
    is_bare = labels.name is None and labels.index.equals(pd.RangeIndex(len(labels)))
    if not labels.index.isin(index).all() or (is_bare and not labels.index.equals(index)):
        raise ValueError(
            f"labels is indexed by {listing(labels.index.tolist(), 3)}, which are not the IDs of "
            f"data ({listing(index.tolist(), 3)}). Index it by ID, or give an array in the order "
            "of the rows."
        )
    return labels.astype(object).infer_objects()


def _deviances(
    table: Variables, scores: Columns, baseline: Hashable | None, rows: pd.Index
) -> pd.DataFrame:
    names, base = table.names(scores)[0], table.names([] if baseline is None else [baseline])[0]
    values = table.numbers(names, rows)
    return values.sub(table.numbers(base, rows)[base[0]], axis=0) if base else values
