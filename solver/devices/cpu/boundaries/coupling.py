"""Two-way coupling: exchanging momentum with bodies.

A light body is outweighed by the liquid that touches it, and would overshoot if each particle
pushed it unaware of the others. So these passes go through the contacts in turn, and the body's
velocity responds to each one at once (as in Gissler et al. 2019).

J is a contact's Jacobian, (∇λ, r × ∇λ), and M a body's mass and inertia. A particle that touches
a free body is called wet.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from ....definitions.arrays import Floats, Ints
from ....numerics.simd.access import load, store
from ....numerics.simd.compiler import helper, serial
from ....numerics.simd.vectors import Vec, cross, dot, vec
from ....solids.placement import Motion, origin, spatial_at, velocity_at
from .contacts import Contacts

_double = cast(Callable[[Any], float], np.float64)


class BodyContacts(NamedTuple):
    """The contacts with free bodies, grouped by wet particle."""

    particle: Ints  # (w,)
    start: Ints  # (w + 1,) each wet particle's first contact
    solid: Ints  # (c,)
    jacobian: Floats  # (c, 6) Jᵀ: the impulse on the body, for a unit of pressure impulse
    response: Floats  # (c, 6) M⁻¹Jᵀ: the body's change of velocity


@helper
def _angular_response(motion: Motion, solid: int, torque: Vec) -> Vec:
    """I⁻¹τ."""
    rows, row = motion.inverse_inertia, 3 * solid
    x, y, z = load(rows, row), load(rows, row + 1), load(rows, row + 2)
    return vec(dot(x, torque), dot(y, torque), dot(z, torque))


@helper
def add_row(rows: Floats, row: int, linear: Vec, angular: Vec) -> None:
    store(rows, row, load(rows, row) + linear)
    rows[row, 3] += angular.x
    rows[row, 4] += angular.y
    rows[row, 5] += angular.z


@helper
def of_fluid(fluid: Floats, i: int, column: int) -> float:
    """From `Step.fluid`."""
    return _double(fluid[min(i, len(fluid) - 1), column])


@helper
def exchange_impulse(
    motion: Motion, solid: int, point: Vec, direction: Vec, speed: float, own_inverse_mass: float
) -> Vec:
    """Take `speed` off a particle's velocity relative to a solid, along a unit direction.

    The solid gets the impulse speed / (1/m + JM⁻¹Jᵀ). Returns the particle's change of velocity.
    """
    lever, inverse_mass = (
        cross(point - origin(motion.poses, solid), direction),
        motion.inverse_mass[solid],
    )
    angular = _angular_response(motion, solid, lever)
    impulse = speed / (own_inverse_mass + inverse_mass + dot(lever, angular))
    if inverse_mass:
        add_row(motion.impulse, solid, direction * impulse, lever * impulse)
        add_row(motion.velocity, solid, direction * (impulse * inverse_mass), angular * impulse)
    return direction * -(impulse * own_inverse_mass)


_NONE, _NO_ROWS = np.empty(0, np.int64), np.empty((0, 6))
_NO_CONTACTS = BodyContacts(_NONE, np.zeros(1, np.int64), _NONE, _NO_ROWS, _NO_ROWS)


def find_body_contacts(position: Floats, contacts: Contacts, motion: Motion) -> BodyContacts:
    any_free = np.count_nonzero(motion.inverse_mass)
    return _find_jacobians(position, contacts, motion) if any_free else _NO_CONTACTS


@serial
def _find_jacobians(position: Floats, contacts: Contacts, motion: Motion) -> BodyContacts:
    count, solids, gradients = contacts.touched, contacts.solid, contacts.gradient
    slots, room = solids.shape[1], count.sum()
    particle, start = np.empty(room, np.int64), np.zeros(room + 1, np.int64)
    solid, jacobian, response = np.empty(room, np.int64), np.empty((room, 6)), np.empty((room, 6))
    wet = end = 0
    for i in range(len(count)):
        for slot in range(count[i]):
            body = solids[i, slot]
            if motion.inverse_mass[body]:
                force = load(gradients, i * slots + slot)
                torque = cross(load(position, i) - origin(motion.poses, body), force)
                solid[end], jacobian[end], response[end] = body, 0, 0
                add_row(jacobian, end, force, torque)
                angular = _angular_response(motion, body, torque)
                add_row(response, end, force * motion.inverse_mass[body], angular)
                end += 1
        if end > start[wet]:
            particle[wet], start[wet + 1] = i, end
            wet += 1
    return BodyContacts(
        particle[:wet], start[: wet + 1], solid[:end], jacobian[:end], response[:end]
    )


@helper
def _dot_rows(left: Floats, left_row: int, right: Floats, right_row: int) -> float:
    (a, b), (c, d) = spatial_at(left, left_row), spatial_at(right, right_row)
    return float(dot(a, c) + dot(b, d))


@helper
def _add_rows(bodies: BodyContacts, wet: int, rows: Floats, scale: float, totals: Floats) -> None:
    for contact in range(bodies.start[wet], bodies.start[wet + 1]):
        linear, angular = spatial_at(rows, contact)
        add_row(totals, bodies.solid[contact], linear * scale, angular * scale)


@helper
def add_response(bodies: BodyContacts, wet: int, impulse: float, body_change: Floats) -> None:
    """Δv += M⁻¹Jᵀq, for one wet particle's impulse q and the bodies' changes of velocity (s, 6)."""
    _add_rows(bodies, wet, bodies.response, impulse, body_change)


@helper
def separation_rate(bodies: BodyContacts, wet: int, body_change: Floats) -> float:
    """J·Δv: how fast the bodies' response lowers a wet particle's density."""
    rate = 0.0
    for contact in range(bodies.start[wet], bodies.start[wet + 1]):
        rate += _dot_rows(bodies.jacobian, contact, body_change, bodies.solid[contact])
    return rate


@helper
def inverse_effective_mass(bodies: BodyContacts, wet: int) -> float:
    """JM⁻¹Jᵀ: the separation rate that a unit of the particle's own impulse causes."""
    rate = 0.0
    for contact in range(bodies.start[wet], bodies.start[wet + 1]):
        rate += _dot_rows(bodies.jacobian, contact, bodies.response, contact)
    return rate


