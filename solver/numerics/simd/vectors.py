"""Vector types for compiled code, so that a pass reads as its formula and runs eight pairs at once.

`Lanes` is eight float32 in a SIMD register. `Vec` has `.x`, `.y` and `.z`, each a float or `Lanes`.
Both take `+ - * /`, with each other and with numbers. A bare number never widens the other side,
so float32 stays float32. The IR is generic: LLVM picks the instructions for AVX2 or NEON.
"""

import math
import operator
from collections.abc import Callable
from typing import Annotated, Any, cast

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from .compiler import formula, helper

# These exist only inside compiled code.
Vec = Annotated[Any, "Vec"]
Lanes = Annotated[Any, "Lanes"]

# Beside a single float32, a plain number would make the result a float64.
ZERO, ONE = (cast(float, np.float32(each)) for each in (0, 1))

WIDTH = 8
LANES_IR = ir.VectorType(ir.FloatType(), WIDTH)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


class VecType(types.Type):
    def __init__(self, part: types.Type) -> None:
        self.part = part
        super().__init__(f"Vec({part})")


LANES = LanesType()


@extending.register_model(LanesType)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, LANES_IR)


@extending.register_model(VecType)
class _VecModel(extending.models.StructModel):
    def __init__(self, manager: Any, kind: VecType) -> None:
        super().__init__(manager, kind, [(axis, kind.part) for axis in "xyz"])


for _axis in "xyz":
    extending.make_attribute_wrapper(VecType, _axis, _axis)


def shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    """Emit a pick of lanes from two vectors laid end to end."""
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(order))(order))


def splat(builder: Any, value: Any) -> Any:
    """Emit a vector with `value` in every lane."""
    empty = ir.VectorType(value.type, WIDTH)(ir.Undefined)
    single = builder.insert_element(empty, value, ir.IntType(32)(0))
    return shuffle(builder, single, empty, [0] * WIDTH)


def lane_wise(builder: Any, name: str, lanes: Any) -> Any:
    """Emit one of LLVM's own functions, on each lane."""
    kind = ir.FunctionType(LANES_IR, [LANES_IR])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, [lanes])


def _widest(*kinds: types.Type) -> types.Type:
    return next((kind for kind in (LANES, types.float64) if kind in kinds), types.float32)


def _convert(context: Any, builder: Any, value: Any, source: Any, target: Any) -> Any:
    if source == target:
        return value
    if target == LANES:
        return splat(builder, context.cast(builder, value, source, types.float32))
    return context.cast(builder, value, source, target)


def _components(context: Any, builder: Any, value: Any, kind: Any, part: Any) -> list[Any]:
    if not isinstance(kind, VecType):
        return [_convert(context, builder, value, kind, part)] * 3
    values = cgutils.unpack_tuple(builder, value, 3)
    return [_convert(context, builder, each, kind.part, part) for each in values]


def _define(function: Any, emit: Callable[..., Any], takes_numbers: bool = False) -> None:
    """Teach Numba a function of two values, which works lane by lane and axis by axis."""

    def result_type(left: Any, right: Any) -> Any:
        if not all(isinstance(kind, VecType | LanesType | types.Number) for kind in (left, right)):
            return None
        lanes = [kind for kind in (left, right) if kind == LANES]
        if parts := [kind.part for kind in (left, right) if isinstance(kind, VecType)]:
            return VecType(_widest(*parts, *lanes))
        return _widest(left, right) if lanes or takes_numbers else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = signature.return_type
        sides = list(zip(values, signature.args, strict=True))
        if not isinstance(result, VecType):
            return emit(builder, *(_convert(context, builder, *side, result) for side in sides))
        left, right = (_components(context, builder, *side, result.part) for side in sides)
        parts = [emit(builder, *pair) for pair in zip(left, right, strict=True)]
        return cgutils.make_anonymous_struct(builder, parts)

    extending.type_callable(function)(lambda _: result_type)
    for left in (VecType, LanesType, types.Number):
        for right in (VecType, LanesType, types.Number):
            if takes_numbers or (left, right) != (types.Number, types.Number):
                extending.lower_builtin(function, left, right)(lower)


def maximum(left: Lanes, right: Lanes) -> Lanes:
    """Return the greater of two values, lane by lane and axis by axis."""
    raise TypeError("only compiled code can call this")


def minimum(left: Lanes, right: Lanes) -> Lanes:
    """Return the lesser of two values, lane by lane and axis by axis."""
    raise TypeError("only compiled code can call this")


for _name, _emit in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), getattr(ir.IRBuilder, _emit))
    _define(getattr(operator, f"i{_name}"), getattr(ir.IRBuilder, _emit))
