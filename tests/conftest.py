import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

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
