"""Print the seconds per bulk effective draw of PyMC with nutpie, compilation excluded.

The table's columns are y, participant, pool, four terms and the diagnoses, on the internal scale.
"""

import sys
import time

import arviz as az
import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt

table, family = np.loadtxt(sys.argv[1]), sys.argv[2]
y, (people, pool_of_trial), X = table[:, 0], table[:, 1:3].T.astype(int), table[:, 3:7]
firsts = np.unique(people, return_index=True)[1]
pools, flags = pool_of_trial[firsts], table[firsts, 7:] - 0.5
# Participants by trials, padded: far quicker in PyMC than indexing by participant.
is_real = np.arange(np.bincount(people).max()) < np.bincount(people)[:, None]
columns = np.zeros((5, *is_real.shape))
columns[:, is_real] = np.c_[y, X].T
y, *X = columns
n_pools, monitored = int(pools.max()) + 1, ["gamma"]

with pm.Model() as model:
    effects = pm.Normal("gamma", 0, [2.5, 1, 1, 1], shape=(n_pools, 4))[pools]
    z = pm.Normal("z", shape=(len(pools), 4))
    for g in range(n_pools):
        scales = pm.HalfNormal.dist([1, 0.5, 0.5, 0.5])
        factor = pm.LKJCholeskyCov(f"pool{g}", eta=2, n=4, sd_dist=scales)[0]
        effects += (pools == g)[:, None] * (z @ factor.T)
        monitored.append(f"pool{g}_stds")
    if flags.size:
        effects = pt.inc_subtensor(effects[:, 0], flags @ pm.Normal("theta", shape=flags.shape[1]))
        monitored.append("theta")
    linear = sum(X[j] * effects[:, j][:, None] for j in range(4))
    if family == "bernoulli":
        pm.Potential("y", -(is_real * pt.softplus((1 - 2 * y) * linear)).sum())
    else:
        m, s = pm.Normal("m", shape=n_pools), pm.HalfNormal("s", 0.5, shape=n_pools)
        logs = m[pools] + s[pools] * pm.Normal("e", shape=len(pools))
        squares = ((y - linear) ** 2).sum(axis=1)
        pm.Potential("y", -(is_real.sum(axis=1) * logs + squares * pt.exp(-2 * logs) / 2).sum())

compiled = nutpie.compile_pymc_model(model)
start = time.perf_counter()
trace = nutpie.sample(compiled, chains=4, cores=1, seed=0, progress_bar=False)
elapsed, sizes = time.perf_counter() - start, az.ess(trace, var_names=monitored)
print(elapsed / min(float(sizes[name].min()) for name in monitored))
