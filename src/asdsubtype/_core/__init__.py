"""What every method shares: kernels, resampling, input checks and Monte Carlo p-values."""

from asdsubtype._core._estimators import (
    VerdictMixin,
    final_step,
    fit_method,
    input_of,
    seed_unseeded,
    steps_of,
)
from asdsubtype._core._kernel import inlined, kernel, lean, lean_inlined
from asdsubtype._core._labels import (
    canonical_order,
    count_distinct_rows,
    encode_labels,
    number_by_size,
)
from asdsubtype._core._linear_algebra import (
    MIN_RELATIVE_VARIANCE,
    NEGLIGIBLE,
    basis,
    column_scales,
    group_means,
    principal_axes,
    unit_columns,
    z_scores,
)
from asdsubtype._core._messages import counted, import_extra, listing, warn
from asdsubtype._core._types import Bools, Floats, Ints, Seed
from asdsubtype._core.inputs._columns import (
    as_list,
    find_column,
    plain,
    refuse_repeated_columns,
    refuse_repeated_ids,
)
from asdsubtype._core.inputs._levels import Levels, as_category, find_categories, rows_with
from asdsubtype._core.inputs._missing_codes import refuse_missing_codes
from asdsubtype._core.inputs._outcomes import Outcome, as_vector, encode_groups, read_outcome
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
from asdsubtype._core.inputs._tables import as_table, place_of, validate_columns
from asdsubtype._core.inputs._variables import (
    CATEGORY_NAMES,
    Columns,
    Variables,
    identifiable_terms,
    is_category,
    model_terms,
    refuse_coded_levels,
)
from asdsubtype._core.resampling._progress import CallbackSupportMixin, Progress
from asdsubtype._core.resampling._pvalues import adjust_pvalues, monte_carlo_pvalue
from asdsubtype._core.resampling._resampler import Resampler, ResamplingMixin, block_size_for
from asdsubtype._core.resampling._shuffle_kernels import (
    permutations,
    random_below,
    random_bits,
    random_integers,
)
from asdsubtype._core.resampling._shuffler import Shuffler, are_sites
from asdsubtype._core.resampling._subsampler import Subsampler
from asdsubtype._core.resampling._workers import in_parallel, interruptibly, share

__all__ = [
    "CATEGORY_NAMES",
    "MIN_RELATIVE_VARIANCE",
    "NEGLIGIBLE",
    "Bools",
    "CallbackSupportMixin",
    "Columns",
    "Floats",
    "Ints",
    "Levels",
    "Outcome",
    "Progress",
    "Resampler",
    "ResamplingMixin",
    "Scores",
    "Seed",
    "Shuffler",
    "Subsampler",
    "Variables",
    "VerdictMixin",
    "adjust_pvalues",
    "are_sites",
    "as_category",
    "as_frame",
    "as_list",
    "as_table",
    "as_vector",
    "basis",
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
    "encode_groups",
    "encode_labels",
    "final_step",
    "find_categories",
    "find_column",
    "fit_method",
    "group_means",
    "identifiable_terms",
    "import_extra",
    "in_parallel",
    "inlined",
    "input_of",
    "interruptibly",
    "is_category",
    "kernel",
    "lean",
    "lean_inlined",
    "listing",
    "looks_numeric",
    "model_terms",
    "monte_carlo_pvalue",
    "number_by_size",
    "permutations",
    "place_of",
    "plain",
    "principal_axes",
    "random_below",
    "random_bits",
    "random_integers",
    "read_outcome",
    "refuse_coded_levels",
    "refuse_missing_codes",
    "refuse_non_numeric",
    "refuse_repeated_columns",
    "refuse_repeated_ids",
    "require_frame",
    "rows_with",
    "seed_unseeded",
    "share",
    "steps_of",
    "unit_columns",
    "validate_columns",
    "warn",
    "z_scores",
]
