"""The audit's checks of what the cells hold. Each yields (severity, column, message)."""

import re

import numpy as np

from asdsubtype._core import CATEGORY_NAMES, as_category, listing, plain, refuse_repeated_ids
from asdsubtype.study.auditing._cohort import ERROR, MIN_ROWS, NOTE, WARNING, Cohort, Findings

ID_NAMES = re.compile(
    r"(?<![a-z])(id|subject|subjectkey|participant|unnamed|index|case no)(?![a-z])"
)
UNNAMED = re.compile(r"unnamed(:| column) \d+")
MAX_EXACT = 2.0**53
# A value is out of all proportion this many of the others' ranges beyond them.
RANGES_FOR_OUTLIER = 3
# So many continuous scores are never all equal in two people.
COLUMNS_FOR_COPY, MAX_REPEATS = 8, 0.25


def repeated_ids(cohort: Cohort) -> Findings:
    """Find IDs that occur twice, or that were rounded."""
    index = cohort.table.index
    try:
        refuse_repeated_ids(index)
    except ValueError as error:
        yield ERROR, index.name, str(error)
    floats = cohort.table.select_dtypes(float).filter(regex=r"(?i)id|subject")
    for name, ids in [(index.name, index)] * (index.dtype.kind == "f") + list(floats.items()):
        if np.any(np.abs(ids) >= MAX_EXACT):
            message = (
                f"The IDs in {name or 'the index'!r} are too long for a float, and have been "
                "rounded. Read the file again with read_cohort(..., id=), which keeps them as text."
            )
            yield ERROR, name, message


def damaged_layout(cohort: Cohort) -> Findings:
    """Find cells that slipped beyond the named columns, and names with stray spaces."""
    table, last = cohort.table, cohort.table.shape[1]
    while last and UNNAMED.fullmatch(plain(table.columns[last - 1])):
        last -= 1
    if last and (n_rows := table.iloc[:, last:].notna().any(axis=1).sum()):
        message = (
            f"{n_rows} rows have values beyond the last named column, in {table.columns[last]!r}. "
            "A separator inside unquoted text has shifted their cells. Export the file again."
        )
        yield ERROR, table.columns[last], message
    for name in table:
        if isinstance(name, str) and name != name.strip():
            yield NOTE, name, f"The name {name!r} has stray spaces. read_cohort removes them."


def text_in_numbers(cohort: Cohort) -> Findings:
    """Find scores that are not numbers, and categories that are spelt in several ways."""
    for name, message in cohort.refusals["text"].items():
        yield ERROR, name, message
    for column in (c for c in (cohort.groups, cohort.sites) if c is not None):
        values = column.dropna().drop_duplicates()
        if repeated := values[as_category(values).duplicated(keep=False)].tolist():
            yield NOTE, column.name, f"In {column.name!r}, {listing(repeated)} count as one value."


def missing_codes(cohort: Cohort) -> Findings:
    """Find values such as -9999."""
    for name, message in cohort.refusals["codes"].items():
        yield ERROR, name, message


def identifiers(cohort: Cohort) -> Findings:
    """Find IDs and site codes among the features."""
    whole = cohort.numbers.loc[:, (cohort.numbers.fillna(0) % 1 == 0).all()]
    for name, column in whole.items():
        values, words = column.dropna(), plain(name)
        if len(values) >= MIN_ROWS and values.is_unique:
            in_order = values.is_monotonic_increasing and values.diff().median() == 1
            if ID_NAMES.search(words) or in_order or np.ptp(values) + 1 == len(values):
                message = (
                    f"Column {name!r} numbers the participants, and IDs often follow site or "
                    "diagnosis. Make it the index, or leave it out of the features."
                )
                yield ERROR, name, message
        elif CATEGORY_NAMES.search(words) and 1 < values.nunique() <= len(values) / 4:
            is_sure = CATEGORY_NAMES.sub("", words).strip() in ("", "id", "code", "no", "number")
            message = f"Column {name!r} seems to hold site codes. Give it as site=, or rename it."
            yield ERROR if is_sure else WARNING, name, message


def constant_columns(cohort: Cohort) -> Findings:
    """Find features that are empty, or the same for everyone."""
    numbers = cohort.numbers
    for name in numbers.columns[~(numbers.min() < numbers.max())]:
        state = "constant" if numbers[name].notna().any() else "empty"
        yield WARNING, name, f"Column {name!r} is {state}, so it tells nothing. Leave it out."


def impossible_values(cohort: Cohort) -> Findings:
    """Find failed regions, and single values that are out of all proportion."""
    numbers, ids = cohort.numbers, cohort.table.index
    ascending, counts = np.sort(numbers.to_numpy(), axis=0), numbers.count().to_numpy()
    for j in np.flatnonzero(counts >= MIN_ROWS).tolist():
        name = numbers.columns[j]
        (least, low, high, most) = ascending[[0, 1, counts[j] - 2, counts[j] - 1], j]
        if least == 0 < ascending[counts[j] // 2, j] and "thickness" in plain(name):
            message = (
                f"Column {name!r} is 0 for participant "
                f"{listing(ids[numbers[name] == 0].tolist())}, which "
                "marks a failed region. Read it with missing_values=0."
            )
            yield WARNING, name, message
        elif high > low and max(most - high, low - least) > RANGES_FOR_OUTLIER * (high - low):
            value = most if most - high > low - least else least
            message = (
                f"Column {name!r} is {value:g} for participant "
                f"{listing(ids[numbers[name] == value].tolist())}, and from {low:g} to {high:g} "
                "for nearly all others. Check it against the source."
            )
            yield WARNING, name, message


def repeated_rows(cohort: Cohort) -> Findings:
    """Find participants who were entered twice, and scores with few distinct patterns."""
    complete = cohort.numbers.dropna()
    if (
        len(complete) < MIN_ROWS
        or not complete.size
        or not (repeats := complete.duplicated()).any()
    ):
        return
    if np.sum(complete.nunique() > MIN_ROWS) >= COLUMNS_FOR_COPY:
        who = listing(cohort.table.index[complete.index[repeats]].tolist())
        message = f"{who} have every score in common with another row. Remove any copies."
        yield WARNING, None, message
    elif repeats.mean() > MAX_REPEATS:
        message = (
            f"The {len(complete)} complete rows have only {np.sum(~repeats)} distinct patterns of "
            "scores. The test allows for such ties, but has less power. Other tools may split on "
            "them."
        )
        yield NOTE, None, message
