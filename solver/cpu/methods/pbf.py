"""Position based fluids (Macklin & Müller 2013), warm started.

Neighbours are found before the prediction and not after it, so that solids move and
hold particles back once a step, as in the other methods.
"""

import math
from typing import NamedTuple

import numpy as np

from ...backend.interface import Step
from ...definitions.arrays import Floats, Ints
from ...neighbours.search import Pairs, row_of
from ...simd.access import gather, load, store
from ...simd.compiler import parallel, prange, signed
from ...simd.vectors import dot, double, length, maximum, minimum, no_vecs, total, vec
from ..backend import Neighbourhood, World
from ..boundaries.contacts import Contacts
from ..boundaries.coupling import Motion, link_bodies, press_bodies, squeeze, wall_velocity
from ..forces.implicit_viscosity import THICK, thicken
from ..forces.surface_tension import pull_surface
from ..forces.wall_friction import rub
from ..pipeline import soften_for_bodies
from .density_constraints import POLY6_SUM, Constraints, poly6, satisfy, spiky

# Spacings covered in a step, at the top speed, by a solid, and at √(g·depth).
_TOP_STRIDE = 2.0
_SOLID_STRIDE = 0.5  # Any further, and it is on a particle before the particle has felt it.
_WAVE_STRIDE = 0.9
_THICK_STRIDE = 0.4  # Thick liquid feels all of the last pressure, and rings in longer steps.
# A particle that outruns its neighbours within a step is pushed on by them all, ever faster. So a
# pair is braked once it slips by more than this many spacings in one.
_FREE_SLIP = 0.5
_LONGEST_PROBE = 0.3
_WARMTH = 0.4  # The share of the last pressure to start from. From a half up, a pool rings.
_EASING = 0.25  # The most old compression that is undone, for each spacing that a wave covers.
# k, times the pace squared. The paper's shift for each iteration would speed a clump up, which
# shortens the step, which speeds it up more.
_ARTIFICIAL = 0.5
_XSPH = 0.05  # Times the liquid's pace.
_XSPH_VISCOSITY = 0.19  # ν for a rate of 1: Σ r² W / 6 on the lattice.


class Strengths(NamedTuple):
    """Of one pass over the pairs."""

    smoothing: float  # c
    braking: float  # dt²
    artificial: float  # k·dt


def step(world: World, seconds: float) -> Step:
    """Advance by a stable step that divides `seconds` evenly."""
    particles, iterations = world.particles, world.settings.iterations
    wave_speed = math.sqrt(world.units.weight * world.depth + world.ripple_speed**2)
    rates = (world.top_speed() / _TOP_STRIDE, world.solids.top_speed() / _SOLID_STRIDE)
    is_thick = world.units.viscosity * _WAVE_STRIDE > THICK * wave_speed
    stride = _THICK_STRIDE if is_thick else _WAVE_STRIDE
    dt = world.step_within(seconds, max(*rates, wave_speed / stride))
    near, motion = world.survey(), world.solids.begin_step(dt)
    pace = max(wave_speed, world.pace)
    _apply_forces(world, near, motion, pace, dt)

    start, velocity, pressure = particles.position, particles.velocity, particles.pressure
    position, probe = np.empty_like(start), np.empty_like(start)
    _predict(start, velocity, pressure, near.contacts, motion, dt, position, probe)
    contacts = world.solids.contacts(probe, near.active)
    links = link_bodies(probe, contacts, motion)
    impulse, hidden = pressure * np.float32(_WARMTH * dt * dt), np.empty_like(pressure)
    longest = _meet_solids(probe, impulse, near.pairs.row, contacts, motion, dt, position, hidden)
    # What a long step left unsolved would otherwise be flung apart in a short one.
    rest = np.maximum(near.density - np.float32(_EASING * pace * dt), 1)
    constraints = Constraints(position, impulse, rest, probe, hidden, contacts.wall)
    satisfy(constraints, near, longest, links, iterations)
    if len(links.particle):
        press_bodies(links, impulse / np.float32(dt), motion)

    _take_answers(start, position, impulse, dt, velocity, pressure)
    world.move(dt, motion, position)
    return Step(dt, near.compression, 1.0, iterations)


