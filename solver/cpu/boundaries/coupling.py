"""Exchanging momentum with bodies.

A light body is outweighed by the liquid that touches it, and would overshoot if each particle
pushed it unaware of the others. So these passes go through the contacts in turn, and the body's
velocity answers each one at once (as in Gissler et al. 2019).
"""

from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...simd.access import load, store
from ...simd.compiler import helper, serial
from ...simd.vectors import Vec, cross, dot, vec
from ...solids.placement import halves, origin, velocity_at
from .contacts import Contacts


class Motion(NamedTuple):
    """How the solids move during a step. Passes add to `velocity` and `impulse` together."""

    frames: Floats  # as in `Placement`
    velocity: Floats  # (s, 6) linear and angular
    impulse: Floats  # (s, 6) taken from the liquid so far
    lightness: Floats  # (s,) 1 / mass; 0 for the tank and obstacles
    spin: Floats  # (3s, 3) rows of the inverse inertia


class Links(NamedTuple):
    """The contacts with bodies, grouped by particle."""

    particle: Ints  # (w,)
    start: Ints  # (w + 1,) each particle's first link
    solid: Ints  # (l,)
    push: Floats  # (l, 6) J: the impulse on the body for a unit of pressure impulse
    answer: Floats  # (l, 6) M⁻¹J: the body's change of velocity


@helper
def _spun(motion: Motion, solid: int, torque: Vec) -> Vec:
    spin, row = motion.spin, 3 * solid
    x, y, z = load(spin, row), load(spin, row + 1), load(spin, row + 2)
    return vec(dot(x, torque), dot(y, torque), dot(z, torque))


@helper
def add_row(rows: Floats, row: int, linear: Vec, angular: Vec) -> None:
    store(rows, row, load(rows, row) + linear)
    rows[row, 3] += angular.x
    rows[row, 4] += angular.y
    rows[row, 5] += angular.z


@helper
def exchange(motion: Motion, solid: int, point: Vec, direction: Vec, speed: float) -> Vec:
    """Take `speed` off a particle's velocity relative to a solid, along a unit direction.

    The solid gets the impulse; the particle's opposite change of velocity is returned.
    """
    lever = cross(point - origin(motion.frames, solid), direction)
    turn = _spun(motion, solid, lever)
    impulse = speed / (1 + motion.lightness[solid] + dot(lever, turn))
    if motion.lightness[solid]:
        add_row(motion.impulse, solid, direction * impulse, lever * impulse)
        add_row(
            motion.velocity, solid, direction * (impulse * motion.lightness[solid]), turn * impulse
        )
    return direction * -impulse


_NONE, _NO_ROWS = np.empty(0, np.int64), np.empty((0, 6))
_NO_LINKS = Links(_NONE, np.zeros(1, np.int64), _NONE, _NO_ROWS, _NO_ROWS)


def link_bodies(position: Floats, contacts: Contacts, motion: Motion) -> Links:
    return _link(position, contacts, motion) if np.count_nonzero(motion.lightness) else _NO_LINKS


@serial
def _link(position: Floats, contacts: Contacts, motion: Motion) -> Links:
    count, solids, gradients = contacts.touched, contacts.solid, contacts.gradient
    slots, room = solids.shape[1], count.sum()
    particle, start = np.empty(room, np.int64), np.zeros(room + 1, np.int64)
    solid, push, answer = np.empty(room, np.int64), np.empty((room, 6)), np.empty((room, 6))
    wet = links = 0
    for i in range(len(count)):
        for slot in range(count[i]):
            body = solids[i, slot]
            if motion.lightness[body]:
                force = load(gradients, i * slots + slot)
                torque = cross(load(position, i) - origin(motion.frames, body), force)
                solid[links], push[links], answer[links] = body, 0, 0
                add_row(push, links, force, torque)
                add_row(answer, links, force * motion.lightness[body], _spun(motion, body, torque))
                links += 1
        if links > start[wet]:
            particle[wet], start[wet + 1] = i, links
            wet += 1
    return Links(particle[:wet], start[: wet + 1], solid[:links], push[:links], answer[:links])


