"""Position based fluids (Macklin & Müller 2013).

Neighbours are found before the prediction and not after it, so that solids move and
hold particles back once a step, as in the other methods.
"""

import math

import numpy as np

from ..access import gather, load, store
from ..arrays import Floats
from ..compiler import helper, parallel, prange, signed
from ..forces import soften_for_bodies
from ..neighbours import Pairs, row_of
from ..rubbing import rub
from ..smoothing import SUPPORT
from ..solids.contacts import Contacts
from ..solids.coupling import (
    Motion,
    let_bodies_answer,
    link_bodies,
    press_bodies,
    squeeze,
    wall_velocity,
)
from ..stepping import Step
from ..tension import pull_surface
from ..thickness import THICK, thicken
from ..vectors import (
    Lanes,
    dot,
    double,
    length,
    maximum,
    minimum,
    no_lanes,
    no_vecs,
    root,
    total,
    vec,
)
from ..world import Neighbourhood, World

# Spacings covered in a step, at the top speed and at √(g·depth).
_TOP_STRIDE = 1.2
_WAVE_STRIDE = 0.5
_LONGEST_PROBE = 0.3
_EASING = 0.25  # The most old compression that is undone, for each spacing that a wave covers.
_RELAXATION = 0.15  # ξ
_ARTIFICIAL = 0.1  # k
_XSPH = 0.05  # Times the liquid's pace.
_REST = 0.995  # Poly6 counts jostled particles lower than a lattice of the same volume.

_XSPH_VISCOSITY = 0.19  # ν for a rate of 1: Σ r² W / 6 on the lattice.
_POLY6_SUM = 330.0  # Σ (h² − r²)³ on the lattice, which is the rest density.
_WALL_SHARE = 63 / 330 / 0.15  # What a flat wall hides of Poly6, over what it hides of the spline.
_SPIKY_SUM = 4.2726  # −Σ x² g on the lattice, before scaling: pressure's gradient comes out true.


def step(world: World, seconds: float) -> Step:
    """Advance by a stable step that divides `seconds` evenly."""
    particles = world.particles
    wave_speed = math.sqrt(world.units.weight * world.depth + world.ripple_speed**2)
    dt = world.step_within(seconds, max(world.top_speed() / _TOP_STRIDE, wave_speed / _WAVE_STRIDE))
    near, motion = world.survey(), world.solids.begin_step(dt)
    start, pairs = particles.position, near.pairs
    _apply_forces(world, near, motion, dt)

    position, moved, probe = np.empty((3, *start.shape), np.float32)
    hidden, wish, gain, impulse = np.zeros((4, len(start)), np.float32)
    _predict(start, particles.velocity, near.contacts, motion, dt, position, probe)
    contacts = world.solids.contacts(probe, near.active)
    wall, links = contacts.wall, link_bodies(probe, contacts, motion)
    _find_hidden(probe, contacts, motion, dt, hidden)
    # What a long step left unsolved would otherwise be flung apart in a short one.
    rest = np.maximum(near.density - np.float32(_EASING * max(wave_speed, world.pace) * dt), 1)
    for _ in range(world.settings.iterations):
        _find_multipliers(position, probe, pairs, wall, hidden, rest, impulse, gain, wish)
        if len(links.particle):
            position[links.particle, 3] = impulse[links.particle]
            let_bodies_answer(links, position, gain, wish)
        _take(wish, impulse, position)
        _correct(position, pairs, wall, moved)
        position, moved = moved, position
    particles.pressure = impulse / np.float32(dt * dt)
    press_bodies(links, impulse / np.float32(dt), motion)

    _find_velocities(start, position, dt, particles.velocity)
    world.move(dt, motion, moved)
    return Step(dt, near.compression, 1.0, world.settings.iterations)


def _apply_forces(world: World, near: Neighbourhood, motion: Motion, dt: float) -> None:
    particles, units = world.particles, world.units
    pull_surface(world, near, dt)
    is_thick = units.viscosity * dt > THICK
    share = max(_XSPH * world.pace, 0 if is_thick else units.viscosity / _XSPH_VISCOSITY) * dt
    sweeps = max(math.ceil(share), 1)
    for _ in range(sweeps):
        smoothed, fall = np.empty_like(particles.velocity), units.gravity * dt / sweeps
        _smooth(particles.position, particles.velocity, near.pairs, share / sweeps, fall, smoothed)
        particles.velocity = smoothed
    links = link_bodies(particles.position, near.contacts, motion)
    soften_for_bodies(world, near, links, dt)
    if is_thick:
        thicken(world, near, motion, dt, particles.pressure)
    rub(world, near, motion, links, dt, is_thick)


@helper
def _poly6(squared_distance: Lanes) -> Lanes:
    """W ∝ (h² − r²)³."""
    reach = maximum(SUPPORT**2 - squared_distance, 0.0)
    return reach * reach * reach * (1 / _POLY6_SUM)


@helper
def _spiky(squared_distance: Lanes) -> Lanes:
    """The slope g ∝ −(h − r)²/r, for which ∇W = g·x."""
    r = maximum(root(squared_distance), 1e-3)
    reach = maximum(SUPPORT - r, 0.0)
    return reach * reach * (-1 / _SPIKY_SUM) / r


