"""What a user waits for, through each interface and at several sizes, on one core."""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits
from timing import duration, print_heading, seconds

from asdsubtype import (
    ConsensusSubsampler,
    GapStatisticSelector,
    SubtypeTest,
    ValidityIndexVote,
    find_subtypes,
    profiling,
    read_cohort,
)
from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort
from asdsubtype.evidence._flat_null import _cache_for

SIZES = (114, 1140, 114_000)
SCORES = list(ACHIEVEMENT_SCORES)


def command(*arguments, **environment):
    program = [sys.executable, "-m", "asdsubtype", *map(str, arguments)]
    subprocess.run(program, env=os.environ | environment, check=True, capture_output=True)


def calls(n, folder):
    data = make_achievement_cohort(n_cases=n, random_state=0).head(n)
    X, file = data[SCORES], folder / "cohort.csv"
    data.to_csv(file)
    study = find_subtypes(data, SCORES)
    run = ["run", file, "--id", "id", "--features", *SCORES, "--out", folder]
    quadratic = {
        "`GapStatisticSelector().fit`": lambda: GapStatisticSelector().fit(X),
        "`ValidityIndexVote().fit`": lambda: ValidityIndexVote().fit(X),
        "`ConsensusSubsampler().fit`": lambda: ConsensusSubsampler().fit(X),
    }
    return {
        "`read_cohort`": lambda: read_cohort(file, "id"),
        "`SubtypeTest().fit`": lambda: SubtypeTest().fit(X),
        "The same in a Pipeline": lambda: make_pipeline(StandardScaler(), SubtypeTest()).fit(X),
        "Pipeline `predict`, one row": lambda: study.model.predict(X[:1]),
        "Pipeline `predict`, all rows": lambda: study.model.predict(X),
        "`find_subtypes`, two nuisance variables": lambda: find_subtypes(
            data, SCORES, nuisance=["site", "age"]
        ),
        "`SubtypeProfiler.compare`, one variable": lambda: profiling.SubtypeProfiler(
            data, study.labels, SCORES
        ).compare("iq", covariates="site"),
        "`predictor_stability`, one predictor": lambda: profiling.predictor_stability(
            data, SCORES[0], "iq", covariates="site"
        ),
        "`match_controls`, from a pool of n": lambda: profiling.match_controls(
            data.nlargest(n // 2, "age").add_prefix("case", axis=0), data, ["age", "iq"]
        ),
        "`Study.to_folder`, with its checks": lambda: replace(study).to_folder(folder),
        "`asdsubtype run`": lambda: command(*run),
    } | (quadratic if n < 5000 else {})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        folder, times = Path(name), {}
        for call in calls(30, folder).values():
            call()  # loads the kernels
        for n in SIZES:
            for title, call in calls(n, folder).items():
                _cache_for.cache_clear()  # as in a first fit of this size
                times.setdefault(title, {})[n] = duration(seconds(call))
        print_heading("Call", *(f"{n:,} x 4" for n in SIZES))
        for title, row in times.items():
            print("|", " | ".join([title, *(row.get(n, "") for n in SIZES)]), "|")
        cache = {"NUMBA_CACHE_DIR": str(folder / "cache")}
        for title in ("first demo, which compiles", "second demo"):
            print(title, duration(seconds(lambda: command("demo", "--out", folder, **cache))))
        print("--help", duration(seconds(lambda: command("--help"))))
