"""The estimator."""

from collections.abc import Hashable, Iterable
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy.special import logsumexp
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from asdsubtype._core import (
    Floats,
    Resampler,
    ResamplingMixin,
    Seed,
    VerdictMixin,
    as_list,
    check_choice,
    check_count,
    find_column,
    fit_method,
    warn,
)
from asdsubtype.trials import _posterior, _results
from asdsubtype.trials._alone import fit_alone
from asdsubtype.trials._arviz import to_arviz
from asdsubtype.trials._columns import read_responses
from asdsubtype.trials._loo import psis_loo
from asdsubtype.trials._posterior import flattened, intervals
from asdsubtype.trials._prediction import Forecast
from asdsubtype.trials._priors import Priors
from asdsubtype.trials._trials import Layout, Trials
from asdsubtype.trials.sampler._sampler import Data

DRAWS_TO_AVERAGE, MAX_RETURNED = 4000, 250_000_000


class HierarchicalTrialModel(VerdictMixin, ResamplingMixin, BaseEstimator):
    """A Bayesian regression of trials, in which each participant has their own coefficients.

    Participants' coefficients are correlated, and normally distributed within each pool. Each
    diagnosis adds a constant to the intercept. It is coded -1/2 and 1/2, so that a pool's intercept
    is that of someone half-way on every diagnosis.

    Parameters
    ----------
    formula : str, default="1"
        The predictors that vary from trial to trial, in formulaic's notation, such as
        ``"t * distance"`` or ``"condition + C(block)"``. Text is categorical.
    participant : str, default="id"
        The column of IDs.
    diagnoses : list of str, default=()
        Columns of 0 and 1.
    split_by : str, default=None
        A column that divides the participants into pools, each with its own means and covariance.
        If it is a diagnosis, it gets no constant.
    family : {"bernoulli", "lognormal", "gaussian"}, default="bernoulli"
        For accuracy, reaction times, or any other measure. Coefficients are in logits, logarithms
        of `y`, or units of `y`. In the last two, each participant has their own residual SD.
    priors : Priors, default=None
        By default ``Priors()``, which is weakly informative.
    prior_only : bool, default=False
        Ignore the outcomes, but for their scale, to see what the priors imply.
    n_chains, n_warmup, n_draws : int, default=4, 250 and 1000
        The chains, and the draws that each discards and keeps.
    max_draws : int, default=None
        Chains are doubled until R-hat is below 1.01 and the bulk and tail effective sizes reach
        400, or until they have this many draws: by default 16 times `n_draws`.
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.
    n_jobs : int or None, default=None
        Workers for the chains, as in joblib. They never change the result.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the result.

    Attributes
    ----------
    posterior_ : dict of ndarray
        In the user's units, by chain and draw, and then: "population_mean" and "population_sd" by
        pool and term; "population_correlation" by pool and two terms; "diagnosis_effect" by
        diagnosis; "participant" by participant and term, with the diagnosis constants included.
        Unless the family is Bernoulli, also "participant_residual_sd", and by pool its median
        "residual_median" and the SD of its logarithm, "residual_log_sd".
    terms_, pools_, diagnoses_ : Index
        The names along those axes.
    participants_ : DataFrame
        By ID, in that order: the `pool`, `n_trials`, and the diagnoses.
    converged_ : bool
    diagnostics_ : DataFrame
        `rhat`, `ess_bulk` and `ess_tail` of the population's parameters.

    References
    ----------
    Kao et al. (2024), Autism Research 17, doi:10.1002/aur.3225.

    Examples
    --------
    >>> from asdsubtype.datasets import make_transitive_inference
    >>> trials = make_transitive_inference(random_state=0)
    >>> model = HierarchicalTrialModel("t * distance", split_by="ASD", family="lognormal")
    >>> model.set_params(random_state=0).fit(trials, trials["rt"]).converged_
    True
    >>> bool(model.contrasts().at[("1 - 0", "Intercept"), "low_95"] > 0)
    True
    """

    def __init__(
        self,
        formula: str = "1",
        *,
        participant: Hashable = "id",
        diagnoses: Iterable[Hashable] | str = (),
        split_by: Hashable | None = None,
        family: Literal["bernoulli", "lognormal", "gaussian"] = "bernoulli",
        priors: Priors | None = None,
        prior_only: bool = False,
        n_chains: int = 4,
        n_warmup: int = 250,
        n_draws: int = 1000,
        max_draws: int | None = None,
        check_codes: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.formula = formula
        self.participant = participant
        self.diagnoses = diagnoses
        self.split_by = split_by
        self.family = family
        self.priors = priors
        self.prior_only = prior_only
        self.n_chains = n_chains
        self.n_warmup = n_warmup
        self.n_draws = n_draws
        self.max_draws = max_draws
        self.check_codes = check_codes
        self.n_jobs = n_jobs
        self.random_state = random_state

    @classmethod
    def from_paper(cls, **overrides: Any) -> Self:
        """Give the pooled model of Kao et al. (2024), who state no priors or numbers of draws."""
        diagnoses = ("ASD", "ADHD", "AD", "SLD", "CD")
        protocol: dict[str, Any] = {"formula": "t * distance", "diagnoses": diagnoses}
        return cls(**protocol | overrides)

    @fit_method
    def fit(self, X: Any, y: Any) -> Self:
        """Sample the posterior.

        Parameters
        ----------
        X : data frame
            One row per trial. Participants may have different numbers of them.
        y : array-like of shape (n_trials,), or a column's name

        Returns
        -------
        self
        """
        self._check_parameters()
        layout, trials = self._read(X, y)
        is_logistic, q = self.family == "bernoulli", trials.X.shape[1]
        _check_size(self.n_chains * self.n_draws * trials.pools.size * (q + 1), "Lower n_draws")
        data = Data.of(trials, self.priors or Priors(), is_logistic, not self.prior_only)
        with self._resampling() as resampler:
            chains = _posterior.Chains(data, self.n_chains, resampler)
            posterior, self.diagnostics_ = _posterior.converged_posterior(
                chains, layout, self.n_warmup, self.n_draws, self.max_draws or 16 * self.n_draws
            )
        self._layout, self._alone = layout, fit_alone(trials, is_logistic)
        self.terms_ = layout.terms.names
        self.pools_ = layout.pools
        self.diagnoses_ = layout.diagnoses
        described = {"pool": layout.pools[trials.pools], "n_trials": np.bincount(trials.people)}
        flags = pd.DataFrame(trials.diagnoses, layout.participants, layout.diagnoses, bool)
        self.participants_ = pd.DataFrame(described, layout.participants).join(flags)
        self.converged_ = bool(_posterior.has_passed(self.diagnostics_).all())
        self.posterior_ = posterior
        if not self.converged_:
            warn(self.verdict(), ConvergenceWarning)
        return self

    def summary(self) -> pd.DataFrame:
        """Give the population's parameters, with 80% and 95% intervals and their diagnostics.

        The parameter "pool_intercept" is the mean intercept at the pool's own mix of diagnoses.
        """
        check_is_fitted(self)
        table = _results.population(self.posterior_, self._layout, self.participants_)
        return table.assign(**self.diagnostics_.reindex(table.index))

    def participant_summary(self) -> pd.DataFrame:
        """Give each participant's coefficients, by ID and term, with 80% and 95% intervals."""
        check_is_fitted(self)
        index = pd.MultiIndex.from_product([self.participants_.index, self.terms_])
        return intervals(flattened(self.posterior_["participant"]).reshape(-1, len(index)).T, index)

    def coefficients(self, *, shrunk: bool = False) -> pd.DataFrame:
        """Give one row of coefficients for each participant, in which to look for subtypes.

        Parameters
        ----------
        shrunk : bool, default=False
            By default each participant is fitted alone, and one with too few trials gets NaN. True
            gives posterior means. Those are more accurate, but are drawn towards the participant's
            pool and diagnoses, and so would form clusters even if none exist.
        """
        check_is_fitted(self)
        values = _posterior.raw_coefficients(self._alone[0], self._layout)
        if shrunk:
            values = self.posterior_["participant"].mean(axis=(0, 1))
        elif np.isnan(values).all():
            raise ValueError(
                "No participant's own trials determine every term, as when a predictor varies only "
                "between participants. Leave it out of the formula."
            )
        return pd.DataFrame(values, self.participants_.index, self.terms_)

    def contrasts(self) -> pd.DataFrame:
        """Give the differences between pools' means, at equal diagnoses.

        Returns
        -------
        DataFrame
            By contrast and term: the mean, SD and intervals, and `probability_positive`.
        """
        check_is_fitted(self)
        return _results.contrasts(self.posterior_, self._layout)

    def correlate(self, score: pd.Series, term: str | None = None) -> pd.Series:
        """Correlate the participants' estimates of one term with a score, such as IQ.

        Parameters
        ----------
        score : Series
            Indexed by ID. Participants who lack it are left out.
        term : str, default=None
            By default the intercept: the outcome when every predictor is 0.

        Returns
        -------
        Series
            Spearman's `rho` with the posterior means, its permutation `pvalue`, and `n`. Then the
            mean, SD and intervals of rho over the draws, which show the estimates' uncertainty.
        """
        check_is_fitted(self)
        j = 0 if term is None else self.terms_.get_loc(find_column(self.terms_, term))
        draws = flattened(self.posterior_["participant"][..., j], DRAWS_TO_AVERAGE)
        rng = Resampler(self.seed_).rng("correlation")
        if len(score) == self.participants_["n_trials"].sum() > len(self.participants_):
            raise ValueError(
                'score has a value for each trial. Give one by ID, with groupby("id").first().'
            )
        return _results.correlation(draws, score, self.participants_.index, self.check_codes, rng)

    def predict(self, X: Any) -> Floats:
        """Give the expected outcome of each trial: the chance of a 1, or the mean in units of `y`.

        A participant who was not in `fit` is taken to be any member of their pool with their
        diagnoses, so those columns are then needed.
        """
        forecast = self._forecast(X, DRAWS_TO_AVERAGE, for_averaging=True)
        expected = np.empty(len(forecast.X))
        for rows, linear, sds in forecast.blocks():
            expected[rows] = forecast.expected(linear, sds).mean(axis=1)
        return expected

    def sample_predictive(self, X: Any, n_draws: int = 200, *, random_state: Seed = None) -> Floats:
        """Simulate the trials' outcomes, once for each of some posterior draws.

        Returns
        -------
        ndarray of shape (n_draws, n_trials)
        """
        check_count("n_draws", n_draws, 1)
        _check_size(n_draws * len(X), "Lower n_draws")
        rng = Resampler.from_random_state(random_state).rng("predictive")
        forecast = self._forecast(X, max(n_draws, DRAWS_TO_AVERAGE), rng)
        picks = rng.choice(forecast.n_draws, n_draws, replace=n_draws > forecast.n_draws)
        outcomes = np.empty((len(forecast.X), n_draws))
        for rows, linear, sds in forecast.blocks():
            outcomes[rows] = forecast.simulated(linear[:, picks], sds[picks], rng)
        return outcomes.T

    def score(self, X: Any, y: Any) -> float:
        """Give the mean log predictive density of held-out trials, each taken on its own."""
        forecast = self._forecast(X, DRAWS_TO_AVERAGE)
        blocks = forecast.log_likelihoods(read_responses(X, y, forecast.family, self.check_codes))
        total = sum(logsumexp(values, axis=1).sum() for _, values in blocks)
        return float(total / len(forecast.X) - np.log(forecast.n_draws))

    def loo(self, X: Any, y: Any) -> pd.DataFrame:
        """Estimate leave-one-trial-out fit by Pareto-smoothed importance sampling.

        Parameters
        ----------
        X, y
            As in `fit`, which does not keep them.

        Returns
        -------
        DataFrame
            By trial: `elpd`, the effective parameters `p_loo`, and `pareto_k`. Above 0.7, that
            trial's estimate is unreliable.
        """
        forecast = self._forecast(X, DRAWS_TO_AVERAGE)
        if len(X) != self.participants_["n_trials"].sum():
            raise ValueError("loo needs the trials of fit. For others, use score.")
        table = np.empty((len(forecast.X), 3))
        for rows, values in forecast.log_likelihoods(read_responses(X, y, forecast.family, False)):
            table[rows] = psis_loo(values)
        return pd.DataFrame(table, getattr(X, "index", None), ["elpd", "p_loo", "pareto_k"])

    def curves(self, X: Any, y: Any, by: Hashable, n_bins: int = 8) -> pd.DataFrame:
        """Set the model beside the data, along one column, for each pool.

        Returns
        -------
        DataFrame
            By pool and the bin's mean of `by`: the `observed` mean outcome, and the mean and
            intervals of the model's for the same trials. Log-normal means are geometric.
        """
        check_count("n_bins", n_bins, 2)
        forecast = self._forecast(X, DRAWS_TO_AVERAGE)
        values = read_responses(X, y, forecast.family, self.check_codes)
        return _results.curves(forecast, X, values, by, n_bins, self._layout)

    def to_arviz(self) -> Any:
        """Give the posterior as ArviZ wants it: a DataTree, or an InferenceData before ArviZ 1."""
        check_is_fitted(self)
        return to_arviz(self.posterior_, self._layout)

    def verdict(self) -> str:
        """Say in words what was fitted, and whether the chains converged."""
        check_is_fitted(self)
        return _results.verdict(self.posterior_, self.participants_, self.diagnostics_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required, tags.input_tags.two_d_array = True, False
        return tags

    def _check_parameters(self) -> None:
        check_choice("family", self.family, ["bernoulli", "lognormal", "gaussian"])
        if not isinstance(self.formula, str) or not isinstance(self.priors, Priors | None):
            raise TypeError("formula must be text, and priors must be None or Priors(...).")
        for name, least in {"n_chains": 1, "n_warmup": 0, "n_draws": 20}.items():
            check_count(name, getattr(self, name), least)
        if self.max_draws is not None:
            check_count("max_draws", self.max_draws, self.n_draws)

    def _read(self, X: Any, y: Any) -> tuple[Layout, Trials]:
        return Layout.learn(
            X,
            y,
            formula=self.formula,
            participant=self.participant,
            diagnoses=as_list(self.diagnoses),
            split_by=self.split_by,
            family=self.family,
            check_codes=self.check_codes,
        )

    def _forecast(
        self, X: Any, most_draws: int, rng: np.random.Generator | None = None, **options: bool
    ) -> Forecast:
        check_is_fitted(self)
        rng = rng or Resampler(self.seed_).rng("new participants")
        return Forecast.of(X, self._layout, self.posterior_, most_draws, rng, **options)


def _check_size(n_values: int, remedy: str) -> None:
    if n_values > MAX_RETURNED:
        raise ValueError(
            f"That takes {n_values:,} numbers; the limit is {MAX_RETURNED:,}. {remedy}."
        )
