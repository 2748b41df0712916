"""One chain of the collapsed Gibbs sampler."""

from typing import Any

from asdsubtype._core import Floats, lean
from asdsubtype.trials.sampler._effect_kernels import update_covariance, update_means
from asdsubtype.trials.sampler._logistic_kernels import weigh_trials
from asdsubtype.trials.sampler._scale_kernels import update_residuals, weigh_participants

# Sweeps over the means and the covariance, for each new set of weights.
SWEEPS = 2


@lean
def advance(data: Any, chain: Any, noise: Floats, fixed_noise: Floats, draws: Any) -> None:
    """Run one iteration for each row of `draws`. Each sweep uses up two rows of `noise` a term."""
    n_pools, q = chain.sds.shape
    for step in range(draws.fixed.shape[0]):
        if data.is_logistic:
            weigh_trials(data, chain)
        else:
            weigh_participants(data, chain)
        for sweep in range(step * SWEEPS, (step + 1) * SWEEPS):
            update_means(data, chain, noise, 2 * q * sweep, fixed_noise)
            update_covariance(data, chain, noise, 2 * q * sweep + q)
        if not data.is_logistic:
            update_residuals(data, chain, fixed_noise, step * SWEEPS)

        for j in range(chain.fixed.size):
            draws.fixed[step, j] = chain.fixed[j]
        for pool in range(n_pools):
            for j in range(2):
                draws.residuals[step, j, pool] = chain.residuals[j, pool]
            for j in range(q):
                draws.sds[step, pool, j] = chain.sds[pool, j]
                for k in range(q):
                    draws.correlations[step, pool, j, k] = chain.correlations[pool, j, k]
        for person in range(data.slots.size):
            i = data.slots[person]
            draws.log_sds[step, person] = chain.log_sds[i]
            for j in range(q):
                draws.coefficients[step, person, j] = chain.means[j, i] + chain.effects[j, i]