_define(maximum, lambda ir, a, b: ir.select(ir.fcmp_ordered(">", a, b), a, b), takes_numbers=True)
_define(minimum, lambda ir, a, b: ir.select(ir.fcmp_ordered("<", a, b), a, b), takes_numbers=True)


@extending.overload(operator.neg, inline="always", strict=False)
def _negated(a: Any) -> Any:
    return (lambda a: a * -1.0) if isinstance(a, VecType | LanesType) else None


@extending.intrinsic
def vec(_: Any, x: Any, y: Any, z: Any) -> Any:
    """Make a `Vec` of the widest of its components' types."""
    part = _widest(x, y, z)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sides = zip(values, signature.args, strict=True)
        parts = [_convert(context, builder, *side, part) for side in sides]
        return cgutils.make_anonymous_struct(builder, parts)

    return VecType(part)(x, y, z), lower


@extending.intrinsic
def zero_lanes(_: Any) -> Any:
    """Return zero in every lane, to start a sum."""
    return LANES(), lambda *_: LANES_IR([0.0] * WIDTH)


@extending.intrinsic
def root(_: Any, lanes: Any) -> Any:
    """Take the square root of each lane, or of one number."""
    if lanes != LANES:
        return lanes(lanes), lambda context, builder, signature, values: context.get_function(
            math.sqrt, signature
        )(builder, values)
    return LANES(lanes), lambda _, builder, __, values: lane_wise(builder, "sqrt", values[0])


@extending.intrinsic
def lane_of(_: Any, lanes: Any, lane: Any) -> Any:
    return types.float32(lanes, lane), lambda _, builder, __, pair: builder.extract_element(*pair)


@extending.intrinsic
def broadcast_halves(_: Any, first: Any, second: Any) -> Any:
    """Put one number in the lower four lanes, and another in the upper four."""

    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        lower, upper = (splat(builder, each) for each in values)
        return shuffle(builder, lower, upper, [0] * 4 + [WIDTH] * 4)

    return LANES(types.float32, types.float32), lower


@extending.intrinsic
def halves(_: Any, lower: Any, fourth: Any, upper: Any, eighth: Any) -> Any:
    """Make `Lanes` of two `Vec`s, each followed by a number."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = []
        for value, kind in zip(values, signature.args, strict=True):
            numbers = _components(context, builder, value, kind, types.float32)
            parts += numbers if isinstance(kind, VecType) else numbers[:1]
        lanes = LANES_IR(ir.Undefined)
        for lane, part in enumerate(parts):
            lanes = builder.insert_element(lanes, part, ir.IntType(32)(lane))
        return lane_wise(builder, "arithmetic.fence", lanes)

    return LANES(lower, fourth, upper, eighth), emit


@extending.intrinsic
def total(_: Any, value: Any) -> Any:
    """Sum over the lanes, to a float for `Lanes`, and to a plain `Vec` for a `Vec` of them."""

    def fold(builder: Any, lanes: Any) -> Any:
        for half in (4, 2, 1):
            halves = (list(range(start, start + half)) for start in (0, half))
            lanes = builder.fadd(*(shuffle(builder, lanes, lanes, order) for order in halves))
        return builder.extract_element(lanes, ir.IntType(32)(0))

    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        if value == LANES:
            return fold(builder, values[0])
        parts = [fold(builder, part) for part in cgutils.unpack_tuple(builder, values[0], 3)]
        return cgutils.make_anonymous_struct(builder, parts)

    return (types.float32 if value == LANES else VecType(types.float32))(value), lower


@helper
def single(a: Vec) -> Vec:
    """Round a vector to float32."""
    return vec(np.float32(a.x), np.float32(a.y), np.float32(a.z))


@helper
def double(a: Vec) -> Vec:
    """Widen a vector to float64."""
    return vec(np.float64(a.x), np.float64(a.y), np.float64(a.z))


@helper
def zero_vecs() -> Vec:
    """Return the zero vector in every lane, to start a sum."""
    return vec(zero_lanes(), zero_lanes(), zero_lanes())


@helper
def dot(a: Vec, b: Vec) -> Any:
    return a.x * b.x + a.y * b.y + a.z * b.z


@helper
def cross(a: Vec, b: Vec) -> Vec:
    return vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@helper
def length(a: Vec) -> Any:
    return math.sqrt(dot(a, a))


@helper
def saturate(x: float) -> float:
    """Clamp a number between 0 and 1."""
    return min(max(x, 0.0), 1.0)


@formula
def squared(a: Vec) -> float:
    return dot(a, a)


@formula
def absolute(a: Vec) -> Vec:
    return maximum(a, -a)


@formula
def clamped(a: Vec, low: Vec, high: Vec) -> Vec:
    return minimum(maximum(a, low), high)
