"""Boundary handling: what the solids add to each particle's density.

Forces between a particle and a sample act along the line between them, so all of a solid's samples
sum to one contact: a boundary density λ and its gradient. No pressure sweep visits a sample.
"""

from typing import Any, NamedTuple

import numpy as np

from ....definitions.arrays import Flags, Floats, Ints
from ....definitions.parameters import BOUNDARY_SUPPORT
from ....geometry.bvh import overlaps
from ....numerics.simd.access import load, store
from ....numerics.simd.compiler import chunk, chunks, helper, parallel, prange, routine, signed
from ....numerics.simd.vectors import WIDTH, Vec, double, single, vec
from ....solids.boundaries import Boundaries
from ....solids.bvhs import SolidBvhs, nearest_surface
from ....solids.density import (
    Share,
    boundary_density,
    overlap_factors,
    plane_share,
    tank_share,
    turned_share,
)
from ....solids.placement import BLOCK, TANK, Motion, list_nearby, pose_at, to_local
from ....solids.samples import Samples, list_in_reach

_SHARE = 3  # The column that holds λ, after ∇λ.


class Contacts(NamedTuple):
    touched: Ints  # (n,) how many solids each particle touches
    solid: Ints  # (n, slots)
    gradient: Floats  # (n·slots, 4) ∇λ, which points into the solid, and λ
    total: Floats  # (n, 4) the sum of each particle's rows of `gradient`
    # (3n, 4) the columns of the walls' moment T = Σ distance·|∇λ|·n ⊗ n. It holds only for a
    # particle that touches just one solid, and DFSPH's prediction overwrites it.
    moment: Floats
    deforming: Floats  # (n·slots, 3) the surface's velocity from deforming; empty if no solid does

    @property
    def share(self) -> Floats:
        """Each particle's Σ_s λ_s (n,). Compiled code calls `boundary_share` instead."""
        return self.total[:, _SHARE]


@helper
def boundary_share(total: Floats, i: int) -> float:
    """Read Σ_s λ_s, which the solids add to a particle's density, from `Contacts.total`."""
    return total[i, _SHARE]


@helper
def contact_gradient(contacts: Contacts, i: int, slot: int) -> Vec:
    return load(contacts.gradient, i * contacts.solid.shape[1] + slot)


class _Query(NamedTuple):
    position: Floats  # (n, 4)
    active: Flags  # (n,)
    half_tank: Floats  # (3,)
    poses: Floats  # as in `Motion`
    boxes: Floats


class ContactSearch:
    """Finds contacts. It keeps room for the most solids that a particle has touched at once."""

    def __init__(self, boundaries: Boundaries, half_tank: Floats) -> None:
        self._samples = boundaries.samples
        self._bvhs = boundaries.bvhs
        self._any_deforms = bool(boundaries.bvhs.deforms.any())
        self._longest = int(np.diff(self._samples.row).max(initial=0))  # of the cells' lists
        self._half_tank = half_tank
        self._slots = 1

    def find(self, position: Floats, solids: Motion, active: Flags) -> Contacts:
        """Find the contacts of points (n, 4). One that is not `active` gets none."""
        count = len(position)
        query = _Query(position, active, self._half_tank, solids.poses, solids.boxes)
        while True:
            contacts = Contacts(
                np.empty(count, np.int32),
                np.empty((count, self._slots), np.int32),
                np.empty((count * self._slots, 4), np.float32),
                np.empty((count, 4), np.float32),
                np.empty((3 * count, 4), np.float32),
                np.zeros((count * self._slots * self._any_deforms, 3), np.float32),
            )
            most = _find(query, self._samples, self._bvhs, contacts, self._longest)
            if most <= self._slots:
                return contacts
            self._slots = most


