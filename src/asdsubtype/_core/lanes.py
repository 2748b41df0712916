"""Explicit SIMD for kernels: sixteen numbers at a time, held in registers.

At a cohort's size a row is only a few vectors long, and the set-up of each auto-vectorised loop
costs more than its work. These functions compile to single LLVM vector instructions, which LLVM
splits to fit the processor. Their Python bodies define them, and run when the JIT is off.

Vectors of floats also support ``+ - * /``, and those of integers ``+ & ^``. Wherever a vector is
expected, a scalar stands for all lanes.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike

from asdsubtype._core._types import Floats, Ints

LANES, STRIP, CACHE_LINE = 16, 8, 64
Vector: TypeAlias = Any


def padded_width(n: int) -> int:
    """Length of a row that holds `n` values and can be read in whole pairs of vectors.

    One more makes the count odd, or every element of a column could compete for one cache set.
    """
    return (2 * -(-n // (2 * LANES)) + 1) * LANES


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Allocate zeros that start on a cache line, so that no vector straddles two."""
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(n_bytes + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + n_bytes].view(dtype).reshape(shape)


def load(array: Floats, row: int, start: int) -> Vector:
    """Read ``array[row, start : start + LANES]`` from a C-ordered matrix."""
    return array[row, start : start + LANES].copy()


def store(array: Floats, row: int, start: int, vector: Vector) -> None:
    """Write ``array[row, start : start + LANES]``."""
    array[row, start : start + LANES] = vector


def transpose(array: Floats, rows: Ints, first: int, start: int, to_row: int) -> None:
    """Copy a LANES x STRIP block within a matrix, turning its rows into columns.

    The block is read from ``rows[first:]`` and columns from `start` on. It is written to rows from
    `to_row` on and columns from `first` on.
    """
    block = array[rows[first : first + LANES], start : start + STRIP]
    array[to_row : to_row + STRIP, first : first + LANES] = block.T


def splat(like: Floats, value: float) -> Vector:
    """Repeat `value` in every lane, in the precision of the array `like`."""
    return np.full(LANES, value, like.dtype)


def where_less(a: Vector, b: Vector, then: Vector, otherwise: Vector) -> Vector:
    """Choose lane by lane on ``a < b``."""
    return np.where(a < b, then, otherwise)


def where_equal(a: Vector, b: Vector, then: Vector, otherwise: Vector) -> Vector:
    """Choose lane by lane on ``a == b``."""
    return np.where(a == b, then, otherwise)


def minimum(a: Vector, b: Vector) -> Vector:
    """Take the lesser in each lane."""
    return np.where(a < b, a, b)


def maximum(a: Vector, b: Vector) -> Vector:
    """Take the greater in each lane. Neither may be NaN."""
    return np.maximum(a, b)


def root(vector: Vector) -> Vector:
    """Take the square root of each lane."""
    return np.sqrt(vector)


def count_bits(words: Vector) -> Vector:
    """Count the ones in each lane, or in one 64-bit integer."""
    return np.bitwise_count(words) if np.ndim(words) else (int(words) % 2**64).bit_count()


def lane_sum(vector: Vector) -> float:
    """Add up the lanes."""
    return vector.sum()


def lane_product(vector: Vector) -> float:
    """Multiply the lanes."""
    return vector.prod()


def lane_min(vector: Vector) -> float:
    """Find the least lane."""
    return vector.min()


