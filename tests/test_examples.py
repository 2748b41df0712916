import re
import runpy
from pathlib import Path

import pytest
from matplotlib import pyplot as plt

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_example_finds_what_was_planted(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(example))
    plt.close("all")
    assert re.search("[23] subtypes|Chance does not explain|differ in ASD", capsys.readouterr().out)
    assert list(tmp_path.iterdir())
