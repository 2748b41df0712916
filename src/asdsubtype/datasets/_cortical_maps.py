"""Maps of cortical thickness from several sites, with planted subtypes of deviation."""

from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter

from asdsubtype._core import Floats, Seed, check_choice, check_count

# Shares of a map's variance: an offset of the whole map, then blobs of two widths in pixels.
OFFSET_SHARE, BLOBS = 0.2, ((0.25, 6), (0.55, 2))
FWHM_PER_SD = 2.355
NOISE_MM = 0.15


def make_cortical_maps(
    *,
    n_controls: int = 206,
    n_cases: int = 316,
    side: int = 36,
    smoothness: float = 1.0,
    n_sites: int = 6,
    site_effect: float = 0.5,
    n_subtypes: int = 1,
    effect: float = 0.4,
    variation: Literal["gaussian", "heavy", "continuum", "skewed"] = "gaussian",
    random_state: Seed = None,
) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """Simulate a cohort shaped like that of Zabihi et al. (2020).

    The cortex is a square that wraps round. It thins with age, fastest in childhood, and differs
    by sex and site. Each participant adds smooth noise, and each subtype a pattern of its own.

    Parameters
    ----------
    n_controls, n_cases : int, default=206 and 316
        The sizes of the groups.
    side : int, default=36
        There are `side` squared vertices.
    smoothness : float, default=1.0
        Scales the width of the blobs in a map. At 0, vertices share only the map's overall level.
    n_sites : int, default=6
        Participants are spread evenly over them.
    site_effect : float, default=0.5
        The SD of a site's mean at each vertex, in units of z.
    n_subtypes : int, default=1
        Equally likely groups of patients. One means none.
    effect : float, default=0.4
        The root mean square of a subtype's pattern, in units of z.
    variation : {"gaussian", "heavy", "continuum", "skewed"}, default="gaussian"
        "heavy" makes some participants noisier than others. The last two give every patient one
        more pattern, by a normal or a skewed amount.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the draw.

    Returns
    -------
    X : DataFrame
        `age`, `sex`, `site`, and each vertex's thickness in millimetres.
    group : Series
        "control" or "autism".
    subtypes : Series
        The truth, for the patients only.

    Examples
    --------
    >>> X, group, subtypes = make_cortical_maps(n_subtypes=5, random_state=0)
    >>> X.shape, len(subtypes)
    ((522, 1299), 316)
    """
    check_choice("variation", variation, ["gaussian", "heavy", "continuum", "skewed"])
    check_count("side", side, 2)
    rng, n = np.random.default_rng(random_state), n_controls + n_cases
    age, sex = rng.uniform(6, 30, n).round(1), rng.random(n) < 0.7
    sites, truth = np.arange(n) % n_sites, rng.integers(n_subtypes, size=n_cases)

    fields = partial(_fields, side, smoothness, rng)
    z = fields(n)
    if variation == "heavy":
        z *= np.exp(0.3 * rng.standard_normal((n, 1)))
    elif variation != "gaussian":
        is_skewed = variation == "skewed"
        amounts = rng.gamma(2, 0.5**0.5, n_cases) if is_skewed else rng.normal(size=n_cases)
        z[n_controls:] += 0.35 * amounts[:, None] * _patterns(fields(1))
    if n_subtypes > 1:
        z[n_controls:] += effect * _patterns(fields(n_subtypes))[truth]
    level, thinning, of_sex = _patterns(fields(3))
    z += site_effect * fields(n_sites)[sites] + 0.2 * np.outer(sex, of_sex)
    z += 2 * level + np.outer(np.exp(-(age - 6) / 9), 2.5 + thinning)

    index = pd.Index([f"P{number:04d}" for number in range(1, n + 1)], name="id")
    covariates = {"age": age, "sex": np.where(sex, "M", "F"), "site": [f"S{s + 1}" for s in sites]}
    maps = pd.DataFrame(2.5 + NOISE_MM * z, index, [f"vertex_{v}" for v in range(side**2)])
    return (
        pd.concat([pd.DataFrame(covariates, index), maps], axis=1),
        pd.Series(np.repeat(["control", "autism"], [n_controls, n_cases]), index, name="group"),
        pd.Series(truth, index[n_controls:], name="subtype"),
    )


def _fields(side: int, smoothness: float, rng: np.random.Generator, n: int) -> Floats:
    """Draw smooth maps with a variance of 1 at each vertex."""
    fields = OFFSET_SHARE**0.5 * rng.standard_normal((n, 1))
    impulse = np.pad([[1.0]], (0, side - 1))
    for share, width in BLOBS:
        sd = smoothness * width / FWHM_PER_SD
        blobs = gaussian_filter(rng.standard_normal((n, side, side)), sd, mode="wrap", axes=(1, 2))
        gain = np.linalg.norm(gaussian_filter(impulse, sd, mode="wrap"))
        fields = fields + share**0.5 / gain * blobs.reshape(n, -1)
    return fields


def _patterns(fields: Floats) -> Floats:
    return (fields - fields.mean(axis=1, keepdims=True)) / fields.std(axis=1, keepdims=True)
