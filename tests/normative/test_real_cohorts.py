import json

import numpy as np
import pandas as pd
import pytest

from asdsubtype import NormativeDeviation, SpectralSubtypes, read_cohort, read_freesurfer

pytestmark = pytest.mark.filterwarnings("ignore:In .* rows .* lies outside")


@pytest.mark.parametrize("name", ["full", "paper_size"])
def test_default_fits_as_well_as_pcntoolkits_best_model(cohorts, name):
    if not (file := cohorts.parent / "reference" / "normative.json").exists():
        pytest.skip("PCNtoolkit's results are not beside the cohorts")
    reference = json.loads(file.read_text())
    split = reference["splits"][name]
    X = pd.read_csv(cohorts / "fcon1000.csv")[["age", "sex", "site", *reference["regions"]]]
    norm = NormativeDeviation(["age", "sex"], site="site").fit(X.iloc[split["train"]])
    ours = norm.evaluate(X.iloc[split["test"]]).mean()
    assert ours["msll"] <= min(model["MSLL"] for model in split["mean_over_regions"].values())
    assert ours["z_sd"] == pytest.approx(1, abs=0.05)


@pytest.mark.filterwarnings("ignore:A thickness of 0")
def test_abide_thickness(cohorts):
    files = [cohorts / "abide1" / f"{side}.aparc_table_thickness.tsv" for side in ("lh", "rh")]
    phenotypes = pd.read_csv(cohorts / "abide1" / "Phenotypic_V1_0b_preprocessed1.csv")
    table = read_freesurfer(files, summaries=False).join(phenotypes.set_index("FILE_ID"))
    X = table[[*table.columns[:68], "AGE_AT_SCAN", "SEX", "SITE_ID"]]
    norm = NormativeDeviation(["AGE_AT_SCAN", "SEX"], site="SITE_ID", reference=2)
    z, is_case = norm.fit_transform(X, table["DX_GROUP"]), table["DX_GROUP"] == 1
    assert z.shape == (1035, 68)
    by_site = (z[~is_case] ** 2).mean(axis=1).groupby(X["SITE_ID"]).mean() ** 0.5
    assert by_site.between(0.75, 1.3).all()  # 0.76 to 1.59 with one spread for all
    assert SpectralSubtypes(random_state=0).fit(z[is_case]).n_clusters_ == 1


@pytest.mark.filterwarnings("ignore:Participants .* are alone")
def test_impac_has_two_sites_without_controls(cohorts):
    anatomy, people = (
        read_cohort(cohorts / "impac" / name, "subject_id")
        for name in ("anatomy.csv", "participants.csv")
    )
    X = people[["age", "sex", "site"]].join(anatomy.filter(regex="(?<!MeanThickness)_thickness"))
    norm = NormativeDeviation(["age", "sex"], site="site", reference=0)
    with pytest.raises(ValueError, match=r"no one with 'site' = \d+, \d+, so for 39"):
        norm.fit(X, people["asd"])
    with pytest.warns(UserWarning, match="39 participants are from sites with no controls"):
        z = norm.set_params(unseen_site="pooled").fit_transform(X, people["asd"])
    assert np.abs(z[norm.flags(X)["pooled_site"]].to_numpy().mean()) < 1
    assert SpectralSubtypes(random_state=0).fit(z[people["asd"] == 1]).n_clusters_ == 1
