"""Moving `Vec` and `Lanes` between arrays and registers. Nothing here checks bounds."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .vectors import LANES, LANES_IR, WIDTH, VecType, lane_wise, shuffle, splat

_INT32 = ir.IntType(32)
_INTS_IR = ir.VectorType(_INT32, WIDTH)
_SHORTS_IR = ir.VectorType(ir.IntType(16), WIDTH)
_ROW_IR = ir.VectorType(ir.FloatType(), 4)
_FRACTIONS = 2.0**15  # An array of int16 holds numbers between −1 and 1, in this many parts.
_PREFETCH_DISTANCE = 384  # Pairs. Their list is too long for the processor's cache.

# For each bit mask of lanes, the set lanes first.
_SET_LANES = np.argsort(1 - (np.arange(256)[:, None] >> np.arange(WIDTH) & 1), kind="stable")


def _address(context: Any, builder: Any, signature: Any, values: Any, array: int, at: int) -> Any:
    """Emit the address of element or row `values[at]` of the C-ordered array `values[array]`."""
    kind = signature.args[array]
    if kind.layout != "C":
        raise TypeError("vectors need a C-ordered array")
    fields = context.make_array(kind)(context, builder, values[array])
    offset = context.cast(builder, values[at], signature.args[at], types.intp)
    for extent in cgutils.unpack_tuple(builder, fields.shape)[1:]:
        offset = builder.mul(offset, extent)
    return builder.gep(fields.data, [offset])


def _read(builder: Any, address: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(address, kind.as_pointer()), align=2)


def _write(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=2)


def _fenced(builder: Any, lanes: Any) -> Any:
    """Keep LLVM from taking a vector apart, which costs more than the lanes that it would save."""
    return lane_wise(builder, "arithmetic.fence", lanes)


def _prefetch(builder: Any, address: Any) -> None:
    target = builder.bitcast(builder.gep(address, [_INT32(_PREFETCH_DISTANCE)]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [target.type, *[_INT32] * 3])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [target, _INT32(0), _INT32(3), _INT32(1)])


def _row_address(builder: Any, table: Any, indices: Any, lane: int) -> Any:
    j = builder.zext(builder.load(builder.gep(indices, [_INT32(lane)])), cgutils.intp_t)
    return builder.gep(table, [builder.shl(j, j.type(2))])


def _row_start(context: Any, builder: Any, i: Any, kind: Any) -> Any:
    """Emit 4i in the index's own width, so that one shift serves rows of four and of eight."""
    return context.cast(builder, builder.shl(i, i.type(2)), kind, types.intp)


def _transposed(builder: Any, vectors: list[Any]) -> list[Any]:
    """Emit the 4 × 4 transposes of four vectors' lower halves, and of their upper halves."""

    def mix(first: Any, second: Any, order: list[int]) -> Any:
        return shuffle(builder, first, second, order + [lane + 4 for lane in order])

    a, b, c, d = vectors
    return [
        mix(mix(a, b, weave), mix(c, d, weave), half)
        for weave in ([0, 8, 1, 9], [2, 10, 3, 11])
        for half in ([0, 1, 8, 9], [2, 3, 10, 11])
    ]


@intrinsic
def load(_: Any, rows: Any, i: Any) -> Any:
    """Read the first three numbers of row i, as a `Vec`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        row = _address(context, builder, signature, values, 0, 1)
        parts = [builder.load(builder.gep(row, [_INT32(axis)])) for axis in range(3)]
        return cgutils.make_anonymous_struct(builder, parts)

    return VecType(rows.dtype)(rows, i), lower


@intrinsic
def load_row(_: Any, rows: Any, i: Any) -> Any:
    """Do what `load` does, for an (n, 4) array. The known width spares a multiplication."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table = context.make_array(rows)(context, builder, values[0]).data
        row = builder.gep(table, [_row_start(context, builder, values[1], i)])
        parts = [builder.load(builder.gep(row, [_INT32(axis)])) for axis in range(3)]
        return cgutils.make_anonymous_struct(builder, parts)

    return VecType(rows.dtype)(rows, i), lower


