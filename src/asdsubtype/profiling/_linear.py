"""What some columns add to a linear model, and its permutation test.

Residuals of the smaller model are shuffled (Freedman and Lane, 1983), which needs no normality.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import fdtrc

from asdsubtype._core import (
    NEGLIGIBLE,
    Floats,
    Resampler,
    basis,
    block_size_for,
    monte_carlo_pvalue,
    permutations,
)

# Keeps groups in which everyone has the same value from looking infinitely precise.
MIN_BORROWED = 1e-3
# In a large cohort shuffles are dear, and a few show most variables to be far from significant.
CELLS_FOR_PILOT, PILOT_SHUFFLES, CLEARLY_NULL = 10_000, 199, 0.15


@dataclass(frozen=True)
class Comparison:
    """Two nested linear models, as orthonormal bases: the smaller, and what the larger adds.

    Statistics take residuals of the smaller model as (n_draws, n_outcomes, n).
    """

    kept: Floats
    added: Floats

    @classmethod
    def of(cls, kept: Floats, added: Floats) -> "Comparison":
        """Compare the model of an intercept and `kept` with that which also has `added`."""
        n = len(kept)
        smaller = np.column_stack([np.full(n, n**-0.5), basis(kept)])
        return cls(smaller, basis(added, smaller))

    @property
    def is_possible(self) -> bool:
        """Whether something is added, and some error is left to compare it with."""
        return 0 < self.added.shape[1] < len(self.kept) - self.kept.shape[1] - 1

    @cached_property
    def _leverages(self) -> tuple[Floats, Floats]:
        smaller = np.sum(self.kept**2, axis=1)
        return smaller, smaller + np.sum(self.added**2, axis=1)

    def residuals(self, values: Floats) -> Floats:
        """Take the smaller model out of values that run along the last axis."""
        flat = values.reshape(-1, values.shape[-1])
        return (flat - flat @ self.kept @ self.kept.T).reshape(values.shape)

    def robust_score(self, residuals: Floats) -> Floats:
        """Add up the squared effects, each over its own variance: a robust chi-square."""
        effects = np.tensordot(residuals, self.added, axes=1)
        variances = np.tensordot(residuals**2, self.added**2, axes=1)
        return np.sum(effects**2 / np.maximum(variances, NEGLIGIBLE**2), axis=(1, 2))

    def robust_wald(self, residuals: Floats) -> Floats:
        """Give Wald's statistic for unequal variances (HC2). For two groups it is Welch's."""
        effects = residuals[:, 0] @ self.added
        errors = residuals[:, 0] - effects @ self.added.T
        variances = errors**2 / np.maximum(1 - self._leverages[1], NEGLIGIBLE)
        # A group of one or two has no variance to speak of, and borrows that of all rows.
        borrowed = np.maximum(self._leverages[1] ** 4, MIN_BORROWED)
        variances += np.mean(residuals[:, 0] ** 2, axis=1, keepdims=True) * borrowed
        products = self.added[:, :, None] * self.added[:, None]
        covariances = np.tensordot(variances, products, axes=1)
        return np.sum(effects * np.linalg.solve(covariances, effects[..., None])[..., 0], axis=1)

    def welch_pvalue(self, wald: float) -> float:
        """Refer `robust_wald` to F, with Bell and McCaffrey's degrees of freedom."""
        leverages, q = self._leverages[1], self.added.shape[1]
        weights = np.sum(self.added**2, axis=1) / np.maximum(1 - leverages, NEGLIGIBLE)
        weights[leverages > 1 - NEGLIGIBLE] = 0
        both = np.column_stack([self.kept, self.added])
        square = weights**2 @ (1 - 2 * leverages) + np.sum((both.T * weights @ both) ** 2)
        df = (weights @ (1 - leverages)) ** 2 / square
        return float(fdtrc(q, df, wald / q))

    def prediction_errors(self, residuals: Floats) -> tuple[Floats, Floats]:
        """Give each model's sum of squared leave-one-out errors, over rows that both predict."""
        smaller, larger = self._leverages
        predictable = larger < 1 - NEGLIGIBLE
        errors = residuals[:, 0] - residuals[:, 0] @ self.added @ self.added.T
        return (
            residuals[:, 0] ** 2 @ (predictable / np.maximum(1 - smaller, NEGLIGIBLE) ** 2),
            errors**2 @ (predictable / np.maximum(1 - larger, NEGLIGIBLE) ** 2),
        )

    def gain(self, residuals: Floats) -> Floats:
        """Give the share of the leave-one-out error that the added columns remove."""
        without, with_added = self.prediction_errors(residuals)
        return 1 - with_added / without

    def test(
        self,
        statistic: Callable[[Floats], Floats],
        outcomes: Floats,
        resampler: Resampler,
        n_resamples: int,
    ) -> tuple[float, float]:
        """Give a statistic of (n, n_outcomes) outcomes, and its p-value. NaN if there is none."""
        residuals = basis(outcomes, self.kept).T
        if not (self.is_possible and residuals.size):
            return np.nan, np.nan
        observed = float(statistic(residuals[None])[0])
        pilot = [PILOT_SHUFFLES] * (
            residuals.size > CELLS_FOR_PILOT and n_resamples > PILOT_SHUFFLES
        )
        for n_shuffles in (*pilot, n_resamples):
            blocks = resampler.map(
                "permutations",
                _shuffled_statistics,
                self,
                statistic,
                residuals,
                n_resamples=n_shuffles,
                block_size=block_size_for(200 * residuals.size),
            )
            pvalue = float(monte_carlo_pvalue(observed, np.concatenate(list(blocks))))
            if pvalue > CLEARLY_NULL:
                break
        if len(residuals) == 1:  # shuffling guards against skew, and this against unequal spread
            pvalue = max(pvalue, self.welch_pvalue(self.robust_wald(residuals[None])[0]))
        return observed, pvalue


def _shuffled_statistics(
    comparison: Comparison,
    statistic: Callable[[Floats], Floats],
    residuals: Floats,
    *,
    size: int,
    rng: np.random.Generator,
) -> Floats:
    orders = permutations(residuals.shape[1], size, rng)
    with np.errstate(invalid="ignore", divide="ignore"):
        return statistic(comparison.residuals(residuals.take(orders, axis=1).swapaxes(0, 1)))