class _VectorType(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(name=f"Vector({dtype})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, LANES))  # type: ignore[no-untyped-call]


def _shuffle(builder: Any, lanes: range | list[int], *vectors: Any) -> Any:
    picks = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
    return builder.shuffle_vector(vectors[0], vectors[-1], picks)


def _broadcast(context: Any, builder: Any, value: Any, source: Any, target: _VectorType) -> Any:
    if isinstance(source, _VectorType):
        return value
    empty = ir.Constant(context.get_value_type(target), ir.Undefined)
    lane = context.cast(builder, value, source, target.dtype)
    return _shuffle(builder, [0] * LANES, builder.insert_element(empty, lane, ir.IntType(32)(0)))


def _indices(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    return [
        context.cast(builder, value, kind, types.intp)
        for value, kind in zip(args, signature.args, strict=True)
        if isinstance(kind, types.Integer)
    ]


def _plus(builder: Any, index: Any, offset: int) -> Any:
    return builder.add(index, index.type(offset))


def _pointer(context: Any, builder: Any, kind: Any, value: Any, *index: Any) -> Any:
    array = context.make_array(kind)(context, builder, value)
    check = context.enable_boundscheck
    return cgutils.get_item_pointer(context, builder, kind, array, index, boundscheck=check)


def _address(context: Any, builder: Any, kind: Any, matrix: Any, row: Any, start: Any) -> Any:
    """Point at a vector in a matrix. NUMBA_BOUNDSCHECK checks its first and last lane."""
    for column in (_plus(builder, start, LANES - 1), start):
        pointer = _pointer(context, builder, kind, matrix, row, column)
    return builder.bitcast(pointer, context.get_value_type(_VectorType(kind.dtype)).as_pointer())


def _vector_of(array: Any) -> _VectorType | None:
    is_matrix = isinstance(array, types.Array) and (array.ndim, array.layout) == (2, "C")
    return _VectorType(array.dtype) if is_matrix else None


def _common_vector(*kinds: Any) -> _VectorType | None:
    vectors = {kind for kind in kinds if not isinstance(kind, types.Number)}
    only = vectors.pop() if len(vectors) == 1 else None
    return only if isinstance(only, _VectorType) else None


def _declare(function: Callable[..., Any], typer: Callable[..., Any]) -> None:
    type_callable(function)(lambda context: typer)


_declare(load, lambda array, row, start: _vector_of(array))
_declare(transpose, lambda array, rows, first, start, to_row: _vector_of(array) and types.none)
_declare(splat, lambda like, value: _VectorType(like.dtype))
_declare(store, lambda array, row, start, v: types.none if v == _vector_of(array) else None)


_declare(count_bits, lambda words: words)


@lower_builtin(count_bits, types.Any)
def _count_bits(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = args[0].type
    name = f"v{LANES}i{kind.element.width}" if isinstance(kind, ir.VectorType) else f"i{kind.width}"
    declaration = ir.FunctionType(kind, [kind]), f"llvm.ctpop.{name}"
    return builder.call(cgutils.get_or_insert_function(builder.module, *declaration), args)


@lower_builtin(load, types.Array, types.Integer, types.Integer)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    place = _indices(context, builder, signature, args)
    return builder.load(_address(context, builder, signature.args[0], args[0], *place), align=4)


@lower_builtin(store, types.Array, types.Integer, types.Integer, _VectorType)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    place = _indices(context, builder, signature, args)
    builder.store(args[3], _address(context, builder, signature.args[0], args[0], *place), align=4)
    return context.get_dummy_value()


@lower_builtin(transpose, types.Array, types.Array, types.Integer, types.Integer, types.Integer)
def _transpose(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    matrix, rows = ((context, builder, signature.args[i], args[i]) for i in (0, 1))
    first, start, to_row = _indices(context, builder, signature, args)
    piece = ir.VectorType(context.get_value_type(signature.args[0].dtype), STRIP).as_pointer()
    pieces = []
    for lane in range(LANES):
        row = builder.load(_pointer(*rows, _plus(builder, first, lane)))
        row = context.cast(builder, row, signature.args[1].dtype, types.intp)
        pieces.append(builder.load(builder.bitcast(_address(*matrix, row, start), piece), align=4))
    vectors = [_shuffle(builder, range(LANES), *pieces[i::STRIP]) for i in range(STRIP)]
    for side in (4, 2, 1):  # swap the off-diagonal quarters of ever smaller squares
        upper = [j + LANES - side if j & side else j for j in range(LANES)]
        for i in (i for i in range(STRIP) if not i & side):
            pair = vectors[i], vectors[i + side]
            vectors[i] = _shuffle(builder, upper, *pair)
            vectors[i + side] = _shuffle(builder, [j + side for j in upper], *pair)
    for lane, vector in enumerate(vectors):
        builder.store(vector, _address(*matrix, _plus(builder, to_row, lane), first), align=4)
    return context.get_dummy_value()


@lower_builtin(splat, types.Array, types.Number)
def _splat(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _broadcast(context, builder, args[1], signature.args[1], signature.return_type)


def _lanewise(function: Callable[..., Any], arity: int, emit: Callable[..., Any]) -> None:
    typers: dict[int, Callable[..., Any]] = {
        1: lambda a: _common_vector(a),
        2: lambda a, b: _common_vector(a, b),
        4: lambda a, b, c, d: _common_vector(a, b, c, d),
    }
    _declare(function, typers[arity])

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = [
            _broadcast(context, builder, value, kind, signature.return_type)
            for value, kind in zip(args, signature.args, strict=True)
        ]
        return emit(builder, *vectors)

    if arity == 2:  # may be an operator: leave every other pair of types to numba
        for pair in ((_VectorType,) * 2, (_VectorType, types.Number), (types.Number, _VectorType)):
            lower_builtin(function, *pair)(lower)
    else:
        lower_builtin(function, *[types.Any] * arity)(lower)


def _reduction(function: Callable[..., Any], combine: Callable[..., Any]) -> None:
    _declare(function, lambda vector: vector.dtype)

    @lower_builtin(function, _VectorType)
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # Folding in halves fixes the order of additions on every processor.
        vector, half = args[0], LANES // 2
        while half:
            low, high = (_shuffle(builder, range(i, i + half), vector) for i in (0, half))
            vector, half = combine(builder, low, high), half // 2
        return builder.extract_element(vector, ir.IntType(32)(0))


def _select(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b, *choices: builder.select(
        builder.fcmp_ordered(comparison, a, b), *choices
    )


def _sum(builder: Any, a: Any, b: Any) -> Any:
    return (builder.add if isinstance(a.type.element, ir.IntType) else builder.fadd)(a, b)


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return _select("<")(builder, a, b, a, b)


def _llvm(name: str, *flags: str) -> Callable[..., Any]:
    def emit(builder: Any, *vectors: Any) -> Any:
        kind = vectors[0].type
        function = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(kind, [kind] * len(vectors)),
            f"llvm.{name}.v{LANES}{kind.element.intrinsic_name}",
        )
        return builder.call(function, vectors, fastmath=flags)

    return emit


for _name, _emit in {"add": _sum, "and": ir.IRBuilder.and_, "xor": ir.IRBuilder.xor}.items():
    for _prefix in ("", "i"):  # a + b, and a += b
        _lanewise(getattr(operator, f"__{_prefix}{_name}__"), 2, _emit)
_lanewise(operator.sub, 2, ir.IRBuilder.fsub)
_lanewise(operator.mul, 2, ir.IRBuilder.fmul)
_lanewise(operator.truediv, 2, ir.IRBuilder.fdiv)
_lanewise(where_less, 4, _select("<"))
_lanewise(where_equal, 4, _select("=="))
_lanewise(minimum, 2, _lesser)
_lanewise(maximum, 2, _llvm("maxnum", "nnan"))
_lanewise(root, 1, _llvm("sqrt"))
_reduction(lane_sum, _sum)
_reduction(lane_product, ir.IRBuilder.fmul)
_reduction(lane_min, _lesser)
