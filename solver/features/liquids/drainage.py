"""Film drainage: a liquid gives up a wall to one that outweighs it, or that it outweighs.

Under pressure, the particles on a wall form a layer that buoyancy is too weak to enter or leave. It
would keep a coat of oil on the floor, or round a ball that then floats too high. A real film drains
until it is far thinner than a particle. So there, a heavier particle trades places with a lighter
one below it, at the rate at which a drop of their size would rise.
"""

import math
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats, Ints
from ...definitions.parameters import BOUNDARY_SUPPORT
from ...model.materials import MASS, VISCOSITY
from ...numerics.simd.access import load
from ...numerics.simd.compiler import serial, signed
from ...numerics.simd.vectors import dot, length
from ...stepping.driver import Arrival, Run
from ...stepping.surroundings import Surroundings, is_parted
from .parameters import DRAINAGE_DROP, DRAINAGE_REACH, DRAINAGE_SLIP, DRAINAGE_STOKES


class _Rows(NamedTuple):
    """What drainage reads of each particle, in the order of the `Surroundings`."""

    fluid: Floats  # (n, 4) of `Materials.table`
    velocity: Floats  # (n, 4)
    is_on_wall: Flags
    chances: Floats  # random, from 0 to 1


def drain(arrival: Arrival, run: Run) -> bool:
    """Make the arrival's particles trade places, keeping their momentum. Tell whether any did."""
    particles = arrival.particles
    found = arrival.surroundings
    units = run.units
    fluid = units.materials.table[particles.source[found.order]]
    is_at_side = np.abs(found.among.position[:, :3]) > units.half_tank - BOUNDARY_SUPPORT
    is_on_wall = found.among.is_on_solid | is_at_side.any(axis=1)
    chances = np.random.default_rng(run.steps).random(len(fluid))
    liquid = _Rows(fluid, particles.velocity[found.order], is_on_wall, chances)
    gravity = units.gravity.vector[None]
    partner = _find_partners(found, liquid, gravity, units.materials.viscosity, arrival.seconds)
    rows = np.flatnonzero(partner >= 0)
    own, other = found.order[rows], found.order[partner[rows]]
    mass, theirs = fluid[rows, MASS, None], fluid[partner[rows], MASS, None]
    slip = particles.velocity[own, :3] - particles.velocity[other, :3]
    particles.velocity[own, :3] += slip * (mass - theirs) / (mass + theirs)
    particles.id[own], particles.source[own] = particles.id[other], particles.source[other]
    return bool(len(rows))


@serial
def _find_partners(
    found: Surroundings, liquid: _Rows, gravity: Floats, viscosity: float, seconds: float
) -> Ints:
    """Return the row (n,) with which each particle trades places within these `seconds`, or −1.

    One on a wall picks the neighbour whose swap frees the most energy, E = Δm·g·Δx. A swap takes
    √((m_i + m_j)/E) + c·μ/E seconds on average, for Stokes's drag c, and longer if the two slip.
    """
    fluid, velocity, is_on_wall, chances = liquid
    pairs = found.pairs
    position = found.among.position
    partner = np.full(len(position), -1)
    down = load(gravity, 0)
    least = DRAINAGE_DROP * math.sqrt(dot(down, down))
    for i in range(len(position)):
        if not is_on_wall[i] or partner[i] >= 0:
            continue
        best, most = -1, 0.0
        for k in range(pairs.row[i, 0], pairs.row[i, 1]):
            j = signed(pairs.other[k])
            if fluid[j, MASS] != fluid[i, MASS] and partner[j] < 0:
                away = load(position, j) - load(position, i)
                energy = (fluid[i, MASS] - fluid[j, MASS]) * dot(down, away)
                is_step = abs(dot(down, away)) > least and dot(away, away) < DRAINAGE_REACH**2
                if is_step and energy > most and not is_parted(found.among, i, j):
                    best, most = j, energy
        if best >= 0:
            inertial = math.sqrt((fluid[i, MASS] + fluid[best, MASS]) / most)
            thickest = viscosity * max(fluid[i, VISCOSITY], fluid[best, VISCOSITY])
            calm = 1 - length(load(velocity, i) - load(velocity, best)) * inertial / DRAINAGE_SLIP
            rate = calm / (inertial + DRAINAGE_STOKES * thickest / most)
            if chances[i] < 1 - math.exp(-seconds * rate):
                partner[i], partner[best] = best, i
    return partner
