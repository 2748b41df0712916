"""ABIDE I from its raw files to two reports: on scores, and on deviations of cortical thickness.

python abide_reports.py [FOLDER OF THE FILES]
"""

import sys

from sklearn.pipeline import make_pipeline

from asdsubtype import NormativeDeviation, SpectralSubtypes, find_subtypes
from asdsubtype.datasets import fetch_abide

abide = fetch_abide(*sys.argv[1:])
design = {"group": "DX_GROUP", "case": 1, "site": "SITE_ID", "random_state": 0}

scores = ["VIQ", "PIQ", "ADOS_COMM", "ADOS_SOCIAL", "ADOS_STEREO_BEHAV"]
study = find_subtypes(abide.phenotypes, scores, nuisance=["SEX", "AGE_AT_SCAN"], **design)
study.to_html("scores.html")
print(study, end="\n\n")

scanned = abide.thickness.join(abide.phenotypes)
norms = NormativeDeviation(covariates=["AGE_AT_SCAN"], site="SITE_ID")
method = make_pipeline(norms, SpectralSubtypes())
study = find_subtypes(scanned, abide.thickness.columns, subtyper=method, nuisance=["SEX"], **design)
study.to_html("thickness.html")
print(study)
