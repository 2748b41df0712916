"""Checks that researchers run on a subtyper of their own."""

import pickle
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom
from sklearn.base import clone

from asdsubtype._core import Resampler, Seed, check_count, counted, seed_unseeded
from asdsubtype.datasets import ONE_POPULATION_SHAPES, make_one_population, make_subtypes
from asdsubtype.evidence._evidence import ALPHA
from asdsubtype.metrics import agreement

ATTRIBUTES = ("labels_", "n_clusters_", "candidate_labels_", "evidence_")
# A subtyper at the 5% level fails the check of false subtypes at most this often.
FALSE_ALARMS = 0.01
RECOVERED = 0.9


def check_subtyper(
    subtyper: Any, *, n_runs: int = 3, n_jobs: int | None = None, random_state: Seed = 0
) -> pd.DataFrame:
    """Check a subtyper's conventions, and how often it reports subtypes where there are none.

    Parameters
    ----------
    subtyper : estimator
        Usually of a subclass of :class:`BaseSubtyper`. It is cloned, and fitted to 114 x 4 scores.
    n_runs : int, default=3
        Cohorts of each shape in ``datasets.ONE_POPULATION_SHAPES``.
    n_jobs : int or None, default=None
        Workers, as in joblib. They never change the result.
    random_state : int, Generator, RandomState or None, default=0
        Fixes the cohorts, and the subtyper's seed if it has none.

    Returns
    -------
    DataFrame
        By check, whether it `passed`, and the `detail`: a rate, or the reason for a failure.

    Examples
    --------
    >>> from asdsubtype import SubtypeTest
    >>> checks = check_subtyper(SubtypeTest(require=None), n_runs=1)
    >>> checks.index[~checks["passed"]].tolist()
    ['false subtypes are rare']
    """
    check_count("n_runs", n_runs, 1)
    resampler, subtyper = Resampler.from_random_state(random_state, n_jobs), clone(subtyper)
    seed_unseeded(subtyper, resampler.rng("seed"))
    X, truth = make_subtypes(
        "simplex",
        n_subtypes=3,
        separation=9,
        shares=[4, 3, 2],
        random_state=resampler.rng("planted"),
    )
    order = resampler.rng("order").permutation(len(X))

    def fit(scores: Any) -> Any:
        return clone(subtyper).fit(scores)

    def leaves_input_alone() -> bool:
        model, copy = clone(subtyper), X.copy()
        before = repr(model)
        return repr(model.fit(copy)) == before and np.array_equal(copy, X)

    def finds_the_groups(rows: Any) -> bool:
        model = fit(X[rows])
        if (index := agreement(truth[rows], model.labels_)) <= RECOVERED:
            raise AssertionError(
                f"it reports {counted(model.n_clusters_, 'group')}, at an adjusted Rand index of "
                f"{index:.2f}. Only the first partition into two or more is tested: put the "
                "best first."
            )
        return True

    def labels_by_size() -> bool:
        model = fit(X)
        sizes = np.bincount(model.labels_[model.labels_ >= 0])
        return bool(sizes.size == model.n_clusters_ and (np.diff(sizes) <= 0).all())

    def predicts_after_pickling() -> bool:
        model, restored = fit(X), clone(subtyper)
        # The attributes alone, because a class that is defined in a script may not pickle.
        vars(restored).update(pickle.loads(pickle.dumps(vars(model))))
        return bool(restored.predict(X[:1])[0] == model.predict(X)[0])

    conventions: dict[str, Callable[[], Any]] = {
        "has the shared attributes": lambda: [getattr(fit(X), name) for name in ATTRIBUTES],
        "leaves its input and parameters alone": leaves_input_alone,
        "numbers groups by falling size": labels_by_size,
        "finds three clear groups": lambda: finds_the_groups(slice(None)),
        "repeats its result for a seed": lambda: all(
            np.array_equal(*(fit(noise).candidate_labels_ for _ in range(2)))
            for noise in resampler.rng("noise").normal(size=(3, *X.shape))
        ),
        "finds them in shuffled rows": lambda: finds_the_groups(order),
        "takes a data frame": lambda: np.array_equal(
            fit(pd.DataFrame(X, columns=[*"abcd"])).labels_, fit(X).labels_
        ),
        "predicts one row after pickling": predicts_after_pickling,
    }
    rows = {name: _outcome(check) for name, check in conventions.items()}
    if rows["has the shared attributes"][0]:
        rows["false subtypes are rare"] = _false_subtypes(subtyper, n_runs, resampler)
    return pd.DataFrame(rows.values(), pd.Index(list(rows), name="check"), ["passed", "detail"])


def _outcome(check: Callable[[], Any]) -> tuple[bool, str]:
    try:
        return bool(check()), ""
    except AssertionError as error:
        return False, str(error)
    except Exception as error:  # whatever a researcher's own code raises
        return False, f"{type(error).__name__}: {error}"


def _false_subtypes(subtyper: Any, n_runs: int, resampler: Resampler) -> tuple[bool, str]:
    blocks = resampler.map(
        "one population", _splits, subtyper, n_resamples=n_runs, block_size=1, compiled=False
    )
    counts = pd.Series(np.sum(list(blocks), axis=0), ONE_POPULATION_SHAPES)
    n_split, n = counts.sum(), n_runs * counts.size
    worst = f"; most often {', '.join(counts[counts > 0].nlargest(3).index)}" * bool(n_split)
    return bool(
        binom.sf(n_split - 1, n, ALPHA) > FALSE_ALARMS
    ), f"{n_split} of {n} cohorts ({n_split / n:.1%}){worst}"


def _splits(subtyper: Any, *, size: int, rng: np.random.Generator) -> list[bool]:
    model = clone(subtyper)
    if "check_codes" in model.get_params():  # a simulated floor or outlier can look like a code
        model.set_params(check_codes=False)
    with warnings.catch_warnings(action="ignore"):
        return [
            model.fit(make_one_population(shape, random_state=rng)).n_clusters_ > 1
            for shape in ONE_POPULATION_SHAPES
        ]
