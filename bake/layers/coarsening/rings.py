"""Each vertex's neighbours, in order round it.

A ring is one cache line, so a collapse reads a few lines and follows no chain of pointers.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ....solver.definitions.arrays import Ints
from ....solver.numerics.simd.compiler import helper, serial

SLOTS = 16  # A vertex has at most so many neighbours.
FAN = SLOTS + 2  # A ring that is laid out has so many entries, and can be read in whole vectors.
_EMPTY = 2**32 - 1


class Rings(NamedTuple):
    """A vertex whose faces do not close into one ring has a valence of 0, and never changes."""

    neighbors: Ints  # (v, SLOTS) uint32, anticlockwise from outside, and then empty slots
    valence: Ints  # (v,) int8


def rings_of(triangles: Ints, count: int) -> Rings:
    """Return the rings of the first `count` vertices, which share no face with the others."""
    slots = np.empty((count + 1) * SLOTS, np.uint32)
    aligned = -slots.ctypes.data // slots.itemsize % SLOTS
    rings = Rings(slots[aligned:][: count * SLOTS].reshape(-1, SLOTS), np.zeros(count, np.int8))
    _connect(triangles.ravel(), rings, np.full((count, 2), _EMPTY, np.uint32))
    return rings


@serial
def _connect(corners: Ints, rings: Rings, links: Ints) -> None:
    """List the corners (3t,) at each vertex in its slots, and then turn them into its ring."""
    neighbors, valence = rings
    for corner in range(len(corners)):
        vertex = corners[corner]
        if vertex < len(valence) and valence[vertex] <= SLOTS:
            neighbors[vertex, valence[vertex] % SLOTS] = corner
            valence[vertex] += 1
    for vertex in range(len(valence)):
        if not (3 <= valence[vertex] <= SLOTS and _put_in_order(corners, rings, vertex, links)):
            valence[vertex] = 0
        for slot in range(SLOTS):
            neighbors[vertex, slot] = neighbors[vertex, slot] if slot < valence[vertex] else _EMPTY


@helper
def _put_in_order(corners: Ints, rings: Rings, vertex: int, links: Ints) -> bool:
    """Walk from face to face, and tell whether that takes each once and comes back to the start.

    `links` (v, 2) is scratch: the vertex whose ring last held each one, and what came next there.
    """
    neighbors, valence = rings
    first = corners[0]
    for slot in range(valence[vertex]):
        corner = neighbors[vertex, slot]
        place = corner % np.uint32(3)
        first = corners[np.uint32(corner + (1 if place < 2 else -2))]
        links[first, 0] = vertex
        links[first, 1] = corners[np.uint32(corner + (-1 if place > 0 else 2))]
    at = first
    for slot in range(valence[vertex]):
        if links[at, 0] != vertex:
            return False
        links[at, 0] = _EMPTY
        neighbors[vertex, slot] = at
        at = links[at, 1]
    return bool(at == first)


@intrinsic
def _slot_of(_: Any, neighbors: Any, vertex: Any, other: Any) -> Any:
    """Return the slot of `other` in a vertex's ring, or SLOTS, by one comparison of vectors."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.VectorType(ir.IntType(32), SLOTS)
        table = context.make_array(neighbors)(context, builder, values[0]).data
        index = context.cast(builder, values[1], vertex, types.intp)
        ring = builder.load(
            builder.gep(builder.bitcast(table, kind.as_pointer()), [index]), align=4
        )
        wanted = context.cast(builder, values[2], other, types.uint32)
        wanted = builder.insert_element(kind(ir.Undefined), wanted, wanted.type(0))
        wanted = builder.shuffle_vector(wanted, wanted, kind([0] * SLOTS))
        bits = builder.bitcast(builder.icmp_unsigned("==", ring, wanted), ir.IntType(SLOTS))
        return builder.zext(builder.cttz(bits, ir.IntType(1)(0)), index.type)

    return types.intp(neighbors, vertex, other), lower


@intrinsic
def prefetch_row(_: Any, rows: Any, i: Any) -> Any:
    """Ask for row i of a C-ordered array (n, m) to be cached. It need not exist."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        array = context.make_array(rows)(context, builder, values[0])
        index = context.cast(builder, values[1], i, types.intp)
        row = builder.gep(array.data, [builder.mul(index, builder.extract_value(array.shape, 1))])
        address = builder.bitcast(row, cgutils.voidptr_t)
        options = [ir.IntType(32)(each) for each in (0, 3, 1)]  # Read it, keep it near, as data.
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in (address, *options)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *options])

    return types.void(rows, i), lower


@helper
def lay_out(rings: Rings, vertex: int, slot: int, fan: Ints) -> None:
    """Write the ring to `fan` (FAN,), from a slot on. That slot's vertex fills the rest."""
    neighbors, valence = rings
    count = valence[vertex]
    for k in range(FAN // 2 + 1):  # A fixed count costs less than a branch that is often missed.
        fan[k] = neighbors[vertex, _after(slot, k, count)]
    if count >= FAN // 2:
        for k in range(FAN // 2 + 1, FAN):
            fan[k] = neighbors[vertex, _after(slot, k, count)]


@helper
def _after(slot: int, k: int, count: int) -> Any:
    later = slot + min(k, count)
    return np.uint32(later - count if later >= count else later)


@helper
def keeps_topology(rings: Rings, vertex: int, fan: Ints) -> bool:
    """Tell whether a vertex can collapse onto the first of its `fan`, and leave a manifold.

    The two must share no neighbour but the two beside their edge (Dey et al. 1999), and must not
    be of a tetrahedron. The joined ring must also fit its slots.
    """
    neighbors, valence = rings
    target = fan[0]
    is_sound = valence[target] > 0 and 3 <= valence[vertex] + valence[target] - 4 <= SLOTS
    for k in range(2, valence[vertex] - 1):
        is_sound &= _slot_of(neighbors, target, fan[np.uint32(k)]) == SLOTS
    return bool(is_sound)


@helper
def collapse(rings: Rings, vertex: int, fan: Ints) -> None:
    """Give a vertex's edges to the first of its `fan`."""
    neighbors, valence = rings
    target = fan[0]
    count = valence[vertex]
    _unlink(rings, fan[1], vertex)
    _unlink(rings, fan[count - 1], vertex)
    if count == 3:
        _unlink(rings, target, vertex)
        return
    gap = _slot_of(neighbors, target, vertex)
    for slot in range(valence[target] - 1, gap, -1):
        neighbors[target, np.uint32(slot + count - 4)] = neighbors[target, np.uint32(slot)]
    valence[target] += count - 4
    for k in range(count - 3):
        other = fan[np.uint32(k + 2)]
        neighbors[target, np.uint32(gap + k)] = other
        if valence[other]:
            neighbors[other, np.uint32(_slot_of(neighbors, other, vertex))] = target


@helper
def _unlink(rings: Rings, vertex: int, other: int) -> None:
    neighbors, valence = rings
    if valence[vertex]:
        last = valence[vertex] - 1
        for slot in range(_slot_of(neighbors, vertex, other), last):
            neighbors[vertex, np.uint32(slot)] = neighbors[vertex, np.uint32(slot + 1)]
        neighbors[vertex, np.uint32(last)] = _EMPTY
        valence[vertex] = last
