"""Two-way coupling: exchanging momentum with bodies.

A light body is outweighed by the liquid that touches it, and would overshoot if each particle
pushed it unaware of the others. So the pressure's passes go through the contacts in turn, and the
body's velocity responds to each one at once (as in Gissler et al. 2019). Friction and adhesion have
no bounds, so `exchange` solves for them directly.

J is a contact's Jacobian, (∇λ, r × ∇λ), and M a body's mass and inertia. A particle that touches
a free body is called coupled, and k counts among those particles.
"""

from typing import NamedTuple

import numpy as np

from ....definitions.arrays import Floats, Ints
from ....model.materials import INVERSE_MASS
from ....numerics.simd.access import load, store
from ....numerics.simd.compiler import helper, serial, widened
from ....numerics.simd.vectors import Vec, dot
from ....solids.placement import Motion, Spatial, origin, spatial_at, spatial_dot, velocity_at
from ...formulas import impulse_at, rigid_response
from .contacts import Contacts, contact_gradient


class BodyContacts(NamedTuple):
    """The contacts with free bodies, grouped by coupled particle."""

    particle: Ints  # (k,)
    start: Ints  # (k + 1,) each coupled particle's first contact
    solid: Ints  # (c,)
    jacobian: Floats  # (c, 6) Jᵀ: the impulse on the body, for a unit of pressure impulse
    response: Floats  # (c, 6) M⁻¹Jᵀ: the body's change of velocity


@helper
def _response_to(motion: Motion, solid: int, impulse: Spatial) -> Spatial:
    rows = motion.inverse_inertia
    row = 3 * solid
    inverse_inertia = load(rows, row), load(rows, row + 1), load(rows, row + 2)
    return rigid_response(motion.inverse_mass[solid], inverse_inertia, impulse)


@helper
def add_row(rows: Floats, row: int, linear: Vec, angular: Vec) -> None:
    store(rows, row, load(rows, row) + linear)
    rows[row, 3] += angular.x
    rows[row, 4] += angular.y
    rows[row, 5] += angular.z


@helper
def of_fluid(fluid: Floats, i: int, column: int) -> float:
    """Read a column of `Materials.table` for one particle, from `Step.fluid`."""
    return widened(fluid[min(i, len(fluid) - 1), column])


@helper
def exchange_impulse(
    motion: Motion, solid: int, point: Vec, direction: Vec, speed: float, own_inverse_mass: float
) -> Vec:
    """Take `speed` off a particle's velocity relative to a solid, along a unit direction.

    The solid gets the impulse speed / (1/m + JM⁻¹Jᵀ). Returns the particle's change of velocity.
    """
    unit = impulse_at(point - origin(motion.poses, solid), direction)
    lever, angular = unit.angular, _response_to(motion, solid, unit).angular
    inverse_mass = motion.inverse_mass[solid]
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
    room = contacts.touched.sum()
    particle = np.empty(room, np.int64)
    start = np.zeros(room + 1, np.int64)
    solid = np.empty(room, np.int64)
    jacobian, response = np.empty((room, 6)), np.empty((room, 6))
    k = end = 0
    for i in range(len(position)):
        for slot in range(contacts.touched[i]):
            body = contacts.solid[i, slot]
            if motion.inverse_mass[body]:
                arm = load(position, i) - origin(motion.poses, body)
                impulse = impulse_at(arm, contact_gradient(contacts, i, slot))
                change = _response_to(motion, body, impulse)
                solid[end] = body
                jacobian[end] = response[end] = 0
                add_row(jacobian, end, impulse.linear, impulse.angular)
                add_row(response, end, change.linear, change.angular)
                end += 1
        if end > start[k]:
            particle[k] = i
            start[k + 1] = end
            k += 1
    return BodyContacts(particle[:k], start[: k + 1], solid[:end], jacobian[:end], response[:end])


@helper
def _add_rows(bodies: BodyContacts, k: int, rows: Floats, scale: float, totals: Floats) -> None:
    for contact in range(bodies.start[k], bodies.start[k + 1]):
        linear, angular = spatial_at(rows, contact)
        add_row(totals, bodies.solid[contact], linear * scale, angular * scale)


@helper
def add_response(bodies: BodyContacts, k: int, impulse: float, body_change: Floats) -> None:
    """Add M⁻¹Jᵀq, for one particle's impulse q, to the bodies' changes of velocity (s, 6)."""
    _add_rows(bodies, k, bodies.response, impulse, body_change)


@helper
def separation_rate(bodies: BodyContacts, k: int, body_change: Floats) -> float:
    """Return J·Δv, which is how fast the bodies' response lowers a coupled particle's density."""
    rate = 0.0
    for contact in range(bodies.start[k], bodies.start[k + 1]):
        change = spatial_at(body_change, bodies.solid[contact])
        rate += spatial_dot(spatial_at(bodies.jacobian, contact), change)
    return rate


@helper
def inverse_effective_mass(bodies: BodyContacts, k: int) -> float:
    """Return JM⁻¹Jᵀ, the separation rate that a unit of the particle's own impulse causes."""
    rate = 0.0
    for contact in range(bodies.start[k], bodies.start[k + 1]):
        response = spatial_at(bodies.response, contact)
        rate += spatial_dot(spatial_at(bodies.jacobian, contact), response)
    return rate


