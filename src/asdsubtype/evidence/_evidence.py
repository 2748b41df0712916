"""The verdict."""

from dataclasses import dataclass
from typing import Literal

Grade = Literal["one population", "overlapping", "separated"]
GRADES: tuple[Grade, ...] = ("one population", "overlapping", "separated")
Requirement = Literal["separated", "overlapping"] | None
REQUIREMENTS = ("separated", "overlapping", None)
ALPHA = 0.05
# Both simulated p-values are multiplied by this, because no real cohort is exactly like a null.
SAFETY_FACTOR = 1.5

# The finding, what it means, and what to do next.
_WORDS: dict[Grade, tuple[str, str, str]] = {
    "one population": (
        "No evidence of subtypes.",
        "These scores look like one population. That does not prove that there is only one: groups "
        "that overlap heavily, or differ on other measures, would be missed.",
        "Analyse the scores as dimensions. Any split of this cohort is a set of descriptive "
        "strata, not of subtypes.",
    ),
    "overlapping": (
        "Some structure, but no evidence of distinct subtypes.",
        "The scores have more structure than their distributions and correlations explain, but no "
        "clear gap divides groups that each hold 5% of the cohort. A continuum, such as a severity "
        "gradient, looks the same; so does a smaller group.",
        "Look at the histogram along the separating axis, and check whether a continuous score "
        "explains your outcomes as well as the candidate groups do.",
    ),
    "separated": (
        "Evidence of separated groups.",
        "Few participants lie between the groups: the gap is clearer than one population shows by "
        "chance.",
        "Check that the groups are not site, sex, age or data quality, then confirm them in "
        "another cohort.",
    ),
}


@dataclass(frozen=True)
class Evidence:
    """Whether a cohort holds more than one population. ``print`` it for the verdict in words.

    Attributes
    ----------
    p_structure : float
        Against one population with these marginal distributions and correlations (a Gaussian
        copula). A continuum can reject it.
    p_separation : float
        Against one population with no gap, allowing for the search over partitions.
    n_samples : int
        Rows given.
    n_tested : int
        Rows that the test used: at most 50,000, and one per group of related rows.
    n_outliers : int
        Tested rows that were left out of the search for gaps. They still get a label.
    n_components : int
        Principal components searched. Structure outside them is missed.
    seed : int
        The `random_state` that repeats the fit. The grade and p-values do not depend on it.

    Examples
    --------
    >>> from asdsubtype import SubtypeTest
    >>> from asdsubtype.datasets import make_one_population
    >>> evidence = SubtypeTest(random_state=0).fit(make_one_population(random_state=0)).evidence_
    >>> evidence.grade
    'one population'
    >>> evidence.finding
    'No evidence of subtypes.'
    """

    p_structure: float
    p_separation: float
    n_samples: int
    n_tested: int
    n_outliers: int
    n_components: int
    seed: int

    @property
    def grade(self) -> Grade:
        """One of "one population", "overlapping" and "separated", judged at the 5% level."""
        if self.p_separation <= ALPHA:
            return "separated"
        return "overlapping" if self.p_structure <= ALPHA else "one population"

    def meets(self, grade: Grade) -> bool:
        """Tell whether the evidence is at least as strong as `grade`."""
        return GRADES.index(self.grade) >= GRADES.index(grade)

    @property
    def finding(self) -> str:
        """The verdict in one sentence."""
        return _WORDS[self.grade][0]

    @property
    def meaning(self) -> str:
        """What the verdict does and does not show."""
        return _WORDS[self.grade][1]

    @property
    def next_step(self) -> str:
        """What to do about it."""
        return _WORDS[self.grade][2]

    def __str__(self) -> str:
        n = f"{self.n_tested} of " * (self.n_tested < self.n_samples) + str(self.n_samples)
        return (
            f"{self.finding} {self.meaning}\n"
            f'Grade "{self.grade}": p_structure = {self.p_structure:.3g}, '
            f"p_separation = {self.p_separation:.3g}, n = {n}, seed {self.seed}.\n"
            f"Next step: {self.next_step}"
        )

    def __repr__(self) -> str:
        return (
            f"Evidence(grade={self.grade!r}, p_structure={self.p_structure:.3g}, "
            f"p_separation={self.p_separation:.3g})"
        )