def _apply_forces(
    world: World, near: Neighbourhood, motion: Motion, pace: float, dt: float
) -> None:
    particles, units, position = world.particles, world.units, world.particles.position
    pull_surface(world, near, dt)
    is_thick = units.viscosity * dt > THICK
    share = max(_XSPH * world.pace, 0 if is_thick else units.viscosity / _XSPH_VISCOSITY) * dt
    sweeps = max(math.ceil(share), 1)
    strengths = Strengths(share / sweeps, dt * dt, _ARTIFICIAL * pace**2 * dt / sweeps)
    position[:, 3] = particles.pressure * np.float32(_WARMTH * dt / sweeps)
    for _ in range(sweeps):
        particles.velocity[:, 3] = near.density
        pushed, fall = np.empty_like(position), units.gravity * dt / sweeps
        _push(position, particles.velocity, near.pairs, near.contacts.wall, strengths, fall, pushed)
        particles.velocity = pushed
    links = link_bodies(position, near.contacts, motion)
    soften_for_bodies(world, near, motion, links, dt)
    if is_thick:
        thicken(world, near, motion, dt, particles.pressure * np.float32(1 - _WARMTH))
    rub(world, near, motion, links, dt, is_thick)


@parallel
def _push(
    position: Floats,
    velocity: Floats,
    pairs: Pairs,
    wall: Floats,
    strengths: Strengths,
    fall: Floats,
    result: Floats,
) -> None:
    """v_i + fall + Σ_j c (v_j − v_i) W_ij − Σ_j (q_i + q_j + s_ij) ∇W_ij − q_i ∇λ_i.

    That is gravity (3,), XSPH, and the first guess q of the pressure. The fourth lanes hold q and
    ρ; c stays under 1/ρ, or a clump would overshoot. The artificial pressure
    s = k·dt (W(r)/W(0.2h))⁴ is cut to nothing at one spacing, so that it parts clumps without
    swelling the liquid.
    """
    (row, other, _), (smoothing, braking, artificial) = pairs, strengths
    for i in prange(len(position)):
        x_i, q_i, v_i, change = load(position, i), position[i, 3], load(velocity, i), no_vecs()
        for k in row_of(row, i):
            (x_j, q_j), (v_j, rho_j) = gather(position, other, k), gather(velocity, other, k)
            x_ij, v_ji = x_i - x_j, v_j - v_i
            r2 = dot(x_ij, x_ij)
            c = maximum(dot(v_ji, v_ji) * braking - _FREE_SLIP**2, smoothing)
            c = minimum(c, 1.0 / maximum(rho_j, max(velocity[i, 3], 1.0)))
            closeness = poly6(r2) * (POLY6_SUM / 3.84**3)
            closeness *= closeness
            s = artificial * maximum(closeness * closeness - (3 / 3.84) ** 12, 0.0)
            change += v_ji * (c * poly6(r2)) - x_ij * ((q_i + q_j + s) * spiky(r2))
        store(result, i, v_i + total(change) - load(wall, i) * q_i + vec(fall[0], fall[1], fall[2]))


@parallel
def _predict(
    start: Floats,
    velocity: Floats,
    pressure: Floats,
    contacts: Contacts,
    motion: Motion,
    dt: float,
    position: Floats,
    probe: Floats,
) -> None:
    """x + v·dt without the solids' first guess, and a `probe` that cannot have crossed a solid.

    Solids are felt at the probe, at most half way. Felt at either end, they would set a tank's
    edges buzzing.
    """
    for i in prange(len(start)):
        x_i, v_i = load(start, i), double(load(velocity, i))
        store(position, i, x_i + (v_i + load(contacts.wall, i) * (_WARMTH * pressure[i] * dt)) * dt)
        if contacts.touched[i]:
            slot = contacts.touched[i] - 1
            v_i -= wall_velocity(contacts, motion.frames, motion.velocity, i, slot, x_i)
        store(probe, i, x_i + v_i * min(dt / 2, _LONGEST_PROBE / (length(v_i) + 1e-9)))


@parallel
def _meet_solids(
    probe: Floats,
    impulse: Floats,
    row: Ints,
    contacts: Contacts,
    motion: Motion,
    dt: float,
    position: Floats,
    hidden: Floats,
) -> int:
    """The solids' first guess, and the density λ that they give at the probe once they have moved.

    Returns the length of the longest row.
    """
    longest = 0
    for i in prange(len(probe)):
        squeezed = squeeze(contacts, motion.frames, motion.velocity, signed(i), load(probe, i))
        hidden[i], position[i, 3] = contacts.wall[i, 3] + squeezed * dt, 0
        store(position, i, load(position, i) - load(contacts.wall, i) * impulse[i])
        longest = max(longest, signed(row[i, 1] - row[i, 0]))
    return longest


@parallel
def _take_answers(
    start: Floats, end: Floats, impulse: Floats, dt: float, velocity: Floats, pressure: Floats
) -> None:
    for i in prange(len(start)):
        store(velocity, i, (load(end, i) - load(start, i)) / dt)
        pressure[i] = impulse[i] / (dt * dt)
