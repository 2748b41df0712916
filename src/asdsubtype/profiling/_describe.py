"""Descriptions of groups, with no p-values."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from asdsubtype._core import Columns, Variables, as_list


def composite_scores(
    data: Any, composites: Mapping[Hashable, Columns], *, check_codes: bool = True
) -> pd.DataFrame:
    """Average scores that are on one scale.

    Parameters
    ----------
    data : data frame
        One row per participant.
    composites : dict of {name: list of columns}
        The scores in each composite.
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.

    Returns
    -------
    DataFrame
        One column per composite, missing for a participant who lacks any of its scores.

    Examples
    --------
    >>> data = pd.DataFrame({"sums": [90, 110], "problems": [100, None]})
    >>> composite_scores(data, {"math": ["sums", "problems"]})["math"].tolist()
    [95.0, nan]
    """
    table = Variables.of(data, check_codes)
    for name in (name for name, parts in composites.items() if not as_list(parts)):
        raise ValueError(f"The composite {name!r} has no scores. List its columns.")
    return pd.DataFrame(
        {
            name: table.numbers(table.names(parts)[0], table.data.index).mean(axis=1, skipna=False)
            for name, parts in composites.items()
        }
    )


def describe_groups(
    groups: Mapping[Hashable, tuple[pd.DataFrame, pd.DataFrame]], confidence: float
) -> pd.DataFrame:
    """Describe each group's scores, and their distance from those it is to be compared with."""
    level, tables = (1 + confidence) / 2, {}
    for name, (own, other) in groups.items():
        n, m, mean, sd = own.count(), other.count(), own.mean(), own.std()
        margin = stdtrit(n - 1, level) * sd / np.sqrt(n)
        squares = ((own - mean) ** 2).sum() + ((other - other.mean()) ** 2).sum()
        pooled = np.sqrt(squares / (n + m - 2)).where(squares > 0)
        effect = (mean - other.mean()) / pooled * (1 - 3 / (4 * (n + m) - 9))
        spread = ndtri(level) * np.sqrt(1 / n + 1 / m + effect**2 / (2 * (n + m)))
        tables[name] = pd.DataFrame(
            {
                "n": n,
                "mean": mean,
                "sd": sd,
                "low": mean - margin,
                "high": mean + margin,
                "effect_size": effect,
                "effect_low": effect - spread,
                "effect_high": effect + spread,
            }
        )
    return pd.concat(tables, names=["group", "score"])
