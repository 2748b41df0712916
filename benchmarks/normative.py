"""Normative models beside scikit-learn and PCNtoolkit, then at the size of a cortex and a biobank.

PCNTOOLKIT_PYTHON names the Python of an environment with pcntoolkit 1.3.
"""

import os
import sys
import tracemalloc
import warnings
from functools import partial

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct, WhiteKernel
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits
from timing import compare, duration, in_process, in_python, print_heading, seconds

from asdsubtype import NormativeDeviation, SpectralSubtypes

N_CONTROLS, N = 206, 522


def cohort(n, n_responses, skewed=0.0):
    """Give age, sex, site and the responses, of which a share are log-normal."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, 3 + n_responses), np.float32)
    X[:, :3] = np.c_[rng.uniform(6, 30, n), rng.integers(2, size=n), np.arange(n) % 6]
    for row in X:
        row[3:] += 3 * np.exp(-row[0] / 12) + 0.3 * row[1] + 0.2 * row[2]
    for j in 3 + np.flatnonzero(rng.random(n_responses) < skewed):
        X[:, j] = np.exp(X[:, j] / 2)
    return X


def deviations(X, n_controls=N_CONTROLS, **parameters):
    norm = NormativeDeviation([0, 1], site=2, reference=True, **parameters)
    return norm, norm.fit_transform(X, np.arange(len(X)) < n_controls)


def ours(X, **parameters):
    return in_python(partial(deviations, X, **parameters), X.shape[1] - 3)


def scikit_learn(X, one_length, n_responses=4):
    design = scale(np.c_[X[:, :2], np.eye(6)[X[:, 2].astype(int)]])
    curved = ConstantKernel() * RBF(1.0 if one_length else np.ones(design.shape[1]))
    linear = DotProduct(0, "fixed")
    kernel = (ConstantKernel() * linear if one_length else linear) + curved + WhiteKernel()

    def run():
        for y in X[:N_CONTROLS, 3 : 3 + n_responses].T:
            process = GaussianProcessRegressor(kernel, normalize_y=True).fit(design[:N_CONTROLS], y)
            process.predict(design[N_CONTROLS:], return_std=True)

    return in_python(run, n_responses)


def pcntoolkit(X, model):
    python = os.environ.get("PCNTOOLKIT_PYTHON", sys.executable)
    return {"PCNtoolkit": in_process(python, "pcntoolkit_blr.py", X[:, :15], N_CONTROLS, model)}


def at_scale(title, function):
    with threadpool_limits(1):
        elapsed = seconds(function)
        tracemalloc.start()
        *_, output = function()
        extra = tracemalloc.get_traced_memory()[1] - output.nbytes
        tracemalloc.stop()
    print(f"| {title} | {duration(elapsed)} | {extra / 1e6:,.0f} MB |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    X, skewed = cohort(N, 20_484), cohort(N, 20_484, skewed=1)
    peers = {
        "scikit-learn, a length scale each": scikit_learn(X, one_length=False),
        "scikit-learn, one length scale": scikit_learn(X, one_length=True),
    }
    print_heading("Per response", "Ours", "Peer", "Theirs", "Ratio (range)")
    compare("Gaussian process", ours(X, model="gp"), peers)
    compare("The same, full grid", ours(X, model="gp", gp_grid="full"), peers)
    compare("Splines", ours(X, model="blr"), pcntoolkit(X, "plain"))
    compare("Warped", ours(skewed, model="warped"), pcntoolkit(skewed, "warped"))

    print_heading("One thread", "Time", "Memory beyond input and output")
    X = cohort(N, 327_684, skewed=0.25)
    at_scale("522 x 327,684, a quarter skewed", partial(deviations, X))
    patients = deviations(X, passthrough=True)[1][N_CONTROLS:]
    at_scale(
        "Subtypes of its 316 patients", lambda: [SpectralSubtypes([0, 1, 2]).fit(patients).labels_]
    )
    at_scale(
        "50,000 x 512, a quarter skewed", partial(deviations, cohort(50_000, 512, 0.25), 50_000)
    )
