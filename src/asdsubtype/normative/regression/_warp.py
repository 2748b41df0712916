"""The rising map from a response's own units to a scale on which it is Gaussian."""

from dataclasses import dataclass

import numpy as np

from asdsubtype._core import Floats, Ints

# The logarithm straightens out below this share of the median, so that 0 has a value too.
KNEE = 0.01
IQR_PER_SD = 1.349


@dataclass(frozen=True)
class Warp:
    """A logarithm if `knee` is above 0, then standardisation, then a sinh-arcsinh.

    Each attribute has shape (n_responses, 1), and values have shape (n_responses, n).
    """

    knee: Floats
    centre: Floats
    scale: Floats
    skew: Floats
    tail: Floats

    @classmethod
    def standardising(cls, centre: Floats, scale: Floats) -> "Warp":
        """Start with no more than a shift and a scale."""
        knee, skew = np.zeros((2, *centre.shape))
        return cls(knee, centre.copy(), scale.copy(), skew, np.ones(centre.shape))

    @property
    def is_curved(self) -> np.ndarray:
        """Which responses have a sinh-arcsinh step."""
        return ((self.skew != 0) | (self.tail != 1))[:, 0]

    def __call__(self, Y: Floats) -> Floats:
        """Warp values."""
        values, curved = self._standardised(Y), self.is_curved
        values[curved] = np.sinh(self._angles(values[curved]))
        return values

    def inverse(self, warped: Floats) -> Floats:
        """Return to the responses' own units."""
        Y, curved, logged = warped.copy(), self.is_curved, self.knee[:, 0] > 0
        Y[curved] = np.sinh((np.arcsinh(Y[curved]) - self.skew[curved]) / self.tail[curved])
        Y = Y * self.scale + self.centre
        Y[logged] = self.knee[logged] * np.sinh(Y[logged])
        return Y

    def log_slope(self, Y: Floats) -> Floats:
        """Give the log of the derivative, which turns a warped density into one of `Y`."""
        curved, logged = self.is_curved, self.knee[:, 0] > 0
        slopes, values = np.tile(1 / self.scale, Y.shape[1]), self._standardised(Y)[curved]
        slopes[logged] /= np.hypot(self.knee[logged], Y[logged])
        slopes[curved] *= self.tail[curved] * np.cosh(self._angles(values)) / np.hypot(1, values)
        return np.log(slopes)

    def _standardised(self, Y: Floats) -> Floats:
        values, logged = Y - self.centre, self.knee[:, 0] > 0
        values[logged] = np.arcsinh(Y[logged] / self.knee[logged]) - self.centre[logged]
        values /= self.scale
        return values

    def _angles(self, curved: Floats) -> Floats:
        return self.tail[self.is_curved] * np.arcsinh(curved) + self.skew[self.is_curved]


@dataclass(frozen=True)
class Reshaping:
    """A second warp, of the z-scores of some responses, which the first left skewed or heavy.

    Noise that is skewed about a steep trend cannot be mended by any warp of the values alone.
    """

    members: Ints
    warp: Warp
    mean: Floats
    sd: Floats

    def apply(self, z: Floats) -> None:
        """Reshape z-scores in place."""
        z[self.members] = (self.warp(z[self.members]) - self.mean) / self.sd

    def undo(self, z: Floats) -> None:
        """Do the reverse."""
        z[self.members] = self.warp.inverse(self.mean + self.sd * z[self.members])

    def log_slope(self, z: Floats) -> Floats:
        """Give the log of the derivative, for the members."""
        return self.warp.log_slope(z[self.members]) - np.log(self.sd)


def starting_warp(Y: Floats) -> Warp:
    """Take logs of the responses that are skewed to the right, and standardise them robustly.

    The sinh-arcsinh bends near 0 on its own scale. With the mean and SD of a long tail, most
    values would lie where it is straight.
    """
    ascending, counts = np.sort(Y), np.sum(~np.isnan(Y), axis=1, keepdims=True)
    ranks = np.rint((counts - 1) * np.array([0, 0.05, 0.25, 0.5, 0.75, 0.95])).astype(int)
    marks = np.take_along_axis(ascending, ranks, axis=1)
    knee = np.where(marks[:, :1] >= 0, KNEE * marks[:, 3:4], 0)
    logs = np.arcsinh(marks / np.where(knee > 0, knee, 1))
    knee *= _lopsidedness(logs) < _lopsidedness(marks)
    warp = Warp(knee, *(np.full(knee.shape, value) for value in (0.0, 1.0, 0.0, 1.0)))
    marks = warp(marks)
    spread = (marks[:, 4:5] - marks[:, 2:3]) / IQR_PER_SD
    if (tied := spread[:, 0] <= 0).any():
        spread[tied] = np.nanstd(warp(Y)[tied], axis=1, keepdims=True)
    return Warp(knee, marks[:, 3:4], spread, warp.skew, warp.tail)


def _lopsidedness(marks: Floats) -> Floats:
    low, middle, high = marks[:, 1:2], marks[:, 3:4], marks[:, 5:]
    return np.abs(high + low - 2 * middle) / np.where(high > low, high - low, 1)