@helper
def _add_contact(contacts: Contacts, i: int, solid: int, share: Share) -> None:
    slots, slot = contacts.solid.shape[1], contacts.touched[i]
    for axis in range(3):
        store(contacts.moment, 3 * i + axis, share.moment[axis])
    contacts.touched[i] += 1
    store(contacts.total, i, load(contacts.total, i) + share.gradient)
    contacts.total[i, _SHARE] += share.density
    if slot < slots:
        contacts.solid[i, slot] = solid
        store(contacts.gradient, i * slots + slot, share.gradient)
        contacts.gradient[i * slots + slot, _SHARE] = share.density


@routine
def _add_deforming(bvhs: SolidBvhs, solid: int, point: Vec, contacts: Contacts, i: int) -> None:
    distance, closest, deforming = nearest_surface(bvhs, solid, point, BOUNDARY_SUPPORT)
    if 0 < distance < BOUNDARY_SUPPORT:
        slots = contacts.solid.shape[1]
        if contacts.touched[i] < slots:
            store(contacts.deforming, i * slots + contacts.touched[i], deforming)
        _add_contact(contacts, i, solid, plane_share(point, closest, distance))


@routine
def _count_overlaps_once(contacts: Contacts, i: int) -> None:
    """Scale each pair of a particle's contacts by `overlap_factors`, and sum λ and ∇λ again."""
    rows = contacts.gradient
    first = i * contacts.solid.shape[1]
    for a in range(first, first + contacts.touched[i]):
        for b in range(first, a):
            near, far = (a, b) if rows[a, _SHARE] > rows[b, _SHARE] else (b, a)
            to_near, to_far = load(rows, near), load(rows, far)
            left = overlap_factors(to_near, rows[near, _SHARE], to_far, rows[far, _SHARE])
            store(rows, near, to_near * left[0])
            store(rows, far, to_far * left[1])
            rows[far, _SHARE] *= left[1]
    for lane in range(4):
        contacts.total[i, lane] = 0
        for a in range(first, first + contacts.touched[i]):
            contacts.total[i, lane] += rows[a, lane]


@parallel
def _find(query: _Query, samples: Samples, bvhs: SolidBvhs, found: Contacts, longest: int) -> int:
    """Fill `found`. Returns the most solids that one particle touches, if that is over one."""
    most = 0
    for turn in prange(chunks(len(query.position))):
        lists = np.empty(len(query.boxes) // 2, np.int64), np.empty(longest + WIDTH, np.uint32)
        most = max(most, _find_chunk(signed(turn), query, samples, bvhs, found, lists))
    return most


@routine
def _find_chunk(
    turn: int, query: _Query, samples: Samples, bvhs: SolidBvhs, found: Contacts, lists: Any
) -> int:
    position, active, half_tank, poses, boxes = query
    nearby, in_reach = lists
    first, last = chunk(turn, len(position))
    half = vec(half_tank[0], half_tank[1], half_tank[2])
    solids = most = listed = 0
    for i in range(first, last):
        found.touched[i] = 0
        for lane in range(4):
            found.total[i, lane] = 0
        if not active[i]:
            continue
        if i >= listed:
            listed = i + BLOCK
            solids = list_nearby(boxes, position[i:listed], BOUNDARY_SUPPORT, nearby)
        x_i = load(position, i)
        if min(half.x - abs(x_i.x), half.y - abs(x_i.y), half.z - abs(x_i.z)) < BOUNDARY_SUPPORT:
            _add_contact(found, i, TANK, tank_share(x_i, half))
        for each in range(solids):
            solid = nearby[each]
            if not overlaps(boxes, solid, x_i - BOUNDARY_SUPPORT, x_i + BOUNDARY_SUPPORT):
                continue
            if bvhs.deforms[solid]:
                _add_deforming(bvhs, solid, double(x_i), found, i)
                continue
            local = single(to_local(pose_at(poses, solid), x_i))
            reached = list_in_reach(samples, solid, local, in_reach)
            if reached:
                share = boundary_density(samples, local, in_reach, reached)
                if share.density > 0:
                    _add_contact(found, i, solid, turned_share(pose_at(poses, solid), share))
        if found.touched[i] > 1:
            most = max(most, found.touched[i])
            if most <= found.solid.shape[1]:
                _count_overlaps_once(found, i)
    return most
