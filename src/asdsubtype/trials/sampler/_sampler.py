"""Lay out the trials for the kernels, and run chains on them."""

from typing import NamedTuple

import numpy as np

from asdsubtype._core import Floats, Ints
from asdsubtype._core.lanes import LANES, aligned_zeros
from asdsubtype.trials._priors import Priors
from asdsubtype.trials._trials import Trials
from asdsubtype.trials.sampler._chain_kernels import SWEEPS, advance
from asdsubtype.trials.sampler._polya_gamma import envelope
from asdsubtype.trials.sampler._slice_kernels import WHITENED

# Normal numbers that are drawn ahead at once: they stay in the processor's cache.
NOISE_PER_CALL = 2**16


class Data(NamedTuple):
    """What all chains share. Participants have `slots`, pool by pool from `edges`."""

    is_logistic: bool
    slots: Ints
    edges: Ints
    sizes: Ints
    diagnoses: Floats
    counts: Ints
    starts: Ints
    trials: Floats
    envelope: Floats
    products: Floats
    pulls: Floats
    squares: Floats
    fixed_precisions: Floats
    sd_scales: Floats
    lkj: float
    log_sd_precision: float
    spread_scale: float

    @classmethod
    def of(cls, trials: Trials, priors: Priors, is_logistic: bool, use_data: bool) -> "Data":
        """Lay out trials that are sorted by participant."""
        X, y, q = trials.X * use_data, trials.y * use_data, trials.X.shape[1]
        sizes = np.bincount(trials.pools)
        slots, edges = _padded(trials.pools)
        counts = np.zeros(edges[-1], np.int64)
        counts[slots] = np.bincount(trials.people) * use_data
        places, starts = _padded(slots[trials.people], edges[-1])

        def by_slot(values: Floats) -> Floats:
            laid_out = aligned_zeros((values.shape[1], edges[-1]), float)
            laid_out[:, slots] = values.T
            return laid_out

        padded = aligned_zeros((q, starts[-1] * is_logistic), float)
        if is_logistic:
            padded[:, places] = X.T
        sums = trials.cross_products(np.column_stack([X, y - 0.5 * is_logistic]))
        fixed_sds = [priors.intercept, *[priors.slope] * (q - 1)] * sizes.size
        return cls(
            is_logistic,
            slots,
            edges,
            sizes,
            by_slot(trials.diagnoses - 0.5),
            counts,
            starts,
            padded,
            envelope() if is_logistic else np.empty((0, 4)),
            by_slot(sums[:, :q, :q].reshape(len(sums), -1)),
            by_slot(sums[:, q, :q]),
            by_slot(sums[:, q, q:])[0],
            np.array(fixed_sds + [priors.diagnosis] * trials.diagnoses.shape[1]) ** -2.0,
            np.array([priors.intercept_sd, *[priors.slope_sd] * (q - 1)], float),
            float(priors.lkj),
            priors.log_residual**-2.0,
            float(priors.log_residual_sd),
        )

    @property
    def operations(self) -> float:
        """Count roughly the arithmetic in one iteration."""
        return 30.0 * self.trials.shape[1] + self.counts.size * (500 + 20 * len(self.pulls) ** 3)


class Chain(NamedTuple):
    """A chain's state, and then its working space."""

    state: Ints
    fixed: Floats
    sds: Floats
    correlations: Floats
    residuals: Floats
    log_sds: Floats
    means: Floats
    effects: Floats
    precisions: Floats
    pulls: Floats
    squares: Floats
    weights: Floats
    roots: Floats
    solved: Floats
    lines: Floats
    small: Floats
    system: Floats

    @classmethod
    def start(cls, data: Data, rng: np.random.Generator) -> "Chain":
        """Begin at random SDs, with every effect at 0."""
        (q, n_slots) = data.pulls.shape
        n_pools = data.sizes.size
        n_fixed = data.fixed_precisions.size

        def rows(count: int) -> Floats:
            return aligned_zeros((count, n_slots), float)

        chain = cls(
            rng.bit_generator.random_raw(1),
            np.zeros(n_fixed),
            data.sd_scales * rng.uniform(0.1, 1.1, (n_pools, q)),
            np.tile(np.eye(q), (n_pools, 1, 1)),
            np.repeat([[0.0], [0.6 * data.spread_scale]], n_pools, axis=1),
            np.zeros(n_slots),
            rows(q),
            rows(q),
            rows(q * q),
            rows(q),
            np.zeros(n_slots),
            aligned_zeros((1, data.counts.max() + LANES), float),
            rows(q * q),
            rows(q * (q + 1)),
            rows(WHITENED + q),
            np.zeros((q, q)),
            np.zeros((n_fixed + 1, n_fixed + 1)),
        )
        chain.pulls[:] = data.pulls
        return chain


class Draws(NamedTuple):
    """Draws on the internal scale, along the first axis or the first two."""

    fixed: Floats
    sds: Floats
    correlations: Floats
    residuals: Floats
    log_sds: Floats
    coefficients: Floats


def sample(data: Data, chain: Chain, n_steps: int, rng: np.random.Generator) -> tuple[Chain, Draws]:
    """Advance a chain. It is returned too, because a worker in another process has a copy."""
    (n_pools, q), n_people, n_slots = chain.sds.shape, data.slots.size, data.counts.size
    shapes = (
        chain.fixed.shape,
        (n_pools, q),
        (n_pools, q, q),
        (2, n_pools),
        (n_people,),
        (n_people, q),
    )
    draws = Draws(*(np.empty((n_steps, *shape)) for shape in shapes))
    stride = max(NOISE_PER_CALL // (2 * SWEEPS * q * n_slots), 16)
    for first in range(0, n_steps, stride):
        some = Draws(*(part[first : first + stride] for part in draws))
        n_sweeps = SWEEPS * len(some.fixed)
        noise = rng.standard_normal((2 * q * n_sweeps, n_slots))
        advance(
            data, chain, noise, rng.standard_normal((n_sweeps, chain.fixed.size + n_pools)), some
        )
        if not all(np.isfinite(part).all() for part in chain[1:8]):
            raise FloatingPointError(
                "The sampler broke down. That happens when the outcome has no noise, as when a "
                "participant's values are all equal, or when a prior is extreme."
            )
    return chain, draws


def _padded(groups: Ints, n_groups: int = 0) -> tuple[Ints, Ints]:
    """Place items group by group, each group from a multiple of 16. Also give where those start."""
    counts = np.bincount(groups, minlength=n_groups)
    starts = np.append(0, np.cumsum(-(-counts // LANES) * LANES))
    ranks = np.argsort(np.argsort(groups, kind="stable"))
    return starts[groups] + ranks - (counts.cumsum() - counts)[groups], starts