@parallel
def _predict(
    start: Floats,
    velocity: Floats,
    contacts: Contacts,
    motion: Motion,
    dt: float,
    position: Floats,
    probe: Floats,
) -> None:
    """x + v·dt, and a `probe` on the way there that cannot have crossed a solid.

    Solids are felt at the probe. Felt at the start, they would set a tank's edges buzzing.
    """
    for i in prange(len(start)):
        x_i, v_i = load(start, i), double(load(velocity, i))
        store(position, i, x_i + v_i * dt)
        if contacts.touched[i]:
            slot = contacts.touched[i] - 1
            v_i -= wall_velocity(contacts, motion.frames, motion.velocity, i, slot, x_i)
        store(probe, i, x_i + v_i * min(dt, _LONGEST_PROBE / (length(v_i) + 1e-9)))


@parallel
def _find_hidden(
    probe: Floats, contacts: Contacts, motion: Motion, dt: float, hidden: Floats
) -> None:
    """The density λ that the solids, once moved, would give a particle at the probe."""
    for i in prange(len(probe)):
        squeezed = squeeze(contacts, motion.frames, motion.velocity, signed(i), load(probe, i))
        hidden[i] = contacts.wall[i, 3] + squeezed * dt


@parallel
def _find_multipliers(
    position: Floats,
    probe: Floats,
    pairs: Pairs,
    wall: Floats,
    hidden: Floats,
    rest: Floats,
    impulse: Floats,
    gain: Floats,
    wish: Floats,
) -> None:
    """−λ_i = C_i / (Σ_k |∇_k C_i|² + ξ), added to the `impulse` so far."""
    row, other, _ = pairs
    for i in prange(len(position)):
        x_i, weights, gradients, squares = load(position, i), no_lanes(), no_vecs(), no_lanes()
        for k in row_of(row, i):
            x_ij = x_i - gather(position, other, k)[0]
            r2 = dot(x_ij, x_ij)
            gradient = x_ij * _spiky(r2)
            # Rows are padded with the particle itself, which must count once.
            weights += minimum(_poly6(r2), r2 * 1e9)
            gradients += gradient
            squares += dot(gradient, gradient)
        inward = load(wall, i)
        walls = _WALL_SHARE * max(hidden[i] + dot(inward, x_i - load(probe, i)), 0.0)
        own = total(gradients) + inward
        gain[i] = 1 / (dot(own, own) + total(squares) + _RELAXATION)
        density = total(weights) + SUPPORT**6 / _POLY6_SUM + walls
        wish[i] = impulse[i] + gain[i] * (density - _REST * rest[i])


@parallel
def _take(wish: Floats, impulse: Floats, position: Floats) -> None:
    """Keep the summed impulse from pulling, and put its change in the fourth lane."""
    for i in prange(len(wish)):
        q = max(wish[i], np.float32(0))
        position[i, 3], impulse[i] = q - impulse[i], q


@parallel
def _correct(position: Floats, pairs: Pairs, wall: Floats, moved: Floats) -> None:
    """Δx_i = Σ_j (λ_i + λ_j + s_ij) ∇W_ij + λ_i ∇λ_walls, with s = −k (W(r)/W(0.2h))⁴.

    s is cut to nothing at one spacing, so that it parts clumps without swelling the liquid.
    """
    row, other, _ = pairs
    for i in prange(len(position)):
        x_i, q_i, pushes = load(position, i), position[i, 3], no_vecs()
        for k in row_of(row, i):
            x_j, q_j = gather(position, other, k)
            x_ij = x_i - x_j
            r2 = dot(x_ij, x_ij)
            closeness = _poly6(r2) * (_POLY6_SUM / 3.84**3)
            closeness *= closeness
            artificial = _ARTIFICIAL * maximum(closeness * closeness - (3 / 3.84) ** 12, 0.0)
            pushes += x_ij * ((q_i + q_j + artificial) * _spiky(r2))
        store(moved, i, x_i - total(pushes) - load(wall, i) * q_i)


@parallel
def _find_velocities(start: Floats, end: Floats, dt: float, velocity: Floats) -> None:
    for i in prange(len(start)):
        store(velocity, i, (load(end, i) - load(start, i)) / dt)


@parallel
def _smooth(
    position: Floats, velocity: Floats, pairs: Pairs, share: float, fall: Floats, result: Floats
) -> None:
    """XSPH: v_i + share·Σ_j (v_j − v_i) W_ij, plus gravity's `fall` (3,)."""
    row, other, _ = pairs
    for i in prange(len(position)):
        x_i, v_i, pulls = load(position, i), load(velocity, i), no_vecs()
        for k in row_of(row, i):
            x_ij = x_i - gather(position, other, k)[0]
            pulls += (gather(velocity, other, k)[0] - v_i) * _poly6(dot(x_ij, x_ij))
        store(result, i, v_i + total(pulls) * share + vec(fall[0], fall[1], fall[2]))