@helper
def _work(left: Floats, left_row: int, right: Floats, right_row: int) -> float:
    (a, b), (c, d) = halves(left, left_row), halves(right, right_row)
    return float(dot(a, c) + dot(b, d))


@helper
def _add_links(links: Links, wet: int, rows: Floats, amount: float, totals: Floats) -> None:
    for link in range(links.start[wet], links.start[wet + 1]):
        linear, angular = halves(rows, link)
        add_row(totals, links.solid[link], linear * amount, angular * amount)


@helper
def give_way(links: Links, wet: int, impulse: float, yielded: Floats) -> None:
    """Add M⁻¹J·q, for one wet particle's impulse, to the bodies' changes of velocity (s, 6)."""
    _add_links(links, wet, links.answer, impulse, yielded)


@helper
def yielding(links: Links, wet: int, yielded: Floats) -> float:
    """J·yielded: how fast the bodies' giving way thins the liquid at a wet particle."""
    relief = 0.0
    for link in range(links.start[wet], links.start[wet + 1]):
        relief += _work(links.push, link, yielded, links.solid[link])
    return relief


@helper
def softness(links: Links, wet: int) -> float:
    """J·M⁻¹J: the yielding that a unit of the particle's own impulse causes."""
    relief = 0.0
    for link in range(links.start[wet], links.start[wet + 1]):
        relief += _work(links.push, link, links.answer, link)
    return relief


@serial
def let_bodies_answer(links: Links, guess: Floats, gain: Floats, wish: Floats) -> None:
    """Correct the pressure impulses `wish` (n,) for the way bodies yield to them.

    Solves q_i = max(wish_i − gain_i · J_i·M⁻¹Σ J_k q_k, 0) by symmetric Gauss-Seidel, from the
    fourth lane of `guess`.
    """
    count = len(links.particle)
    yielded, q, stiffness = np.zeros((links.solid.max() + 1, 6)), np.empty(count), np.ones(count)
    for wet in range(count):
        i = links.particle[wet]
        q[wet] = guess[i, 3]
        give_way(links, wet, q[wet], yielded)
        stiffness[wet] += gain[i] * softness(links, wet)
    for backwards in range(2):
        for step in range(count):
            wet = count - 1 - step if backwards else step
            i, relief = links.particle[wet], yielding(links, wet, yielded)
            change = max((wish[i] - gain[i] * relief - q[wet]) / stiffness[wet], -q[wet])
            q[wet] += change
            give_way(links, wet, change, yielded)
    for wet in range(count):
        wish[links.particle[wet]] = q[wet]


@serial
def press_bodies(links: Links, impulse: Floats, motion: Motion) -> None:
    """Give the bodies their side of the pressure impulses (n,)."""
    for wet in range(len(links.particle)):
        _add_links(links, wet, links.push, impulse[links.particle[wet]], motion.impulse)
        _add_links(links, wet, links.answer, impulse[links.particle[wet]], motion.velocity)


@helper
def wall_velocity(
    contacts: Contacts, frames: Floats, velocities: Floats, i: int, slot: int, x_i: Vec
) -> Vec:
    """That of one of the solids that a particle touches, at the particle."""
    velocity = velocity_at(frames, velocities, contacts.solid[i, slot], x_i)
    if len(contacts.drift):
        velocity += load(contacts.drift, i * contacts.solid.shape[1] + slot)
    return velocity


@helper
def squeeze(contacts: Contacts, frames: Floats, velocities: Floats, i: int, x_i: Vec) -> float:
    """−Σ_s u_s·∇λ_is: how fast solids with `velocities` (s, 6) raise a still particle's density."""
    rate = 0.0
    for slot in range(contacts.touched[i]):
        wall = wall_velocity(contacts, frames, velocities, i, slot, x_i)
        rate -= dot(wall, load(contacts.gradient, i * contacts.solid.shape[1] + slot))
    return rate
