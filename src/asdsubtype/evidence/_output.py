"""How every subtyper names its output, and shows itself in a notebook."""

import html
from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin


class SubtypeOutputMixin:
    """For estimators with `n_clusters_`, `verdict` and `summary`."""

    def get_feature_names_out(self: Any, input_features: Any = None) -> Any:
        """Name the columns of `transform`: "subtype_0", "subtype_1", and so on."""
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)  # for its checks
        return np.array([f"subtype_{group}" for group in range(self.n_clusters_)], dtype=object)

    def _repr_mimebundle_(self: Any, **kwargs: Any) -> dict[str, str]:
        bundle = super()._repr_mimebundle_(**kwargs)  # type: ignore[misc]
        if self.__sklearn_is_fitted__():
            verdict = self.verdict()
            bundle["text/plain"] += "\n" + verdict
            if "text/html" in bundle:
                lines = "".join(f"<p>{html.escape(line)}</p>" for line in verdict.split("\n"))
                table = self.summary().to_html(
                    max_cols=12, max_rows=30, float_format="{:.4g}".format
                )
                bundle["text/html"] = lines + table + bundle["text/html"]
        return bundle
