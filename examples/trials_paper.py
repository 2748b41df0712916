"""
Trials of a task (Kao et al.)
=============================

The analysis of Kao et al. (2024), from start to end, on a simulated cohort of its shape.

40 children with the paper's diagnoses each do 84 test trials of transitive inference. Those with
ASD are slower, and learn faster: here by twice the paper's margin, which 40 children can show.
"""

# sphinx_gallery_thumbnail_number = 4

import matplotlib.pyplot as plt

from asdsubtype import HierarchicalTrialModel, compare_splits, plotting
from asdsubtype.datasets import TRANSITIVE_DIAGNOSES, make_transitive_inference
from asdsubtype.trials import bootstrap_means, comorbidity_overlap

trials = make_transitive_inference(learning_gap=0.02, random_state=0)
print(comorbidity_overlap(trials, TRANSITIVE_DIAGNOSES, involving="ASD").round(3), end="\n\n")

# %%
# One pool against a split by each diagnosis, for each outcome: twelve fits.
accuracy = compare_splits(HierarchicalTrialModel.from_paper(random_state=0), trials, "correct")
speed = compare_splits(
    HierarchicalTrialModel.from_paper(family="lognormal", random_state=0), trials, "rt"
)
print(f"Accuracy. {accuracy!r}\n\nReaction time. {speed!r}\n")
plotting.ModelWeightsDisplay.from_comparison(accuracy)

# %%
# How the pools differ. A plain shift needs no split: it is a diagnosis constant.
model, shown = accuracy.models["ASD"], ["mean", "low_95", "high_95"]
print(
    model.contrasts()[shown].round(4),
    speed.model.summary().loc["diagnosis_effect", shown].round(2),
    sep="\n\n",
)
plotting.PopulationDisplay.from_estimator(model, "t")
plotting.ParticipantDisplay.from_estimator(speed.models["ASD"])

# %%
# The model beside the data: learning, the effect of distance, and speed.
plotting.TrialCurveDisplay.from_estimator(model, trials, "correct", "t")
plotting.TrialCurveDisplay.from_estimator(model, trials, "correct", "distance")
plotting.TrialCurveDisplay.from_estimator(speed.models["ASD"], trials, "rt", "t")

# %%
# The critical pairs at the start of testing, with no model; and whether IQ matters.
print(bootstrap_means(trials.query("t < 12"), "rt", "ASD", log=True, random_state=0).round(2))
print("\nAccuracy and IQ:", model.correlate(trials.groupby("id")["IQ"].first()).round(2).to_dict())
plt.show()
