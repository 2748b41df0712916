import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def reference():
    return json.loads((Path(__file__).parents[1] / "reference" / "trials.json").read_text())


@pytest.fixture(scope="session")
def reference_trials(reference):
    data, (ids, t) = reference["data"], np.divmod(np.arange(40 * 84), 84)
    distance = np.ravel(np.subtract(data["lower_item"], data["higher_item"])) - 8 / 3
    return pd.DataFrame(np.array(data["diagnoses"])[ids], columns=data["diagnosis_names"]).assign(
        id=ids,
        t=t,
        distance=distance,
        correct=np.ravel(data["correct"]),
        rt=np.ravel(data["rt_ms"]),
    )
