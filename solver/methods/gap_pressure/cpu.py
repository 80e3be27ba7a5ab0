"""Gap pressure: the pressure in gaps too thin for a particle.

Real water gets under a crate that stands on the floor, and lifts it. So where liquid lines the rim
of a gap between a body and another solid, the gap is given the hydrostatic pressure by that rim.
"""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...definitions.parameters import SKIN
from ...devices.cpu.boundaries.collisions import SweptSolids, swept_between
from ...devices.cpu.boundaries.contacts import Contacts
from ...devices.cpu.boundaries.coupling import add_row, of_fluid
from ...devices.cpu.neighbourhood import Neighbourhood
from ...devices.cpu.step import Step
from ...geometry.bvh import first_hit, overlaps
from ...model.materials import MASS
from ...model.particles import Particles
from ...model.units import Units
from ...numerics.neighbours.search import Pairs
from ...numerics.simd.access import load
from ...numerics.simd.compiler import helper, routine, serial
from ...numerics.simd.vectors import Vec, cross, dot, length, maximum, minimum, vec
from ...solids.boundaries import Boundaries
from ...solids.bvhs import bvh_of
from ...solids.placement import TANK, Motion, origin, pose_at, to_local, to_tank_axes
from ...solids.samples import Samples
from .loads import apply_gap_loads
from .parameters import (
    GAP_FACING,
    GAP_MIN_RIM,
    GAP_OVERLAP,
    GAP_PERIOD,
    GAP_PRESSURE_SCALE,
    GAP_THIN,
    GAP_WEDGED_WEIGHT,
    GAP_WIDE,
)


def apply(step: Step) -> None:
    if step.boundaries.bodies:
        found = None
        if len(step.particles) and step.conditions.every(GAP_PERIOD):
            found = find_loads(step.particles, step.near, step.boundaries, step.solids, step.units)
        apply_gap_loads(step, found)


def find_loads(
    particles: Particles, near: Neighbourhood, boundaries: Boundaries, solids: Motion, units: Units
) -> Floats:
    """The force and torque (s, 6) on each solid. All particles must have their contacts."""
    loads, gravity = np.zeros_like(solids.velocity), units.gravity.vector[None]
    pair, rim, in_gap = _list_rims(near.contacts, boundaries.bodies.start, len(loads))
    fluid = (
        units.materials.table[particles.source]
        if units.materials.is_mixed
        else units.materials.table
    )
    liquid = near.contacts.touched, particles.position, particles.pressure, fluid
    head, mass, weight = _heads_beside(rim, near.pairs, *liquid, gravity)
    pairs, which, counts = np.unique(pair, return_inverse=True, return_counts=True)
    heads, masses = (np.bincount(which, each) / np.bincount(which, weight) for each in (head, mass))
    inside = np.bincount(which, in_gap)
    still = swept_between(solids, solids, boundaries, units.half_tank, 0.0)
    for each in np.flatnonzero(counts >= GAP_MIN_RIM):
        gap = Gap(*divmod(int(pairs[each]), len(loads)), heads[each], counts[each], inside[each])
        _add_gap_load(boundaries.samples, still, gap, gravity * masses[each], loads)
    return loads


class Gap(NamedTuple):
    body: int
    other: int
    head: float  # the piezometric pressure p − m·g·x, even throughout still liquid
    rim: int  # particles that touch both
    inside: float  # those of them within the gap, whose own pressure already acts there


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
                in_gap[count] = dot(to_a, to_b) < -GAP_FACING * length(to_a) * length(to_b)
                count += 1
    return pair[:count], particle[:count], in_gap[:count]


@serial
def _heads_beside(
    rim: Ints,
    pairs: Pairs,
    contacts: Ints,
    position: Floats,
    pressure: Floats,
    fluid: Floats,
    gravity: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Σ_j w_j (p_j − m_j g·x_j), Σ_j w_j m_j and Σ_j w_j, over each rim particle's neighbours.

    One that is wedged between two solids bears some of the body's weight, and its pressure would
    lift the body further. It counts only where there is no other liquid.
    """
    heads, masses, weights = np.zeros(len(rim)), np.zeros(len(rim)), np.zeros(len(rim))
    for each, i in enumerate(rim):
        for k in range(pairs.row[i, 0], pairs.row[i, 1]):
            j = pairs.other[k]
            weight = 1.0 if contacts[j] < 2 else GAP_WEDGED_WEIGHT
            mass = of_fluid(fluid, j, MASS)
            head = GAP_PRESSURE_SCALE * pressure[j] - dot(
                load(gravity, 0) * mass, load(position, j)
            )
            masses[each] += weight * mass
            heads[each] += weight * head
            weights[each] += weight
    return heads, masses, weights


@serial
def _add_gap_load(
    samples: Samples, swept: SweptSolids, gap: Gap, gravity: Floats, loads: Floats
) -> None:
    """Add −∫ p n dA over the samples that face the other solid, and the opposite to that solid."""
    frames, centre = swept.after, origin(swept.after, gap.body)
    force = torque = vec(0.0, 0.0, 0.0)
    covered = 1e-9
    for k in range(samples.first[gap.body], samples.first[gap.body + 1]):
        arm = to_tank_axes(pose_at(frames, gap.body), load(samples.points, k))
        point, normal = (
            centre + arm,
            to_tank_axes(pose_at(frames, gap.body), load(samples.normals, k)),
        )
        if gap.other == TANK:
            width = _to_tank(load(swept.room, 0) + SKIN, point, normal)
        else:
            width = _to_solid(swept, gap.other, point, normal)
        closed = min((GAP_WIDE - abs(width)) / (GAP_WIDE - GAP_THIN), 1.0)
        area = samples.points[k, 3] / 4 * closed
        if area > 0:
            pressure = max(gap.head + dot(load(gravity, 0), point), 0.0)
            pressing = normal * -math.copysign(area * pressure, width)
            force, torque, covered = force + pressing, torque + cross(arm, pressing), covered + area
    # A rim that is wet along less than one side fills only that share of the gap.
    share = min(gap.rim / math.sqrt(covered), 1.0) * max(1 - gap.inside / covered, 0.0)
    add_row(loads, gap.body, force * share, torque * share)
    about_other = torque + cross(centre - origin(frames, gap.other), force)
    add_row(loads, gap.other, force * -share, about_other * -share)


@helper
def _to_tank(half: Vec, point: Vec, normal: Vec) -> float:
    """The distance to a wall that a face lies along; negative if behind it, as for a sheet."""
    width = GAP_WIDE
    for x, n, wall in (
        (point.x, normal.x, half.x),
        (point.y, normal.y, half.y),
        (point.z, normal.z, half.z),
    ):
        distance = max(wall - abs(x), 1e-6) / (abs(n) + 1e-9)
        if abs(n) > GAP_FACING and distance < abs(width):
            width = math.copysign(distance, x * n)
    return width


@routine
def _to_solid(swept: SweptSolids, other: int, point: Vec, normal: Vec) -> float:
    start, end = point - normal * GAP_OVERLAP, point + normal * GAP_WIDE
    if not overlaps(swept.bounds, other, minimum(start, end), maximum(start, end)):
        return GAP_WIDE
    corners, boxes = bvh_of(swept, other)
    path = to_local(pose_at(swept.after, other), start), to_local(pose_at(swept.after, other), end)
    share = min(first_hit(corners, boxes, path[0], path[1])[0], 1.0)
    return max(share * (GAP_WIDE + GAP_OVERLAP) - GAP_OVERLAP, 1e-6)
