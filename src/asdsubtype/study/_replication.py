"""Whether a second cohort shows the same groups."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from asdsubtype._core import Floats, Ints, Resampler
from asdsubtype.cluster import KMeans
from asdsubtype.evidence import Assigner, Evidence
from asdsubtype.metrics import agreement
from asdsubtype.study._participants import Participants
from asdsubtype.study._robustness import sample_of

N_NULL_COHORTS, SAME_GROUPS = 99, 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Replication:
    """What :meth:`Study.replicate` found. ``print`` it for the verdict in words.

    Attributes
    ----------
    evidence : Evidence
        In the second cohort alone.
    participants : Participants
    labels : Series
        The first cohort's subtypes, assigned to the second.
    agreement : float
        The adjusted Rand index between those, or the candidates if there were none, and the groups
        found afresh in the second cohort.
    null_agreement : tuple of float
        Its median and 95th centile in Gaussian cohorts like the second, clustered by k-means.
    had_subtypes : bool
        Whether the first cohort had any.

    Examples
    --------
    >>> from asdsubtype import find_subtypes
    >>> from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort
    >>> data = make_achievement_cohort(random_state=0)
    >>> study = find_subtypes(data, ACHIEVEMENT_SCORES, "group", "autism", random_state=0)
    >>> study.replicate(make_achievement_cohort(random_state=1)).replicated
    True
    """

    evidence: Evidence
    participants: Participants
    labels: pd.Series
    agreement: float
    null_agreement: tuple[float, float]
    had_subtypes: bool

    @property
    def replicated(self) -> bool:
        """Whether both cohorts have separated groups, and largely the same ones."""
        return (
            self.had_subtypes and self.evidence.meets("separated") and self.agreement >= SAME_GROUPS
        )

    def __repr__(self) -> str:
        if self.had_subtypes:
            finding = (
                "The subtypes replicate." if self.replicated else "The subtypes do not replicate."
            )
        elif self.evidence.meets("separated"):
            finding = "Only the second cohort shows separated groups."
        else:
            finding = "Neither cohort shows subtypes."
        median, high = self.null_agreement
        return (
            f'{finding} The second is graded "{self.evidence.grade}". Its own groups and the first '
            f"cohort's agree at an adjusted Rand index of {self.agreement:.2f}; one population "
            f"would give {median:.2f}, and up to {high:.2f}. {self.participants}"
        )


def transferred_agreement(
    first: Floats, labels: Ints, second: Floats, found: Ints, resampler: Resampler
) -> tuple[float, tuple[float, float]]:
    """Carry a partition to a second cohort, and compare it with that cohort's own."""
    assigner = Assigner.fit(first[labels >= 0], labels[labels >= 0])
    rng = resampler.rng("replication")
    rows, centre, axes = sample_of(second, rng)
    sds, null = ((second[rows] - centre) @ axes).std(axis=0), []
    for _ in range(N_NULL_COHORTS):
        points = sds * rng.standard_normal((rows.size, sds.size))
        afresh = KMeans().partition_into(points, max(len(assigner.shares), 2), rng)
        null.append(agreement(assigner.predict(centre + points @ axes.T), afresh))
    median, high = np.quantile(null, [0.5, 0.95]).tolist()
    return agreement(assigner.predict(second), found), (median, high)
