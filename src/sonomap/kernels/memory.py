"""Loads and stores of ``SimdVector`` values.

Arrays are C-contiguous float32, offsets are flat and count elements, and nothing checks bounds:
callers pad their arrays. ``shape`` is a tuple that is used only for its length, the row count.
Numba compiles a kernel once for each length, so one source serves every dimension.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from sonomap.dataset import Floats
from sonomap.kernels.simd import (
    FLOAT,
    FLOAT_ROW,
    INT32,
    INT64,
    SIMD_WIDTH,
    Emitter,
    SimdVector,
    emit_reduction,
    emit_shuffle,
    emit_splat,
    pack_rows,
    unpack_rows,
)

_CACHE_LINE_BYTES = 64
_FLOAT_BYTES = 4


def create_shape(row_count: int) -> tuple[int, ...]:
    """Return the ``shape`` argument for ``row_count`` rows."""
    return (0,) * row_count


def allocate_aligned(shape: tuple[int, ...]) -> Floats:
    """Return an uninitialized array that starts on a cache line, so that no load straddles two."""
    size = int(np.prod(shape))
    buffer = np.empty(size + _CACHE_LINE_BYTES // _FLOAT_BYTES, np.float32)
    start = -buffer.ctypes.data % _CACHE_LINE_BYTES // _FLOAT_BYTES
    return buffer[start : start + size].reshape(shape)


class _ArrayAccess:
    """Emits loads and stores for an intrinsic whose first arguments are (array, offset).

    A ``position`` is the index of one of the intrinsic's arguments.
    """

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any) -> None:
        self.builder = builder
        self._context = context
        self._arg_types = signature.args
        self._args = args
        array_type = signature.args[0]
        if array_type.dtype != types.float32 or array_type.layout != "C":
            raise TypeError(f"Expected a C-contiguous float32 array, got {array_type}.")

    def load(self, relative_offset: Any, llvm_type: Any) -> Any:
        return self.builder.load(self._get_address(relative_offset, llvm_type), align=_FLOAT_BYTES)

    def store(self, relative_offset: Any, value: Any) -> None:
        address = self._get_address(relative_offset, value.type)
        self.builder.store(value, address, align=_FLOAT_BYTES)

    def compute_strided_offsets(self, count: int) -> list[Any]:
        """Return the first ``count`` multiples of the third argument, ``stride``."""
        return [self.builder.mul(self._get_integer(2), INT64(row)) for row in range(count)]

    def load_indexed_offsets(self, count: int) -> list[Any]:
        """Return ``indices[start : start + count]``, from the third and fourth arguments."""
        builder = self.builder
        pointer = builder.gep(self._get_data_pointer(2), [self._get_integer(3)])
        return [builder.load(builder.gep(pointer, [INT64(index)])) for index in range(count)]

    def unpack_value(self, row_count: int) -> list[Any]:
        """Return the rows of the last argument, ``value``."""
        return unpack_rows(
            self._context, self.builder, self._arg_types[-1], self._args[-1], row_count
        )

    def _get_data_pointer(self, position: int) -> Any:
        array_class = self._context.make_array(self._arg_types[position])
        return array_class(self._context, self.builder, self._args[position]).data

    def _get_integer(self, position: int) -> Any:
        return self._context.cast(
            self.builder, self._args[position], self._arg_types[position], types.int64
        )

    def _get_address(self, relative_offset: Any, llvm_type: Any) -> Any:
        base = self.builder.gep(self._get_data_pointer(0), [self._get_integer(1)])
        address = self.builder.gep(base, [relative_offset])
        return self.builder.bitcast(address, llvm_type.as_pointer())


def _create_codegen(emit_access: Callable[[_ArrayAccess], list[Any] | None]) -> Emitter:
    """Wrap ``emit_access``, which returns the rows of a load, or None for a store."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows = emit_access(_ArrayAccess(context, builder, signature, args))
        return context.get_dummy_value() if rows is None else pack_rows(builder, rows)

    return generate_code


