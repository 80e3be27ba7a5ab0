"""Boundary handling: what the solids add to each particle's density.

Forces between a particle and a sample act along the line between them, so all of a solid's samples
sum to one contact: a boundary density λ and its gradient. No pressure sweep visits a sample.
"""

from typing import NamedTuple

import numpy as np

from ....definitions.arrays import Flags, Floats, Ints
from ....definitions.parameters import BOUNDARY_SUPPORT
from ....geometry.bvh import overlaps
from ....numerics.neighbours.kernel import plane_integral
from ....numerics.simd.access import load, store
from ....numerics.simd.compiler import chunk, chunks, helper, parallel, prange, routine, signed
from ....numerics.simd.matrices import Matrix, outer, product, symmetric, transposed
from ....numerics.simd.vectors import WIDTH, Vec, dot, double, length, maximum, single, vec
from ....solids.boundaries import Boundaries
from ....solids.bvhs import SolidBvhs, nearest_surface
from ....solids.density import boundary_density
from ....solids.placement import (
    BLOCK,
    TANK,
    Motion,
    Placement,
    list_nearby,
    pose_at,
    to_local,
    to_tank_axes,
)
from ....solids.samples import Samples, list_in_reach


class Contacts(NamedTuple):
    touched: Ints  # (n,) how many solids each particle touches
    solid: Ints  # (n, slots)
    gradient: Floats  # (n·slots, 4) ∇λ, which points into the solid, and λ
    total: Floats  # (n, 4) the sum of each particle's rows of `gradient`
    # (3n, 4) the columns of the walls' moment T = Σ distance·|∇λ|·n ⊗ n. It holds only for a
    # particle that touches just one solid, and DFSPH's prediction overwrites it.
    moment: Floats
    deforming: Floats  # (n·slots, 3) the surface's velocity from deforming; empty if no solid does


class ContactSearch:
    """Remembers how many solids one particle has touched at once, and makes room for that many."""

    def __init__(self, boundaries: Boundaries, half_tank: Floats) -> None:
        self._samples, self._bvhs = boundaries.samples, boundaries.bvhs
        self._any_deforms = bool(boundaries.bvhs.deforms.any())
        self._longest = int(np.diff(self._samples.row).max(initial=0))  # of the cells' lists
        self._half_tank, self._slots = half_tank, 1

    def find(self, position: Floats, solids: Motion, active: Flags) -> Contacts:
        """A particle that is not `active` gets none."""
        count, samples, bvhs = len(position), self._samples, self._bvhs
        placement = Placement(solids.poses, solids.boxes)
        while True:
            contacts = Contacts(
                np.empty(count, np.int32),
                np.empty((count, self._slots), np.int32),
                np.empty((count * self._slots, 4), np.float32),
                np.empty((count, 4), np.float32),
                np.empty((3 * count, 4), np.float32),
                np.zeros((count * self._slots * self._any_deforms, 3), np.float32),
            )
            most = _find(
                position, active, self._half_tank, samples, bvhs, placement, contacts, self._longest
            )
            if most <= self._slots:
                return contacts
            self._slots = most


@helper
def _wall_pair(x: float, half: float) -> tuple[float, float]:
    """The share of the kernel that two facing walls leave to liquid, and the walls' dλ/dx."""
    below, below_slope = plane_integral(2 * (half + x))
    above, above_slope = plane_integral(2 * (half - x))
    return 1 - below - above, 2 * (below_slope - above_slope)


@helper
def _tank_density(point: Vec, half: Vec) -> tuple[float, Vec]:
    """The sum over endlessly fine samples on the tank's walls, so that a tank's size is free.

    λ = 1 − Π (1 − λ_axis), which counts the space behind an edge or a corner once.
    """
    x, dx = _wall_pair(point.x, half.x)
    y, dy = _wall_pair(point.y, half.y)
    z, dz = _wall_pair(point.z, half.z)
    return 1 - x * y * z, vec(dx * y * z, x * dy * z, x * y * dz)


@helper
def _add_contact(
    contacts: Contacts, i: int, solid: int, density: float, gradient: Vec, moment: Matrix
) -> None:
    slots, slot = contacts.solid.shape[1], contacts.touched[i]
    for axis in range(3):
        store(contacts.moment, 3 * i + axis, moment[axis])
    contacts.touched[i] += 1
    store(contacts.total, i, load(contacts.total, i) + gradient)
    contacts.total[i, 3] += density
    if slot < slots:
        contacts.solid[i, slot] = solid
        store(contacts.gradient, i * slots + slot, gradient)
        contacts.gradient[i * slots + slot, 3] = density


