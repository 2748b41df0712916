"""A quick slice of benchmarks/comparison.py."""

from pathlib import Path

import pandas as pd


def test_only_the_verdict_is_both_quiet_on_noise_and_right_on_subtypes(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    from comparison import METHODS, OURS, PLANTED, SINGLE, judge, simulated, summarise

    makers = dict(list(SINGLE.items())[::2]) | {k: v for k, v in PLANTED.items() if "= 5" in k}
    methods = {name: method for name, method in METHODS.items() if name not in OURS[1:]}
    cohorts = simulated(makers, {(114, 4): 1}, seed=0)
    table = summarise(pd.concat(judge(*cohort, methods) for cohort in cohorts))
    good = table.index[(table["False subtypes, %"] <= 10) & (table["Right k, %"] >= 70)]
    assert good.tolist() == ["SubtypeTest"]
