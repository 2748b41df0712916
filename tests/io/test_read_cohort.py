import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from pandas.testing import assert_frame_equal

from asdsubtype import read_cohort
from asdsubtype.io import _rows

CLEAN = "id,site,iq,age\n007,Zürich,104,9.5\n008,Genève,,11.25\n010,Köln,88,-0.5\n"
EXPECTED = pd.DataFrame(
    {"site": ["Zürich", "Genève", "Köln"], "iq": [104, np.nan, 88], "age": [9.5, 11.25, -0.5]},
    index=pd.Index(["007", "008", "010"], name="id"),
)
SEMICOLONS = CLEAN.replace(",", ";")


@pytest.fixture
def read(tmp_path):
    def read(text, id="id", encoding="utf-8", **options):
        (tmp_path / "cohort.csv").write_bytes(text.encode(encoding))
        return read_cohort(tmp_path / "cohort.csv", id, **options)

    return read


VARIANTS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "sep line": "sep=;\n" + SEMICOLONS,
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "title": "Cohort, wave 2\nExported 2024-01-31\n\n" + CLEAN,
    "padded title": "Cohort,,,\n,,,\n" + CLEAN + ",,,\n",
    "blank rows": CLEAN.replace("\n", "\n\n"),
    "stray spaces": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("010", "id,site,iq,age\n010"),
    "written by R": CLEAN.replace(",,", ",NA,").replace("Köln", '"Köln"'),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_files_as_people_save_them(read, name):
    assert_frame_equal(read(VARIANTS[name]), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    assert_frame_equal(read(CLEAN, "ID", encoding), EXPECTED)


@pytest.mark.parametrize(("name", "encoding"), [("Größe", None), ("âge", None), ("рост", "cp1251")])
def test_a_lone_accent_among_numbers(tmp_path, name, encoding):
    text = f"id,{name}\n" + "".join(f"{i},{i * 7}\n" for i in range(200))
    (tmp_path / "cohort.csv").write_text(text, encoding or "cp1252")
    assert read_cohort(tmp_path / "cohort.csv", "id", encoding=encoding).columns == [name]


def test_long_ids_and_the_medication_none_stay_text(read):
    table = read("id,family,drug\n18281983803382534746,18281983803382534747,None\n2,1,none\n")
    assert table.index.tolist() == ["18281983803382534746", "2"]
    assert table.iloc[0].tolist() == ["18281983803382534747", "None"]


def test_codes_match_by_value_or_text_but_never_an_id(read):
    text = "id,iq,volume\n999,-9999.00,999\n2,?,1200\n3,999,1300\n4,100,1400\n"
    everywhere = read(text, missing_values=[-9999, "?", "999"])
    assert everywhere.index[0] == "999"
    assert everywhere.isna().sum().tolist() == [3, 1]
    assert read(text, missing_values=[-9999, {"IQ": ["?", 999]}]).isna().sum().tolist() == [3, 0]
    assert read(text, missing_values=999)["volume"].isna().sum() == 1


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        ("id\tx\n1\t2.476\n", None, 2.476),
        ("id;x\n1;2,476\n", None, 2.476),
        ("id;x;y\n1;2.476;0,5\n", None, 2476),
        ("id;x;y\n1;2.476;0.5\n", None, 2.476),
        ('id,x,y\n1,"2,476",0.5\n', None, 2476),
        ("id;x\n1;2 476,5\n", None, 2476.5),
        ("id\tx\n1\t2,476\n", ",", 2.476),
        ("id\tx\n1\t2,476\n", ".", 2476),
    ],
)
def test_decimals_and_thousands(read, text, decimal, expected):
    assert read(text, decimal=decimal).at["1", "x"] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id\tx\n1\t2,476\n", r"'x' holds '2,476'.*decimals or thousands.*--decimal"),
        ("id;x\n1;2.476\n", r"'x' holds '2\.476'"),
        ("id\tx\tticked\n1\t2.476\t1,2\n", r"'x' holds '2\.476'"),
        (CLEAN.replace("010", "007"), r"'id' has repeated IDs: '007'.*one row per participant"),
        (CLEAN.replace("008", ""), "'id' has no ID in line 3"),
        (CLEAN.replace("008", "NA"), "'id' has no ID in line 3"),
        (CLEAN.replace("id", "subject"), "no column 'id'.*'subject'"),
        (CLEAN.replace("age", "iq"), "line 1 repeats 'iq'"),
        (CLEAN.replace("Köln", "Köln, Bonn"), r"Line 4 has '-0\.5' beyond the last named column"),
        (CLEAN.replace("104,", ""), "Line 2, which starts with '007', has 3 cells for 4"),
        (CLEAN.replace("9.5", '"9.5'), "Line 2 cannot be read.*quotation mark"),
        (CLEAN + "Mean,,96,6.75\nSD,,9,5\n", "Line 5 has the ID 'Mean'"),
        ("1,2,3\n4,5,6\n", "Add a header row"),
        ("id,iq\n", "no rows under the header"),
        ("", "The file is empty"),
    ],
)
def test_doubtful_files_are_refused_with_the_cause(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize("limit", ["MAX_CELLS", "MAX_BYTES"])
def test_files_too_large_are_refused(read, monkeypatch, limit):
    monkeypatch.setattr(_rows, limit, 10)
    with pytest.raises(ValueError, match="Read the columns you need"):
        read(CLEAN)


@pytest.mark.parametrize(("name", "remedy"), [("cohort.rds", r"\.csv"), ("cohort.xlsx", r"\.xlsx")])
def test_other_formats_are_refused(tmp_path, name, remedy):
    (tmp_path / name).write_bytes(b"$FL2" + bytes(range(32)) * 20)
    with pytest.raises(ValueError, match=f"Save it.* as {remedy}"):
        read_cohort(tmp_path / name)


def test_workbook_with_notes_a_title_and_numbers_typed_as_text(tmp_path):
    path = tmp_path / "cohort.xlsx"
    with pd.ExcelWriter(path) as workbook:
        pd.DataFrame({"notes": ["Wave 2"]}).to_excel(workbook, sheet_name="Read me", index=False)
        typed = EXPECTED.assign(age=["9,5", 11.25, -0.5])
        typed.to_excel(workbook, sheet_name="Scores", startrow=2, startcol=1)
        workbook.sheets["Scores"]["A1"] = "Cohort"
    for sheet in (None, "scores", 1):
        assert_frame_equal(read_cohort(path, "id", sheet=sheet), EXPECTED)
    with pytest.raises(ValueError, match=r"sheets 'Read me', 'Scores'\. Name one"):
        read_cohort(path)


@given(
    rows=st.lists(
        st.tuples(st.floats(allow_nan=False), st.text('ab,;\t"\n', max_size=5)), min_size=1
    ),
    separator=st.sampled_from(",\t|"),
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("cohort") / "cohort.txt"
    with path.open("w", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(["id", "score", "note"])
        writer.writerows((i, score, f"<{note}>") for i, (score, note) in enumerate(rows))
    assert read_cohort(path, "id").to_numpy().tolist() == [[s, f"<{note}>"] for s, note in rows]
