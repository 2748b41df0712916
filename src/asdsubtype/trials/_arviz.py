"""Hand a posterior to ArviZ."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from asdsubtype._core import import_extra
from asdsubtype.trials._posterior import AXES, Posterior
from asdsubtype.trials._trials import Layout


def to_arviz(posterior: Posterior, layout: Layout) -> Any:
    """Name the axes of the draws, in the container that the installed ArviZ reads."""
    xarray = import_extra("xarray", "to_arviz")
    n_chains, n_draws = posterior["participant"].shape[:2]
    names = {"pool": layout.pools, "term": layout.terms.names, "other_term": layout.terms.names}
    names |= {"diagnosis": layout.diagnoses, "id": layout.participants}
    coords = {axis: index.tolist() for axis, index in names.items()}
    coords |= {"chain": list(range(n_chains)), "draw": list(range(n_draws))}
    arrays = {k: (("chain", "draw", *AXES[k]), v) for k, v in posterior.items() if v.size}
    tree = xarray.DataTree.from_dict({"posterior": xarray.Dataset(arrays, coords)})
    # Before version 1, ArviZ has a container of its own.
    arviz = import_module("arviz") if find_spec("arviz") else None
    return arviz.from_datatree(tree) if arviz and hasattr(arviz, "from_datatree") else tree
