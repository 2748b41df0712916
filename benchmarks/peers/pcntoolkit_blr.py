"""Print PCNtoolkit's seconds per response: fit to the first rows, and predict the others."""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from pcntoolkit import BLR, BsplineBasisFunction, NormativeModel, NormData
from pcntoolkit.util.output import Output

warnings.simplefilter("ignore")
Output.set_show_messages(False)
Output.set_show_warnings(False)
table, n_reference, is_warped = np.loadtxt(sys.argv[1]), int(sys.argv[2]), sys.argv[3] == "warped"
responses = [f"y{j}" for j in range(table.shape[1] - 3)]
frame = pd.DataFrame(table, columns=["age", "sex", "site", *responses]).astype({"site": str})
train, test = (
    NormData.from_dataframe(name, rows, ["age", "sex"], ["site"], responses)
    for name, rows in (("train", frame[:n_reference]), ("test", frame[n_reference:]))
)
warp = {"warp_name": "warpsinharcsinh", "heteroskedastic": True} if is_warped else {}
model = NormativeModel(
    BLR(basis_function_mean=BsplineBasisFunction(degree=3, nknots=5), fixed_effect=True, **warp),
    savemodel=False,
    evaluate_model=False,
    saveresults=False,
    saveplots=False,
    inscaler="standardize",
    outscaler="standardize",
)
start = time.perf_counter()
model.fit_predict(train, test)
print((time.perf_counter() - start) / len(responses))
