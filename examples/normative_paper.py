"""
Normative subtypes (Zabihi et al.)
==================================

The analysis of Zabihi et al. (2020), from start to end, on a simulated cohort of its shape.

316 autistic participants fall in three planted subtypes, and 206 controls set the norms. Symptoms
follow atypicality in one subtype only. The paper's protocol is shown beside the default.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from asdsubtype import (
    NormativeDeviation,
    SpectralSubtypes,
    atypicality_index,
    atypicality_probability,
    plotting,
    threshold_deviations,
)
from asdsubtype.datasets import make_cortical_maps
from asdsubtype.profiling import SubtypeProfiler

X, group, truth = make_cortical_maps(n_subtypes=3, random_state=0)
is_patient, covariates = group == "autism", ["age", "sex"]

# %%
# The paper: a Gaussian process at each vertex, and the K that an SVM predicts best.
process = NormativeDeviation.from_paper(covariates=covariates, site="site", reference="control")
paper = SpectralSubtypes.from_paper(random_state=0).fit(process.fit_transform(X, group)[is_patient])
described = pd.concat(
    [paper.separability(), paper.stability(30)["mean"].rename("stability")], axis=1
)
print("The paper's protocol", paper.verdict(), described.round(2).T, sep="\n")

# %%
# The default norms. Controls get leave-one-out z, so they can be compared with the patients.
norm = NormativeDeviation(covariates, site="site", reference="control")
z = norm.fit_transform(X, group)
print(norm.verdict())
plotting.CentileDisplay.from_estimator(norm, X, "vertex_0", y=group)

# %%
# Check the norms on controls that they have not seen.
controls = X[~is_patient].sample(frac=1, random_state=0)
half = NormativeDeviation(covariates, site="site").fit(controls[:120])
plotting.QQDisplay.from_deviations(half.transform(controls[120:]), sites=controls["site"][120:])
plotting.SiteCalibrationDisplay.from_estimator(half, controls[120:])

# %%
# The default subtypes. The covariates come along with the z-scores, and are regressed out.
model = SpectralSubtypes(random_state=0).fit(z[is_patient])
coefficients = model.structure_coefficients(z[is_patient])
print(model.verdict())
print("The vertex that most marks each:", coefficients.abs().idxmax(axis=1).tolist())
parcels = [f"parcel_{row // 12}{column // 9}" for row in range(36) for column in range(36)]
plotting.SubtypeDeviationDisplay.from_estimator(model, parcels=parcels)

# %%
# How atypical is each participant, and where?
index, regional = atypicality_index(z), atypicality_index(z, parcels)
rare = atypicality_probability(index[is_patient], index[~is_patient])["pvalue"] <= 0.05
marked = (threshold_deviations(z[is_patient]) != 0).any(axis=1)
print(f"\n{rare.mean():.0%} of patients are atypical; {marked.mean():.0%} have an extreme vertex.")

# %%
# Do the subtypes matter clinically? These measures played no part in forming them.
rng = np.random.default_rng(0)
clinical = X.loc[is_patient, ["site"]].assign(
    iq=rng.normal(100 - 8 * truth, 15),
    repetitive=rng.normal(3 * (truth == 0) * (index[is_patient] - index.mean())),
    polygenic_score=rng.normal(size=len(truth)),
)
profiler, measures = SubtypeProfiler(clinical, model.labels_, []), clinical.columns[1:]
associations = profiler.associations(regional.assign(whole=index), measures)
print(
    profiler.compare("site", random_state=0)[["strength", "pvalue"]].round(3),
    profiler.separability(measures, random_state=0).round(3).to_frame("").T,
    associations.query("pvalue_adjusted <= 0.05").loc["whole"].round(3),
    profiler.stronger_within(index, measures, random_state=0).iloc[:, :6].round(3),
    sep="\n\n",
)
plt.show()
