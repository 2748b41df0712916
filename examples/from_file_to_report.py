"""
From a file to a report
=======================

From a cohort's file to a verdict, labels and a report."""

from pathlib import Path
from tempfile import mkdtemp

from asdsubtype import find_subtypes, read_cohort
from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort

folder = Path(mkdtemp())  # use your own
# A stand-in for your own export.
make_achievement_cohort(missing=0.02, random_state=1).to_csv(
    folder / "simulated_cohort.csv", na_rep="-9999"
)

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
print(study, study.summary().round(1), study.external.round(3), sep="\n\n")
study.to_folder(folder / "simulated_results")
