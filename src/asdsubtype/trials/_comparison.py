"""One pool against a split by each diagnosis."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from asdsubtype._core import (
    Resampler,
    Seed,
    as_list,
    check_count,
    find_column,
    listing,
    require_frame,
    warn,
)
from asdsubtype.evidence import ALPHA
from asdsubtype.trials._loo import RELIABLE_SHAPE, stacking_weights
from asdsubtype.trials._model import HierarchicalTrialModel
from asdsubtype.trials._prediction import Forecast
from asdsubtype.trials._split_test import SplitTest

POOLED, MIN_TESTED, MAX_DRAWS = "pooled", 6, 2000


@dataclass(frozen=True, repr=False)
class SplitComparison:
    """Whether a diagnosis splits the participants. ``print`` it for the verdict in words.

    Attributes
    ----------
    split : str or None
        The column that the test declares a split by, or None.
    table : DataFrame
        By model, "pooled" first. `pvalue` is the test's, and allows for all the splits; `strength`
        is its statistic. The rest only describes: the stacking `weight`; `elpd` and its `se`; its
        `difference` from one pool, with `difference_se`; `p_loo`; the largest `pareto_k` and the
        number above 0.7, `n_unreliable`; and whether the model `converged`.
    models : dict of {name: HierarchicalTrialModel}

    Examples
    --------
    >>> from asdsubtype import HierarchicalTrialModel, compare_splits
    >>> from asdsubtype.datasets import make_transitive_inference
    >>> trials = make_transitive_inference(random_state=0)
    >>> model = HierarchicalTrialModel(diagnoses=["ASD"], family="lognormal", random_state=0)
    >>> comparison = compare_splits(model, trials, "rt", random_state=0)
    >>> comparison.split is None, comparison.table.index.tolist()
    (True, ['pooled', 'ASD'])
    """

    split: Hashable | None
    table: pd.DataFrame
    models: dict[Hashable, HierarchicalTrialModel]

    @property
    def model(self) -> HierarchicalTrialModel:
        """The fitted model to report."""
        return self.models[POOLED if self.split is None else self.split]

    def summary(self) -> pd.DataFrame:
        """Give each model's p-value, stacking weight and leave-one-out fit."""
        return self.table[["pvalue", "weight", "elpd", "difference", "difference_se"]]

    def verdict(self) -> str:
        """Say in words whether a diagnosis splits the participants."""
        pvalues = self.table["pvalue"]
        if self.split is None:
            return (
                f"No evidence of a split (least p = {pvalues.min():.2g}). Report one pool, and "
                "read any plain shift from its diagnosis constants. A small cohort can miss a real "
                "split."
            )
        others = pvalues.index[(pvalues <= ALPHA) & (pvalues.index != self.split)].tolist()
        return (
            f"Participants who differ in {self.split} do the task differently (p = "
            f"{pvalues.min():.2g}). A diagnosis that goes with it could be the cause."
        ) + f" So do those who differ in {listing(others)}." * bool(others)

    def __repr__(self) -> str:
        return f"{self}\n{self.summary().round(4)}"

    def __str__(self) -> str:
        return self.verdict()


