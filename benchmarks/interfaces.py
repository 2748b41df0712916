"""What a user waits for, through each interface, at each paper's size and at 10 and 100 times it.

Updates docs/interfaces.csv and its chart. One thread; memory is read from Linux's /proc.
"""

import argparse
import ctypes
import re
import signal
import tempfile
import time
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from timing import seconds
from workloads import FAMILIES

from asdsubtype.evidence.stages._flat_null import _cache_for

RESULTS = Path(__file__).parents[1] / "docs" / "interfaces.csv"
COLUMNS = ["call", "size", "seconds", "peak_mb", "longest_wait_for_ctrl_c", "peer_over_ours"]


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def best_time(call, first):
    """Repeat quick calls, whose first run says more about the caches than about the code."""
    return min([first, *(seconds(call) for _ in range(5 * (first < 0.1)))])


def measure(call, peer=None):
    """Give the time, the peak of added memory, the longest deaf spell, and the peer's ratio."""
    _cache_for.cache_clear()  # as in a first fit of this size
    ctypes.CDLL(None).malloc_trim(0)  # or memory freed earlier would hide the peak
    Path("/proc/self/clear_refs").write_text("5")
    before, heard = megabytes("VmRSS"), [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: heard.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
    try:
        call()
    except ValueError as error:
        print("refused:", error)
        return [np.nan] * 4
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    heard.append(time.perf_counter())
    peak, ours = megabytes("VmHWM") - before, best_time(call, heard[-1] - heard[0])
    ratio = best_time(peer, seconds(peer)) / ours if peer else np.nan
    return [float(f"{ours:.3g}"), round(peak), round(np.diff(heard).max(), 1), round(ratio, 1)]


def draw(results):
    times = results.pivot_table("seconds", "call", "size", sort=False)
    figure, ax = plt.subplots(figsize=(8, 11), layout="constrained")
    for size, marker, colour in zip(times, "osD", ["#56B4E9", "#0072B2", "#D55E00"], strict=False):
        ax.scatter(
            times[size],
            times.index,
            s=22,
            color=colour,
            marker=marker,
            label=f"{size} x the paper's size",
        )
    ax.set(xscale="log", xlabel="Seconds, on one core", ylim=(len(times), -1))
    ax.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    with plt.rc_context({"svg.fonttype": "none"}):
        figure.savefig(RESULTS.with_suffix(".svg"), facecolor="white", metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--families", nargs="+", default=[family.__name__ for family in FAMILIES])
    parser.add_argument("--sizes", nargs="+", type=int, default=[1, 10, 100])
    parser.add_argument("--calls", default="", help="only the calls that match this pattern")
    options = parser.parse_args()
    known = pd.read_csv(RESULTS) if RESULTS.exists() else pd.DataFrame(columns=COLUMNS)
    rows = {tuple(row[:2]): row for row in known.to_numpy().tolist()}
    with (
        tempfile.TemporaryDirectory() as folder,
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore"),
    ):
        for family in (family for family in FAMILIES if family.__name__ in options.families):
            for size in options.sizes:
                for title, *calls in family(size, Path(folder)):
                    if re.search(options.calls, title):
                        if size == 1:
                            calls[0]()  # loads the kernels
                        rows[title, size] = [title, size, *measure(*calls)]
                        print(*rows[title, size], sep=" | ", flush=True)
                        pd.DataFrame(rows.values(), columns=COLUMNS).to_csv(RESULTS, index=False)
    draw(pd.read_csv(RESULTS))
