"""An outcome of classes or numbers, and how well it was predicted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

from asdsubtype._core._labels import encode_labels
from asdsubtype._core._types import Floats, Ints
from asdsubtype._core.inputs._missing_codes import refuse_missing_codes
from asdsubtype._core.inputs._parameters import check_choice
from asdsubtype._core.inputs._scores import check_aligned, check_scores

# Numbers with more values than this are a continuous outcome.
MAX_CLASSES = 10


def as_vector(X: Any, y: Any, estimator: Any) -> Any:
    """Require one outcome for each row of `X`."""
    if y is None:
        raise ValueError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None."
        )
    vector = y if isinstance(y, pd.Series) else np.asarray(y)
    vector = vector if vector.ndim == 1 else column_or_1d(vector, warn=True)
    check_aligned(X if hasattr(X, "__len__") else np.asarray(X), vector, "y")
    return vector


def encode_groups(X: Any, groups: Any) -> Ints | None:
    """Code the families or sites that rows come from."""
    if groups is None:
        return None
    check_aligned(X, groups, "groups")
    return encode_labels(groups, "groups")[0]


@dataclass(frozen=True)
class Outcome:
    """Class codes and their names or, if `classes` is None, a continuous outcome."""

    values: Any
    classes: pd.Index | None = None

    @classmethod
    def of_classes(cls, y: Any) -> "Outcome":
        """Require at least two classes."""
        codes, classes = encode_labels(y, "y")
        if len(classes) < 2:
            raise ValueError(
                f"y has only one class, {classes.tolist()[0]!r}. Add a comparison group."
            )
        return cls(codes, classes)

    @classmethod
    def of_numbers(cls, y: Any, check_codes: bool) -> "Outcome":
        """Require finite numbers."""
        scores = check_scores(pd.DataFrame({"y": y}))
        if check_codes:
            refuse_missing_codes(scores)
        return cls(scores.values[:, 0])

    @property
    def targets(self) -> Floats:
        """The outputs that trees are grown on. One indicator serves two classes."""
        if self.classes is None:
            return np.array([self.values], float)
        codes = np.arange(len(self.classes) == 2, len(self.classes))
        return (self.values == codes[:, None]).astype(float)

    def probabilities(self, outputs: Floats) -> Floats:
        """Turn a forest's outputs into (n, n_classes) probabilities."""
        return np.column_stack([1 - outputs[0], outputs[0]]) if len(outputs) == 1 else outputs.T

    def skill(self, outputs: Floats, rows: Any = slice(None)) -> float:
        """Give the mean AUC of each class against the rest, or R-squared, skipping NaN."""
        known = ~np.isnan(outputs[0])
        outputs, truth = outputs[:, known], self.targets[:, rows][:, known]
        with np.errstate(invalid="ignore", divide="ignore"):
            if self.classes is None:
                return 1 - np.sum((outputs - truth) ** 2) / np.sum((truth - truth.mean()) ** 2)
            members = truth.sum(axis=1)
            wins = (
                np.sum(pd.DataFrame(outputs).rank(axis=1).to_numpy() * truth, axis=1)
                - members * (members + 1) / 2
            )
            return np.mean(wins / (members * (truth.shape[1] - members)))

    def assess(self, outputs: Floats, rows: Ints, positive: int) -> tuple[dict[str, float], Floats]:
        """Score predictions of `rows`: overall, and each as right or wrong, or by its error."""
        truth, skill = self.values[rows], self.skill(outputs, rows)
        if self.classes is None:
            errors = np.abs(outputs[0] - truth)
            return {"mean_absolute_error": errors.mean(), "r2": skill}, errors
        right = self.probabilities(outputs).argmax(axis=1) == truth
        with np.errstate(invalid="ignore"):
            n_classes = len(self.classes)
            recalls = np.bincount(truth, right, n_classes) / np.bincount(truth, minlength=n_classes)
        scores = {"accuracy": right.mean(), "balanced_accuracy": recalls.mean()}
        if n_classes == 2:
            scores |= {"sensitivity": recalls[positive], "specificity": recalls[1 - positive]}
        return scores | {"auc": skill}, right.astype(float)


def read_outcome(y: Any, kind: str, check_codes: bool) -> Outcome:
    """Take `y` as classes or as numbers."""
    check_choice("outcome", kind, ["auto", "class", "continuous"])
    values = pd.Series(y).infer_objects()
    if kind == "auto" and values.dtype.kind in "iuf":
        is_class = values.nunique() <= MAX_CLASSES and values.dropna().mod(1).eq(0).all()
        kind = "class" if is_class else "continuous"
    if kind != "continuous":
        return Outcome.of_classes(values)
    if values.nunique() < 2:
        raise ValueError(f"y is {values.iloc[0]!r} for everyone. Choose an outcome that varies.")
    return Outcome.of_numbers(values, check_codes)
