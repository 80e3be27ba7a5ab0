"""Position based fluids (Macklin & Müller 2013).

A step starts from the predicted positions, corrects them, and ends with the next prediction. That
is the paper's loop cut at another place, so that solids move and hold particles back once a step.
"""

import math

import numpy as np

from ..access import gather, load, store
from ..arrays import Floats
from ..compiler import helper, parallel, prange
from ..neighbours import Pairs, row_of
from ..rubbing import rub
from ..smoothing import SUPPORT
from ..solids.coupling import let_bodies_answer, link_bodies, press_bodies
from ..stepping import Step, even_step
from ..vectors import Lanes, dot, maximum, minimum, no_lanes, no_vecs, root, total, vec
from ..world import World

_TOP_STRIDE = 1.2
_PACE_STRIDE = 0.5
_RELAXATION = 0.1  # ξ
_ARTIFICIAL = 0.01  # k
_XSPH = 0.05
_WARMTH = 0.0
_REST = 1.0
_LONGEST_SHIFT = 0.6

_POLY6_SUM = 330.0  # Σ (h² − r²)³ on the lattice, which is the rest density.
_WALL_SHARE = 63 / 330 / 0.15  # What a flat wall hides of Poly6, over what it hides of the spline.
_SPIKY_SUM = 4.2718  # −Σ x² g on the lattice, before scaling: pressure's gradient comes out true.


def step(world: World, seconds: float) -> Step:
    units, particles, solids = world.units, world.particles, world.solids
    dt = even_step(seconds, max(world.top_speed() / _TOP_STRIDE, world.pace / _PACE_STRIDE))
    near, motion = world.survey(), solids.begin_step(dt)
    start, pairs, wall = particles.position, near.pairs, near.contacts.wall
    links = link_bodies(start, near.contacts, motion)

    position, moved = start.copy(), np.empty_like(start)
    wish, gain = np.empty_like(near.density), np.empty_like(near.density)
    impulse = particles.pressure * np.float32(_WARMTH * dt * dt)
    position[:, 3] = impulse
    if _WARMTH:
        _correct(position, pairs, wall, 0.0, moved)
        position, moved = moved, position
    for _ in range(world.settings.iterations):
        _find_multipliers(position, start, pairs, wall, impulse, _RELAXATION, _REST, gain, wish)
        if len(links.particle):
            position[links.particle, 3] = impulse[links.particle]
            let_bodies_answer(links, position, gain, wish)
        _take(wish, impulse, position)
        _correct(position, pairs, wall, _ARTIFICIAL, moved)
        position, moved = moved, position
    particles.pressure = impulse / np.float32(dt * dt)
    press_bodies(links, impulse / np.float32(dt), motion)

    shift = position - start
    velocity = particles.velocity + shift / np.float32(dt)
    _smooth(position, velocity, pairs, _XSPH * world.pace * dt, units.gravity * dt, particles.velocity)
    rub(world, near, motion, links, np.full(len(particles), dt, np.float32))
    world.move(dt, motion, shift, math.inf if False else 1e9)
    return Step(dt, near.compression(), 1.0, world.settings.iterations)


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
def _find_multipliers(
    position: Floats,
    start: Floats,
    pairs: Pairs,
    wall: Floats,
    impulse: Floats,
    relaxation: float,
    rest: float,
    gain: Floats,
    wish: Floats,
) -> None:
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
        hidden = max(wall[i, 3] + dot(inward, x_i - load(start, i)), 0.0)
        density = total(weights) + SUPPORT**6 / _POLY6_SUM + _WALL_SHARE * hidden
        own = total(gradients) + inward
        gain[i] = 1 / (dot(own, own) + total(squares) + relaxation)
        wish[i] = impulse[i] + gain[i] * (density - rest)


@parallel
def _take(wish: Floats, impulse: Floats, position: Floats) -> None:
    for i in prange(len(wish)):
        q = max(wish[i], np.float32(0))
        position[i, 3], impulse[i] = q - impulse[i], q


@parallel
def _correct(position: Floats, pairs: Pairs, wall: Floats, artificial: float, moved: Floats) -> None:
    row, other, _ = pairs
    for i in prange(len(position)):
        x_i, q_i, pushes = load(position, i), position[i, 3], no_vecs()
        for k in row_of(row, i):
            x_j, q_j = gather(position, other, k)
            x_ij = x_i - x_j
            r2 = dot(x_ij, x_ij)
            near = _poly6(r2) * (_POLY6_SUM / (SUPPORT**2 - 0.16) ** 3)
            near *= near
            pushes += x_ij * ((q_i + q_j + artificial * maximum(near * near - 0.052, 0.0)) * _spiky(r2))
        store(moved, i, x_i - total(pushes) - load(wall, i) * q_i)


@parallel
def _smooth(
    position: Floats, velocity: Floats, pairs: Pairs, share: float, fall: Floats, result: Floats
) -> None:
    row, other, _ = pairs
    for i in prange(len(position)):
        x_i, v_i, pulls = load(position, i), load(velocity, i), no_vecs()
        for k in row_of(row, i):
            x_ij = x_i - gather(position, other, k)[0]
            pulls += (gather(velocity, other, k)[0] - v_i) * _poly6(dot(x_ij, x_ij))
        store(result, i, v_i + total(pulls) * share + vec(fall[0], fall[1], fall[2]))
