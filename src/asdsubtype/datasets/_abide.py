"""ABIDE I, downloaded once and checked by hash."""

import warnings
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from asdsubtype.io import join_tables, read_cohort, read_freesurfer

CREDIT = (
    "ABIDE I: the Autism Brain Imaging Data Exchange (Di Martino et al. 2014, Molecular Psychiatry "
    "19, 659), as prepared by the Preprocessed Connectomes Project, with FreeSurfer tables from "
    "dfsp-spirit/abide_preproc_smri_freesurfer6. For non-commercial research only, under Creative "
    "Commons Attribution-NonCommercial-ShareAlike. Credit them, and never try to identify anyone."
)
HOST = "https://raw.githubusercontent.com/"
PHENOTYPES = "Phenotypic_V1_0b_preprocessed1.csv"
PHENOTYPE_FOLDER = (
    "preprocessed-connectomes-project/abide/fda1ec5d3f53eb97d94352e779f37c3ce46caee1/"
)
IMAGING_FOLDER = (
    "dfsp-spirit/abide_preproc_smri_freesurfer6/869ca75f49cd3e799035109819c43cc6a779156e/stats/"
)
HASHES = {
    PHENOTYPES: "009f01a89697113e5375ded4fbcff4c85e89a4daa6d13e63c21ae5d57dda0865",
    "aseg_table.tsv": "72b8713a365badaf6d84310ed7d52cbc64c89315d543257304f6f0fb6d03f678",
    "lh.aparc_table_area.tsv": "5bce29ffd73c5308f04182a7dfb448dcb0e7c5a1a05f7a765ac763d6db36b97c",
    "lh.aparc_table_thickness.tsv": (
        "3adfe188709d229523e2bab74514a7c9e992e56409b98471b1ab3a2f3935b622"
    ),
    "lh.aparc_table_volume.tsv": (
        "2854b418bdd744348e96c1b0e4376e1e7dca21270b5a788462154da8fcc1895c"
    ),
    "rh.aparc_table_area.tsv": "7edfe226ff717c3f20ab3f7d74a60eb6855653a0a87d9ffd14a568087db6e66f",
    "rh.aparc_table_thickness.tsv": (
        "cbc05573a508a3340074074308441cb4bbc741b13071cdcef4e0dac36894edf2"
    ),
    "rh.aparc_table_volume.tsv": (
        "eba6611195dd68a467a44c70a0d95d52c99b291e0e44dc48bcb55df144b7eacc"
    ),
}


@dataclass(frozen=True, repr=False)
class Abide:
    """The tables of ABIDE I, each indexed by `SUB_ID`. ``print`` it for the credit and terms.

    Attributes
    ----------
    phenotypes : DataFrame
        1,112 participants. `DX_GROUP` is 1 for autism and 2 for controls. -9999 is read as missing.
    thickness, area, volume : DataFrame
        68 cortical regions of the 1,035 with a scan. A failed region's 0 is read as missing.
    subcortical : DataFrame
        Their other volumes, and those of the whole brain.

    Examples
    --------
    >>> fetch_abide().thickness.shape  # doctest: +SKIP
    (1035, 68)
    """

    phenotypes: pd.DataFrame
    thickness: pd.DataFrame
    area: pd.DataFrame
    volume: pd.DataFrame
    subcortical: pd.DataFrame

    def __repr__(self) -> str:
        return f"{CREDIT}\nTables: {', '.join(vars(self))}."


def fetch_abide(
    data_home: str | PathLike[str] | None = None, *, mirror: str | None = None
) -> Abide:
    """Download the phenotypes and FreeSurfer tables of ABIDE I (2.4 MB), unless they are cached.

    The data are for non-commercial research only. The first download prints their terms.

    Parameters
    ----------
    data_home : path, default=None
        The folder for the files; by default the system's cache.
    mirror : str, default=None
        The address of a folder that has the same files, to use instead of GitHub.

    Returns
    -------
    Abide

    Examples
    --------
    >>> fetch_abide().phenotypes.shape[0]  # doctest: +SKIP
    1112
    """
    import pooch  # which brings in an HTTP client that nothing else needs

    folder = Path(data_home or pooch.os_cache("asdsubtype") / "abide").expanduser()
    if not all((folder / name).exists() for name in HASHES):
        print(CREDIT)
    for name, digest in HASHES.items():
        base = mirror or HOST + (PHENOTYPE_FOLDER if name == PHENOTYPES else IMAGING_FOLDER)
        pooch.retrieve(f"{base.rstrip('/')}/{name}", f"sha256:{digest}", name, folder)
    phenotypes = read_cohort(folder / PHENOTYPES, "SUB_ID", [-9999, {"FILE_ID": "no_filename"}])

    def by_subject(table: pd.DataFrame) -> pd.DataFrame:
        with warnings.catch_warnings(action="ignore"):  # those with no scan are known
            joined = join_tables([phenotypes[["FILE_ID"]], table], on="FILE_ID")
        return joined[table.columns].dropna(how="all")

    cortex = [
        read_freesurfer(
            [folder / f"{side}.aparc_table_{measure}.tsv" for side in ("lh", "rh")],
            summaries=False,
            missing_values=0,
        )
        for measure in ("thickness", "area", "volume")
    ]
    return Abide(
        phenotypes, *map(by_subject, [*cortex, read_freesurfer(folder / "aseg_table.tsv")])
    )
