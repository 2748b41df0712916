import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from asdsubtype import read_freesurfer, read_maps, write_map

LEFT = "lh.aparc.thickness\tlh_insula_thickness\tlh_MeanThickness_thickness\teTIV\n"
LEFT += "007\t3.1\t2.5\t1500000\n008\t2.9\t2.4\t1400000\n"
RIGHT = "rh.aparc.thickness,rh_insula_thickness,eTIV\n008,2.8,1400000\n007,3.2,1500000\n"


def tables(folder, right=RIGHT):
    (folder / "lh.tsv").write_text(LEFT)
    (folder / "rh.csv").write_text(right)
    return [folder / "lh.tsv", folder / "rh.csv"]


def test_tables_join_by_id_and_share_columns(tmp_path):
    assert read_freesurfer(tables(tmp_path)).loc["007"].tolist() == [3.1, 2.5, 1.5e6, 3.2]
    regions = read_freesurfer(tables(tmp_path), summaries=False)
    assert regions.columns.tolist() == ["lh_insula_thickness", "rh_insula_thickness"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("008", "009", r"lacks 1 participants, who get NaN: '00[89]'"), ("2.8", "0", "failed region")],
)
def test_gaps_are_reported(tmp_path, old, new, message):
    with pytest.warns(UserWarning, match=message):
        read_freesurfer(tables(tmp_path, RIGHT.replace(old, new)))


@pytest.mark.parametrize(
    ("right", "message"),
    [
        (RIGHT.replace("1400000", "1300000"), "'eTIV' is 1300000.0 for '008' in rh.csv"),
        (RIGHT.replace("\n00", "\nsub-"), "no ID in common"),
        (RIGHT.replace("008", "007"), "rh.csv: .*repeated IDs"),
        (RIGHT.replace("2.8", "failed"), "rh.csv: .*'failed'"),
        ("rh.aparc.thickness,a,b\nrh_insula_thickness,3.2,2.8\n", "without --transpose"),
    ],
)
def test_faults_are_named(tmp_path, right, message):
    with pytest.raises(ValueError, match=message):
        read_freesurfer(tables(tmp_path, right))


def save(path, values):
    values = np.atleast_2d(np.float32(values))
    if ".gii" in path.name:
        image = nib.GiftiImage(darrays=[nib.gifti.GiftiDataArray(row) for row in values])
        image.meta["SubjectID"] = "Jane Doe"
    elif ".dscalar" in path.name:
        cortex = nib.cifti2.BrainModelAxis.from_mask(np.arange(9) > 2, "cortex_left")
        image = nib.Cifti2Image(values, (nib.cifti2.ScalarAxis(["Jane Doe"] * len(values)), cortex))
    else:
        image = nib.MGHImage(values.T.reshape(3, 1, 2, -1, order="F").squeeze()[:, None], np.eye(4))
    image.to_filename(path)
    return path


@pytest.mark.parametrize("suffix", [".shape.gii", ".dscalar.nii", ".mgh", ".mgz"])
def test_maps_go_in_and_out(tmp_path, suffix):
    values = np.arange(24).reshape(2, 2, 6)
    files = {
        id: [save(tmp_path / f"{id}_{side}{suffix}", values[i, side]) for side in (0, 1)]
        for i, id in enumerate(["01", "02"])
    }
    maps = read_maps(files)
    assert_array_equal(maps.loc[["01", "02"]], values.reshape(2, 12))
    out = [tmp_path / f"out_{side}{suffix}" for side in (0, 1)]
    write_map(maps.loc["02"][:0:-1], out, like=files["01"])
    assert_array_equal(read_maps(pd.Series({"x": out})).loc["x"], [np.nan, *range(13, 24)])
    assert b"Jane" not in out[0].read_bytes()

    with pytest.raises(ValueError, match=r"'02' have \[6\] vertices"):
        read_maps(files | {"02": out[0]})
    with pytest.raises(ValueError, match="must hold one value for each vertex"):
        read_maps({"01": save(tmp_path / f"two{suffix}", values[0])})
    with pytest.raises(ValueError, match="is a template"):
        write_map(maps.loc["02"], files["01"], like=files["01"])
    out[0].write_bytes(b"junk")
    with pytest.raises(ValueError, match="out_0.* cannot be read"):
        read_maps({"01": out})
