"""Time our code and its peers in turn, on one thread."""

import os
import platform
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

ROUNDS = 5


def seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def in_python(function, units):
    """Make a timer that gives the seconds per unit of work."""
    return lambda: seconds(function) / units


def in_r(script, table, *arguments):
    """Make a timer from an R script in peers/."""
    return in_process("Rscript", script, table, *arguments)


def in_process(program, script, table, *arguments):
    """Make a timer from a script in peers/, which prints its own seconds per unit of work."""

    def timer():
        if shutil.which(program) is None:
            raise SystemExit(f"This benchmark needs {program}: see docs/performance.md.")
        with tempfile.TemporaryDirectory() as folder:
            np.savetxt(Path(folder, "table.txt"), table)
            command = [program, Path(__file__).resolve().parent / "peers" / script, "table.txt"]
            environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
            output = subprocess.check_output(
                [*command, *map(str, arguments)], cwd=folder, env=environment
            )
        return float(output.split()[-1])

    return timer


def compare(title, ours, peers):
    """Print the medians of alternating rounds, so that a busy spell hits both sides."""
    with threadpool_limits(1):
        ours()  # loads the kernels
        rounds = np.array([[timer() for timer in (ours, *peers.values())] for _ in range(ROUNDS)])
    own, *theirs = np.median(rounds, axis=0)
    for name, other, ratios in zip(peers, theirs, (rounds[:, 1:] / rounds[:, :1]).T, strict=True):
        ratio = f"{other / own:,.1f}x ({ratios.min():,.1f} to {ratios.max():,.1f})"
        print(f"| {title} | {duration(own)} | {name} | {duration(other)} | {ratio} |", flush=True)


def duration(value):
    units = {"s": 1, "ms": 1e3, "µs": 1e6, "ns": 1e9}
    unit, scale = next((unit, scale) for unit, scale in units.items() if value * scale >= 1)
    return f"{value * scale:.3g} {unit}"


def print_heading(*columns):
    print(f"\n{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
