import re
import sys
import tomllib
from pathlib import Path

import pytest

import asdsubtype as asd

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
READERS = {
    "excel": ("cohort.xlsx", asd.read_cohort),
    "spss": ("cohort.sav", asd.read_cohort),
    "imaging": ("lh.mgh", lambda path: asd.read_maps({"P1": path})),
}


@pytest.mark.parametrize("extra", READERS)
def test_a_missing_extra_is_named_with_the_command_that_installs_it(extra, tmp_path, monkeypatch):
    (requirement,) = PROJECT["project"]["optional-dependencies"][extra]
    package, (name, read) = re.split("[<>=]", requirement)[0], READERS[extra]
    monkeypatch.setitem(sys.modules, package, None)
    (tmp_path / name).touch()
    with pytest.raises(ImportError, match=f"pip install {package}$"):
        read(tmp_path / name)
