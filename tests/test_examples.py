import re
import runpy
import shutil
from pathlib import Path

import pytest
from matplotlib import pyplot as plt

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))
ON_REAL_DATA = EXAMPLES.pop(0)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_example_finds_what_was_planted(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(example))
    plt.close("all")
    assert re.search("[23] subtypes|Chance does not explain|differ in ASD", capsys.readouterr().out)
    assert list(tmp_path.iterdir())


@pytest.mark.filterwarnings("ignore:.*norms are extrapolated")
def test_abide_has_no_subtypes(cohorts, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(cohorts / "abide1", tmp_path / "cache"))
    monkeypatch.setattr("sys.argv", ["", "."])
    runpy.run_path(str(ON_REAL_DATA))
    assert capsys.readouterr().out.count("No evidence of subtypes") == 2
    assert "Analysed 499 of 505" in Path("thickness.html").read_text()
