"""The table of validity indices. Each row also makes the index a plain function."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from inspect import Parameter, Signature
from typing import Any, Literal

import numpy as np

from asdsubtype._core import (
    Floats,
    Ints,
    Resampler,
    Seed,
    as_list,
    check_aligned,
    check_choice,
    check_scores,
    encode_labels,
    listing,
)
from asdsubtype.cluster import as_clusterer
from asdsubtype.metrics.validity import (
    _distance_indices as distance,
    _rules as rules,
    _scatter_indices as scatter,
)
from asdsubtype.metrics.validity._index import UNDEFINED, Formula, Rule, ValidityIndex
from asdsubtype.metrics.validity._nbclust import as_in_nbclust
from asdsubtype.metrics.validity._stack import References, Stack

Variant = Literal["corrected", "nbclust"]
VALIDITY_INDICES: dict[str, ValidityIndex] = {}
GAP_REFERENCES = 100

_DOCSTRING = """{summary}

    NbClust calls it "{name}". {rule}

    Parameters
    ----------
    X : array-like or data frame of shape (n_samples, n_features)
        Scores, used as they are: distances are Euclidean. Constant columns are ignored.
    labels : array-like of shape (n_samples,)
        Labels of any type. -1 is a cluster like any other.
    {extras}variant : {{"corrected", "nbclust"}}, default="corrected"
        The published definition, or what NbClust computes.

    Returns
    -------
    float

    Examples
    --------
    >>> from asdsubtype import cluster, datasets, metrics
    >>> X, _ = datasets.make_subtypes(random_state=0)
    >>> by_k = cluster.partitions(X)
    >>> value = metrics.{function}(X, by_k[3]{neighbours})
    """
_EXTRAS = {
    "coarser": "array-like of shape (n_samples,)\n        The partition with one cluster fewer.",
    "finer": "array-like of shape (n_samples,)\n        The partition with one cluster more.",
    "finest": "array-like of shape (n_samples,), default=`labels`\n        The finest compared.",
    "clusterer": 'str or estimator, default="ward"\n        What made `labels`.',
    "random_state": "int, Generator, RandomState or None, default=None\n        Fixes the result.",
}
_DEFAULTS = {"finest": None, "clusterer": "ward", "random_state": None, "variant": "corrected"}


def register_index(
    name: str, function: Callable[[Floats, Ints], float], *, best: Literal["max", "min"]
) -> None:
    """Add an index to the table, so that :class:`~asdsubtype.ValidityIndexVote` gives it a vote.

    Parameters
    ----------
    name : str
        Its column in `scores_`. Registering a name again replaces it, and
        ``del VALIDITY_INDICES[name]`` removes it.
    function : callable
        Takes an array of scores and one of integer labels, and gives a number. If it raises, the
        index abstains with that message.
    best : {"max", "min"}
        Whether higher or lower is better.

    Examples
    --------
    >>> register_index("Smallest", lambda X, labels: np.bincount(labels).min(), best="max")
    >>> list(VALIDITY_INDICES)[-2:]
    ['SDbw', 'Smallest']
    >>> del VALIDITY_INDICES["Smallest"]
    """
    check_choice("best", best, ["max", "min"])
    if not callable(function):
        raise TypeError(f"function must take scores and labels; got {function!r}.")
    if name in NBCLUST_INDICES:
        raise ValueError(f"{name!r} is a built-in index. Choose another name.")
    rule = rules.highest if best == "max" else rules.lowest
    VALIDITY_INDICES[name] = ValidityIndex(partial(_one_by_one, function), rule)


def choose_indices(names: Iterable[str] | None, variant: Variant) -> dict[str, ValidityIndex]:
    """Look up the named indices, or all."""
    check_choice("variant", variant, ["corrected", "nbclust"])
    names = list(VALIDITY_INDICES) if names is None else as_list(names)
    if not names or set(names) - set(VALIDITY_INDICES):
        raise ValueError(f"indices must be some of {listing(VALIDITY_INDICES, 99)}; got {names}.")
    chosen = {name: VALIDITY_INDICES[name] for name in names}
    return chosen if variant == "corrected" else {n: as_in_nbclust(n, chosen[n]) for n in chosen}


def _one_by_one(function: Callable[[Floats, Ints], float], s: Stack) -> Floats:
    values = np.full(s.k.shape, np.nan)
    for X, partitions, row in zip(s.X, s.labels, values, strict=True):
        row[s.window] = [function(X.copy(), labels.copy()) for labels in partitions[s.window]]
    return values


def _evaluate(
    name: str,
    X: Any,
    labels: Any,
    variant: Variant = "corrected",
    coarser: Any = None,
    finer: Any = None,
    finest: Any = None,
    clusterer: Any = "ward",
    random_state: Seed = None,
) -> float:
    scores = check_scores(X, min_rows=3)
    varies = np.ptp(scores.values, axis=0) > 0
    if varies.any() and isinstance(clusterer, str):  # a constant column would count in p
        scores = replace(scores, values=scores.values[:, varies], columns=scores.columns[varies])
    given = {"coarser": coarser, "labels": labels, "finer": finer, "finest": finest}
    codes = {}
    for role, partition in given.items():
        if partition is not None:
            check_aligned(X, partition, role)
            codes[role] = encode_labels(partition, role)[0]
    k, position = codes["labels"].max() + 1, list(codes).index("labels")
    if k == 1 and not ("finer" in codes or name == "Gap"):
        raise ValueError(f"{name} needs at least two clusters, and labels has one.")
    for role, count in (("coarser", k - 1), ("finer", k + 1)):
        if role in codes and codes[role].max() + 1 != count:
            raise ValueError(f"labels has {k} clusters, so {role} must have {count}.")
    references = References(
        as_clusterer(clusterer, len(scores.values), scores.columns.tolist()),
        GAP_REFERENCES,
        Resampler.from_random_state(random_state).rng("gap"),
    )
    window = slice(position, position + 1 + ("finest" in codes))
    stack = Stack(
        scores.values[None], np.array([[*codes.values()]]), scores.names, window, references
    )
    try:
        with np.errstate(all="ignore"):
            value = choose_indices([name], variant)[name].formula(stack)[0, position]
        if np.isnan(value):
            raise ValueError(UNDEFINED)
    except ValueError as error:
        raise ValueError(f"{name} cannot be computed: {error}.") from None
    return float(value)


def _declare(name: str, formula: Formula, rule: Rule | None, *extras: str) -> Callable[..., float]:
    """Enter an index in the table, and make its function. `extras` are its further arguments."""
    VALIDITY_INDICES[name] = ValidityIndex(formula, rule)
    parameters = [Parameter(n, Parameter.POSITIONAL_OR_KEYWORD) for n in ("X", "labels")] + [
        Parameter(n, Parameter.KEYWORD_ONLY, default=_DEFAULTS.get(n, Parameter.empty))
        for n in (*extras, "variant")
    ]
    signature = Signature(parameters)

    def function(*arguments: Any, **options: Any) -> float:
        return _evaluate(name, **signature.bind(*arguments, **options).arguments)

    function.__name__ = function.__qualname__ = formula.__name__
    function.__signature__ = signature  # type: ignore[attr-defined]
    function.__doc__ = _DOCSTRING.format(
        summary=formula.__doc__,
        name=name,
        function=formula.__name__,
        neighbours=", coarser=by_k[2]" * ("coarser" in extras)
        + ", finer=by_k[4]" * ("finer" in extras),
        rule="It is read by eye, for a bend." if rule is None else rule.__doc__,
        extras="".join(f"{extra} : {_EXTRAS[extra]}\n    " for extra in extras),
    )
    return function


krzanowski_lai = _declare("KL", scatter.krzanowski_lai, rules.highest, "coarser", "finer")
calinski_harabasz = _declare("CH", scatter.calinski_harabasz, rules.highest)
hartigan = _declare("Hartigan", scatter.hartigan, rules.hartigan_stops, "finer")
cubic_clustering_criterion = _declare("CCC", scatter.cubic_clustering_criterion, rules.highest)
scott = _declare("Scott", scatter.scott, rules.largest_jump)
marriot = _declare("Marriot", scatter.marriot, rules.lowest_marriot)
trace_cov_w = _declare("TrCovW", scatter.trace_cov_w, rules.largest_jump)
trace_w = _declare("TraceW", scatter.trace_w, rules.elbow)
friedman = _declare("Friedman", scatter.friedman, rules.largest_jump)
rubin = _declare("Rubin", scatter.rubin, rules.knee)
c_index = _declare("Cindex", distance.c_index, rules.lowest)
davies_bouldin = _declare("DB", scatter.davies_bouldin, rules.lowest)
silhouette = _declare("Silhouette", distance.silhouette, rules.highest)
duda = _declare("Duda", scatter.duda, rules.duda_stops, "finer")
pseudo_t2 = _declare("Pseudot2", scatter.pseudo_t2, rules.pseudo_t2_stops, "finer")
beale = _declare("Beale", scatter.beale, rules.beale_stops, "finer")
ratkowsky = _declare("Ratkowsky", scatter.ratkowsky, rules.highest)
ball = _declare("Ball", scatter.ball, rules.largest_jump)
point_biserial = _declare("Ptbiserial", distance.point_biserial, rules.highest)
gap = _declare("Gap", scatter.gap, rules.gap_stops, "clusterer", "random_state")
frey = _declare("Frey", distance.frey, rules.frey_stops, "finer")
mcclain = _declare("McClain", distance.mcclain, rules.lowest)
gamma = _declare("Gamma", distance.gamma, rules.highest)
g_plus = _declare("Gplus", distance.g_plus, rules.lowest)
tau = _declare("Tau", distance.tau, rules.highest)
dunn = _declare("Dunn", distance.dunn, rules.highest)
hubert = _declare("Hubert", distance.hubert, None)
sd_index = _declare("SDindex", scatter.sd_index, rules.lowest, "finest")
d_index = _declare("Dindex", scatter.d_index, None)
s_dbw = _declare("SDbw", scatter.s_dbw, rules.lowest)

NBCLUST_INDICES = tuple(VALIDITY_INDICES)