@serial
def couple_impulses(bodies: BodyContacts, guess: Floats, gain: Floats, impulse: Floats) -> None:
    """Correct the pressure impulses (n,) for the bodies' response to them.

    Solves q_i = max(impulse_i − gain_i · J_i M⁻¹ Σ_k J_kᵀ q_k, 0) by one symmetric Gauss-Seidel
    sweep, from a `guess` (w,).
    """
    count = len(bodies.particle)
    body_change, q, diagonal = (
        np.zeros((bodies.solid.max() + 1, 6)),
        np.empty(count),
        np.ones(count),
    )
    for wet in range(count):
        q[wet] = guess[wet]
        add_response(bodies, wet, q[wet], body_change)
        diagonal[wet] += gain[bodies.particle[wet]] * inverse_effective_mass(bodies, wet)
    for backwards in range(2):
        for turn in range(count):
            wet = count - 1 - turn if backwards else turn
            i, separating = bodies.particle[wet], separation_rate(bodies, wet, body_change)
            change = max((impulse[i] - gain[i] * separating - q[wet]) / diagonal[wet], -q[wet])
            q[wet] += change
            add_response(bodies, wet, change, body_change)
    for wet in range(count):
        impulse[bodies.particle[wet]] = q[wet]


@serial
def apply_to_bodies(bodies: BodyContacts, impulse: Floats, motion: Motion) -> None:
    """Give the bodies their side of the pressure impulses (n,)."""
    for wet in range(len(bodies.particle)):
        _add_rows(bodies, wet, bodies.jacobian, impulse[bodies.particle[wet]], motion.impulse)
        _add_rows(bodies, wet, bodies.response, impulse[bodies.particle[wet]], motion.velocity)


@helper
def boundary_velocity(
    contacts: Contacts, poses: Floats, velocities: Floats, i: int, slot: int, x_i: Vec
) -> Vec:
    """u_s: that of one of the solids that a particle touches, at the particle."""
    velocity = velocity_at(poses, velocities, contacts.solid[i, slot], x_i)
    if len(contacts.deforming):
        velocity += load(contacts.deforming, i * contacts.solid.shape[1] + slot)
    return velocity


@helper
def boundary_density_rate(
    contacts: Contacts, poses: Floats, velocities: Floats, i: int, x_i: Vec
) -> float:
    """−Σ_s u_s·∇λ_is: how fast solids with `velocities` (s, 6) raise a still particle's density."""
    rate = 0.0
    for slot in range(contacts.touched[i]):
        u_s = boundary_velocity(contacts, poses, velocities, i, slot, x_i)
        rate -= dot(u_s, load(contacts.gradient, i * contacts.solid.shape[1] + slot))
    return rate
