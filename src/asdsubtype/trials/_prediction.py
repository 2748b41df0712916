"""Draws of the linear predictor on any trials, for known and new participants."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from asdsubtype._core import Floats, Ints, Levels, find_column, listing, require_frame
from asdsubtype.trials._columns import coded, per_participant, read_diagnoses, with_column
from asdsubtype.trials._posterior import Posterior, flattened
from asdsubtype.trials._trials import Layout

CELLS_PER_BLOCK = 2**20


@dataclass(frozen=True)
class Forecast:
    """A table's trials, with draws of their participants' coefficients.

    Attributes
    ----------
    coefficients : ndarray of shape (n_participants, n_terms, n_draws)
    residual_sds : ndarray of shape (n_participants, n_draws)
    """

    family: str
    X: Floats
    people: Ints
    coefficients: Floats
    residual_sds: Floats

    @classmethod
    def of(
        cls,
        data: Any,
        layout: Layout,
        posterior: Posterior,
        most_draws: int | None,
        rng: np.random.Generator,
        *,
        for_averaging: bool = False,
    ) -> "Forecast":
        """Draw new participants from their pool.

        If it is only `for_averaging`, they all share their random numbers, so that a row's result
        does not depend on which others come with it.
        """
        table = with_column(require_frame(data), name := layout.participants.name)
        people, ids = coded(table, name)
        draws = {key: flattened(values, most_draws) for key, values in posterior.items()}
        known, n_draws = _places(layout.participants, ids), len(draws["participant"])
        coefficients = draws["participant"][:, known]
        sds = draws.get("participant_residual_sd", np.ones(draws["participant"].shape[:2]))
        sds = sds[:, known]
        if (is_new := known < 0).any():
            rows = is_new[people]
            pools, flags = _describe(
                table[rows], np.cumsum(is_new)[people[rows]] - 1, ids[is_new], layout
            )
            shape = (n_draws, 1 if for_averaging else pools.size)
            noise = rng.standard_normal((*shape, coefficients.shape[2], 1))
            factors = np.linalg.cholesky(
                draws["population_correlation"] + 1e-12 * np.eye(noise.shape[2])
            )
            new = (factors[:, pools] @ noise)[..., 0] * draws["population_sd"][:, pools]
            new[..., 0] += draws["diagnosis_effect"] @ (flags - 0.5).T
            coefficients[:, is_new] = new + draws["population_mean"][:, pools]
            if layout.family != "bernoulli":
                # Over log-normal SDs, a log-normal outcome's mean is infinite: take their median.
                noise = rng.standard_normal(shape) * (not for_averaging)
                spread = np.exp(draws["residual_log_sd"][:, pools] * noise)
                sds[:, is_new] = draws["residual_median"][:, pools] * spread
        by_person = np.ascontiguousarray(coefficients.transpose(1, 2, 0))
        return cls(layout.family, layout.terms.raw(table), people, by_person, sds.T)

    @property
    def n_draws(self) -> int:
        """The number of draws."""
        return self.coefficients.shape[2]

    def blocks(self) -> Iterator[tuple[Ints, Floats, Floats]]:
        """Yield rows of one participant, their (n_rows, n_draws) linear predictor, and the SDs."""
        step = max(CELLS_PER_BLOCK // self.n_draws, 1)
        ends = np.bincount(self.people).cumsum()[:-1]
        for person, rows in enumerate(np.split(np.argsort(self.people, kind="stable"), ends)):
            for some in np.split(rows, range(step, len(rows), step)):
                yield some, self.X[some] @ self.coefficients[person], self.residual_sds[person]

    def expected(self, linear: Floats, sds: Floats) -> Floats:
        """Give the outcome's mean."""
        if self.family == "bernoulli":
            return expit(linear)
        return np.exp(linear + sds**2 / 2) if self.family == "lognormal" else linear

    def simulated(self, linear: Floats, sds: Floats, rng: np.random.Generator) -> Floats:
        """Draw outcomes."""
        if self.family == "bernoulli":
            return (rng.random(linear.shape) < expit(linear)).astype(float)
        values = linear + sds * rng.standard_normal(linear.shape)
        return np.exp(values) if self.family == "lognormal" else values

    def log_likelihoods(self, y: Floats) -> Iterator[tuple[Ints, Floats]]:
        """Yield rows and their log densities. `y` is in logarithms if the family is log-normal."""
        for rows, linear, sds in self.blocks():
            values = y[rows, None]
            if self.family == "bernoulli":
                linear *= 2 * values - 1
                yield rows, np.minimum(linear, 0) - np.log1p(np.exp(-np.abs(linear)))
            else:
                constant = np.log(np.sqrt(2 * np.pi) * sds) + values * (self.family == "lognormal")
                yield rows, -(((values - linear) / sds) ** 2) / 2 - constant


def _places(known: pd.Index, ids: pd.Index) -> Ints:
    """Find participants by ID: as given, or as text, so that 7 and "7" are one."""
    places = known.get_indexer(ids)
    as_text = [pd.Index([str(id).removesuffix(".0") for id in index]) for index in (known, ids)]
    return (
        np.where(places < 0, as_text[0].get_indexer(as_text[1]), places)
        if as_text[0].is_unique
        else places
    )


def _describe(
    table: pd.DataFrame, people: Ints, ids: pd.Index, layout: Layout
) -> tuple[Ints, Floats]:
    """Give new participants' pools and diagnoses."""
    needed = [*layout.diagnoses, *[layout.split_by] * (layout.split_by is not None)]
    try:
        columns = [find_column(table, name) for name in needed]
    except ValueError as error:
        raise ValueError(
            f"{listing(ids.tolist(), 3)} were not in fit, so their diagnoses are needed. {error}"
        ) from None
    pools = np.zeros(len(ids), int)
    if layout.split_by is not None:
        pools = Levels(layout.pools).known_codes(per_participant(table[columns[-1]], people, ids))
    return pools, read_diagnoses(table, layout.diagnoses, people, ids)
