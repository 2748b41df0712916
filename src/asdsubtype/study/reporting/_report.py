"""A page of sections, each of words, tables and pictures, as one self-contained HTML file."""

import base64
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from importlib.metadata import version
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from sklearn import config_context

from asdsubtype.study._files import csv_text, write_text

PACKAGES = ("asdsubtype", "numpy", "scikit-learn", "numba")
MAX_ROWS_SHOWN, MAX_ROWS_EMBEDDED = 30, 20_000


@dataclass(frozen=True)
class Table:
    """A table, the name of its CSV file, and how to read it."""

    name: str
    frame: pd.DataFrame
    caption: str = ""

    @property
    def cells(self) -> pd.DataFrame:
        """The first rows, as text, with the index as the first columns."""
        shown = self.frame.head(MAX_ROWS_SHOWN)
        names = [name or "" for name in shown.index.names]
        return shown.astype(object).reset_index(names=names, allow_duplicates=True).map(_text)

    @property
    def download(self) -> str:
        """The table as CSV, in base 64, if it is not too long."""
        is_short = len(self.frame) <= MAX_ROWS_EMBEDDED
        return base64.b64encode(csv_text(self.frame).encode()).decode() if is_short else ""


@dataclass(frozen=True)
class Picture:
    """A PNG image in base 64, and its caption."""

    data: str
    caption: str

    @classmethod
    def of(
        cls, draw: Callable[..., Any], caption: str, *arguments: Any, **options: Any
    ) -> "Picture":
        """Draw with a Display's constructor."""
        from matplotlib.figure import Figure  # not pyplot, which would open it in a notebook

        figure, png = Figure(figsize=(6.4, 3.6), layout="constrained"), io.BytesIO()
        draw(*arguments, ax=figure.add_subplot(), **options)
        figure.savefig(png, format="png", dpi=150, metadata={"Software": None})
        return cls(base64.b64encode(png.getvalue()).decode(), caption)


Block = str | Table | Picture


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """A report, which a notebook shows as it is.

    Attributes
    ----------
    headline : str
    lead : list of str
        The paragraphs under it.
    sections : dict of {title: list}
        Paragraphs, tables and pictures.
    caution : str

    Examples
    --------
    >>> from asdsubtype import find_subtypes, report
    >>> from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort
    >>> data = make_achievement_cohort(random_state=0)
    >>> study = find_subtypes(data, ACHIEVEMENT_SCORES, "group", "autism", random_state=0)
    >>> report(study).headline
    'Evidence of separated groups.'
    >>> int(report(study).tables["flow"].at["analysed", "participants"])
    114
    """

    headline: str
    lead: list[str]
    sections: dict[str, list[Block]] = field(default_factory=dict)
    caution: str = ""

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, whole, by name."""
        blocks = [block for section in self.sections.values() for block in section]
        return {block.name: block.frame for block in blocks if isinstance(block, Table)}

    def html(self) -> str:
        """Give the page. It loads nothing from the network, and runs no script."""
        environment = Environment(
            loader=PackageLoader("asdsubtype.study.reporting"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        return environment.get_template("report.html").render(report=self)

    def to_html(self, path: str | PathLike[str]) -> None:
        """Write the page."""
        write_text(path, self.html())

    def to_tables(self, folder: str | PathLike[str]) -> None:
        """Write each table as a CSV file."""
        for name, table in self.tables.items():
            write_text(Path(folder, f"{name}.csv"), csv_text(table))

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.headline, self.caution, *self.lead]))

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 45rem; border: 1px solid #d8dee4; background: white"
        frame = f'title="Report" sandbox="allow-downloads" style="{style}"'
        return f'<iframe {frame} srcdoc="{escape(self.html())}"></iframe>'


def settings_of(estimator: Any) -> str:
    """Write out an estimator's settings on one line."""
    with config_context(print_changed_only=True):
        return " ".join(estimator.__repr__(N_CHAR_MAX=2000).split())


def versions() -> str:
    """Name the software."""
    return ", ".join(f"{package} {version(package)}" for package in PACKAGES)


def _text(value: Any) -> str:
    """Round to three significant digits, but never within the whole part."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if value is None or (isinstance(value, float) and np.isnan(value)):
        return "\N{EN DASH}"
    if isinstance(value, Integral) or not isinstance(value, Real):
        return str(value)
    number = float(value)
    if abs(number) >= 100 or number.is_integer():
        return f"{number:,.0f}"
    return re.sub(r"e-0", "e-", f"{number:#.3g}" if abs(number) >= 1 else f"{number:.2g}")
