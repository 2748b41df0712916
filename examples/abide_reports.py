"""
ABIDE, from raw files to reports
================================

ABIDE I from its raw files to two reports: on scores, and on deviations of cortical thickness.

The first run downloads 2.4 MB, for non-commercial research only. The manual shows the output if it
is built after that.
"""

from pathlib import Path
from tempfile import mkdtemp

import matplotlib.pyplot as plt
from sklearn.pipeline import make_pipeline

from asdsubtype import NormativeDeviation, SpectralSubtypes, find_subtypes, plotting
from asdsubtype.datasets import fetch_abide

folder = Path(mkdtemp())  # use your own
abide = fetch_abide()
design = {"group": "DX_GROUP", "case": 1, "site": "SITE_ID", "random_state": 0}

# %%
# IQ and the ADOS, among the autistic participants.
scores = ["VIQ", "PIQ", "ADOS_COMM", "ADOS_SOCIAL", "ADOS_STEREO_BEHAV"]
study = find_subtypes(abide.phenotypes, scores, nuisance=["SEX", "AGE_AT_SCAN"], **design)
study.to_html(folder / "scores.html")
print(study)
plotting.SeparationDisplay.from_estimator(study)

# %%
# Their cortical thickness, as deviations from the norms of the controls.
scanned = abide.thickness.join(abide.phenotypes)
norms = NormativeDeviation(covariates=["AGE_AT_SCAN"], site="SITE_ID")
method = make_pipeline(norms, SpectralSubtypes())
study = find_subtypes(scanned, abide.thickness.columns, subtyper=method, nuisance=["SEX"], **design)
study.to_html(folder / "thickness.html")
print(study)
plotting.SeparationDisplay.from_estimator(study)
plt.show()