def compare_splits(
    model: HierarchicalTrialModel,
    trials: Any,
    y: Any,
    *,
    splits: Iterable[Hashable] | str | None = None,
    n_permutations: int = 9999,
    n_jobs: int | None = None,
    random_state: Seed = None,
) -> SplitComparison:
    """Fit one pool and each split, and test whether any split is real.

    The null hypothesis is that a diagnosis shifts the intercept and does nothing else. It is tested
    on participants fitted alone, against both shuffles and cohorts from the pooled model.

    Stacking weights only describe: in data with no split, some split often has the largest.

    Parameters
    ----------
    model : HierarchicalTrialModel
        It is cloned, and need not be fitted.
    trials : data frame
    y : array-like of shape (n_trials,), or a column's name
    splits : list of str, default=None
        By default the model's diagnoses and its `split_by`. For a column that is not a diagnosis, a
        plain shift counts as a split.
    n_permutations : int, default=9999
        Shuffles of the participants.
    n_jobs, random_state
        By default the model's.

    Returns
    -------
    SplitComparison

    Examples
    --------
    >>> from asdsubtype.datasets import make_transitive_inference
    >>> trials = make_transitive_inference(learning_gap=0.04, random_state=0)
    >>> model = HierarchicalTrialModel("t", diagnoses=["ASD", "CD"], random_state=0)
    >>> compare_splits(model, trials, "correct").split
    'ASD'
    """
    check_count("n_permutations", n_permutations, round(1 / ALPHA) - 1)
    default = [*as_list(model.diagnoses), *[model.split_by] * (model.split_by is not None)]
    names = [
        find_column(require_frame(trials), name)
        for name in as_list(default if splits is None else splits)
    ]
    if not names or POOLED in names:
        raise ValueError(f"Give the model diagnoses, or name splits=, with none called {POOLED!r}.")
    resampler = Resampler.from_random_state(
        model.random_state if random_state is None else random_state, n_jobs or model.n_jobs
    )
    settings = {"random_state": resampler.seed, "n_jobs": resampler.n_jobs}
    models = {
        name: clone(model).set_params(split_by=column, **settings).fit(trials, y)
        for name, column in ({POOLED: None} | dict(zip(names, names, strict=True))).items()
    }
    table = _described({name: fit.loo(trials, y) for name, fit in models.items()})
    strengths, pvalues = _tested(models, trials, y, resampler, n_permutations)
    table.insert(0, "strength", np.append(np.nan, strengths))
    table.insert(0, "pvalue", np.append(np.nan, pvalues))
    table["converged"] = [fit.converged_ for fit in models.values()]
    return SplitComparison(
        table.sort_values(["pvalue", "strength"], ascending=[True, False]).index[0]
        if pvalues.min() <= ALPHA
        else None,
        table,
        models,
    )


def _described(fits: dict[Any, pd.DataFrame]) -> pd.DataFrame:
    elpds, p_loos, shapes = np.array(list(fits.values())).T
    differences, root_n = elpds - elpds[:, :1], np.sqrt(len(elpds))
    columns = {
        "weight": stacking_weights(elpds),
        "elpd": elpds.sum(axis=0),
        "se": root_n * elpds.std(axis=0, ddof=1),
        "difference": differences.sum(axis=0),
        "difference_se": root_n * differences.std(axis=0, ddof=1),
        "p_loo": p_loos.sum(axis=0),
        "pareto_k": np.fmax.reduce(shapes),
        "n_unreliable": np.sum(shapes > RELIABLE_SHAPE, axis=0),
    }
    return pd.DataFrame(columns, pd.Index(list(fits), name="model"))


def _tested(
    models: dict[Any, HierarchicalTrialModel],
    data: Any,
    y: Any,
    resampler: Resampler,
    n_permutations: int,
) -> Any:
    pooled, *split = models.values()
    layout, trials = pooled._read(data, y)
    estimates, people = np.hstack(pooled._alone), pooled.participants_
    rows = ~np.isnan(estimates[:, 0])
    if rows.sum() < MIN_TESTED:
        raise ValueError(
            f"Only {rows.sum()} participants have the trials to estimate every term alone, and the "
            f"test needs {MIN_TESTED}. Use fewer terms, and only ones that vary within a "
            "participant."
        )
    if not rows.all():
        warn(
            f"The test leaves out {listing(people.index[~rows].tolist())}, whose own trials do not "
            "determine every term."
        )
    test = SplitTest.of(
        rows,
        trials.diagnoses,
        [pd.factorize(fit.participants_["pool"])[0] for fit in split],
        [name not in pooled.diagnoses_ for name in list(models)[1:]],
    )
    strangers = replace(layout, participants=layout.participants[:0])
    forecast = Forecast.of(
        data, strangers, pooled.posterior_, MAX_DRAWS, resampler.rng("strangers")
    )
    return test.run(estimates, trials, forecast, resampler, n_permutations)
