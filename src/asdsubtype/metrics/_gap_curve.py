"""The gap curve of one sample: its dispersion against that of uniform reference sets."""

from dataclasses import dataclass

import numpy as np

from asdsubtype._core import Floats, Ints, block_size_for
from asdsubtype.cluster import Clusterer, CompiledClusterer, as_points, random_points
from asdsubtype.metrics._dispersion_kernels import nested_dispersions


@dataclass(frozen=True)
class Box:
    """The region in which reference sets are drawn: a corner, and a side along each axis."""

    corner: Floats
    axes: Floats | None  # None: the columns themselves
    sides: Floats

    @classmethod
    def around_each(cls, samples: Floats, reference: str) -> list["Box"]:
        """Enclose each sample of a stack, along its principal axes ("pca") or columns ("box")."""
        if reference == "box":
            return [cls(X.min(axis=0), None, np.ptp(X, axis=0)) for X in samples]
        means = samples.mean(axis=1, keepdims=True)
        left, lengths, axes = np.linalg.svd(samples - means, full_matrices=False)
        rotated = np.multiply(left.swapaxes(1, 2), lengths[..., np.newaxis], order="C")
        low, high = rotated.min(axis=2), rotated.max(axis=2)
        corners = (means + low[:, np.newaxis] @ axes)[:, 0]
        return [cls(*box) for box in zip(corners, axes, high - low, strict=True)]

    def draw(self, size: int, n: int, rng: np.random.Generator) -> Floats:
        """Draw `size` sets of `n` rows, in the columns and units of the data."""
        offsets = rng.random((size, n, self.sides.size)) * self.sides
        return self.corner + (offsets if self.axes is None else offsets @ self.axes)


@dataclass(frozen=True)
class GapSettings:
    """How a gap curve is computed."""

    clusterer: Clusterer
    max_clusters: int
    n_references: int
    reference: str
    power: int

    def operations(self, n: int, n_features: int) -> float:
        """Count roughly the arithmetic for one reference set."""
        pairs = n**2 * n_features / 8 * (1 if self.clusterer.nested else self.max_clusters)
        return self.clusterer.operations(n, n_features, self.max_clusters) + pairs * (
            self.power == 1
        )

    def log_dispersions(self, sets: Floats, labels: Ints) -> Floats:
        """Give log W, as (n_sets, max_clusters). It is -inf if no cluster has any spread."""
        nests = [labels] if self.clusterer.nested else np.split(labels, self.max_clusters, axis=1)
        parts = [np.empty(nest.shape[:2]) for nest in nests]
        for nest, out in zip(nests, parts, strict=True):
            nested_dispersions(sets, np.ascontiguousarray(nest), self.max_clusters, self.power, out)
        with np.errstate(divide="ignore"):
            return np.log(np.concatenate(parts, axis=1))

    def reference_log_dispersions(
        self, box: Box, n: int, *, size: int, rng: np.random.Generator
    ) -> Floats:
        """Draw and cluster `size` reference sets of `n` rows, and give their log W."""
        if not isinstance(self.clusterer, CompiledClusterer):
            sets = box.draw(size, n, rng)
            labels = [self.clusterer.partition(X, self.max_clusters, rng).labels for X in sets]
            return self.log_dispersions(as_points(sets), np.array(labels))
        # Only the box's shape matters here. Uniform draws need no more than single precision.
        scale = box.sides.max()
        points = random_points(size, n, (box.sides / scale).astype(np.float32), rng)
        found = self.clusterer.partition_points(points, n, self.max_clusters, rng)
        return self.log_dispersions(points, found) + self.power * np.log(scale)

    def expected(self, samples: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Summarise the reference sets of each sample in a stack.

        They are simulated a few at a time, which bounds memory and the wait after Ctrl-C.
        """
        n_samples, n, n_features = samples.shape
        step = block_size_for(self.operations(n, n_features))
        log_w = np.empty((self.n_references, n_samples, self.max_clusters))
        for s, box in enumerate(Box.around_each(samples, self.reference)):
            for done in range(0, self.n_references, step):
                block = log_w[done : done + step, s]
                block[:] = self.reference_log_dispersions(box, n, size=len(block), rng=rng)
        return summarise(log_w)


def summarise(log_w: Floats) -> tuple[Floats, Floats]:
    """Give the mean over reference sets (axis 0), and the spread of one more set about it."""
    return log_w.mean(axis=0), log_w.std(axis=0, ddof=1) * np.sqrt(1 + 1 / len(log_w))