@intrinsic
def zeros(_typing: Any, shape: Any) -> Any:
    def generate_code(_context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        return pack_rows(builder, [FLOAT_ROW(None)] * len(shape))

    return SimdVector(len(shape))(shape), generate_code


@intrinsic
def load(_typing: Any, array: Any, offset: Any) -> Any:
    """Load one row that starts at ``offset``."""

    def emit_access(access: _ArrayAccess) -> list[Any]:
        return [access.load(INT64(0), FLOAT_ROW)]

    return SimdVector(1)(array, offset), _create_codegen(emit_access)


@intrinsic
def load_rows(_typing: Any, array: Any, offset: Any, stride: Any, shape: Any) -> Any:
    """Load row r from ``offset + r * stride``."""

    def emit_access(access: _ArrayAccess) -> list[Any]:
        row_offsets = access.compute_strided_offsets(len(shape))
        return [access.load(row_offset, FLOAT_ROW) for row_offset in row_offsets]

    return SimdVector(len(shape))(array, offset, stride, shape), _create_codegen(emit_access)


def _emit_splat_loads(access: _ArrayAccess, row_offsets: list[Any]) -> list[Any]:
    return [emit_splat(access.builder, access.load(offset, FLOAT)) for offset in row_offsets]


@intrinsic
def splat(_typing: Any, array: Any, offset: Any, stride: Any, shape: Any) -> Any:
    """Fill row r with the element at ``offset + r * stride``."""

    def emit_access(access: _ArrayAccess) -> list[Any]:
        return _emit_splat_loads(access, access.compute_strided_offsets(len(shape)))

    return SimdVector(len(shape))(array, offset, stride, shape), _create_codegen(emit_access)


@intrinsic
def splat_indexed(
    _typing: Any, array: Any, offset: Any, indices: Any, start: Any, shape: Any
) -> Any:
    """Fill row r with the element at ``offset + indices[start + r]``. ``indices`` is int64."""

    def emit_access(access: _ArrayAccess) -> list[Any]:
        return _emit_splat_loads(access, access.load_indexed_offsets(len(shape)))

    signature = SimdVector(len(shape))(array, offset, indices, start, shape)
    return signature, _create_codegen(emit_access)


def _emit_gather(access: _ArrayAccess, element_type: Any, offsets: list[Any], row: int) -> Any:
    """Load one ``element_type`` from each of ``offsets + row``, and bitcast them to a row."""
    builder = access.builder
    vector = ir.VectorType(element_type, len(offsets))(ir.Undefined)
    for lane, offset in enumerate(offsets):
        element = access.load(builder.add(offset, INT64(row)), element_type)
        vector = builder.insert_element(vector, element, INT32(lane))
    return builder.bitcast(vector, FLOAT_ROW)


@intrinsic
def gather(_typing: Any, array: Any, offset: Any, indices: Any, start: Any, shape: Any) -> Any:
    """Load lane l of row r from ``offset + indices[start + l] + r``. ``indices`` is uint32."""
    row_count = len(shape)
    half_width = SIMD_WIDTH // 2
    even_lanes = list(range(0, 2 * SIMD_WIDTH, 2))
    odd_lanes = list(range(1, 2 * SIMD_WIDTH, 2))

    def emit_access(access: _ArrayAccess) -> list[Any]:
        builder = access.builder
        offsets = [builder.zext(index, INT64) for index in access.load_indexed_offsets(SIMD_WIDTH)]
        rows = []
        # One 64-bit load per lane fills two rows, which is faster than the gather instruction.
        for row in range(0, row_count - 1, 2):
            lower_pairs = _emit_gather(access, ir.DoubleType(), offsets[:half_width], row)
            upper_pairs = _emit_gather(access, ir.DoubleType(), offsets[half_width:], row)
            rows.append(emit_shuffle(builder, lower_pairs, upper_pairs, even_lanes))
            rows.append(emit_shuffle(builder, lower_pairs, upper_pairs, odd_lanes))
        if row_count % 2:
            rows.append(_emit_gather(access, FLOAT, offsets, row_count - 1))
        return rows

    return SimdVector(row_count)(array, offset, indices, start, shape), _create_codegen(emit_access)


@intrinsic
def store(_typing: Any, array: Any, offset: Any, value: Any) -> Any:
    """Store one row at ``offset``. A scalar ``value`` is broadcast to every lane."""

    def emit_access(access: _ArrayAccess) -> None:
        [row] = access.unpack_value(1)
        access.store(INT64(0), row)

    return types.none(array, offset, value), _create_codegen(emit_access)


@intrinsic
def store_rows(_typing: Any, array: Any, offset: Any, stride: Any, value: Any) -> Any:
    """Store row r of ``value`` at ``offset + r * stride``."""

    def emit_access(access: _ArrayAccess) -> None:
        row_offsets = access.compute_strided_offsets(value.row_count)
        for row_offset, row in zip(row_offsets, access.unpack_value(value.row_count), strict=True):
            access.store(row_offset, row)

    return types.none(array, offset, stride, value), _create_codegen(emit_access)


@intrinsic
def store_row_sums(_typing: Any, array: Any, offset: Any, value: Any) -> Any:
    """Store the sum of the lanes of row r at ``offset + r``."""

    def emit_access(access: _ArrayAccess) -> None:
        for index, row in enumerate(access.unpack_value(value.row_count)):
            access.store(INT64(index), emit_reduction(access.builder, row))

    return types.none(array, offset, value), _create_codegen(emit_access)


@intrinsic
def extract_row(_typing: Any, value: Any, index: Any) -> Any:
    """Return one row of ``value``. ``index`` must be a literal."""
    if not isinstance(index, types.IntegerLiteral):
        return None

    def generate_code(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return pack_rows(builder, [builder.extract_value(args[0], index.literal_value)])

    return SimdVector(1)(value, index), generate_code
