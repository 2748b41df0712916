"""The estimator that fits norms, and scores participants against them."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from asdsubtype._core import (
    Bools,
    CallbackSupportMixin,
    Floats,
    Ints,
    Progress,
    VerdictMixin,
    as_list,
    as_vector,
    check_choice,
    counted,
    encode_labels,
    fit_method,
    listing,
    rows_with,
    warn,
)
from asdsubtype.normative import _reference, _tables
from asdsubtype.normative._chart import Chart
from asdsubtype.normative._reference import ReferenceGroup
from asdsubtype.normative._tables import GrowthChart
from asdsubtype.normative.maps._layout import Layout, Output
from asdsubtype.normative.maps._maps import Maps, as_slice, noted_table
from asdsubtype.normative.regression._design import Design
from asdsubtype.normative.regression._fitting import MIN_ROWS, Fitter, Model
from asdsubtype.normative.regression._norm import Norm, Prediction


class NormativeDeviation(VerdictMixin, CallbackSupportMixin, TransformerMixin, BaseEstimator):
    """Express each response as a z-score against what a reference group shows at those covariates.

    `X` holds the covariates and the site. All its other columns are responses, such as the
    thickness of each region or vertex, and may have missing values. A data frame gives data
    frames. An array, which may be float32 or memory-mapped, gives arrays.

    Parameters
    ----------
    covariates : list of str or int
        Names or positions. The first, usually age, has a smooth effect, and the others linear
        ones. Text, and columns with two values, are categories.
    site : str or int, default=None
        The column of sites or scanners. Each has its own mean and spread, shrunk towards those of
        the others as far as its size and their likeness warrant.
    reference : value or list of values, default=None
        What marks the reference group in `y`. By default all rows belong to it.
    model : {"auto", "blr", "gp", "warped"}, default="auto"
        "blr" is Bayesian spline regression, and "gp" a Gaussian process. "warped" adds to the
        splines a transformation for skew and heavy tails, and noise that changes with the
        covariates. "auto" does that for the responses whose z-scores need it.
    passthrough : bool, default=False
        Keep the covariates and the site in the output, in their places.
    unseen_site : {"error", "pooled"}, default="error"
        "pooled" gives a site with no controls the average site's norm, widened by how much sites
        differ. Its participants' deviations then include the site's effect: see :meth:`flags`.
    site_spread : bool, default=True
        Let the spread differ by site, as well as the mean.
    gp_grid : {"low-rank", "full"}, default="low-rank"
        Whether a Gaussian process is nonlinear in the first covariate, or in all of them and the
        site. "full" takes at most 2,000 reference rows.
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.
    n_jobs : int or None, default=None
        Workers, as in joblib. They never change the result.

    Attributes
    ----------
    responses_ : Index
    fitted_, warped_ : Series of bool
        Which responses have a norm, and which of them are warped. One that is constant, or has
        too few reference values, has none, and its results are NaN.
    n_reference_ : int
    n_features_in_ : int
    feature_names_in_ : ndarray of str

    Notes
    -----
    `fit_transform` gives reference rows their leave-one-out z, at the hyperparameters of the whole
    group. `transform` takes every row as new, so on reference rows its z is too narrow.

    References
    ----------
    Zabihi et al. (2020), Translational Psychiatry 10, 384.

    Examples
    --------
    >>> from asdsubtype.datasets import make_cortical_maps
    >>> X, group, _ = make_cortical_maps(random_state=0)
    >>> norm = NormativeDeviation(["age", "sex"], site="site", reference="control")
    >>> z = norm.fit_transform(X, group)
    >>> z.shape, f"{z[group == 'control'].to_numpy().std():.1f}"
    ((522, 1296), '1.0')
    """

    _chart: Chart

    def __init__(
        self,
        covariates: Iterable[Hashable] | str = (),
        *,
        site: Hashable | None = None,
        reference: Any = None,
        model: Model = "auto",
        passthrough: bool = False,
        unseen_site: Literal["error", "pooled"] = "error",
        site_spread: bool = True,
        gp_grid: Literal["low-rank", "full"] = "low-rank",
        check_codes: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.covariates = covariates
        self.site = site
        self.reference = reference
        self.model = model
        self.passthrough = passthrough
        self.unseen_site = unseen_site
        self.site_spread = site_spread
        self.gp_grid = gp_grid
        self.check_codes = check_codes
        self.n_jobs = n_jobs

    @classmethod
    def from_paper(cls, **overrides: Any) -> Self:
        """Give the Gaussian process of Zabihi et al. (2020), with one length scale on a grid."""
        protocol: dict[str, Any] = {"model": "gp", "gp_grid": "full", "site_spread": False}
        return cls(**protocol | overrides)

    @fit_method
    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit a norm to each response.

        Parameters
        ----------
        X : data frame or array of shape (n_samples, n_features)
        y : array-like of shape (n_samples,), default=None
            Groups, such as diagnoses. Used only with `reference`.

        Returns
        -------
        self
        """
        self._fit(X, y, keep_z=False)
        return self

    @fit_method
    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, and give z-scores: leave-one-out for the reference rows. See :meth:`fit`."""
        maps, others, output = self._fit(X, y, keep_z=True)

        def read(block: slice, rows: Ints, norm: Norm) -> Floats:  # fit has checked the values
            return maps.values(block).T.take(rows, axis=1)

        reader = self._chart.reader(maps) if self._has_gaps() else read
        output.fill(self._chart.each(_z, maps.covariates, reader, others, self.n_jobs))
        return self._remembering(output)

    def transform(self, X: Any) -> Any:
        """Give the z-scores of new participants, who need the same columns as in `fit`."""
        return self._remembering(self._filled(_z, self._maps(X)))

    def inverse_transform(self, Z: Any, covariates: Any = None) -> Any:
        """Turn z-scores into a table like that of `fit`.

        Parameters
        ----------
        Z : data frame or array
            As `transform` gives it.
        covariates : data frame or array, default=None
            Needed unless `Z` holds them, or came from `transform`.
        """
        check_is_fitted(self)
        maps = self._layout.rejoined(self, Z, covariates)

        def read(block: slice, rows: Ints, norm: Norm) -> Floats:
            return maps.checked(block, rows).values.T

        output = Output(maps, passthrough=True)
        return output.fill(
            self._chart.each(_value, maps.covariates, read, None, self.n_jobs)
        ).table()

    def harmonize(self, X: Any, site: Any = None) -> Any:
        """Give the values that participants would have had at another site.

        Parameters
        ----------
        X : data frame or array
        site : value, default=None
            By default the average site of the reference group.

        Returns
        -------
        data frame or array
            Laid out as by `transform`, in the responses' own units.
        """
        maps, chart = self._maps(X), self._chart
        there = chart.coding.design(maps.covariates, np.full(len(maps.table), chart.code_of(site)))
        return self._remembering(self._filled(partial(_moved, there), maps))

    def predict(self, X: Any) -> Any:
        """Give the expected value of each response. A data frame may lack the responses."""
        covariates = self._covariates(X)
        out = np.empty((len(self.responses_), len(covariates)))
        for block, rows, values in self._chart.each(_expected, covariates, n_jobs=self.n_jobs):
            out[block, as_slice(rows)] = values
        table = pd.DataFrame(out.T, covariates.index, self.responses_, copy=False)
        return table if hasattr(X, "columns") else out.T

    def centiles(
        self,
        X: Any,
        centiles: Iterable[float] = (0.05, 0.25, 0.5, 0.75, 0.95),
        *,
        responses: Iterable[Hashable] | str | None = None,
        confidence: float = 0.95,
    ) -> pd.DataFrame:
        """Give the values below which given shares of the reference population lie.

        Parameters
        ----------
        X : data frame or array
            A data frame may lack the responses.
        centiles : list of float, default=(0.05, 0.25, 0.5, 0.75, 0.95)
            Between 0 and 1.
        responses : list of str, default=None
            By default all.
        confidence : float, default=0.95
            The intervals' level. They allow for error in the mean and the spread, but take any
            warp as given.

        Returns
        -------
        DataFrame
            By row of `X`, response and centile: the `value`, and its interval (`low`, `high`).
        """
        covariates = self._covariates(X)
        return _tables.centiles(self._chart, covariates, as_list(centiles), responses, confidence)

    def growth_chart(self, X: Any, response: Hashable) -> GrowthChart:
        """Give what :class:`~asdsubtype.plotting.CentileDisplay` draws, for one response.

        Returns
        -------
        GrowthChart
            The centile `curves` of a participant with the `typical` other covariates of `X`, at the
            average site; and as `points`, each row's smooth covariate and the value with its z.
        """
        maps = self._maps(X)
        return _tables.growth_chart(self._chart, maps, response)

    def evaluate(self, X: Any, *, by_site: bool = False) -> pd.DataFrame:
        """Measure how well the norms fit reference participants who were not used in `fit`.

        Parameters
        ----------
        X : data frame or array
        by_site : bool, default=False
            Give one row for each site and response.

        Returns
        -------
        DataFrame
            By response: explained variance (`ev`); mean squared error over the variance (`smse`);
            log loss less that of one Gaussian fitted to the reference group (`msll`, below 0 is
            better); the centiles' mean absolute error in coverage (`mace`); `z_mean`, `z_sd`,
            `z_skew` and `z_kurtosis`, which should be 0, 1, 0 and 0; and `n`.
        """
        maps = self._maps(X)
        return _tables.evaluation(self._chart, maps, by_site, self.n_jobs)

    def score(self, X: Any, y: Any = None) -> float:
        """Give minus the mean `msll` of held-out rows: the reference ones, if `y` tells them."""
        table = noted_table(X)
        if y is not None and self.reference is not None:
            table = table[self._reference_rows(X, y)]
        return float(-self.evaluate(table)["msll"].mean())

    def adapt(self, X: Any, y: Any = None) -> Self:
        """Learn the mean and spread of new sites from their controls, and keep all else.

        Parameters
        ----------
        X : data frame or array
            At least 3 controls from each site; 20 or more are better. If the model has no `site`,
            it moves as a whole to theirs.
        y : array-like of shape (n_samples,), default=None
            Groups, among which `reference` marks the controls. Without it, all rows are controls.

        Returns
        -------
        self
        """
        if y is not None and self.reference is None:
            raise ValueError("No reference marks the controls in y. Give adapt() only their rows.")
        maps = self._maps(X if y is None else noted_table(X)[self._reference_rows(X, y)])
        self._chart = self._chart.adapted(maps, self.site_spread)
        return self

    def flags(self, X: Any) -> pd.DataFrame:
        """Mark the rows that the reference group does not cover.

        Returns
        -------
        DataFrame of bool
            `out_of_range`: a covariate, such as age, lies outside the fitted range.
            `pooled_site`: the site has no controls.
        """
        covariates = self._covariates(X)
        self._chart.coding.terms(covariates)  # for its checks
        return pd.DataFrame(
            {
                "out_of_range": (self._chart.overshoot(covariates) > 0).any(axis=1),
                "pooled_site": self._chart.site_codes(covariates) == self._chart.n_sites + 1,
            }
        )

    def summary(self) -> pd.DataFrame:
        """Give each response's number of reference values, warp and hyperparameters.

        A value y becomes v = (y - `centre`) / `scale`, with asinh(y / `knee`) for y if `knee` is
        above 0, and then sinh(`tail` asinh(v) + `skew`). The noise variance is on that scale, and
        the other variances are multiples of it.
        """
        check_is_fitted(self)
        counts = pd.Series(self._chart.counts(), self.responses_, name="n")
        tables = [norm.hyperparameters() for _, norm in self._chart.norms]
        table = pd.concat(tables).dropna(axis=1, how="all").set_axis(self.responses_)
        return pd.concat([counts, self.warped_, table], axis=1).rename_axis("response")

    def verdict(self) -> str:
        """Say in words how many norms were fitted, and from how many participants."""
        check_is_fitted(self)
        unfitted = int((~self.fitted_).sum())
        source = "all" if self.reference is None else "the"
        marked = "" if self.reference is None else f" with y = {self.reference!r}"
        return (
            f"Norms for {counted(self.fitted_.sum(), 'response')}, from {source} "
            f"{self.n_reference_:,} participants{marked}. Warped: {self.warped_.sum():,}."
        ) + f" With no norm: {unfitted:,}." * bool(unfitted)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Name the columns of `transform`."""
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return names if self.passthrough else np.delete(names, self._layout.covariate_places)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _fit(self, X: Any, y: Any, keep_z: bool) -> tuple[Maps, Ints, Any]:
        """Fit. Give the table, the rows not fitted to and, if wanted, the others' z."""
        check_choice("model", self.model, ["auto", "blr", "gp", "warped"])
        check_choice("unseen_site", self.unseen_site, ["error", "pooled"])
        check_choice("gp_grid", self.gp_grid, ["low-rank", "full"])
        if not (names := as_list(self.covariates)):
            raise ValueError('covariates is empty. Name them, smooth one first: ["age", "sex"].')
        maps = Maps.split(X, names + [self.site] * (self.site is not None))
        self._layout, pools = Layout.record(self, maps), self.unseen_site == "pooled"
        rows = _reference.rows_with_responses(
            maps, self._reference_rows(X, y), self.check_codes, self.model == "gp"
        )
        is_full_grid = self.model == "gp" and self.gp_grid == "full"
        group = ReferenceGroup.of(maps, rows, len(names), pools, is_full_grid, self.check_codes)
        fitter = Fitter(group.design, group.strata, self.model, is_full_grid, self.site_spread)
        output, norms = Output(maps, self.passthrough) if keep_z else None, []
        with Progress.of_fit(self) as progress:
            for block, (norm, z) in fitter.fit_all(maps, rows, self.n_jobs, progress):
                norms.append((block, norm))
                if output is not None:
                    output.fill([(block, np.flatnonzero(rows), z)])
        n_sites = fitter.shares.size
        self._chart = Chart(group.coding, group.sites, n_sites, maps.responses, norms, pools)
        self._describe(len(group.design))
        return maps, np.flatnonzero(~rows), output

    def _describe(self, n_reference: int) -> None:
        self.responses_, self.n_reference_ = self._chart.responses, n_reference
        self.fitted_ = pd.Series(self._chart.counts() > 0, self.responses_, name="fitted")
        warped = np.concatenate([norm.warp.is_curved for _, norm in self._chart.norms])
        self.warped_ = pd.Series(warped, self.responses_, name="warped")
        if unfitted := self.responses_[~self.fitted_].tolist():
            warn(
                f"{len(unfitted)} responses get no norm, and are NaN: {listing(unfitted)}. In the "
                "reference group they are constant, follow from the covariates, or have under "
                f"{MIN_ROWS} values, or under two in some category. fitted_ marks them."
            )

    def _has_gaps(self) -> bool:
        return not np.isin(self._chart.counts(), [0, self.n_reference_]).all()

    def _reference_rows(self, X: Any, y: Any) -> Bools:
        if self.reference is None:
            return np.ones(len(X if hasattr(X, "__len__") else np.asarray(X)), bool)
        codes, classes = encode_labels(as_vector(X, y, self), "y")
        return rows_with(pd.Series(classes), "reference, a value of y,", self.reference)[codes]

    def _maps(self, X: Any) -> Maps:
        check_is_fitted(self)
        return self._layout.maps(self, X)

    def _covariates(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        return self._layout.covariates(self, X)

    def _filled(self, function: Callable[..., Floats], maps: Maps) -> Output:
        blocks = self._chart.each(
            function, maps.covariates, self._chart.reader(maps), n_jobs=self.n_jobs
        )
        return Output(maps, self.passthrough).fill(blocks)

    def _remembering(self, output: Output) -> Any:
        return output.remembering(self.fitted_, self.site is not None)


def _z(prediction: Prediction, Y: Floats, rows: Ints) -> Floats:
    return prediction.z(Y)


def _value(prediction: Prediction, z: Floats, rows: Ints) -> Floats:
    return prediction.values(z)


def _expected(prediction: Prediction, Y: None, rows: Ints) -> Floats:
    return prediction.expected()


def _moved(there: Design, prediction: Prediction, Y: Floats, rows: Ints) -> Floats:
    return prediction.norm.predict(there[rows]).values(prediction.z(Y))
