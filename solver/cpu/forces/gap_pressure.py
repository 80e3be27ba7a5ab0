"""Pressure in gaps too thin for a particle.

Real water seeps under a crate that stands on the floor, and lifts it. So where liquid lines the rim
of a gap between a body and another solid, the gap is given the hydrostatic pressure by that rim.
"""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...geometry.bvh import facing_of, first_hit, nearest
from ...neighbours.search import Pairs
from ...simd.access import load, store
from ...simd.compiler import helper, routine, serial
from ...simd.vectors import Vec, cross, dot, double, length, maximum, minimum, vec
from ...solids.bvhs import tree_of
from ...solids.placement import TANK, origin, overlaps, to_local, turned
from ...solids.samples import RADIUS, Samples
from ..boundaries.collisions import SKIN, Barrier
from ..boundaries.contacts import Contacts
from ..boundaries.coupling import add_row

_THIN, _WIDE = 0.9, 1.3  # Gaps between which the particles take over.
_OVERLAP = 0.25  # How far touching solids may lie inside each other.
_LEAST_RIM = 6  # Particles.
_RESPONSE = 0.25  # Of the change, at each update. Pressure at a rim is noisy.
_PRESSURE_SHARE = 0.94  # A particle's pressure reads this much over the force on the area by it.


class Seepage:
    """The force and torque `loads` (s, 6) from the gaps, smoothed over time."""

    def __init__(self, samples: Samples, barrier: Barrier, bodies: slice, gravity: Floats) -> None:
        self._samples, self._bodies, self._gravity = samples, bodies, gravity[None]
        self._normals = np.zeros((len(samples.points), 3))
        self.loads = np.zeros((bodies.stop, 6))
        for body in range(bodies.start, bodies.stop):
            _find_normals(samples, barrier, body, self._normals)

    def update(
        self, barrier: Barrier, near: Pairs, contacts: Contacts, position: Floats, pressure: Floats
    ) -> None:
        loads, solids = np.zeros_like(self.loads), len(self.loads)
        pair, rim, in_gap = _list_rims(contacts, self._bodies.start, solids)
        head, weight = _heads_beside(rim, near, contacts.touched, position, pressure, self._gravity)
        pairs, which, counts = np.unique(pair, return_inverse=True, return_counts=True)
        heads = np.bincount(which, head) / np.bincount(which, weight)
        inside = np.bincount(which, in_gap)
        for each in np.flatnonzero(counts >= _LEAST_RIM):
            gap = Gap(*divmod(int(pairs[each]), solids), heads[each], counts[each], inside[each])
            _press_gap(self._samples, self._normals, barrier, gap, self._gravity, loads)
        self.loads += _RESPONSE * (loads - self.loads)


class Gap(NamedTuple):
    body: int
    other: int
    head: float  # p − g·x, which is even throughout still liquid
    rim: int  # particles that touch both
    inside: float  # those of them that have got in, and press for themselves


@serial
def _find_normals(samples: Samples, barrier: Barrier, body: int, normals: Floats) -> None:
    _set_outward(samples, barrier, body, normals)


@routine
def _set_outward(samples: Samples, barrier: Barrier, body: int, normals: Floats) -> None:
    corners, boxes = tree_of(barrier, body)
    volume = 0.0
    for row in range(0, len(corners), 3):
        volume += dot(load(corners, row), cross(load(corners, row + 1), load(corners, row + 2)))
    for k in range(samples.first[body], samples.first[body + 1]):
        face = nearest(corners, boxes, double(load(samples.points, k)), 1.0)[2]
        normal = facing_of(corners, max(face, 0))
        store(normals, k, normal * (math.copysign(1, volume) / (length(normal) + 1e-30)))


