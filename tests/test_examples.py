import re
import runpy
import shutil
from pathlib import Path

import pytest

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))
ON_REAL_DATA = EXAMPLES.pop(0)


@pytest.fixture(autouse=True)
def headless(tmp_path, monkeypatch):
    monkeypatch.setattr("matplotlib.pyplot.show", lambda: None)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_example_finds_what_was_planted(example, capsys):
    runpy.run_path(str(example))
    assert re.search("[23] subtypes|Chance does not explain|differ in ASD", capsys.readouterr().out)


@pytest.mark.filterwarnings("ignore:.*norms are extrapolated")
def test_abide_has_no_subtypes(cohorts, tmp_path, monkeypatch, capsys):
    shutil.copytree(cohorts / "abide1", tmp_path / "abide")
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path)
    folder = runpy.run_path(str(ON_REAL_DATA))["folder"]
    assert capsys.readouterr().out.count("No evidence of subtypes") == 2
    assert "Analysed 499 of 505" in (folder / "thickness.html").read_text()
