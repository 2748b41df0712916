"""
From a file to a report
=======================

From a cohort's file to a verdict, labels and a report.
"""

from pathlib import Path
from tempfile import mkdtemp

import matplotlib.pyplot as plt

from asdsubtype import find_subtypes, plotting, read_cohort
from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort

folder = Path(mkdtemp())  # use your own
# A stand-in for your own export.
make_achievement_cohort(missing=0.02, random_state=1).to_csv(
    folder / "simulated_cohort.csv", na_rep="-9999"
)

# %%
# Name the codes for "missing", the cases, what should not explain the groups, and what should
# differ between them.
data = read_cohort(folder / "simulated_cohort.csv", id="id", missing_values=[-9999])
study = find_subtypes(
    data,
    ACHIEVEMENT_SCORES,
    group="group",
    case="autism",
    nuisance=["site", "age"],
    external=["verbal_memory"],
    random_state=0,
)
print(study)

# %%
# What the subtypes are like, and whether they differ on a measure that did not form them.
print(study.summary().round(1), study.external[["strength", "pvalue"]].round(4), sep="\n\n")
plotting.ProfileDisplay.from_profiles(study.profiler.profiles())
plt.show()

# %%
# Write the report and the labels. As the last line of a cell, a study shows its report.
study.to_folder(folder / "simulated_results")
study
