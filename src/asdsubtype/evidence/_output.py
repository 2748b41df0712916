"""How every subtyper names its output."""

from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin

from asdsubtype._core import VerdictMixin


class SubtypeOutputMixin(VerdictMixin):
    """For estimators with `n_clusters_`, `verdict` and `summary`."""

    def get_feature_names_out(self: Any, input_features: Any = None) -> Any:
        """Name the columns of `transform`: "subtype_0", "subtype_1", and so on."""
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)  # for its checks
        return np.array([f"subtype_{group}" for group in range(self.n_clusters_)], dtype=object)
