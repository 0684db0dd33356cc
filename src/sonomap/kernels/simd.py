"""A Numba type for SIMD vectors, and its arithmetic.

A ``SimdVector`` has a few rows of ``SIMD_WIDTH`` float32 lanes. Operators work lane by lane, and
broadcast a scalar or a single row. LLVM maps a row to the processor's registers: AVX-512, AVX2
or NEON. Numba's auto-vectorizer fails on gathers and on accumulators in nested loops, which make
up most of the kernels.

Functions named ``emit_*`` run at compile time, and take and return LLVM values.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, config, types
from numba.core.codegen import get_host_cpu_features
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_CPU_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
SIMD_WIDTH: int = 16 if "+avx512f" in _CPU_FEATURES else 8
ALL_LANES_MASK = (1 << SIMD_WIDTH) - 1

FLOAT = ir.FloatType()
INT32 = ir.IntType(32)
INT64 = ir.IntType(64)
FLOAT_ROW = ir.VectorType(FLOAT, SIMD_WIDTH)
INT_ROW = ir.VectorType(INT32, SIMD_WIDTH)

_ALLOW_FMA = ("contract",)  # fused multiply-add and nothing else, so sums keep their order
_LN2 = 0.6931471805599453
_MANTISSA_BITS = 23
_SQRT_HALF_BITS = 0x3F3504F3
_MIN_EXP_ARGUMENT = -60.0  # keeps products of the result from underflowing

type Emitter = Callable[..., Any]


class SimdVector(types.Type):
    def __init__(self, row_count: int) -> None:
        self.row_count = row_count
        super().__init__(f"SimdVector({row_count})")


@register_model(SimdVector)
class _SimdVectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: SimdVector) -> None:
        super().__init__(manager, vector_type, ir.ArrayType(FLOAT_ROW, vector_type.row_count))


def round_up(count: int, multiple: int = SIMD_WIDTH) -> int:
    return -(-count // multiple) * multiple


def emit_shuffle(builder: Any, first: Any, second: Any, lane_indices: list[int]) -> Any:
    """Select ``lane_indices`` from the concatenation of ``first`` and ``second``."""
    mask = ir.VectorType(INT32, len(lane_indices))(lane_indices)
    return builder.shuffle_vector(first, second, mask)


def emit_splat(builder: Any, scalar: Any) -> Any:
    row = builder.insert_element(FLOAT_ROW(ir.Undefined), scalar, INT32(0))
    return emit_shuffle(builder, row, row, [0] * SIMD_WIDTH)


def pack_rows(builder: Any, rows: list[Any]) -> Any:
    return cgutils.pack_array(builder, rows)


def unpack_rows(
    context: Any, builder: Any, operand_type: Any, operand: Any, row_count: int
) -> list[Any]:
    """Return the rows of a vector or a scalar, broadcast to ``row_count`` rows."""
    if not isinstance(operand_type, SimdVector):
        scalar = context.cast(builder, operand, operand_type, types.float32)
        return [emit_splat(builder, scalar)] * row_count
    return [
        builder.extract_value(operand, row % operand_type.row_count) for row in range(row_count)
    ]


def _infer_broadcast_type(left: Any, right: Any) -> Any:
    """Return the result type for two operand types, or None if this module does not handle them."""
    operands = (left, right)
    row_counts = [operand.row_count for operand in operands if isinstance(operand, SimdVector)]
    is_supported = all(isinstance(operand, SimdVector | types.Number) for operand in operands)
    return SimdVector(max(row_counts)) if row_counts and is_supported else None


def _create_rowwise_codegen(emit_row: Emitter) -> Emitter:
    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        row_count = signature.return_type.row_count
        operands = [
            unpack_rows(context, builder, operand_type, operand, row_count)
            for operand_type, operand in zip(signature.args, args, strict=True)
        ]
        rows = [emit_row(builder, *row_operands) for row_operands in zip(*operands, strict=True)]
        return pack_rows(builder, rows)

    return generate_code


def _register_operators(instruction: str, *operators: Any) -> None:
    def emit_row(builder: Any, x: Any, y: Any) -> Any:
        return getattr(builder, instruction)(x, y, flags=_ALLOW_FMA)

    generate_code = _create_rowwise_codegen(emit_row)
    for operation in operators:
        type_callable(operation)(lambda _context: _infer_broadcast_type)
        lower_builtin(operation, SimdVector, SimdVector)(generate_code)
        lower_builtin(operation, SimdVector, types.Number)(generate_code)
        lower_builtin(operation, types.Number, SimdVector)(generate_code)


_register_operators("fadd", operator.add, operator.iadd)
_register_operators("fsub", operator.sub, operator.isub)
_register_operators("fmul", operator.mul, operator.imul)
_register_operators("fdiv", operator.truediv, operator.itruediv)


def _create_unary_intrinsic(emit_row: Emitter) -> Any:
    generate_code = _create_rowwise_codegen(emit_row)
    return intrinsic(lambda _typing, x: (x(x), generate_code))


def _create_binary_intrinsic(emit_row: Emitter) -> Any:
    generate_code = _create_rowwise_codegen(emit_row)
    return intrinsic(lambda _typing, x, y: (_infer_broadcast_type(x, y)(x, y), generate_code))


def _create_float_row(value: float) -> Any:
    return FLOAT_ROW([value] * SIMD_WIDTH)


def _create_int_row(value: int) -> Any:
    return INT_ROW([value] * SIMD_WIDTH)


def _emit_llvm_call(builder: Any, name: str, row: Any) -> Any:
    function_type = ir.FunctionType(FLOAT_ROW, [FLOAT_ROW])
    full_name = f"llvm.{name}.v{SIMD_WIDTH}f32"
    function = cgutils.get_or_insert_function(builder.module, function_type, full_name)
    return builder.call(function, [row])


def _emit_maximum(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", x, y), x, y)


def _emit_minimum(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", x, y), x, y)


def _emit_less(builder: Any, x: Any, y: Any) -> Any:
    is_less = builder.fcmp_ordered("<", x, y)
    return builder.select(is_less, _create_float_row(1), _create_float_row(0))


def _emit_polynomial(builder: Any, x: Any, coefficients: list[float]) -> Any:
    """Evaluate Σ coefficients[n] · xⁿ by Horner's method."""
    value = _create_float_row(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        product = builder.fmul(value, x, flags=_ALLOW_FMA)
        value = builder.fadd(product, _create_float_row(coefficient), flags=_ALLOW_FMA)
    return value


def _emit_exp(builder: Any, x: Any) -> Any:
    """Compute eˣ = 2ⁿ · eʳ, with |r| ≤ ln(2)/2 and a Taylor series for eʳ."""
    x = _emit_maximum(builder, x, _create_float_row(_MIN_EXP_ARGUMENT))
    exponent = _emit_llvm_call(builder, "rint", builder.fmul(x, _create_float_row(1 / _LN2)))
    remainder = builder.fsub(x, builder.fmul(exponent, _create_float_row(_LN2)))
    series = _emit_polynomial(builder, remainder, [1, 1, 1 / 2, 1 / 6, 1 / 24, 1 / 120, 1 / 720])
    exponent_bits = builder.shl(builder.fptosi(exponent, INT_ROW), _create_int_row(_MANTISSA_BITS))
    return builder.bitcast(builder.add(builder.bitcast(series, INT_ROW), exponent_bits), FLOAT_ROW)


def _emit_log(builder: Any, x: Any) -> Any:
    """Compute ln x = n · ln 2 + 2 atanh(z), with x = 2ⁿ · m, √½ ≤ m < √2, z = (m − 1)/(m + 1)."""
    one = _create_float_row(1)
    shift = _create_int_row(_MANTISSA_BITS)
    bits = builder.bitcast(x, INT_ROW)
    exponent = builder.ashr(builder.sub(bits, _create_int_row(_SQRT_HALF_BITS)), shift)
    mantissa = builder.bitcast(builder.sub(bits, builder.shl(exponent, shift)), FLOAT_ROW)
    z = builder.fdiv(builder.fsub(mantissa, one), builder.fadd(mantissa, one))
    series = _emit_polynomial(builder, builder.fmul(z, z), [2, 2 / 3, 2 / 5, 2 / 7])
    exponent_term = builder.fmul(builder.sitofp(exponent, FLOAT_ROW), _create_float_row(_LN2))
    return builder.fadd(exponent_term, builder.fmul(z, series))


exp = _create_unary_intrinsic(_emit_exp)
"""Arguments below -60 are clamped."""
log = _create_unary_intrinsic(_emit_log)
"""Arguments must be positive normal numbers."""
absolute = _create_unary_intrinsic(lambda builder, x: _emit_llvm_call(builder, "fabs", x))
sqrt = _create_unary_intrinsic(lambda builder, x: _emit_llvm_call(builder, "sqrt", x))
# If either operand is NaN, these two return the second.
maximum = _create_binary_intrinsic(_emit_maximum)
minimum = _create_binary_intrinsic(_emit_minimum)
less = _create_binary_intrinsic(_emit_less)
"""1.0 in each lane where x < y, and 0.0 in the others."""


def emit_reduction(builder: Any, row: Any, emit_combine: Emitter = ir.IRBuilder.fadd) -> Any:
    """Reduce a row to a scalar, by repeatedly combining its lower half with its upper half."""
    width = SIMD_WIDTH
    while width > 1:
        width //= 2
        lower_half = emit_shuffle(builder, row, row, list(range(width)))
        upper_half = emit_shuffle(builder, row, row, list(range(width, 2 * width)))
        row = emit_combine(builder, lower_half, upper_half)
    return builder.extract_element(row, INT32(0))


def _create_reduction_intrinsic(emit_combine: Emitter) -> Any:
    def generate_code(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return emit_reduction(builder, builder.extract_value(args[0], 0), emit_combine)

    return intrinsic(lambda _typing, x: (types.float32(x), generate_code))


# Each reduces the first row of its argument to a float32.
reduce_add = _create_reduction_intrinsic(ir.IRBuilder.fadd)
reduce_min = _create_reduction_intrinsic(_emit_minimum)


@intrinsic
def add_squared_norm(_typing: Any, initial: Any, x: Any) -> Any:
    """Return one row: ``initial`` plus, in each lane, the sum of squares over the rows of ``x``."""

    def generate_code(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        [total] = unpack_rows(context, builder, initial, args[0], 1)
        for row in unpack_rows(context, builder, x, args[1], x.row_count):
            square = builder.fmul(row, row, flags=_ALLOW_FMA)
            total = builder.fadd(total, square, flags=_ALLOW_FMA)
        return pack_rows(builder, [total])

    return SimdVector(1)(initial, x), generate_code


@intrinsic
def mask_less_equal(_typing: Any, x: Any, limit: Any) -> Any:
    """Return an int64 whose bit l is set if lane l of the row ``x`` is at most ``limit``."""

    def generate_code(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        [row] = unpack_rows(context, builder, x, args[0], 1)
        [limits] = unpack_rows(context, builder, limit, args[1], 1)
        mask = builder.bitcast(builder.fcmp_ordered("<=", row, limits), ir.IntType(SIMD_WIDTH))
        return builder.zext(mask, INT64)

    return types.int64(x, limit), generate_code


trailing_zeros = numbers.trailing_zeros
"""The number of trailing zero bits of an integer: for a mask, the first lane that is set."""
