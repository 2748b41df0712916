"""
Forest communities (Feczko et al.)
==================================

The analysis of Feczko et al. (2018), from start to end, on a simulated cohort of its shape.

47 autistic children in three planted subgroups and 58 controls, who are one population, have 34
task scores. The paper's protocol is shown beside the default, which tests what it finds.
"""

# sphinx_gallery_thumbnail_number = 3

import matplotlib.pyplot as plt

from asdsubtype import NetworkEnrichment, RFProximityCommunities, plotting
from asdsubtype.datasets import make_case_control, make_connectomes

X, y, truth = make_case_control(effect=2.5, missing=0.03, random_state=0)

# %%
# The paper: filter, impute, split, Infomap. It takes 1,000 splits, the default of from_paper().
paper = RFProximityCommunities.from_paper(n_splits=100, random_state=0).fit(X, y)
print("The paper's protocol", paper.verdict(), paper.performance_.mean().round(2), sep="\n")
plotting.NullDisplay.from_estimator(paper, measure="accuracy")

# %%
# The default: one forest, RF-GAP proximity, Leiden, and the test for subtypes.
model = RFProximityCommunities(random_state=0).fit(X, y)
print("\nThe default", model.verdict(), model.summary().round(2), sep="\n")
print(f"{sum(model.subgroup_classes_ == 'autism')} subtypes among the cases.")
plotting.ProximityDisplay.from_estimator(model)
plotting.CommunityGraphDisplay.from_estimator(model)

# %%
# Does the forest beat chance, and whom does it get right?
plotting.NullDisplay.from_estimator(model)
plotting.SubgroupAccuracyDisplay.from_estimator(model)

# %%
# Each subgroup of cases stands out on tasks of its own.
plotting.PercentileRadarDisplay.from_estimator(model, n_features=12)

# %%
# Do the cases' subgroups differ in brain connectivity, which played no part in forming them?
is_case = (y == "autism").to_numpy() & (model.labels_ >= 0)
matrices, networks = make_connectomes(truth[is_case], effect=0.7, random_state=0)
enrichment = NetworkEnrichment(networks, random_state=0).fit(matrices, model.labels_[is_case])
print("\nEnrichment", enrichment.summary().head().round(4), sep="\n")
plotting.EnrichmentDisplay.from_estimator(enrichment)
plotting.ConnectivityDisplay.from_estimator(enrichment)
plt.show()