@serial
def couple_impulses(bodies: BodyContacts, guess: Floats, gain: Floats, impulse: Floats) -> None:
    """Correct the pressure impulses (n,) for the bodies' response to them.

    Solves q_i = max(impulse_i − gain_i · J_i M⁻¹ Σ_j J_jᵀ q_j, 0) by one symmetric Gauss-Seidel
    sweep, from a `guess` (k,).
    """
    count = len(bodies.particle)
    body_change = np.zeros((bodies.solid.max() + 1, 6))
    q = np.empty(count)
    diagonal = np.ones(count)
    for k in range(count):
        q[k] = guess[k]
        add_response(bodies, k, q[k], body_change)
        diagonal[k] += gain[bodies.particle[k]] * inverse_effective_mass(bodies, k)
    for backwards in range(2):
        for turn in range(count):
            k = count - 1 - turn if backwards else turn
            i = bodies.particle[k]
            separating = separation_rate(bodies, k, body_change)
            change = max((impulse[i] - gain[i] * separating - q[k]) / diagonal[k], -q[k])
            q[k] += change
            add_response(bodies, k, change, body_change)
    for k in range(count):
        impulse[bodies.particle[k]] = q[k]


def exchange(
    bodies: BodyContacts,
    jacobian: Floats,
    unopposed: Floats,
    gain: Floats,
    fluid: Floats,
    motion: Motion,
    velocity: Floats,
) -> None:
    """Pass the impulses q = unopposed − gain·J·Δv, each (c,), from the particles to the bodies.

    J (c, 6) is given here, along any unit direction. A body yields to all its contacts at once, so
    its change of velocity solves (I + M⁻¹ Σ gain·JᵀJ) Δv = M⁻¹ Σ Jᵀ·unopposed.
    """
    system, loads = _pose_exchange(bodies.solid, jacobian, unopposed, gain, motion)
    change = np.linalg.solve(system, loads)[:, :, 0]
    impulse = unopposed - gain * np.einsum("ck,ck->c", jacobian, change[bodies.solid])
    motion.velocity[: len(change)] += change
    _give_impulses(bodies, jacobian, impulse, fluid, motion.impulse, velocity)


@serial
def _pose_exchange(
    solid: Ints, jacobian: Floats, unopposed: Floats, gain: Floats, motion: Motion
) -> tuple[Floats, Floats]:
    """Return the matrices (s, 6, 6) and right-hand sides (s, 6, 1) that `exchange` solves."""
    count = solid.max() + 1
    system, loads = np.zeros((count, 6, 6)), np.zeros((count, 6, 1))
    for row in range(6):
        system[:, row, row] = 1
    for c, body in enumerate(solid):
        linear, angular = _response_to(motion, body, spatial_at(jacobian, c))
        response = linear.x, linear.y, linear.z, angular.x, angular.y, angular.z
        for row, yielding in enumerate(response):
            loads[body, row, 0] += yielding * unopposed[c]
            for column in range(6):
                system[body, row, column] += yielding * gain[c] * jacobian[c, column]
    return system, loads


@serial
def _give_impulses(
    bodies: BodyContacts,
    jacobian: Floats,
    q: Floats,
    fluid: Floats,
    taken: Floats,
    velocity: Floats,
) -> None:
    """Add Jᵀq to the bodies' impulses `taken` (s, 6), and take q·J_linear/m off each velocity."""
    for k, i in enumerate(bodies.particle):
        for c in range(bodies.start[k], bodies.start[k + 1]):
            linear, angular = spatial_at(jacobian, c)
            add_row(taken, bodies.solid[c], linear * q[c], angular * q[c])
            kick = linear * (q[c] * of_fluid(fluid, i, INVERSE_MASS))
            store(velocity, i, load(velocity, i) - kick)


@serial
def apply_to_bodies(bodies: BodyContacts, impulse: Floats, motion: Motion) -> None:
    """Give the bodies their side of the pressure impulses (n,)."""
    for k in range(len(bodies.particle)):
        _add_rows(bodies, k, bodies.jacobian, impulse[bodies.particle[k]], motion.impulse)
        _add_rows(bodies, k, bodies.response, impulse[bodies.particle[k]], motion.velocity)


@helper
def boundary_velocity(
    contacts: Contacts, poses: Floats, velocities: Floats, i: int, slot: int, x_i: Vec
) -> Vec:
    """Return u_s, the velocity of one of the solids that a particle touches, at the particle."""
    velocity = velocity_at(poses, velocities, contacts.solid[i, slot], x_i)
    if len(contacts.deforming):
        velocity += load(contacts.deforming, i * contacts.solid.shape[1] + slot)
    return velocity


@helper
def boundary_density_rate(
    contacts: Contacts, poses: Floats, velocities: Floats, i: int, x_i: Vec
) -> float:
    """Return −Σ_s u_s·∇λ_is: how fast solids that move (s, 6) raise a still particle's density."""
    rate = 0.0
    for slot in range(contacts.touched[i]):
        u_s = boundary_velocity(contacts, poses, velocities, i, slot, x_i)
        rate -= dot(u_s, contact_gradient(contacts, i, slot))
    return rate
