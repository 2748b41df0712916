import re
import shutil
from pathlib import Path

import pytest
from sklearn.metrics import adjusted_rand_score

from asdsubtype import find_subtypes, read_cohort

ABIDE_I = "abide1/Phenotypic_V1_0b_preprocessed1.csv"
ABIDE_II = "abide2/ABIDEII_Composite_Phenotypic.csv"
NINE_SCORES = [
    *("FIQ", "VIQ", "PIQ"),
    *("ADI_R_SOCIAL_TOTAL_A", "ADI_R_VERBAL_TOTAL_BV", "ADI_RRB_TOTAL_C"),
    *("ADOS_COMM", "ADOS_SOCIAL", "ADOS_STEREO_BEHAV"),
]
SRS = [
    f"SRS_{s}_T" for s in ("AWARENESS", "COGNITION", "COMMUNICATION", "MOTIVATION", "MANNERISMS")
]


@pytest.mark.parametrize("seed", range(3))
def test_autistic_participants_are_one_group(cohorts, seed):
    data = read_cohort(cohorts / ABIDE_I, "SUB_ID", [-9999])
    study = find_subtypes(data, NINE_SCORES, "DX_GROUP", 1, random_state=seed)
    assert study.labels.tolist() == [0] * 191
    assert study.participants.flow()["scores missing"] == 348


@pytest.mark.parametrize("seed", range(3))
def test_cases_and_controls_are_two_groups(cohorts, seed):
    data = read_cohort(cohorts / ABIDE_II, "SUB_ID")
    labels = find_subtypes(data, SRS, random_state=seed).labels
    assert (len(labels), labels.nunique()) == (728, 2)
    assert adjusted_rand_score(labels, data.loc[labels.index, "DX_GROUP"]) >= 0.7


def test_the_undeclared_code_is_caught(cohorts):
    with pytest.raises(ValueError, match="holds -9999"):
        find_subtypes(read_cohort(cohorts / ABIDE_I, "SUB_ID"), NINE_SCORES, "DX_GROUP", 1)


def test_a_copy_that_lost_its_quotation_marks_is_refused(cohorts, tmp_path):
    (tmp_path / "copy.csv").write_bytes((cohorts / ABIDE_II).read_bytes().replace(b'"', b""))
    with pytest.raises(ValueError, match=r"Line \d+"):
        read_cohort(tmp_path / "copy.csv", "SUB_ID")


def test_the_readme_shows_what_its_example_prints(cohorts, tmp_path, monkeypatch, capsys):
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    code, shown = re.search(r"```python\n(.*?)```\s+```text\n(.*?)```", readme, re.S).groups()
    shutil.copy(cohorts / "abide1" / "Phenotypic_V1_0b_preprocessed1.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out.split() == shown.split()
