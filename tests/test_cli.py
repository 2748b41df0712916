import subprocess
import sys

import pandas as pd
import pytest

from asdsubtype.cli import main
from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = make_achievement_cohort(separation=0, random_state=0)
    data.loc["P0001", "word_reading"] = -9999
    data.assign(flat=1).to_csv("cohort.csv")

    def run(options, file="cohort.csv"):
        common = f"run {file} --id ID --group group --case autism --out out --features"
        return main([*common.split(), *ACHIEVEMENT_SCORES, *options.split()])

    return run


def test_demo_prints_the_verdict_and_writes_the_results(tmp_path, capsys):
    assert main(["demo", "--out", str(tmp_path)]) == 0
    assert "2 subtypes" in capsys.readouterr().out
    assert "Evidence of separated groups." in (tmp_path / "report.html").read_text("utf-8")
    assert pd.read_csv(tmp_path / "labels.csv").columns.tolist() == ["id", "subtype", "candidate"]


def test_a_negative_result_is_a_result(run, capsys):
    assert (
        run("--missing ? word_reading=-9999 --nuisance site age --external verbal_memory --seed 3")
        == 0
    )
    output = capsys.readouterr().out
    assert all(part in output for part in ("One group of 113", "1 set aside", "seed 3"))
    labels = pd.read_csv("out/labels.csv")
    assert (labels["subtype"].max(), labels["candidate"].max() > 0) == (0, True)


@pytest.mark.parametrize(
    ("options", "file", "message"),
    [("", "cohort.csv", "--missing -9999"), ("", "absent.csv", "absent.csv")],
)
def test_bad_input_gives_one_line_and_no_files(run, tmp_path, capsys, options, file, message):
    assert run(options, file) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()


@pytest.mark.filterwarnings("always:Constant columns")
def test_warnings_are_plain(run, capsys):
    run("flat --no-check-codes")
    assert capsys.readouterr().err.startswith("asdsubtype: warning: Constant columns")


def test_the_input_is_never_overwritten(run, tmp_path, capsys):
    (tmp_path / "out").mkdir()
    (tmp_path / "cohort.csv").rename("out/labels.csv")
    assert run("--missing -9999", "out/labels.csv") == 2
    assert "would overwrite" in capsys.readouterr().err


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "asdsubtype", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "demo" in result.stdout
    assert "numpy" not in result.stderr


def test_run_imputes_regresses_and_checks_sites(tmp_path):
    data = make_achievement_cohort(n_controls=10, missing=0.02, random_state=0)
    data.to_csv(tmp_path / "cohort.csv")
    options = "--id id --features math_reasoning word_reading iq --site site --regress-out age"
    main(
        ["run", str(tmp_path / "cohort.csv"), *options.split(), "--impute", "--out", str(tmp_path)]
    )
    page = (tmp_path / "report.html").read_text()
    assert "missing values were drawn" in page
    assert "adjusted for age" in page
    assert "Leaving out sites: not assessed" not in page
