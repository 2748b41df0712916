"""The audit's checks of how scores relate to each other, to the groups and to the sites."""

import re
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from asdsubtype._core import as_category, basis, counted, listing, plain
from asdsubtype.study.auditing._cohort import MIN_ROWS, NOTE, WARNING, Cohort, Findings

# A finding must be large enough to matter, and this unlikely by chance over all that is tried.
LEVEL = 0.001
DERIVED_R2, SAME_COLUMN, MAX_COLUMNS_TO_COMPARE = 0.95, 0.999, 2000
LEAKING_GAP, SITE_SHARE, LOST_SHARE = 0.25, 0.15, 0.2
MAX_PATTERNS_TO_TRY = 20
FAILED = ("fail", "failed", "reject")
QUALITY_NAMES = re.compile(r"(?<![a-z])(qc|quality)(?![a-z])")


def derived_scores(cohort: Cohort) -> Findings:
    """Find copies and totals of other columns."""
    numbers = cohort.numbers.loc[:, cohort.numbers.count() >= MIN_ROWS]
    complete = numbers.dropna()
    if len(complete) < MIN_ROWS or complete.shape[1] > MAX_COLUMNS_TO_COMPARE:
        return
    complete = complete.loc[:, complete.min() < complete.max()]
    names, (n, p) = complete.columns, complete.shape
    if p < 2:
        return
    correlations = np.corrcoef(complete.to_numpy(), rowvar=False)
    copies = np.triu(np.abs(correlations) > SAME_COLUMN, 1)
    for j in np.flatnonzero(copies.any(axis=0)).tolist():
        message = (
            f"Column {names[j]!r} repeats {names[int(copies[:, j].argmax())]!r}. Leave it out."
        )
        yield WARNING, names[j], message
    kept = np.flatnonzero(~copies.any(axis=0))
    # Of a total and its parts each is explained by the rest, so name one and look again without it.
    while 1 < kept.size < n / 2:
        precision = np.linalg.inv(correlations[np.ix_(kept, kept)] + 1e-9 * np.eye(kept.size))
        unexplained = 1 / np.diag(precision) * (n - 1) / (n - kept.size)
        if unexplained[worst := unexplained.argmin()] > 1 - DERIVED_R2:
            return
        weights = np.abs(precision[worst]) / precision[worst, worst]
        parts = [
            names[kept[j]] for j in np.argsort(-weights)[:5] if j != worst and weights[j] > 0.1
        ]
        message = (
            f"Column {names[kept[worst]]!r} is {1 - unexplained[worst]:.0%} explained by "
            f"{listing(parts) or 'the others'}. What is left of a total is often the test's "
            "version, or rounding. Leave it out."
        )
        yield WARNING, names[kept[worst]], message
        kept = np.delete(kept, worst)


def missing_by_site(cohort: Cohort) -> Findings:
    """Find sites, or many rows, that keeping only complete rows would lose."""
    missing = cohort.numbers.isna()
    if (is_complete := ~missing.any(axis=1)).all():
        return
    kept = f"Only {is_complete.sum()} of {len(is_complete)} rows have every score"
    column, remedy = _costliest_columns(missing)
    if cohort.sites is not None:
        by_site = is_complete.groupby(_merged(cohort.sites))
        counts, chance = by_site.sum(), (1 - is_complete.mean()) ** by_site.size()
        if lost := counts.index[(counts == 0) & (chance < LEVEL / len(counts))].tolist():
            sites = f"{np.sum(counts > 0)} of {len(counts)} sites: none from {listing(lost)}"
            yield WARNING, column, f"{kept}, and they come from {sites}. {remedy}"
            return
    if 1 - is_complete.mean() > LOST_SHARE:
        yield NOTE, column, f"{kept}. {remedy}"


def _costliest_columns(missing: pd.DataFrame) -> tuple[Any, str]:
    """Find the scores that cost the most rows each. Those of one test go missing together."""
    gaps = missing.to_numpy()[missing.any(axis=1) & ~missing.all(axis=1)]
    if not gaps.size:
        return missing.columns[0], "The others have none."
    distinct, counts = np.unique(np.packbits(gaps, axis=1), axis=0, return_counts=True)
    patterns = distinct[np.argsort(-counts, kind="stable")[:MAX_PATTERNS_TO_TRY]]
    regained = np.array([counts @ ~(distinct & ~pattern).any(axis=1) for pattern in patterns])
    best = np.argmax(regained / np.bitwise_count(patterns).sum(axis=1))
    names = missing.columns[np.flatnonzero(np.unpackbits(patterns[best]))].tolist()
    return names[0], f"Leaving out {listing(names)} would bring back {regained[best]}."


