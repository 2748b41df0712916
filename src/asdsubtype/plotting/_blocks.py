"""A matrix of similarities, sorted into blocks."""

from typing import Any

import numpy as np

from asdsubtype._core import Floats, Ints
from asdsubtype.plotting._display import Axes


def draw_blocks(
    ax: Axes, matrix: Floats, labels: Ints, darkest: float, name: str
) -> tuple[Ints, Any]:
    """Draw the groups in order, with their most typical members first. Give the order and image."""
    loyalty = np.nansum(matrix, axis=1, where=labels == labels[:, None])
    order = np.lexsort((-loyalty, labels))
    image = ax.imshow(matrix[np.ix_(order, order)], cmap="Blues", vmin=0, vmax=darkest)
    groups, sizes = np.unique(labels, return_counts=True)
    for border in sizes.cumsum()[:-1] - 0.5:
        ax.axhline(border, color="black", linewidth=0.6)
        ax.axvline(border, color="black", linewidth=0.6)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(sizes.cumsum() - sizes / 2 - 0.5, map(str, groups))
    ax.spines[:].set_visible(True)
    ax.figure.colorbar(image, ax=ax, label=name)
    return order, image
