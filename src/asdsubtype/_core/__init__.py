"""What every method shares: kernels, resampling, input checks and Monte Carlo p-values."""

from asdsubtype._core._estimators import final_step, seed_unseeded
from asdsubtype._core._kernel import inlined, kernel, lean, lean_inlined
from asdsubtype._core._labels import (
    Levels,
    canonical_order,
    count_distinct_rows,
    encode_labels,
    number_by_size,
)
from asdsubtype._core._linear_algebra import column_scales, principal_axes
from asdsubtype._core._types import Bools, Floats, Ints, Seed
from asdsubtype._core.inputs._columns import (
    as_list,
    counted,
    find_column,
    listing,
    plain,
    refuse_repeated_ids,
)
from asdsubtype._core.inputs._missing_codes import refuse_missing_codes
from asdsubtype._core.inputs._parameters import check_choice, check_count, check_fraction
from asdsubtype._core.inputs._scores import (
    Scores,
    as_frame,
    check_aligned,
    check_scores,
    dependent_column,
    looks_numeric,
    refuse_non_numeric,
    require_frame,
)
from asdsubtype._core.resampling._progress import CallbackSupportMixin, Progress, with_callbacks
from asdsubtype._core.resampling._pvalues import adjust_pvalues, monte_carlo_pvalue
from asdsubtype._core.resampling._resampler import Resampler, ResamplingMixin, block_size_for
from asdsubtype._core.resampling._shuffle_kernels import permutations, random_integers
from asdsubtype._core.resampling._shuffler import Shuffler, are_sites
from asdsubtype._core.resampling._subsampler import Subsampler
from asdsubtype._core.resampling._workers import in_parallel, interruptibly, share

__all__ = [
    "Bools",
    "CallbackSupportMixin",
    "Floats",
    "Ints",
    "Levels",
    "Progress",
    "Resampler",
    "ResamplingMixin",
    "Scores",
    "Seed",
    "Shuffler",
    "Subsampler",
    "adjust_pvalues",
    "are_sites",
    "as_frame",
    "as_list",
    "block_size_for",
    "canonical_order",
    "check_aligned",
    "check_choice",
    "check_count",
    "check_fraction",
    "check_scores",
    "column_scales",
    "count_distinct_rows",
    "counted",
    "dependent_column",
    "encode_labels",
    "final_step",
    "find_column",
    "in_parallel",
    "inlined",
    "interruptibly",
    "kernel",
    "lean",
    "lean_inlined",
    "listing",
    "looks_numeric",
    "monte_carlo_pvalue",
    "number_by_size",
    "permutations",
    "plain",
    "principal_axes",
    "random_integers",
    "refuse_missing_codes",
    "refuse_non_numeric",
    "refuse_repeated_ids",
    "require_frame",
    "seed_unseeded",
    "share",
    "with_callbacks",
]
