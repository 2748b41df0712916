"""How often subtypes are reported from deviation maps, and how well the z-scores are calibrated."""

import argparse
import warnings

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import adjusted_rand_score
from timing import print_heading

from asdsubtype import NormativeDeviation, SpectralSubtypes
from asdsubtype.datasets import make_cortical_maps

COHORTS = {
    "One population": {},
    "No true site effect": {"site_effect": 0},
    "The same, 2,500 unsmoothed vertices": {"site_effect": 0, "side": 50, "smoothness": 0},
    "Some participants noisier": {"variation": "heavy"},
    "A continuum": {"variation": "continuum"},
    "A skewed continuum": {"variation": "skewed"},
    "64 regions, 20 sites": {"side": 8, "n_sites": 20},
    "Two subtypes, 0.3": {"n_subtypes": 2, "effect": 0.3},
    "Five subtypes, 0.3": {"n_subtypes": 5, "effect": 0.3},
    "Five subtypes, 0.4": {"n_subtypes": 5, "effect": 0.4},
    "Eight subtypes, 0.5": {"n_subtypes": 8, "effect": 0.5},
}
NOISES = {
    "Gaussian": lambda rng, mean: mean + rng.normal(size=mean.shape),
    "Log-normal": lambda rng, mean: np.exp(0.6 * (mean + rng.normal(size=mean.shape))),
    "Gamma, added": lambda rng, mean: mean + rng.gamma(3, 3**-0.5, mean.shape),
    "Student's t, 5 df": lambda rng, mean: mean + rng.standard_t(5, mean.shape),
}


def subtypes(settings, seed):
    warnings.filterwarnings("ignore", "In .* rows 'age' lies outside")
    X, group, truth = make_cortical_maps(**settings, random_state=seed)
    norm = NormativeDeviation(["age", "sex"], site="site").fit(X[group == "control"])
    z = norm.transform(X[group == "autism"])
    model = SpectralSubtypes(random_state=seed).fit(z)
    unadjusted = SpectralSubtypes(None, random_state=seed).fit(z)
    return (
        100 * (model.n_clusters_ > 1),
        100 * (model.n_clusters_ == truth.nunique()),
        adjusted_rand_score(truth, model.labels_),
        100 * (unadjusted.n_clusters_ > 1),
    )


def tails(noise, model, n_controls=206, n=1206):
    rng = np.random.default_rng(0)
    age, sex, site = rng.uniform(6, 30, n), rng.integers(2, size=n), np.arange(n) % 6
    mean = np.tile((age / 12 + 0.3 * sex + 0.3 * site)[:, None], 2000)
    norm = NormativeDeviation([0, 1], site=2, reference=True, model=model)
    z = norm.fit_transform(np.c_[age, sex, site, noise(rng, mean)], np.arange(n) < n_controls)
    parts = (z[:n_controls], z[n_controls:])
    cells = [
        f"{p.std():.3f} | {100 * np.mean(p < -1.96):.1f}, {100 * np.mean(p > 1.96):.1f}"
        for p in parts
    ]
    return f"{100 * norm.warped_.mean():.0f} | " + " | ".join(cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=1000)
    arguments = parser.parse_args()
    print_heading("Noise", "Model", "Warped", "SD, left out", "Tails", "SD, new", "Tails")
    for name, noise in NOISES.items():
        for model in ("blr", "auto"):
            print(f"| {name} | {model} | {tails(noise, model)} |", flush=True)
    print_heading("Patients", "Subtypes", "Right number", "Mean ARI", "With nothing regressed out")
    for name, settings in COHORTS.items():
        seeds = range(arguments.first_seed, arguments.first_seed + arguments.runs)
        found, right, ari, naive = np.mean(
            Parallel(-1)(delayed(subtypes)(settings, s) for s in seeds), 0
        )
        recovery = f"{right:.0f} | {ari:.2f}" if "n_subtypes" in settings else " | "
        print(f"| {name} | {found:.0f} | {recovery} | {naive:.0f} |", flush=True)
