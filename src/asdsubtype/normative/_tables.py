"""Tables of centiles, and of how well the norms fit."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from asdsubtype._core import Floats, Ints, as_list, check_fraction, encode_labels, find_column
from asdsubtype.normative import _evaluation
from asdsubtype.normative._chart import Chart
from asdsubtype.normative.maps._maps import Maps
from asdsubtype.normative.regression._norm import Prediction

MAX_TABLE_ROWS = 20_000_000
CURVE_POINTS, BAND = 100, ["value", "low", "high"]


class GrowthChart(NamedTuple):
    """One response's centile curves, the participants, and the covariates that both assume."""

    curves: pd.DataFrame
    points: pd.DataFrame
    typical: dict[Any, Any]


def centiles(
    chart: Chart, covariates: pd.DataFrame, shares: list[Any], responses: Any, confidence: float
) -> pd.DataFrame:
    """Give each centile of each response and row, with its interval."""
    check_fraction("confidence", confidence)
    for share in shares or [None]:
        check_fraction("Each centile", share)
    names = chart.responses
    if responses is not None:
        names = pd.Index([find_column(names, name) for name in as_list(responses)])
    _check_size(len(covariates) * len(names) * len(shares), "Name fewer with responses=.")
    wanted = chart.responses.get_indexer(names)
    function = partial(_centiles, ndtri(shares), ndtri((1 + confidence) / 2))
    values = np.empty((len(covariates), len(names), len(shares), 3))
    for block, rows, found in _holding(chart, wanted).each(function, covariates):
        inside = np.flatnonzero((wanted >= block.start) & (wanted < block.stop))
        values[rows[:, None], inside] = found[wanted[inside] - block.start].swapaxes(0, 1)
    index = pd.MultiIndex.from_product(
        [covariates.index.to_flat_index(), names, shares],
        names=[covariates.index.name, "response", "centile"],
    )
    return pd.DataFrame(values.reshape(-1, 3), index, BAND)


def _centiles(scores: Floats, reach: float, prediction: Prediction, Y: None, rows: Any) -> Floats:
    bands = [(z, reach * prediction.error_of_centile(z)) for z in scores]
    values = [[prediction.values(z + step) for step in (0, -error, error)] for z, error in bands]
    return np.transpose(values, (2, 3, 0, 1))


def growth_chart(chart: Chart, maps: Maps, response: Any) -> GrowthChart:
    """Give one response's centiles over the smooth covariate, and the rows as if typical."""
    name, covariates, coding = find_column(chart.responses, response), maps.covariates, chart.coding
    (place,) = chart.responses.get_indexer(pd.Index([name]))
    ((block, norm),) = _holding(chart, np.array([place])).norms
    if coding.spline is None or not chart.counts()[place]:
        raise ValueError(
            f"There is no chart of {name!r}: it has no norm, or the first covariate is a category."
        )
    design, smooth = chart.design(covariates), covariates.iloc[:, 0].to_numpy(float)
    z = norm.predict(design).z(chart.reader(maps)(block, np.arange(len(design)), norm))
    typical = {
        other: column.mode().tolist()[0] if j in coding.levels else float(column.median())
        for j, (other, column) in enumerate(covariates.items())
        if 0 < j < len(coding.names)
    }

    def typical_at(values: Floats) -> Prediction:
        table = pd.DataFrame({coding.names[0]: values} | typical)
        return norm.predict(coding.design(table, np.full(len(table), chart.code_of(None))))

    own, grid = place - block.start, np.linspace(smooth.min(), smooth.max(), CURVE_POINTS)
    curves = _centiles(ndtri(_evaluation.CENTILES), ndtri(0.975), typical_at(grid), None, None)[own]
    index = pd.MultiIndex.from_product(
        [grid, _evaluation.CENTILES], names=[coding.names[0], "centile"]
    )
    points = {coding.names[0]: smooth, name: typical_at(smooth).values(z)[own]}
    return GrowthChart(
        pd.DataFrame(curves.reshape(-1, 3), index, BAND),
        pd.DataFrame(points, covariates.index),
        typical | ({} if chart.sites is None else {covariates.columns[-1]: "average"}),
    )


def _holding(chart: Chart, places: Ints) -> Chart:
    """Keep only the blocks that hold some responses."""
    needed = [(b, n) for b, n in chart.norms if ((places >= b.start) & (places < b.stop)).any()]
    return replace(chart, norms=needed)


def evaluation(chart: Chart, maps: Maps, by_site: bool, n_jobs: int | None) -> pd.DataFrame:
    """Give the metrics of each response, overall or at each site."""
    if by_site and chart.sites is None:
        raise ValueError("by_site needs sites. Fit the model with site=.")
    covariates = maps.covariates
    groups = chart.site_codes(covariates) * by_site
    sites = covariates.iloc[:, -1].astype(object)
    # One name for each known site, however it is spelt, and its own for each pooled one.
    sites = sites.where(groups == chart.n_sites + 1, sites.groupby(groups).transform("first"))
    groups, names = encode_labels(sites, "site") if by_site else (groups, pd.Index([0]))
    _check_size(len(names) * len(chart.responses), "Evaluate a few sites at a time.")
    function = partial(_sums, np.eye(len(names))[groups])
    totals = np.zeros((_evaluation.N_SUMS, len(chart.responses), len(names)))
    for block, _, sums in chart.each(function, covariates, chart.reader(maps), n_jobs=n_jobs):
        totals[:, block] += sums
    index = pd.MultiIndex.from_product([names, chart.responses], names=["site", "response"])
    metrics = _evaluation.metrics(totals).T.reshape(len(index), -1)
    table = pd.DataFrame(metrics, index, list(_evaluation.METRICS)).astype({"n": int})
    return table if by_site else table.droplevel("site")


def _sums(members: Floats, prediction: Prediction, Y: Floats, rows: Ints) -> Floats:
    return _evaluation.sums(prediction, Y, members[rows])


def _check_size(n_rows: int, remedy: str) -> None:
    if n_rows > MAX_TABLE_ROWS:
        raise ValueError(
            f"The table would have {n_rows:,} rows, and the limit is {MAX_TABLE_ROWS:,}. {remedy}"
        )
