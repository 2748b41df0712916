"""The gap statistic and consensus clustering beside R and fastcluster, per subsample."""

import fastcluster
import numpy as np
from timing import compare, duration, in_python, in_r, print_heading, seconds

from asdsubtype import ConsensusSubsampler, GapStatisticSelector
from asdsubtype.datasets import make_subtypes


def cohort(n, p):
    """Whole-number standard scores, as in the paper."""
    return np.round(100 + 10 * make_subtypes(n_samples=n, n_features=p, random_state=1)[0])


def fastcluster_loop(X, n_subsamples):
    """Only draw each subsample's 100 reference sets and build their trees: no cuts, no gap."""
    rng, shape = np.random.default_rng(0), (100, int(0.8 * len(X)), X.shape[1])
    for _ in range(n_subsamples):
        for reference in rng.random(shape):
            fastcluster.linkage(reference, "complete")


def gap(n, p, ours, loop, r):
    X, model = cohort(n, p), GapStatisticSelector.from_paper(n_subsamples=ours)
    compare(
        f"Gap, {n} x {p}",
        in_python(lambda: model.fit(X), ours),
        {
            "R `clusGap`": in_r("gap.R", X, r),
            "fastcluster loop": in_python(lambda: fastcluster_loop(X, loop), loop),
        },
    )


def consensus(n, p, k, repeats):
    X, model = cohort(n, p), ConsensusSubsampler.from_paper(max_clusters=k, n_subsamples=repeats)
    compare(
        f"Consensus, {n} x {p}, k to {k}, {repeats:,} subsamples",
        in_python(lambda: model.fit(X), repeats),
        {"ConsensusClusterPlus": in_r("consensus.R", X, repeats, k)},
    )


if __name__ == "__main__":
    print_heading("Per subsample", "Ours", "Peer", "Theirs", "Ratio (range)")
    gap(114, 4, ours=2000, loop=100, r=8)
    gap(500, 4, ours=100, loop=10, r=1)
    gap(250, 12, ours=200, loop=20, r=2)
    consensus(114, 4, k=4, repeats=10_000)
    consensus(114, 4, k=8, repeats=1000)
    consensus(400, 12, k=8, repeats=500)
    protocol = GapStatisticSelector.from_paper(n_jobs=2)
    elapsed = seconds(lambda: protocol.fit(cohort(114, 4)))
    print(f"\nThe paper's 10,000 x 100 gap protocol on two cores: {duration(elapsed)}")
