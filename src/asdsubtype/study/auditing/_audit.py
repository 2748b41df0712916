"""Look for what makes false subtypes, before anything is fitted."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from asdsubtype._core import Columns, as_list, find_column, refuse_repeated_columns, require_frame
from asdsubtype.study.auditing import _cell_checks, _design_checks
from asdsubtype.study.auditing._cohort import SEVERITIES, Cohort

CHECKS = (
    _cell_checks.repeated_ids,
    _cell_checks.damaged_layout,
    _cell_checks.text_in_numbers,
    _cell_checks.missing_codes,
    _cell_checks.identifiers,
    _cell_checks.constant_columns,
    _cell_checks.impossible_values,
    _cell_checks.repeated_rows,
    _design_checks.derived_scores,
    _design_checks.missing_by_site,
    _design_checks.missingness_leak,
    _design_checks.label_leak,
    _design_checks.one_sided_sites,
    _design_checks.site_effects,
    _design_checks.failed_scans,
    _design_checks.few_participants,
)


def audit(
    data: Any,
    features: Columns | None = None,
    group: Hashable | None = None,
    site: Hashable | None = None,
    *,
    check_codes: bool = True,
) -> pd.DataFrame:
    """List the faults in a table that would distort a search for subtypes. Nothing is changed.

    Parameters
    ----------
    data : data frame
        One row per participant, indexed by ID.
    features : list of str, default=None
        The scores to be analysed. By default every other column that is, or nearly is, numeric.
    group : str, default=None
        The column that tells cases from controls.
    site : str, default=None
        The column of sites or scanners.
    check_codes : bool, default=True
        Look for missing-value codes, such as -9999.

    Returns
    -------
    DataFrame
        One row per finding, worst first, and none for a clean table: its `severity`, the `column`,
        a `message` with the remedy, and the `check`. An "error" would make the result wrong, a
        "warning" may mislead, and a "note" limits what can be learnt.

    Examples
    --------
    >>> from asdsubtype.datasets import make_achievement_cohort
    >>> data = make_achievement_cohort(random_state=0)
    >>> data.loc["P0001", "iq"] = -9999
    >>> audit(data).loc[0, ["severity", "column", "check"]].tolist()
    ['error', 'iq', 'missing codes']
    """
    table = require_frame(data)
    refuse_repeated_columns(table.columns)
    names = None if features is None else [find_column(table, name) for name in as_list(features)]
    groups, sites = (
        None if name is None else table[find_column(table, name)] for name in (group, site)
    )
    return findings(Cohort.of(table, names, groups, sites, check_codes))


def findings(cohort: Cohort) -> pd.DataFrame:
    """Run every check."""
    rows = [
        (*found, check.__name__.replace("_", " ")) for check in CHECKS for found in check(cohort)
    ]
    rows.sort(key=lambda row: SEVERITIES.index(row[0]))
    return pd.DataFrame(rows, columns=["severity", "column", "message", "check"], dtype=object)
