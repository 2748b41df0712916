import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest

from asdsubtype import audit, join_tables, read_cohort
from asdsubtype.datasets import fetch_abide

TABLE = pd.DataFrame(
    {"id": ["007", "18446744073709551557"], "iq": [99.5, np.nan], "drug": ["None", "é"]}
)


@pytest.mark.parametrize("kind", ["sav", "dta", "nda"])
def test_spss_stata_and_nda_files_read_as_csv_does(kind, tmp_path):
    TABLE.to_csv(tmp_path / "plain.csv", index=False)
    path, key = tmp_path / f"cohort.{kind}", "id"
    if kind == "sav":
        pytest.importorskip("pyreadstat").write_sav(TABLE, path)
    elif kind == "dta":
        TABLE.to_stata(path, write_index=False, version=118)
    else:
        key = "subjectkey"
        words = pd.DataFrame(
            [
                [
                    "The NDAR Global Unique Identifier (GUID) for research subject",
                    "Full-scale IQ",
                    "Medication",
                ]
            ],
            columns=TABLE.columns,
        )
        pd.concat([words, TABLE]).rename(columns={"id": key}).to_csv(path, sep="\t", index=False)
    expected = read_cohort(tmp_path / "plain.csv", "id")
    pd.testing.assert_frame_equal(read_cohort(path, key).rename_axis("id"), expected)


def test_a_participant_with_a_wordy_id_is_no_description(tmp_path):
    (tmp_path / "cohort.csv").write_text("subjectkey,iq\nsite A 01,99\nsite A 02,101\n")
    assert len(read_cohort(tmp_path / "cohort.csv", "subjectkey")) == 2


def test_a_join_goes_by_id_and_reports_the_unmatched():
    first, second = pd.DataFrame({"a": [1, 2]}, ["x", "y"]), pd.DataFrame({"b": [3, 4]}, ["z", "x"])
    with pytest.warns(UserWarning, match="lacks 1 participants") as caught:
        joined = join_tables([first, second])
    assert len(caught) == 2
    assert joined.fillna(0).to_dict("split")["data"] == [[1, 4], [2, 0], [0, 3]]
    with pytest.raises(ValueError, match="'x'"):
        join_tables([first, second.set_axis(["x", "x"])])
    with pytest.raises(ValueError, match="no ID in common"):
        join_tables([first, second.set_axis([1, 2]).rename_axis("id")])
    with pytest.raises(ValueError, match="row numbers"):
        join_tables([first.set_axis([0, 5]), second.set_axis([0, 5])])
    with pytest.raises(ValueError, match="in an earlier table"):
        join_tables([first + 1e6, first + 1e6 + 1])
    with pytest.raises(ValueError, match="'a' is 5 for 'x'"):
        join_tables([first, first + 4])


def test_real_tables_read_as_pandas_reads_them(cohorts):
    paths = [p for p in cohorts.rglob("*.?sv") if "DAMAGED" not in p.name]
    assert paths
    for path in paths:
        expected = pd.read_csv(path, sep=None, engine="python", encoding="latin-1")
        numbers = expected.select_dtypes(float).dropna(axis=1, how="all").rename(columns=str.strip)
        table = read_cohort(path)
        assert len(table) == len(expected)
        np.testing.assert_allclose(
            table[numbers.columns].to_numpy(float), numbers, err_msg=path.name
        )


def test_the_damaged_table_is_flagged(cohorts):
    path = cohorts / "abide2" / "ABIDEII_Composite_Phenotypic.DAMAGED.csv"
    with pytest.raises(ValueError, match="last named column"):
        read_cohort(path)
    assert (
        "damaged layout"
        in audit(pd.read_csv(path, encoding="latin-1", low_memory=False))["check"].tolist()
    )


@pytest.fixture
def serve():
    servers = []

    def start(folder):
        handler = partial(SimpleHTTPRequestHandler, directory=folder)
        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_abide_is_downloaded_once_with_its_terms(cohorts, serve, tmp_path, capsys):
    abide = fetch_abide(tmp_path / "cache", mirror=serve(cohorts / "abide1"))
    assert "non-commercial" in capsys.readouterr().out
    assert (len(abide.phenotypes), abide.thickness.shape) == (1112, (1035, 68))
    # Pairing the tables by position gives -0.12.
    assert abide.thickness.mean(axis=1).corr(abide.phenotypes["AGE_AT_SCAN"]) < -0.45
    cached = fetch_abide(tmp_path / "cache", mirror=serve(tmp_path))
    assert cached.area.equals(abide.area)


def test_a_changed_download_is_refused(serve, tmp_path):
    (tmp_path / "Phenotypic_V1_0b_preprocessed1.csv").write_text("SUB_ID\n1\n")
    with pytest.raises(ValueError, match="SHA256"):
        fetch_abide(tmp_path / "cache", mirror=serve(tmp_path))
    assert not list((tmp_path / "cache").iterdir())
