"""Test whether any column divides participants who do the task differently.

Each participant is fitted alone. A diagnosis constant already allows for a plain shift, so the test
looks at slopes, residual SDs, and how widely those and the intercepts are spread.

A split must stand out twice. Shuffling participants assumes nothing about their distribution, but
is misled when a diagnosis makes their estimates noisier, through fewer trials or accuracy near
ceiling. Cohorts simulated from the pooled model have just that noise, but take the model on trust.
"""

from dataclasses import dataclass, replace

import numpy as np

from asdsubtype._core import (
    NEGLIGIBLE,
    Bools,
    Floats,
    Ints,
    Resampler,
    basis,
    block_size_for,
    monte_carlo_pvalue,
    permutations,
    unit_columns,
)
from asdsubtype.evidence import ALPHA
from asdsubtype.trials._alone import fit_alone
from asdsubtype.trials._prediction import Forecast
from asdsubtype.trials._trials import Trials

N_SIMULATIONS, SIMULATIONS_PER_BLOCK = 399, 20


@dataclass(frozen=True)
class SplitTest:
    """The splits among the participants in `rows`, as one indicator for each pool."""

    rows: Bools
    span: Floats
    indicators: Floats
    owners: Ints
    tests_shift: Bools

    @classmethod
    def of(
        cls, rows: Bools, diagnoses: Floats, splits: list[Ints], tests_shift: list[bool]
    ) -> "SplitTest":
        """Lay out the test. Only the splits in `tests_shift` may differ in the mean intercept."""
        groups = [
            np.eye(codes.max() + 1)[codes[rows]][:, int(codes.max() == 1) :] for codes in splits
        ]
        owners = np.repeat(np.arange(len(splits)), [members.shape[1] for members in groups])
        indicators = np.nan_to_num(unit_columns(np.hstack(groups))).T
        return cls(rows, basis(diagnoses[rows]), indicators, owners, np.array(tests_shift)[owners])

    def run(
        self,
        estimates: Floats,
        trials: Trials,
        forecast: Forecast,
        resampler: Resampler,
        n_shuffles: int,
    ) -> tuple[Floats, Floats]:
        """Give each split's largest correlation with a feature, and a family-wise p-value."""
        features = self._features(estimates)
        observed, size = self._correlations(features), block_size_for(50 * features.size)
        strengths = self._by_split(observed)
        null = resampler.map(
            "shuffles", self._shuffled, features, n_resamples=n_shuffles, block_size=size
        )
        pvalues = monte_carlo_pvalue(strengths, np.concatenate(list(null)))
        if pvalues.min() > ALPHA:
            return strengths, pvalues
        blocks = resampler.map(
            "pooled cohorts",
            self._simulated,
            trials,
            forecast,
            n_resamples=N_SIMULATIONS,
            block_size=SIMULATIONS_PER_BLOCK,
        )
        both = np.concatenate([observed[None], *blocks])
        z = (both - both.mean(axis=0)) / np.maximum(both.std(axis=0), NEGLIGIBLE)
        simulated = monte_carlo_pvalue(self._by_split(z[0]), np.abs(z[1:]).max(axis=(1, 2)))
        return strengths, np.maximum(pvalues, simulated)

    def _features(self, estimates: Floats) -> Floats:
        """Take the diagnoses out of the intercept, and add each distance from the median."""
        values, span = estimates[self.rows] - estimates[self.rows].mean(axis=0), self.span
        freedom = 1 - 1 / len(values) - np.sum(span**2, axis=1)
        values[:, 0] -= span @ (span.T @ values[:, 0])
        values[:, 0] /= np.sqrt(np.maximum(freedom, NEGLIGIBLE))
        features = np.hstack([values, np.abs(values - np.median(values, axis=0))])
        return np.nan_to_num(unit_columns(features, NEGLIGIBLE))

    def _correlations(self, features: Floats) -> Floats:
        correlations = self.indicators @ features
        correlations[..., 0] *= self.tests_shift
        return correlations

    def _by_split(self, values: Floats) -> Floats:
        return np.array(
            [np.abs(values[self.owners == split]).max() for split in np.unique(self.owners)]
        )

    def _shuffled(self, features: Floats, *, size: int, rng: np.random.Generator) -> Floats:
        return np.abs(self._correlations(features[permutations(len(features), size, rng)])).max(
            axis=(1, 2)
        )

    def _simulated(
        self, trials: Trials, forecast: Forecast, *, size: int, rng: np.random.Generator
    ) -> Floats:
        # Logarithms of a log-normal outcome are Gaussian, and correlations ignore their scale.
        is_logistic, people, found = forecast.family == "bernoulli", trials.people, []
        forecast, X = (
            forecast if is_logistic else replace(forecast, family="gaussian"),
            forecast.X[trials.order],
        )
        for draw in rng.integers(forecast.n_draws, size=size):
            linear = np.vecdot(X, forecast.coefficients[people, :, draw])
            y = forecast.simulated(linear, forecast.residual_sds[people, draw], rng)
            estimates = np.hstack(fit_alone(replace(trials, y=y), is_logistic))
            found.append(self._correlations(self._features(estimates)))
        return np.array(found)