def missingness_leak(cohort: Cohort) -> Findings:
    """Find scores whose mere absence tells the group."""
    if cohort.groups is None:
        return
    missing, groups = cohort.numbers.isna(), _merged(cohort.groups)
    shares = missing.groupby(groups).mean().loc[groups.value_counts() >= MIN_ROWS / 2]
    for name in shares.columns[shares.max() - shares.min() > LEAKING_GAP]:
        table = pd.crosstab(groups, missing[name])
        if stats.chi2_contingency(table).pvalue < LEVEL / missing.shape[1]:
            most, least = shares[name].idxmax(), shares[name].idxmin()
            message = (
                f"Column {name!r} is missing for {shares[name].max():.0%} of group {most} and "
                f"{shares[name].min():.0%} of group {least}. A model of the groups can learn them "
                "from the gaps alone: leave it out of one."
            )
            yield WARNING, name, message


def label_leak(cohort: Cohort) -> Findings:
    """Find a score from which the groups were computed."""
    if cohort.groups is None:
        return
    grouped = cohort.numbers.groupby(_merged(cohort.groups))
    is_ample = grouped.count() >= MIN_ROWS / 2
    lows, highs = (np.sort(ends.where(is_ample), axis=0) for ends in (grouped.min(), grouped.max()))
    is_cut = (is_ample.sum().to_numpy() > 1) & ~(highs[:-1] >= lows[1:]).any(axis=0)
    for name in cohort.numbers.columns[is_cut]:
        message = (
            f"A cut-off on {name!r} gives {cohort.groups.name!r} exactly, so the groups seem to be "
            "computed from it. Leave it out of any model of them."
        )
        yield WARNING, name, message


def one_sided_sites(cohort: Cohort) -> Findings:
    """Find sites that lack a whole group, where site and diagnosis cannot be told apart."""
    if cohort.groups is None or cohort.sites is None:
        return
    counts = pd.crosstab(_merged(cohort.sites), _merged(cohort.groups))
    for group in counts.columns[counts.sum() >= LOST_SHARE * counts.to_numpy().sum()].tolist():
        chance = (1 - counts[group].sum() / counts.to_numpy().sum()) ** counts.sum(axis=1)
        if sites := counts.index[(counts[group] == 0) & (chance < 10 * LEVEL)].tolist():
            message = (
                f"No one at {cohort.sites.name} {listing(sites)} has {cohort.groups.name} = "
                f"{group!r}, so there a site's effect cannot be told from the group's. Leave those "
                "sites out of comparisons and norms."
            )
            yield WARNING, cohort.sites.name, message


def site_effects(cohort: Cohort) -> Findings:
    """Find scores that differ by site, beyond the sites' mix of groups."""
    if cohort.sites is None or not cohort.numbers.size:
        return
    numbers, rows = cohort.numbers, cohort.sites.notna()
    groups = np.zeros(len(rows), np.intp)
    if cohort.groups is not None:
        groups = pd.factorize(_merged(cohort.groups))[0]
    within = (numbers - numbers.groupby(groups).transform("mean"))[rows]
    span, n = basis(pd.get_dummies(_merged(cohort.sites)[rows]).to_numpy(float)), within.count()
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = np.sum((span.T @ within.fillna(0).to_numpy()) ** 2, axis=0) / (within**2).sum()
        pvalues = stats.beta.sf(shares, span.shape[1] / 2, (n - 1 - span.shape[1]) / 2)
    shares = shares[(shares - span.shape[1] / n > SITE_SHARE) & (pvalues < LEVEL / len(shares))]
    if len(shares):
        message = (
            f"{cohort.sites.name!r} explains {shares.max():.0%} of the variance of "
            f"{shares.idxmax()!r}, and over {SITE_SHARE:.0%} of {counted(len(shares), 'score')} in "
            "all. Groups may be sites: check them against it as a nuisance variable, or regress it "
            "out."
        )
        yield WARNING, cohort.sites.name, message


def failed_scans(cohort: Cohort) -> Findings:
    """Find rows that a column of quality control has failed."""
    for name in cohort.table:
        is_rating = QUALITY_NAMES.search(plain(name)) and "note" not in plain(name)
        if is_rating and (n_failed := cohort.table[name].map(plain).isin(FAILED).sum()):
            message = (
                f"{n_failed} rows fail in {name!r}. If the scores come from those scans, they can "
                "form a subtype: name it as a nuisance variable, and run again without them."
            )
            yield NOTE, name, message


def few_participants(cohort: Cohort) -> Findings:
    """Note a table in which selecting features would find a perfect model in noise."""
    n, p = cohort.numbers.shape
    if cohort.groups is not None and p > n:
        message = (
            f"There are {p} features for {n} participants, so some will match the groups by "
            "chance. Select features only inside the folds of a cross-validation."
        )
        yield NOTE, None, message


def _merged(column: pd.Series) -> pd.Series:
    """Give one spelling to each value."""
    return as_category(column).astype(object)
