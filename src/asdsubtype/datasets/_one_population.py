"""Single populations in the shapes that make clustering tools report subtypes."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr
from scipy.stats import ortho_group

from asdsubtype._core import Floats, Seed, check_choice, check_count


@dataclass(frozen=True)
class Draw:
    """The ingredients of a simulated n x p cohort."""

    n: int
    p: int
    rng: np.random.Generator

    def noise(self) -> Floats:
        return self.rng.standard_normal((self.n, self.p))

    def factor(self, trait: Floats, r: float) -> Floats:
        """Scores that share the proportion `r` of their variance with one trait."""
        return math.sqrt(r) * trait.reshape(self.n, -1) + math.sqrt(1 - r) * self.noise()

    def gaussian(self, r: float = 0.6) -> Floats:
        return self.factor(self.rng.standard_normal(self.n), r)

    def flat(self, n_traits: int = 1) -> Floats:
        """Uniform traits with mean 0 and variance 1."""
        return self.rng.uniform(-math.sqrt(3), math.sqrt(3), (self.n, n_traits))

    def spaced(self, limit: float) -> Floats:
        return np.linspace(-limit, limit, self.p)

    def rotation(self) -> Floats:
        return ortho_group.rvs(self.p, random_state=self.rng) if self.p > 1 else np.ones((1, 1))

    def student(self, df: int) -> Floats:
        return self.gaussian() / np.sqrt(self.rng.chisquare(df, (self.n, 1)) / df)

    def in_turn(self, *matrices: Floats) -> Floats:
        """Take the first column from the first matrix, the second from the second, and so on."""
        columns = np.arange(self.p)
        return np.stack(np.broadcast_arrays(*matrices, columns)[:-1])[
            columns % len(matrices), :, columns
        ].T

    def arc(self, turns: float) -> Floats:
        angle = self.rng.uniform(0, 2 * np.pi * turns, self.n)
        X = 0.15 * self.noise()
        X[:, :2] += np.column_stack([np.cos(angle), np.sin(angle)])[:, : self.p]
        return X @ self.rotation()

    def first_rows(self, count: int) -> Floats:
        return (np.arange(self.n) < count)[:, None].astype(float)


def _parabola(d: Draw) -> Floats:
    trait = d.flat()
    return d.in_turn(trait, (trait**2 - 1) / math.sqrt(0.8)) + 0.4 * d.noise()


def _mixed(d: Draw) -> Floats:
    G = d.gaussian()
    return d.in_turn(G, np.where(G > 0.5, 1.0, 0.0), np.exp(G), np.clip(G.round(), -1, 2))


def _graded_items(d: Draw) -> Floats:
    response = 1.7 * d.flat() + d.rng.logistic(size=(d.n, d.p)) - d.spaced(1)
    return _answers(response, [-1.4, 0, 1.4])


def _shelf(d: Draw) -> Floats:
    return d.factor(d.rng.random(d.n) * d.rng.choice([1, 4], d.n), 0.95)


def _long_tail(d: Draw) -> Floats:
    in_tail = d.rng.random(d.n) < 0.2
    return d.factor(np.where(in_tail, d.rng.uniform(0, 3.5, d.n), d.rng.normal(0, 0.5, d.n)), 0.95)


def _answers(latent: Floats, thresholds: list[float]) -> Floats:
    return np.searchsorted(thresholds, latent).astype(float)


def _heaped(d: Draw) -> Floats:
    months = 30 + 8 * d.gaussian()
    return np.where(d.rng.random(months.shape) < 0.4, 6 * np.round(months / 6), months.round())


def _selected(d: Draw) -> Floats:
    screened = Draw(20 * d.n, d.p, d.rng).gaussian()
    return screened[np.argsort(-screened[:, 0])[: d.n]]


def _growth(d: Draw) -> Floats:
    age = d.rng.uniform(2, 18, (d.n, 1))
    return 1 - np.exp(-age / (6 + d.spaced(4))) + 0.05 * d.noise()


def _sum_scores(d: Draw) -> Floats:
    return d.rng.binomial(20, expit(1.5 * d.gaussian(0.8) + d.spaced(1))).astype(float)


def _item_totals(d: Draw) -> Floats:
    trait = d.gaussian(0.7)
    return np.sum([_answers(trait + d.noise(), [-0.3, 0.6]) for _ in range(7)], axis=0)


_SHAPES: dict[str, Callable[[Draw], Floats]] = {
    "gaussian": lambda d: d.gaussian(),
    "independent": lambda d: d.noise(),
    "weakly correlated": lambda d: d.gaussian(0.3),
    "highly correlated": lambda d: d.gaussian(0.9),
    "integer": lambda d: np.round(3 * d.gaussian()),
    "five-point": lambda d: np.clip(np.round(1.2 * d.gaussian()), -2, 2),
    "binary": lambda d: np.where(d.gaussian() > 0, 1.0, 0.0),
    "correlated binary": lambda d: np.where(d.gaussian(0.9) > d.spaced(0.5), 1.0, 0.0),
    "floor": lambda d: np.maximum(d.gaussian() + 0.25, 0),
    "ceiling": lambda d: np.minimum(d.gaussian(), 1.04),
    "floor and ceiling": lambda d: np.clip(d.gaussian(0.8), -1, 1),
    "log-normal": lambda d: np.exp(0.6 * d.gaussian()),
    "very skewed": lambda d: np.exp(d.gaussian()),
    "t5": lambda d: d.student(5),
    "t3": lambda d: d.student(3),
    "percentiles": lambda d: ndtr(d.gaussian()),
    "independent percentiles": lambda d: ndtr(d.noise()),
    "correlated percentiles": lambda d: np.ceil(99 * ndtr(d.gaussian(0.9))),
    "mixed types": _mixed,
    "zero-inflated": lambda d: np.exp(1 + 0.4 * d.gaussian()) * (d.rng.random((d.n, d.p)) > 0.3),
    "counts": lambda d: d.rng.poisson(np.exp(0.5 + 0.9 * d.gaussian(0.7))).astype(float),
    "graded items": _graded_items,
    "continuum": lambda d: d.factor(d.flat(), 0.6),
    "tight continuum": lambda d: d.factor(d.flat(), 0.95),
    "two continua": lambda d: d.factor(d.in_turn(d.flat(), d.flat()), 0.9),
    "severity": lambda d: d.factor(d.rng.exponential(size=d.n), 0.8),
    "mild severity": lambda d: d.factor(d.rng.gamma(2, size=d.n) / math.sqrt(2), 0.8),
    "fan": lambda d: d.rng.uniform(0.2, 3, (d.n, 1)) * (1 + 0.4 * d.noise()),
    "proportions": lambda d: d.rng.dirichlet(np.ones(d.p), d.n),
    "parabola": _parabola,
    "sigmoids": lambda d: expit(2 * (d.flat() - d.spaced(1.5))) + 0.1 * d.noise(),
    "shelf": _shelf,
    "half circle": lambda d: d.arc(0.5),
    "three-quarter circle": lambda d: d.arc(0.75),
    "outliers": lambda d: d.gaussian() + 10 * d.noise() * d.first_rows(3),
    "clumped outliers": lambda d: d.gaussian() + 8 * d.first_rows(max(5, -(-d.n // 20)) - 1),
    "long tail": _long_tail,
    "avoided midpoint": lambda d: _answers(d.factor(d.flat(), 0.7), [-1.1, -0.1, 0.1, 1.1]),
    "clinic percentiles": lambda d: np.clip(np.round(100 * ndtr(1.5 * d.gaussian() - 0.4)), 1, 99),
    "IQ with a floor": lambda d: np.maximum(np.round(80 + 25 * d.gaussian(0.75)), 45),
    "heaped recall": _heaped,
    "selected by a cut-off": _selected,
    "growth with age": _growth,
    "sum scores": _sum_scores,
    "reaction times": lambda d: (
        400 + 40 * d.gaussian() + d.rng.exponential(90, (d.n, 1)) * np.exp(0.3 * d.noise())
    ),
    "age equivalents": lambda d: np.round(24 * 1.08 ** np.round(6 * d.gaussian(0.8))),
    "item totals": _item_totals,
    "percent correct": lambda d: np.round(100 * expit(1.2 + 1.3 * d.gaussian(0.8))),
    "triangular severity": lambda d: d.factor(d.rng.triangular(0, 0, 4, d.n), 0.9),
    "noisier scanner": lambda d: d.gaussian() * d.rng.choice([1, 2.5], (d.n, 1)),
    "low step": lambda d: d.factor(
        d.rng.random(d.n) * d.rng.choice([1.5, 5], d.n, p=[0.7, 0.3]), 0.9
    ),
    "inverted U": lambda d: d.in_turn(age := d.flat(), np.cos(1.5 * age)) + 0.2 * d.noise(),
}
ONE_POPULATION_SHAPES = tuple(_SHAPES)


def make_one_population(
    shape: str = "gaussian", *, n_samples: int = 114, n_features: int = 4, random_state: Seed = None
) -> Floats:
    """Simulate a cohort that has no subtypes.

    Parameters
    ----------
    shape : str, default="gaussian"
        One of ``ONE_POPULATION_SHAPES``: scores that are rounded, bounded or skewed, counts,
        percentiles, straight and curved continua, outliers. Most correlate at about 0.6.
    n_samples, n_features : int, default=114 and 4
        The size of the table.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the draw.

    Returns
    -------
    ndarray of shape (n_samples, n_features)

    Examples
    --------
    >>> np.unique(make_one_population("five-point", random_state=0) + 3).tolist()
    [1.0, 2.0, 3.0, 4.0, 5.0]
    """
    check_choice("shape", shape, ONE_POPULATION_SHAPES)
    check_count("n_samples", n_samples, 1)
    check_count("n_features", n_features, 1)
    draw = Draw(n_samples, n_features, np.random.default_rng(random_state))
    return np.ascontiguousarray(_SHAPES[shape](draw), dtype=float)
