"""
A subtyper of your own
======================

A method only has to propose partitions. The test, the labels, prediction and plots are inherited.
"""

import matplotlib.pyplot as plt
from sklearn.mixture import GaussianMixture

from asdsubtype import BaseSubtyper, check_subtyper, plotting
from asdsubtype.datasets import make_one_population, make_subtypes


class MixtureSubtypes(BaseSubtyper):
    """Gaussian mixtures, ranked by BIC."""

    def propose_partitions(self, X, context):
        mixtures = [
            GaussianMixture(k, random_state=context.resampler.seed).fit(X)
            for k in range(1, context.max_clusters + 1)
        ]
        return [mixture.predict(X) for mixture in sorted(mixtures, key=lambda m: m.bic(X))]


# %%
# BIC finds several components in skewed scores. The test reports one group.
model = MixtureSubtypes(max_clusters=4, random_state=0)
model.fit(make_one_population("log-normal", random_state=0))
print(f"BIC prefers {model.best_k_}.", model.describe_groups())

# %%
# Where there is a gap, the mixture's groups are reported.
print(model.fit(make_subtypes(random_state=0)[0]).describe_groups())
plotting.SeparationDisplay.from_estimator(model)
plt.show()

# %%
# Check its conventions, and its rate of false subtypes.
print(check_subtyper(model, n_runs=1).to_string())
