"""
How many subtypes?
==================

The gap statistic and consensus clustering, on a cohort with subtypes and on one without.
"""

import matplotlib.pyplot as plt

from asdsubtype import ConsensusSubsampler, GapStatisticSelector, plotting
from asdsubtype.datasets import make_one_population, make_subtypes


def analyse(X):
    gap = GapStatisticSelector(random_state=0).fit(X)
    consensus = ConsensusSubsampler(random_state=0).fit(X)
    print(gap.verdict(), gap.summary().round(2), sep="\n\n")
    axes = plt.figure(figsize=(9, 6.5), layout="constrained").subplots(2, 2).ravel()
    plotting.GapCurveDisplay.from_estimator(gap, ax=axes[0])
    plotting.DominanceDisplay.from_estimator(gap, ax=axes[1])
    plotting.ConsensusDisplay.from_estimator(consensus, k=2, ax=axes[2])
    plotting.SeparationDisplay.from_estimator(gap, ax=axes[3])


# %%
# With two subtypes, every method agrees, and the last panel shows the valley between them.
analyse(make_subtypes(random_state=0)[0])

# %%
# In the percentile ranks of one population, the gap rule and most subsamples still select two or
# three clusters. There is no valley, and one group is reported.
analyse(make_one_population("percentiles", random_state=0))
plt.show()
