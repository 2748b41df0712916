"""
How many subtypes?
==================

The gap statistic and consensus clustering, on a cohort with subtypes and on one without.

In the percentile ranks of one population, the gap rule and most subsamples select two or three
clusters. The test reports one group.
"""

import matplotlib.pyplot as plt

from asdsubtype import ConsensusSubsampler, GapStatisticSelector, plotting
from asdsubtype.datasets import make_one_population, make_subtypes

cohorts = {
    "Two subtypes": make_subtypes(random_state=0)[0],
    "One population, in percentiles": make_one_population("percentiles", random_state=0),
}

figure = plt.figure(figsize=(18, 7.5), layout="constrained")
for row, (title, X) in zip(figure.subfigures(2), cohorts.items(), strict=True):
    gap = GapStatisticSelector(random_state=0).fit(X)
    consensus = ConsensusSubsampler(random_state=0).fit(X)
    print(title, gap.verdict(), gap.summary().round(2), sep="\n", end="\n\n")

    row.suptitle(f"{title}. {gap.evidence_.finding}")
    axes = row.subplots(1, 5)
    plotting.GapCurveDisplay.from_estimator(gap, ax=axes[0])
    plotting.DominanceDisplay.from_estimator(gap, ax=axes[1])
    plotting.DendrogramDisplay.from_estimator(gap, ax=axes[2])
    plotting.ConsensusDisplay.from_estimator(consensus, k=2, ax=axes[3])
    plotting.SeparationDisplay.from_estimator(gap, ax=axes[4])
plt.show()
