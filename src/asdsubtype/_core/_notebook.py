"""How a fitted estimator shows itself in a notebook."""

import html
from typing import Any


class VerdictMixin:
    """For estimators with `verdict` and `summary`."""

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
