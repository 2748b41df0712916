"""How trees are grown: their settings, and their bootstrap samples."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from asdsubtype._core import (
    Floats,
    Ints,
    Outcome,
    Resampler,
    block_size_for,
    check_count,
    random_integers,
)
from asdsubtype.forest.trees import _grow_kernels as growing, _route_kernels as routing
from asdsubtype.forest.trees._forest import Forest
from asdsubtype.forest.trees._table import SMALL_NODE, Table

MIN_GROUPS = 3
MaxFeatures = Literal["sqrt"] | int | float
ClassWeight = Literal["balanced"] | Mapping[Any, float] | None


@dataclass(frozen=True)
class Recipe:
    """How to grow trees.

    Attributes
    ----------
    targets : ndarray of shape (n_outputs, n)
        The outcome; or the indicator of the second of two classes, or of each of more.
    n_tried, min_leaf : int
        Features tried at each node, and the fewest bootstrap draws in a leaf.
    units : ndarray of shape (n,)
        The row or family that is drawn as one.
    weights : ndarray of shape (n,) or None
        Relative chances of being drawn. A unit has the mean of its rows'.
    """

    targets: Floats
    n_tried: int
    min_leaf: int
    units: Ints
    weights: Floats | None = None

    def operations(self) -> float:
        """Count roughly the arithmetic in one tree."""
        n_outputs, n = self.targets.shape
        return 4 * n * np.log2(n + 1) * (self.n_tried + 2) * (1 + n_outputs)

    def grow(
        self,
        table: Table,
        rows: Ints | slice = slice(None),
        features: Ints | None = None,
        *,
        size: int,
        rng: np.random.Generator,
    ) -> Forest:
        """Grow `size` trees, on only some of the rows and features if they are given."""
        p, n = table.columns.shape
        in_bag = self._draw(rows, size, rng)
        most = 2 * np.count_nonzero(in_bag)
        nodes, means = np.empty(most, routing.NODE), np.empty((most, len(self.targets)))
        roots = np.empty(size + 1, np.int64)
        growing.grow_trees(
            table.columns,
            table.ranks,
            table.kinds,
            self.targets,
            in_bag,
            rng.bit_generator.random_raw(size),
            np.arange(p) if features is None else features,
            self.n_tried,
            self.min_leaf,
            max(SMALL_NODE, int(np.sqrt(n)) // 4),  # the bitmap of ranks grows with n
            nodes,
            means,
            roots,
        )
        return Forest(nodes[: roots[-1]], means[: roots[-1]], roots, in_bag)

    def grow_in_blocks(self, table: Table, n_trees: int, resampler: Resampler) -> Forest:
        """Grow a forest on the resampler's workers."""
        _ = table.ranks, table.kinds  # once, and not in every worker
        block_size = block_size_for(self.operations())
        blocks = resampler.map(
            "trees", self.grow, table, n_resamples=n_trees, block_size=block_size
        )
        return Forest.join(list(blocks))

    def _draw(self, rows: Ints | slice, size: int, rng: np.random.Generator) -> Ints:
        present, inverse = np.unique(self.units[rows], return_inverse=True)
        units, shape = np.full(self.units.size, present.size, np.uint32), (size, present.size)
        units[rows] = inverse
        if self.weights is None:
            draws = random_integers(present.size, shape, rng)
        else:
            chances = np.bincount(inverse, self.weights[rows]) / np.bincount(inverse)
            draws = rng.choice(present.size, shape, p=chances / chances.sum()).astype(np.uint32)
        in_bag = np.empty((size, units.size), np.uint8)
        growing.tally_draws(draws, units, present.size, in_bag)
        return in_bag


def make_recipe(
    outcome: Outcome,
    n_features: int,
    groups: Ints | None,
    max_features: MaxFeatures,
    min_samples_leaf: int,
    class_weight: ClassWeight = None,
) -> Recipe:
    """Check a forest's parameters, and settle what they mean for this table."""
    check_count("min_samples_leaf", min_samples_leaf, 1)
    if max_features == "sqrt":
        n_tried = round(n_features**0.5)
    elif (
        isinstance(max_features, Real)
        and not isinstance(max_features, Integral)
        and 0 < max_features <= 1
    ):
        n_tried = max(1, round(max_features * n_features))
    else:
        check_count('max_features, if not "sqrt" or a share,', max_features, 1, n_features)
        n_tried = int(max_features)
    weights = None
    if class_weight is not None and outcome.classes is not None:
        if class_weight == "balanced":
            by_class = 1 / np.bincount(outcome.values)
        elif (
            isinstance(class_weight, Mapping)
            and set(class_weight) <= set(outcome.classes)
            and min(class_weight.values()) > 0
        ):
            by_class = np.array([class_weight.get(name, 1) for name in outcome.classes], float)
        else:
            raise ValueError(
                'class_weight must be None, "balanced", or positive weights for some of the '
                f"classes {outcome.classes.tolist()}; got {class_weight!r}."
            )
        weights = by_class[outcome.values]
    if groups is not None and np.unique(groups).size < MIN_GROUPS:
        raise ValueError(f"groups needs at least {MIN_GROUPS} families or sites, to hold some out.")
    units = np.arange(len(outcome.values)) if groups is None else groups
    return Recipe(outcome.targets, n_tried, int(min_samples_leaf), units, weights)
