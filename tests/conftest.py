import json
import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("Agg")
# Before numba is imported: a stray index in a kernel then raises, instead of reading other memory.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
# Seeded, and patient with the example that compiles a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def r_reference():
    return json.loads((Path(__file__).parent / "reference" / "r_clustering.json").read_text())


@pytest.fixture(scope="session")
def cohorts():
    """The folder of real cohorts, which may not be redistributed."""
    if not os.environ.get("ASDSUBTYPE_DATA"):
        pytest.skip("set ASDSUBTYPE_DATA to a folder with the ABIDE tables (see CONTRIBUTING.md)")
    return Path(os.environ["ASDSUBTYPE_DATA"])
