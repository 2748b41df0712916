"""The wait for a first result in a new process: with nothing compiled, and from the cache."""

import os
import subprocess
import sys
import tempfile

from timing import duration, print_heading, seconds

SETUP = "import time, asdsubtype as a; from asdsubtype.datasets import *"
SCORES = "make_subtypes()[0]"
# Small settings, so that the fit itself costs little; and the data.
FITS = {
    "SubtypeTest": ("", SCORES),
    "GapStatisticSelector": ("n_subsamples=2", SCORES),
    "ValidityIndexVote": ("n_subsamples=2", SCORES),
    "ConsensusSubsampler": ("n_subsamples=99", SCORES),
    "RFProximityCommunities": ("50, 2, n_permutations=19", "*make_case_control()[:2]"),
    "NormativeDeviation": ("['age', 'sex'], site='site'", "make_cortical_maps(side=9)[0]"),
    "SpectralSubtypes": ("", SCORES),
    "ConjunctiveClauseEA": ("max_evaluations=999", "*make_interaction(n_features=9)[:2]"),
    "HierarchicalTrialModel": ("'t'", "make_transitive_inference(), 'correct'"),
}


def python(*arguments, cache=""):
    environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if cache else {})
    return subprocess.run(
        [sys.executable, *arguments], env=environment, check=True, capture_output=True
    ).stdout


if __name__ == "__main__":
    print_heading("A small fit, imports aside", "Compiling", "From the cache")
    for name in sys.argv[1:] or FITS:
        settings, data = FITS[name]
        script = f"{SETUP}; m = a.{name}({settings}); t = time.time(); m.fit({data})"
        script += "; print(time.time() - t)"
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (duration(float(python("-c", script, cache=cache))) for _ in range(2))
        print(f"| `{name}` | {cold} | {warm} |", flush=True)
    with tempfile.TemporaryDirectory() as cache:
        demo = ["-m", "asdsubtype", "demo", "--out", cache]
        cold, warm = (duration(seconds(lambda: python(*demo, cache=cache))) for _ in range(2))
    print(f"| `asdsubtype demo`, imports included | {cold} | {warm} |\n")
    for arguments in (
        ["-m", "asdsubtype", "--help"],
        ["-c", "from asdsubtype import SubtypeTest"],
        ["-c", "from asdsubtype import find_subtypes"],
        ["-c", "from sklearn.cluster import KMeans"],
    ):
        print(*arguments, duration(min(seconds(lambda a=arguments: python(*a)) for _ in range(3))))