@routine
def _add_deforming(bvhs: SolidBvhs, solid: int, point: Vec, contacts: Contacts, i: int) -> None:
    """Samples would have to be laid anew at each step, so the nearest face acts as a plane."""
    distance, closest, deforming = nearest_surface(bvhs, solid, point, BOUNDARY_SUPPORT)
    if 0 < distance < BOUNDARY_SUPPORT:
        slots, (density, slope) = contacts.solid.shape[1], plane_integral(2 * distance)
        if contacts.touched[i] < slots:
            store(contacts.deforming, i * slots + contacts.touched[i], deforming)
        gradient = (point - closest) * (2 * slope / distance)
        moment = outer(closest - point, gradient)
        _add_contact(contacts, i, solid, density, gradient, moment)


@routine
def _count_overlaps_once(contacts: Contacts, i: int) -> None:
    """Solids may hide the same space: a floor modelled on the tank's own, or two at a corner.

    Of two that face the same way, the nearer hides the other. Across a corner, shares multiply.
    """
    rows, first = contacts.gradient, i * contacts.solid.shape[1]
    for a in range(first, first + contacts.touched[i]):
        for b in range(first, a):
            near, far = (a, b) if rows[a, 3] > rows[b, 3] else (b, a)
            to_near, to_far = load(rows, near), load(rows, far)
            cosine = dot(to_near, to_far) / (length(to_near) * length(to_far) + 1e-12)
            visible, across = 1 - min(2 * max(cosine, 0.0) ** 2, 1.0), 1 - cosine * cosine
            store(rows, near, to_near * (1 - across * visible * rows[far, 3]))
            store(rows, far, to_far * (visible * (1 - across * rows[near, 3])))
            rows[far, 3] *= visible * (1 - across * rows[near, 3])
    for lane in range(4):
        contacts.total[i, lane] = 0
        for a in range(first, first + contacts.touched[i]):
            contacts.total[i, lane] += rows[a, lane]


@parallel
def _find(
    position: Floats,
    active: Flags,
    half_tank: Floats,
    samples: Samples,
    bvhs: SolidBvhs,
    placement: Placement,
    contacts: Contacts,
    longest: int,
) -> int:
    most = 0
    for turn in prange(chunks(len(position))):
        nearby = np.empty(len(placement.boxes) // 2, np.int64)
        in_reach = np.empty(longest + WIDTH, np.uint32)
        touched = _find_chunk(
            signed(turn),
            position,
            active,
            half_tank,
            samples,
            bvhs,
            placement,
            contacts,
            nearby,
            in_reach,
        )
        most = max(most, touched)
    return most


@routine
def _find_chunk(
    turn: int,
    position: Floats,
    active: Flags,
    half_tank: Floats,
    samples: Samples,
    bvhs: SolidBvhs,
    placement: Placement,
    contacts: Contacts,
    nearby: Ints,
    in_reach: Ints,
) -> int:
    poses, boxes = placement
    (first, last), half = chunk(turn, len(position)), vec(half_tank[0], half_tank[1], half_tank[2])
    solids = most = listed = 0
    for i in range(first, last):
        contacts.touched[i] = 0
        for lane in range(4):
            contacts.total[i, lane] = 0
        if not active[i]:
            continue
        if i >= listed:
            solids, listed = (
                list_nearby(boxes, position[i : i + BLOCK], BOUNDARY_SUPPORT, nearby),
                i + BLOCK,
            )
        x_i = load(position, i)
        if min(half.x - abs(x_i.x), half.y - abs(x_i.y), half.z - abs(x_i.z)) < BOUNDARY_SUPPORT:
            density, gradient = _tank_density(x_i, half)
            gaps = half - vec(abs(x_i.x), abs(x_i.y), abs(x_i.z))
            moment = symmetric(gaps * maximum(gradient, gradient * -1.0), gaps * 0.0)
            _add_contact(contacts, i, TANK, density, gradient, moment)
        for each in range(solids):
            solid = nearby[each]
            if not overlaps(boxes, solid, x_i - BOUNDARY_SUPPORT, x_i + BOUNDARY_SUPPORT):
                continue
            if bvhs.deforms[solid]:
                _add_deforming(bvhs, solid, double(x_i), contacts, i)
            else:
                local = single(to_local(pose_at(poses, solid), x_i))
                reached = list_in_reach(samples, solid, local, in_reach)
                if not reached:
                    continue
                density, local_gradient, local_moment = boundary_density(
                    samples, local, in_reach, reached
                )
                if density > 0:
                    rows = (
                        load(poses, 4 * solid),
                        load(poses, 4 * solid + 1),
                        load(poses, 4 * solid + 2),
                    )
                    turned = product(transposed(rows), product(local_moment, rows))
                    gradient = to_tank_axes(pose_at(poses, solid), local_gradient)
                    _add_contact(contacts, i, solid, density, gradient, turned)
        if contacts.touched[i] > 1:
            most = max(most, contacts.touched[i])
            if most <= contacts.solid.shape[1]:
                _count_overlaps_once(contacts, i)
    return most
