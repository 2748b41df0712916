"""Choose controls who resemble the cases as a group."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from asdsubtype._core import (
    Bools,
    Columns,
    Floats,
    Variables,
    canonical_order,
    check_count,
    column_scales,
    counted,
    listing,
    model_terms,
    warn,
)

# The customary limits of balance: the standardised difference of means, and the variance ratio.
MAX_DIFFERENCE, MAX_VARIANCE_RATIO = 0.1, 1.25
MIN_CONTROLS = 5
# A large pool loses this share of its members at each step, rather than one.
SHARE_PER_STEP = 0.005
# Swaps are sought among this many of the worst who are in, and of the best who are out.
SHORTLIST = 300


@dataclass(frozen=True, eq=False, repr=False)
class MatchedControls:
    """The result of :func:`match_controls`.

    Attributes
    ----------
    controls : DataFrame
        The chosen rows of the pool.
    balance : DataFrame
        By variable or category: the number, mean and SD of cases and of chosen controls; the
        `difference` of means in the cases' SDs and the `variance_ratio` of controls to cases,
        each also for the whole pool (`..._before`); and whether the two are now `balanced`.
    incomplete : pandas.Index
        The cases and controls who lack a variable, and so played no part.

    Examples
    --------
    >>> from asdsubtype.datasets import make_achievement_cohort
    >>> data = make_achievement_cohort(n_controls=300, random_state=0)
    >>> len(match_controls(data[:114], data[114:], ["age"], n_controls=50).controls)
    50
    """

    controls: pd.DataFrame
    balance: pd.DataFrame
    incomplete: pd.Index

    def __repr__(self) -> str:
        shown = self.balance[["mean_cases", "mean_controls", "difference", "balanced"]]
        return f"{counted(len(self.controls), 'matched control')}.\n{shown.round(2)}"


def match_controls(
    cases: Any,
    pool: Any,
    variables: Columns,
    *,
    n_controls: int | None = None,
    check_codes: bool = True,
) -> MatchedControls:
    """Choose from a pool the controls whose means and variances best match the cases'.

    The groups are matched as wholes, not in pairs. They count as balanced when every mean is
    within 0.1 of the cases' SD, and every variance within a factor of 1.25. The search is greedy,
    and not random.

    Parameters
    ----------
    cases, pool : data frame
        One row per participant.
    variables : list of str
        Numbers or categories to match on, such as age, IQ and sex.
    n_controls : int, default=None
        How many to choose. By default, as many as can be kept in balance.
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.

    Returns
    -------
    MatchedControls

    Examples
    --------
    >>> from asdsubtype.datasets import make_achievement_cohort
    >>> data = make_achievement_cohort(n_controls=218, random_state=0)
    >>> cases, pool = data.query("group == 'autism'"), data.query("group == 'control'")
    >>> match = match_controls(cases, pool, ["age", "iq"], n_controls=96)
    >>> len(match.controls), match.balance["balanced"].tolist()
    (96, [True, True])
    """
    sides = [Variables.of(side, check_codes) for side in (cases, pool)]
    named = [side.names(variables)[0] for side in sides]
    if not named[0]:
        raise ValueError("variables is empty. Name the columns to match on.")
    shared = sides[0].data.index.intersection(sides[1].data.index)
    twins = [
        s.data.loc[shared, n].astype(str).to_numpy() for s, n in zip(sides, named, strict=True)
    ]
    if len(shared) and (twins[0] == twins[1]).all():
        raise ValueError(
            f"The pool holds {len(shared)} of the cases, such as {listing(shared.tolist(), 3)}. "
            "Give only controls."
        )
    both = pd.concat(
        [
            side.data[names].set_axis(named[0], axis=1)
            for side, names in zip(sides, named, strict=True)
        ],
        ignore_index=True,
    )
    complete = Variables(both, check_codes).mixed(named[0], both.index).dropna()
    terms, n_cases = model_terms(complete, drop_first=False), len(sides[0].data)
    targets, candidates = terms[terms.index < n_cases], terms[terms.index >= n_cases]
    if min(len(targets), len(candidates)) < MIN_CONTROLS:
        raise ValueError(
            f"Too few rows: {len(targets)} cases and {len(candidates)} controls have every "
            f"variable, and at least {MIN_CONTROLS} of each are needed."
        )
    if n_controls is not None:
        check_count("n_controls", n_controls, MIN_CONTROLS, len(candidates))

    problem = _Problem.of(targets.to_numpy(), candidates.to_numpy())
    chosen = candidates[problem.choose(n_controls)]
    balance = _balance(problem, targets, chosen, candidates)
    if not balance["balanced"].all():
        complaint = f"The controls still differ on {listing(balance.index[~balance['balanced']])}."
        if n_controls is None:
            raise ValueError(f"{complaint} Set n_controls to get the nearest match, or drop it.")
        warn(f"{complaint} Choose fewer, or use it as a covariate.")
    everyone = sides[0].data.index.append(sides[1].data.index)
    incomplete = everyone[~both.index.isin(complete.index)]
    return MatchedControls(sides[1].data.iloc[chosen.index - n_cases], balance, incomplete)


@dataclass(frozen=True)
class _Problem:
    """The pool in the cases' z-scores, and each member's pull on the means and variances."""

    z: Floats
    has_variance: Bools  # two values fix the variance through the mean
    pulls: Floats

    @classmethod
    def of(cls, cases: Floats, pool: Floats) -> "_Problem":
        everyone = np.vstack([cases, pool])
        varies = np.ptp(cases, axis=0) > 0
        scales = np.where(varies, cases.std(axis=0, ddof=1), column_scales(everyone))
        has_variance = varies & (pd.DataFrame(everyone).nunique().to_numpy() > 2)
        z = (pool - cases.mean(axis=0)) / scales
        squares = (z[:, has_variance] ** 2 - 1) / np.log(MAX_VARIANCE_RATIO)
        return cls(z, has_variance, np.column_stack([z / MAX_DIFFERENCE, squares]))

    def measure(self, z: Floats) -> tuple[Floats, Floats, Bools]:
        """Give the differences of means, the variance ratios, and which are within limits."""
        differences = z.mean(axis=0)
        ratios = np.where(self.has_variance, z.var(axis=0, ddof=1), np.nan)
        uneven = (ratios > MAX_VARIANCE_RATIO) | (ratios < 1 / MAX_VARIANCE_RATIO)
        return differences, ratios, (np.abs(differences) <= MAX_DIFFERENCE) & ~uneven

    def choose(self, n_controls: int | None) -> Bools:
        """Drop those who pull furthest the wrong way, and swap whenever that helps."""
        order = canonical_order(self.z)
        pulls, z, chosen = self.pulls[order], self.z[order], np.ones(len(order), bool)
        while (spare := chosen.sum() - (n_controls or MIN_CONTROLS)) > 0:
            if n_controls is None and self.measure(z[chosen])[2].all():
                break
            members = np.flatnonzero(chosen)
            left = np.sum((pulls[members].sum(axis=0) - pulls[members]) ** 2, axis=1)
            step = min(spare, max(1, int(SHARE_PER_STEP * members.size)))
            chosen[members[np.argsort(left, kind="stable")[:step]]] = False
            _swap(pulls, chosen)
        while n_controls is not None and _swap(pulls, chosen):
            pass
        return chosen[np.argsort(order)]


def _swap(pulls: Floats, chosen: Bools) -> bool:
    """Make the exchange that most shortens the total pull, if any does."""
    total = pulls[chosen].sum(axis=0)
    ranked = np.argsort(pulls @ total, kind="stable")
    inside, outside = ranked[chosen[ranked]][-SHORTLIST:], ranked[~chosen[ranked]][:SHORTLIST]
    lengths = cdist(pulls[inside] - total, pulls[outside], "sqeuclidean")
    if lengths.size == 0 or lengths.min() >= total @ total - 1e-9:
        return False
    leaves, joins = np.unravel_index(lengths.argmin(), lengths.shape)
    chosen[inside[leaves]], chosen[outside[joins]] = False, True
    return True


def _balance(
    problem: _Problem, cases: pd.DataFrame, chosen: pd.DataFrame, pool: pd.DataFrame
) -> pd.DataFrame:
    differences, ratios, balanced = problem.measure(problem.z[pool.index.isin(chosen.index)])
    differences_before, ratios_before, _ = problem.measure(problem.z)
    return pd.DataFrame(
        {
            "n_cases": len(cases),
            "mean_cases": cases.mean(),
            "sd_cases": cases.std(),
            "n_controls": len(chosen),
            "mean_controls": chosen.mean(),
            "sd_controls": chosen.std(),
            "difference_before": differences_before,
            "difference": differences,
            "variance_ratio_before": ratios_before,
            "variance_ratio": ratios,
            "balanced": balanced,
        }
    ).rename_axis("variable")
