"""The pressure in gaps, on the CPU. `formulas.py` says what it is for."""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...definitions.parameters import SKIN
from ...devices.cpu.boundaries.collisions import SweptSolids, swept_between
from ...devices.cpu.boundaries.contacts import Contacts, contact_gradient
from ...devices.cpu.boundaries.coupling import add_row, of_fluid
from ...devices.cpu.neighbourhood import Neighbourhood
from ...devices.cpu.step import Step
from ...geometry.bvh import first_hit, overlaps
from ...model.materials import MASS
from ...model.particles import Particles
from ...model.units import Units
from ...numerics.neighbours.search import Pairs
from ...numerics.simd.access import load
from ...numerics.simd.compiler import routine, serial
from ...numerics.simd.vectors import Vec, cross, dot, maximum, minimum, vec
from ...solids.boundaries import Boundaries
from ...solids.bvhs import bvh_of
from ...solids.placement import TANK, Motion, origin, pose_at, to_local, to_tank_axes
from ...solids.samples import VOLUME, Samples
from ..common.cpu import Arrays, arrays_of
from . import formulas
from .loads import apply_gap_loads
from .parameters import GAP_MIN_RIM, GAP_OVERLAP, GAP_PERIOD, GAP_WEDGED_WEIGHT, GAP_WIDE


def apply(step: Step) -> None:
    if step.boundaries.bodies:
        found = None
        if len(step.particles) and step.conditions.every(GAP_PERIOD):
            found = find_loads(step.particles, step.near, step.boundaries, step.solids, step.units)
        apply_gap_loads(step, found)


def find_loads(
    particles: Particles, near: Neighbourhood, boundaries: Boundaries, solids: Motion, units: Units
) -> Floats:
    """Return the force and torque (s, 6) on each solid. All particles must have their contacts."""
    loads = np.zeros_like(solids.velocity)
    gravity = units.gravity.vector[None]
    pair, rim, in_gap = _list_rims(near.contacts, boundaries.bodies.start, len(loads))
    table = units.materials.table
    fluid = table[particles.source] if units.materials.is_mixed else table
    head, mass, weight = _heads_beside(rim, near.pairs, arrays_of(particles, near), fluid, gravity)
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
    head: float  # as in `head_at`
    rim: int  # particles that touch both
    inside: float  # those of them within the gap, whose own pressure already acts there


@serial
def _list_rims(contacts: Contacts, first_body: int, solids: int) -> tuple[Ints, Ints, Floats]:
    """List each particle between a body and a solid: their pair, its row, and if it is inside."""
    room = (contacts.touched * (contacts.touched - 1)).sum() // 2
    pair = np.empty(room, np.int64)
    particle = np.empty(room, np.int64)
    in_gap = np.empty(room)
    count = 0
    for i in range(len(contacts.touched)):
        for a in range(contacts.touched[i]):
            for b in range(a if contacts.solid[i, a] >= first_body else 0):
                to_a, to_b = contact_gradient(contacts, i, a), contact_gradient(contacts, i, b)
                in_gap[count] = formulas.is_within_gap(to_a, to_b)
                pair[count] = contacts.solid[i, a] * solids + contacts.solid[i, b]
                particle[count] = i
                count += 1
    return pair[:count], particle[:count], in_gap[:count]


@serial
def _heads_beside(
    rim: Ints, pairs: Pairs, arrays: Arrays, fluid: Floats, gravity: Floats
) -> tuple[Floats, Floats, Floats]:
    """Sum w_j (p_j − m_j g·x_j), w_j m_j and w_j over each rim particle's neighbours.

    One that is wedged between two solids bears some of the body's weight, and its pressure would
    lift the body further. It counts only where there is no other liquid.
    """
    heads, masses, weights = np.zeros(len(rim)), np.zeros(len(rim)), np.zeros(len(rim))
    down = load(gravity, 0)
    for each, i in enumerate(rim):
        for k in range(pairs.row[i, 0], pairs.row[i, 1]):
            j = pairs.other[k]
            weight = 1.0 if arrays.touched[j] < 2 else GAP_WEDGED_WEIGHT
            mass = of_fluid(fluid, j, MASS)
            head = formulas.head_at(load(arrays.position, j), arrays.pressure[j], down * mass)
            masses[each] += weight * mass
            heads[each] += weight * head
            weights[each] += weight
    return heads, masses, weights


@serial
def _add_gap_load(
    samples: Samples, swept: SweptSolids, gap: Gap, gravity: Floats, loads: Floats
) -> None:
    """Add −∫ p n dA over the samples that face the other solid, and the opposite to that solid."""
    pose = pose_at(swept.after, gap.body)
    force = torque = vec(0.0, 0.0, 0.0)
    covered = 1e-9
    for k in range(samples.first[gap.body], samples.first[gap.body + 1]):
        arm = to_tank_axes(pose, load(samples.points, k))
        point = pose.origin + arm
        normal = to_tank_axes(pose, load(samples.normals, k))
        if gap.other == TANK:
            width = formulas.width_to_tank(load(swept.room, 0) + SKIN, point, normal)
        else:
            width = _to_solid(swept, gap.other, point, normal)
        area = formulas.pressed_area(samples.points[k, VOLUME], width)
        if area > 0:
            pressure = max(gap.head + dot(load(gravity, 0), point), 0.0)
            pressing = normal * -math.copysign(area * pressure, width)
            force += pressing
            torque += cross(arm, pressing)
            covered += area
    share = formulas.filled_share(gap.rim, gap.inside, covered)
    add_row(loads, gap.body, force * share, torque * share)
    about_other = torque + cross(pose.origin - origin(swept.after, gap.other), force)
    add_row(loads, gap.other, force * -share, about_other * -share)


@routine
def _to_solid(swept: SweptSolids, other: int, point: Vec, normal: Vec) -> float:
    """Measure a gap's width in spacings, by a ray along a sample's normal to the other solid."""
    start, end = point - normal * GAP_OVERLAP, point + normal * GAP_WIDE
    if not overlaps(swept.bounds, other, minimum(start, end), maximum(start, end)):
        return GAP_WIDE
    corners, boxes = bvh_of(swept, other)
    pose = pose_at(swept.after, other)
    share = first_hit(corners, boxes, to_local(pose, start), to_local(pose, end))[0]
    return formulas.width_to_hit(share)