@intrinsic
def lanes_at(_: Any, i: Any) -> Any:
    """Return 8i, which is where the i-th `Lanes` starts in a flat array."""

    def lower(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.shl(_row_start(context, builder, values[0], i), cgutils.intp_t(1))

    return types.intp(i), lower


@intrinsic
def store(_: Any, rows: Any, i: Any, value: Any) -> Any:
    """Write a `Vec` to the first three numbers of row i."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        row = _address(context, builder, signature, values, 0, 1)
        for axis, part in enumerate(cgutils.unpack_tuple(builder, values[2], 3)):
            number = context.cast(builder, part, value.part, rows.dtype)
            builder.store(number, builder.gep(row, [_INT32(axis)]))

    return types.void(rows, i, value), lower


@intrinsic
def load_lanes(_: Any, numbers: Any, k: Any) -> Any:
    """Read `numbers[k : k + 8]`, of float32 or of fractions."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, 0, 1)
        if numbers.dtype != types.int16:
            return _read(builder, address, LANES_IR)
        _prefetch(builder, address)
        parts = builder.sitofp(_read(builder, address, _SHORTS_IR), LANES_IR)
        return _fenced(builder, builder.fmul(parts, LANES_IR([1 / _FRACTIONS] * WIDTH)))

    return LANES(numbers, k), lower


@intrinsic
def store_lanes(_: Any, numbers: Any, k: Any, lanes: Any) -> Any:
    """Write `numbers[k : k + 8]`, of float32 or of fractions."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        value = values[2]
        if numbers.dtype == types.int16:
            parts = builder.fmul(value, LANES_IR([_FRACTIONS] * WIDTH))
            value = builder.fptosi(lane_wise(builder, "rint", parts), _SHORTS_IR)
        _write(builder, _address(context, builder, signature, values, 0, 1), value)

    return types.void(numbers, k, lanes), lower


@intrinsic
def load_twice(_: Any, rows: Any, i: Any) -> Any:
    """Read row i of an (n, 4) float32 array into both halves of `Lanes`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table = context.make_array(rows)(context, builder, values[0]).data
        first = _row_start(context, builder, values[1], i)
        row = _read(builder, builder.gep(table, [first]), _ROW_IR)
        return _fenced(builder, shuffle(builder, row, row, [0, 1, 2, 3] * 2))

    return LANES(rows, i), lower


@intrinsic
def prefetch(_: Any, index: Any, k: Any) -> Any:
    """Ask for the pairs that come well after pair k. `gather` does so itself."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        _prefetch(builder, _address(context, builder, signature, values, 0, 1))

    return types.void(index, k), lower


@intrinsic
def gather(_: Any, rows: Any, index: Any, k: Any) -> Any:
    """Read rows `index[k : k + 8]` of an (n, 4) float32 array, as a `Vec` and the last column.

    Eight row loads and a transpose are faster than gather instructions, and NEON has none.
    """
    if (rows.dtype, index.dtype) != (types.float32, types.uint32):
        return None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table = context.make_array(rows)(context, builder, values[0]).data
        listed = _address(context, builder, signature, values, 1, 2)
        _prefetch(builder, listed)
        read = [_read(builder, _row_address(builder, table, listed, n), _ROW_IR) for n in range(8)]
        paired = [shuffle(builder, read[n], read[n + 4], list(range(WIDTH))) for n in range(4)]
        x, y, z, w = _transposed(builder, paired)
        xyz = cgutils.make_anonymous_struct(builder, [x, y, z])
        return context.make_tuple(builder, signature.return_type, [xyz, w])

    return types.Tuple([VecType(LANES), LANES])(rows, index, k), lower


@intrinsic
def load_rows(_: Any, rows: Any, first: Any) -> Any:
    """Read `rows[first : first + 8]` of an (n, 4) float32 array, as a `Vec` of `Lanes`."""
    if rows.dtype != types.float32:
        return None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table = context.make_array(rows)(context, builder, values[0]).data
        start = builder.gep(table, [_row_start(context, builder, values[1], first)])
        read = [_read(builder, builder.gep(start, [_INT32(4 * n)]), _ROW_IR) for n in range(8)]
        paired = [shuffle(builder, read[n], read[n + 4], list(range(WIDTH))) for n in range(4)]
        return cgutils.make_anonymous_struct(builder, _transposed(builder, paired)[:3])

    return VecType(LANES)(rows, first), lower


@intrinsic
def scatter(_: Any, rows: Any, index: Any, k: Any, value: Any, floor: Any) -> Any:
    """Add a `Vec` of `Lanes` to rows `index[k : k + 8]`; raise their last column to `floor`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        table = context.make_array(rows)(context, builder, values[0]).data
        listed = _address(context, builder, signature, values, 1, 2)
        x, y, z = cgutils.unpack_tuple(builder, values[3], 3)
        w = splat(builder, context.cast(builder, values[4], floor, types.float32))
        for lane, change in enumerate(_transposed(builder, [x, y, z, w]) * 2):
            first = lane // 4 * 4
            change = shuffle(builder, change, change, list(range(first, first + 4)))
            address = _row_address(builder, table, listed, lane)
            row = _read(builder, address, _ROW_IR)
            most = builder.select(builder.fcmp_ordered(">", row, change), row, change)
            summed = builder.fadd(row, change)
            _write(builder, address, shuffle(builder, summed, most, [0, 1, 2, 7]))

    return types.void(rows, index, k, value, floor), lower


@intrinsic
def scatter_towards(_: Any, rows: Any, index: Any, k: Any, i: Any, shares: Any) -> Any:
    """Move each of rows `index[k : k + 8]` its lane's share of the way to row i."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        table = context.make_array(rows)(context, builder, values[0]).data
        listed = _address(context, builder, signature, values, 1, 2)
        centre = _read(builder, _address(context, builder, signature, values, 0, 3), _ROW_IR)
        for lane in range(WIDTH):
            address = _row_address(builder, table, listed, lane)
            row = _read(builder, address, _ROW_IR)
            share = shuffle(builder, values[4], values[4], [lane] * 4)
            move = builder.fmul(builder.fsub(centre, row), share, flags=["contract"])
            _write(builder, address, builder.fadd(row, move, flags=["contract"]))

    return types.void(rows, index, k, i, shares), lower


@intrinsic
def lanes_below(_: Any, lanes: Any, limit: Any) -> Any:
    """Return a bit for each lane that is under `limit`."""

    def lower(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        limits = splat(builder, context.cast(builder, values[1], limit, types.float32))
        bits = builder.bitcast(builder.fcmp_ordered("<", values[0], limits), ir.IntType(WIDTH))
        return builder.zext(bits, cgutils.intp_t)

    return types.intp(lanes, limit), lower


@intrinsic
def append(_: Any, numbers: Any, end: Any, bits: Any, lanes: Any) -> Any:
    """Write the lanes whose bits are set to `numbers[end:]`, bit for bit, and return the new end.

    There is no branch: eight entries are written, whatever the bits.
    """

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        orders = ir.ArrayType(_INT32, _SET_LANES.size)(_SET_LANES.ravel().tolist())
        table = context.insert_unique_const(builder.module, "set_lanes", orders)
        row = builder.mul(values[2], values[2].type(WIDTH))
        order = _fenced(builder, _read(builder, builder.gep(table, [_INT32(0), row]), LANES_IR))
        order = builder.bitcast(order, _INTS_IR)
        packed = LANES_IR(ir.Undefined)
        for lane in map(_INT32, range(WIDTH)):
            picked = builder.extract_element(values[3], builder.extract_element(order, lane))
            packed = builder.insert_element(packed, picked, lane)
        _write(builder, _address(context, builder, signature, values, 0, 1), packed)
        return builder.add(values[1], builder.ctpop(values[2]))

    return types.intp(numbers, types.intp, types.intp, lanes), lower


@intrinsic
def indices(_: Any, first: Any, step: Any) -> Any:
    """Make `Lanes` with the bits of the uint32 first + step·lane. They are only for storing."""

    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        steps = builder.mul(splat(builder, values[1]), _INTS_IR(list(range(WIDTH))))
        return builder.bitcast(builder.add(splat(builder, values[0]), steps), LANES_IR)

    return LANES(types.uint32, types.uint32), lower
