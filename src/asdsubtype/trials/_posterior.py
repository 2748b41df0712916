"""Run chains until they have converged, and give their draws in the user's units."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd

from asdsubtype._core import Floats, Resampler, in_parallel, share
from asdsubtype.trials._trials import Layout
from asdsubtype.trials.sampler._diagnostics import diagnose
from asdsubtype.trials.sampler._sampler import Chain, Data, Draws, sample

MAX_RHAT, MIN_EFFECTIVE = 1.01, 400
# Beyond this many stored numbers, 400 MB, longer chains are thinned.
MAX_VALUES = 50_000_000
OPERATIONS_PER_ROUND = 2e9  # under a second, for progress and Ctrl-C
AXES = {
    "population_mean": ("pool", "term"),
    "population_sd": ("pool", "term"),
    "population_correlation": ("pool", "term", "other_term"),
    "diagnosis_effect": ("diagnosis",),
    "residual_median": ("pool",),
    "residual_log_sd": ("pool",),
    "participant": ("id", "term"),
    "participant_residual_sd": ("id",),
}
Posterior = dict[str, Floats]


@dataclass
class Chains:
    """Chains in progress."""

    data: Data
    n_chains: int
    resampler: Resampler

    def __post_init__(self) -> None:
        self._chains = [
            Chain.start(self.data, self.resampler.rng("start", c)) for c in range(self.n_chains)
        ]
        self._round, self._shared = 0, share(self.data)

    def run(self, n_steps: int, thin: int = 1) -> Draws:
        """Advance every chain, and keep each `thin`-th draw, as (n_chains, n_steps, ...)."""
        length = max(int(OPERATIONS_PER_ROUND / self.data.operations / thin), 1)
        sizes = [min(length, n_steps - done) for done in range(0, n_steps, length)]
        rounds = self.resampler.progress.track(
            (self._advance(n, thin) for n in sizes), sizes, "draws"
        )
        return joined(list(rounds))

    def _advance(self, n_steps: int, thin: int) -> Draws:
        self._round += 1
        calls = (
            (self._shared, chain, n_steps * thin, self.resampler.rng(f"chain {c}", self._round))
            for c, chain in enumerate(self._chains)
        )
        self._chains, draws = map(
            list, zip(*in_parallel(sample, calls, self.resampler.n_jobs), strict=True)
        )
        return Draws(
            *(np.stack([p[thin - 1 :: thin] for p in parts]) for parts in zip(*draws, strict=True))
        )


def joined(stretches: list[Draws]) -> Draws:
    """Join stretches of the same chains."""
    if len(stretches) == 1:
        return stretches[0]
    return Draws(*(np.concatenate(parts, axis=1) for parts in zip(*stretches, strict=True)))


def converged_posterior(
    chains: Chains, layout: Layout, n_warmup: int, n_draws: int, max_draws: int
) -> tuple[Posterior, pd.DataFrame]:
    """Double the draws until the population's parameters pass, or `max_draws` is reached."""
    if n_warmup:
        chains.run(1, thin=n_warmup)
    draws, thin, done = chains.run(n_draws), 1, n_draws
    while True:
        posterior = in_user_units(draws, layout)
        index, monitored = population_draws(posterior, layout)
        diagnostics = pd.DataFrame(diagnose(monitored), index, ["rhat", "ess_bulk", "ess_tail"])
        if has_passed(diagnostics).all() or (more := min(done, max_draws - done)) < 2 * thin:
            return posterior, diagnostics
        if 2 * sum(part.size for part in draws) > MAX_VALUES:
            draws, thin = Draws(*(part[:, 1::2] for part in draws)), 2 * thin
        draws, done = joined([draws, chains.run(more // thin, thin)]), done + more


def has_passed(diagnostics: pd.DataFrame) -> pd.Series:
    """Tell which parameters meet the criteria."""
    is_ample = (diagnostics[["ess_bulk", "ess_tail"]] >= MIN_EFFECTIVE).all(axis=1)
    return (diagnostics["rhat"] < MAX_RHAT) & is_ample


def raw_coefficients(internal: Floats, layout: Layout) -> Floats:
    """Undo the scaling of the predictors and of the outcome, along the last axis."""
    raw = internal.reshape(-1, internal.shape[-1]) @ (layout.scale * layout.terms.to_raw.T)
    raw[:, 0] += layout.centre
    return raw.reshape(internal.shape)


def in_user_units(draws: Draws, layout: Layout) -> Posterior:
    """Name the draws, and undo their scaling."""
    to_raw, n_means = layout.scale * layout.terms.to_raw, draws.sds[0, 0].size
    covariance = draws.correlations * draws.sds[..., None] * draws.sds[..., None, :]
    covariance = np.einsum("ja,...ab,kb->...jk", to_raw, covariance, to_raw, optimize=True)
    sds = np.sqrt(np.einsum("...jj->...j", covariance))
    posterior = {
        "population_mean": raw_coefficients(draws.fixed[..., :n_means].reshape(sds.shape), layout),
        "population_sd": sds,
        "population_correlation": covariance / sds[..., None] / sds[..., None, :],
        "diagnosis_effect": layout.scale * draws.fixed[..., n_means:],
        "participant": raw_coefficients(draws.coefficients, layout),
    }
    if layout.family != "bernoulli":
        posterior["residual_median"] = layout.scale * np.exp(draws.residuals[:, :, 0])
        posterior["residual_log_sd"] = draws.residuals[:, :, 1].copy()
        posterior["participant_residual_sd"] = layout.scale * np.exp(draws.log_sds)
    return posterior


def population_draws(posterior: Posterior, layout: Layout) -> tuple[pd.MultiIndex, Floats]:
    """List the population's parameters, and their draws as (n_parameters, n_chains, n_draws)."""
    terms, rows = layout.terms.names, {}
    for name in ("population_mean", "population_sd"):
        for (g, pool), (j, term) in product(enumerate(layout.pools), enumerate(terms)):
            rows[name, pool, term] = posterior[name][..., g, j]
    for c, diagnosis in enumerate(layout.diagnoses):
        rows["diagnosis_effect", "all", diagnosis] = posterior["diagnosis_effect"][..., c]
    for g, pool in enumerate(layout.pools):
        for j, k in combinations(range(len(terms)), 2):
            name = "population_correlation"
            rows[name, pool, f"{terms[j]}, {terms[k]}"] = posterior[name][..., g, j, k]
        for name in ("residual_median", "residual_log_sd", "pool_intercept"):
            if name in posterior:
                rows[name, pool, ""] = posterior[name][..., g]
    # Built by hand, to keep the levels in this order and so the index sorted.
    keys = pd.DataFrame(list(rows), dtype=object)
    codes, levels = zip(*(pd.factorize(keys[level]) for level in keys), strict=True)
    order = np.lexsort(codes[::-1])
    index = pd.MultiIndex(
        list(levels), [c[order] for c in codes], names=["parameter", "pool", "term"]
    )
    return index, np.array(list(rows.values()))[order]


def intervals(draws: Floats, index: pd.Index) -> pd.DataFrame:
    """Summarise (n_rows, n_draws) by the mean, SD, and central 80% and 95% intervals."""
    limits = np.quantile(draws, [0.025, 0.1, 0.9, 0.975], axis=1)
    columns = ["mean", "sd", "low_95", "low_80", "high_80", "high_95"]
    return pd.DataFrame(
        np.c_[draws.mean(axis=1), draws.std(axis=1, ddof=1), limits.T], index, columns
    )


def flattened(draws: Floats, most: int | None = None) -> Floats:
    """Merge the chains, thinning each evenly to leave at most about `most` draws in all."""
    step = 1 if most is None else -(-draws.shape[0] * draws.shape[1] // most)
    thinned = draws[:, ::step]
    return thinned.reshape(thinned.shape[0] * thinned.shape[1], *draws.shape[2:])