@serial
def _list_rims(contacts: Contacts, first_body: int, solids: int) -> tuple[Ints, Ints, Floats]:
    """For each particle between a body and another solid: the pair, it, and if it is in the gap."""
    slots = contacts.solid.shape[1]
    room = (contacts.touched * (contacts.touched - 1)).sum() // 2
    pair, particle, in_gap = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    count = 0
    for i in range(len(contacts.touched)):
        for a in range(contacts.touched[i]):
            for b in range(a if contacts.solid[i, a] >= first_body else 0):
                to_a, to_b = (
                    load(contacts.gradient, i * slots + a),
                    load(contacts.gradient, i * slots + b),
                )
                pair[count], particle[count] = (
                    contacts.solid[i, a] * solids + contacts.solid[i, b],
                    i,
                )
                in_gap[count] = dot(to_a, to_b) < -0.7 * length(to_a) * length(to_b)
                count += 1
    return pair[:count], particle[:count], in_gap[:count]


@serial
def _heads_beside(
    rim: Ints, near: Pairs, touched: Ints, position: Floats, pressure: Floats, gravity: Floats
) -> tuple[Floats, Floats]:
    """Σ_j w_j (p_j − g·x_j) and Σ_j w_j, over each rim particle's neighbours.

    One that is wedged between two solids bears some of the body's weight, and its pressure would
    lift the body further. It counts only where there is no other liquid.
    """
    heads, weights = np.zeros(len(rim)), np.zeros(len(rim))
    for each, i in enumerate(rim):
        for k in range(near.row[i, 0], near.row[i, 1]):
            j = near.other[k]
            weight = 1.0 if touched[j] < 2 else 1e-6
            head = _PRESSURE_SHARE * pressure[j] - dot(load(gravity, 0), load(position, j))
            heads[each] += weight * head
            weights[each] += weight
    return heads, weights


@serial
def _press_gap(
    samples: Samples, normals: Floats, barrier: Barrier, gap: Gap, gravity: Floats, loads: Floats
) -> None:
    """Add −∫ p n dA over the samples that face the other solid, and the opposite to that solid."""
    frames, centre = barrier.after, origin(barrier.after, gap.body)
    force = torque = vec(0.0, 0.0, 0.0)
    hidden = 1e-9
    for k in range(samples.first[gap.body], samples.first[gap.body + 1]):
        arm = turned(frames, gap.body, load(samples.points, k))
        point, normal = centre + arm, turned(frames, gap.body, load(normals, k))
        if gap.other == TANK:
            width = _to_tank(load(barrier.room, 0) + SKIN, point, normal)
        else:
            width = _to_solid(barrier, gap.other, point, normal)
        area = samples.points[k, 3] * RADIUS**2 * min((_WIDE - abs(width)) / (_WIDE - _THIN), 1.0)
        if area > 0:
            pressure = max(gap.head + dot(load(gravity, 0), point), 0.0)
            push = normal * -math.copysign(area * pressure, width)
            force, torque, hidden = force + push, torque + cross(arm, push), hidden + area
    # A rim that is wet along less than one side wets as much less of the gap.
    share = min(gap.rim / math.sqrt(hidden), 1.0) * max(1 - gap.inside / hidden, 0.0)
    add_row(loads, gap.body, force * share, torque * share)
    about_other = torque + cross(centre - origin(frames, gap.other), force)
    add_row(loads, gap.other, force * -share, about_other * -share)


@helper
def _to_tank(half: Vec, point: Vec, normal: Vec) -> float:
    """The distance to a wall that a face lies along; negative if behind it, as for a sheet."""
    width = _WIDE
    for x, n, wall in (
        (point.x, normal.x, half.x),
        (point.y, normal.y, half.y),
        (point.z, normal.z, half.z),
    ):
        distance = max(wall - abs(x), 1e-6) / (abs(n) + 1e-9)
        if abs(n) > 0.7 and distance < abs(width):
            width = math.copysign(distance, x * n)
    return width


@routine
def _to_solid(barrier: Barrier, other: int, point: Vec, normal: Vec) -> float:
    start, end = point - normal * _OVERLAP, point + normal * _WIDE
    if not overlaps(barrier.swept, other, minimum(start, end), maximum(start, end)):
        return _WIDE
    corners, boxes = tree_of(barrier, other)
    path = to_local(barrier.after, other, start), to_local(barrier.after, other, end)
    share = min(first_hit(corners, boxes, path[0], path[1])[0], 1.0)
    return max(share * (_WIDE + _OVERLAP) - _OVERLAP, 1e-6)
