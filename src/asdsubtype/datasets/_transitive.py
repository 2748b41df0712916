"""The transitive-inference task of Kao et al. (2024), and a cohort that does it."""

from itertools import combinations
from string import ascii_uppercase
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit

from asdsubtype._core import Seed, check_choice, check_count

TRANSITIVE_DIAGNOSES = ["ASD", "ADHD", "AD", "SLD", "CD"]
# The paper's Table 1: how many participants have each combination of those.
_COMORBIDITY = {
    **{"00000": 1, "00001": 4, "00010": 4, "00011": 3, "00110": 2, "00111": 1, "01010": 1},
    **{"01011": 1, "01110": 2, "11110": 1, "11010": 1, "11101": 1, "11100": 3, "11001": 3},
    **{"11000": 3, "10100": 2, "10000": 7},
}
# For 1, t, distance and their product: the means, their SDs, and the diagnosis constants. The paper
# gives the intercepts and the accuracy's learning rate. The rest is assumed.
_ACCURACY = (0.567, -0.0003, 0.1, 0), (0.5, 0.006, 0.12, 0.0005), (-0.107, 0, -0.4, 0, -0.4)
_LOG_RT = (6.81, -0.002, 0, 0), (0.4, 0.002, 0.01, 0.0001), (0.72, 0, 0, 0.2, 0.2)
TRAINING_BLOCKS, RESIDUAL_MEDIAN, RESIDUAL_LOG_SD = 15, 0.5, 0.25


def critical_pairs(n_items: int = 7) -> list[str]:
    """List the pairs that only inference can solve: never trained, and with neither end item.

    Examples
    --------
    >>> critical_pairs()
    ['BD', 'BE', 'BF', 'CE', 'CF', 'DF']
    """
    check_count("n_items", n_items, 5, len(ascii_uppercase))
    inner = ascii_uppercase[1 : n_items - 1]
    return [a + b for a, b in combinations(inner, 2) if ord(b) - ord(a) > 1]


def transitive_schedule(n_items: int = 7, *, random_state: Seed = None) -> pd.DataFrame:
    """Make one participant's order of trials.

    Training shows each adjacent pair on each side, in 15 shuffled blocks. Testing shows every pair
    on each side in two blocks, the first of which begins with the critical pairs.

    Parameters
    ----------
    n_items : int, default=7
        The length of the list. The earlier letter of a pair is the right answer.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the order, and which picture has which rank.

    Returns
    -------
    DataFrame
        By trial: its `phase` and `block`; `t`, from 0 in each phase; the `pair`, and whether it is
        `critical`; the `distance` between its ranks, less the mean over all pairs; the numbers of
        the `left` and `right` pictures; and the `answer`, "left" or "right".

    Examples
    --------
    >>> transitive_schedule(random_state=0)["phase"].value_counts().to_dict()
    {'training': 180, 'test': 84}
    """
    critical, rng = critical_pairs(n_items), np.random.default_rng(random_state)
    every = ["".join(pair) for pair in combinations(ascii_uppercase[:n_items], 2)]
    adjacent = [pair for pair in every if ord(pair[1]) - ord(pair[0]) == 1]
    runs = [("training", block, adjacent) for block in range(TRAINING_BLOCKS)]
    runs += [
        ("test", 0, critical),
        ("test", 0, sorted(set(every) - set(critical))),
        ("test", 1, every),
    ]
    rows = [
        (phase, block, pairs[k // 2], k % 2)
        for phase, block, pairs in runs
        for k in rng.permutation(2 * len(pairs))
    ]
    table = pd.DataFrame(rows, columns=["phase", "block", "pair", "answer"])
    ranks = np.array([[ord(letter) - ord("A") for letter in pair] for pair in table["pair"]])
    is_right, pictures = table.pop("answer") == 1, rng.permutation(n_items)[ranks].T
    left, right = np.where(is_right, pictures[::-1], pictures)
    return table.assign(
        t=table.groupby("phase").cumcount(),
        critical=table["pair"].isin(critical),
        distance=np.ptp(ranks, axis=1) - (n_items + 1) / 3,
        left=left,
        right=right,
        answer=np.where(is_right, "right", "left"),
    )


def make_transitive_inference(
    *,
    phase: Literal["test", "training"] = "test",
    n_copies: int = 1,
    learning_gap: float = 0.0088,
    speeding_gap: float = 0.0,
    random_state: Seed = None,
) -> pd.DataFrame:
    """Simulate the trials of 40 participants with the paper's table of diagnoses.

    Parameters
    ----------
    phase : {"test", "training"}, default="test"
        84 or 180 trials each.
    n_copies : int, default=1
        Repeats the table of diagnoses, for a larger cohort.
    learning_gap, speeding_gap : float, default=0.0088 and 0
        What ASD adds to the change per trial in logit accuracy, and in log reaction time. If both
        are 0, diagnoses only shift the intercepts, and there is no split.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the draw.

    Returns
    -------
    DataFrame
        By trial: `id`, the diagnoses, an `IQ` that predicts nothing, the columns of
        :func:`transitive_schedule`, `correct`, and `rt` in milliseconds.

    Examples
    --------
    >>> trials = make_transitive_inference(random_state=0)
    >>> len(trials), trials.groupby("id")[TRANSITIVE_DIAGNOSES].first().sum().tolist()
    (3360, [21, 16, 12, 16, 13])
    """
    check_choice("phase", phase, ["test", "training"])
    check_count("n_copies", n_copies, 1)
    rng = np.random.default_rng(random_state)
    patterns = [
        list(map(int, code)) for code, n in _COMORBIDITY.items() for _ in range(n)
    ] * n_copies
    people = pd.DataFrame(patterns, columns=TRANSITIVE_DIAGNOSES)
    flags, n = people.to_numpy(), len(people)
    people.insert(0, "id", [f"P{number:03d}" for number in range(1, n + 1)])
    people["IQ"] = rng.normal(103, 15, n).round().clip(70)

    trials = pd.concat([transitive_schedule(random_state=rng) for _ in range(n)], keys=range(n))
    trials = trials[trials["phase"] == phase]
    who = trials.index.get_level_values(0)
    X = np.c_[
        np.ones(len(trials)), trials["t"], trials["distance"], trials["t"] * trials["distance"]
    ]
    linear = []
    for (means, sds, constants), gap in ((_ACCURACY, learning_gap), (_LOG_RT, speeding_gap)):
        coefficients = rng.normal(means, sds, (n, 4))
        coefficients[:, 0] += (flags - [0, 0.5, 0.5, 0.5, 0.5]) @ constants
        coefficients[:, 1] += gap * flags[:, 0]
        linear.append(np.vecdot(X, coefficients[who]))
    residual_sds = RESIDUAL_MEDIAN * rng.lognormal(0, RESIDUAL_LOG_SD, n)
    return pd.concat([t.reset_index(drop=True) for t in (people.iloc[who], trials)], axis=1).assign(
        correct=(rng.random(len(X)) < expit(linear[0])).astype(int),
        rt=rng.lognormal(linear[1], residual_sds[who]),
    )
