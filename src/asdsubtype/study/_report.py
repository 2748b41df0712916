"""The HTML report: a study's tables and plots in one template."""

import base64
import io
import math
from dataclasses import dataclass
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from sklearn import config_context

from asdsubtype import plotting

if TYPE_CHECKING:
    from asdsubtype.study._study import Study

PACKAGES = ("asdsubtype", "numpy", "scikit-learn", "numba")
# The result that a method may have, how to draw it, and how to read the drawing.
METHOD_PLOTS: dict[str, tuple[Any, str]] = {
    "curve_": (
        plotting.GapCurveDisplay,
        "The gap statistic: how much tighter the clusters are than those of uniform data.",
    ),
    "votes_": (
        plotting.VotesDisplay,
        "The votes of validity indices, which are not independent and cannot vote for one group.",
    ),
    "dominance_": (
        plotting.DominanceDisplay,
        "The number of clusters that subsamples select. This is stability, not evidence.",
    ),
    "consensus_": (
        plotting.ConsensusDisplay,
        "How often two participants cluster together. A cut through one population can be stable.",
    ),
    "linkage_": (plotting.DendrogramDisplay, "The tree. One population has branches too."),
}


@dataclass(frozen=True)
class Picture:
    """A PNG image as base 64, and its caption."""

    data: str
    caption: str


def render_report(study: "Study") -> str:
    """Fill in the template."""
    environment = Environment(
        loader=PackageLoader("asdsubtype.study"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = _number
    subtyper = study.subtyper
    with config_context(print_changed_only=True):
        settings = study.model.__repr__(N_CHAR_MAX=10_000)
    return environment.get_template("report.html").render(
        study=study,
        gap_pictures=[
            _picture(plotting.SeparationDisplay, subtyper, _gap_caption(subtyper, gap), gap=gap)
            for gap in subtyper.gaps_.index
        ],
        method_pictures=[
            _picture(display, subtyper, caption)
            for attribute, (display, caption) in METHOD_PLOTS.items()
            if getattr(subtyper, attribute, None) is not None
        ],
        settings=settings,
        versions=", ".join(f"{package} {version(package)}" for package in PACKAGES),
    )


def _gap_caption(subtyper: Any, gap: int) -> str:
    kind = "groups" if subtyper.n_clusters_ > 1 else "candidates"
    first, second, depth = (subtyper.gaps_.at[gap, c] for c in ("group_a", "group_b", "depth"))
    return (
        f"Participants along the axis between {kind} {first} and {second}. The lowest density "
        f"midway is {depth:.0%} of that at the sparser centre."
    )


def _picture(display: Any, subtyper: Any, caption: str, **options: Any) -> Picture:
    from matplotlib.figure import Figure  # not pyplot, which would open it in a notebook

    figure, png = Figure(figsize=(6.4, 3.4), layout="constrained"), io.BytesIO()
    display.from_estimator(subtyper, ax=figure.subplots(), **options)
    figure.savefig(png, format="png", dpi=160, metadata={"Software": None})
    return Picture(base64.b64encode(png.getvalue()).decode(), caption)


def _number(value: float, digits: int = 3) -> str:
    """Round to significant digits, but never within the whole part."""
    if math.isnan(value):
        return "\N{EN DASH}"
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:#.{digits}g}"
