"""The forces that both methods have."""

import numpy as np

from ...backend.coefficients import PENDING_PRESSURE, absorption, explicit_viscosity
from ...backend.confinement import confinement_due
from ...cpu.forces.fields import push_bodies
from ...definitions.parameters import ADHESION
from ..device.constants import NODE_SUMS, SURFACE_SUMS, TOO_FAST
from ..step import Step
from ..sums import groups_of, iterate, reserve_partials
from .coupling import exchange

_SPLATTED_TOGETHER = 32  # Particles for each lane.


def apply_tension(step: Step) -> None:
    if step.units.tension:
        step.queue.clear("sums", SURFACE_SUMS * step.count)
        step.each("find_normal")
        step.each("find_kick", step.units.is_mixed)
        step.each("join_surface")
        step.each("sum_kicks")
        step.each("add_kick", step.units.tension * step.dt)


def apply_implicit_viscosity(step: Step) -> None:
    """The pending pressure acts during the solve, or the walls' shear would carry a pool."""
    if not step.conditions.is_viscosity_implicit:
        return
    queue, hints, partials = step.queue, step.resident.hints, groups_of(step.count)
    diffusion = step.units.viscosity * step.dt
    if pending := PENDING_PRESSURE[step.settings.method] * step.dt:
        step.each("add_pressure", pending)
    step.each("recall_viscosity", step.units.is_mixed)
    step.each("start_viscosity", diffusion)
    queue.run("judge_residual", 1, partials)

    def descend() -> None:
        step.each("multiply_direction", diffusion)
        queue.run("find_step_length", 1, partials)
        step.each("descend")
        queue.run("judge_residual", 1, partials)
        step.each("turn_direction")

    hints["descents"], _ = iterate(queue, "viscosity", hints.get("descents", 1), descend, list)
    if pending:
        step.each("add_pressure", -pending)


def apply_wall_friction(step: Step) -> None:
    """The implicit solve has the viscous shear on solids that the liquid cannot move."""
    pull, bodies = ADHESION / step.units.spacing * step.dt, step.boundaries.bodies
    step.each("apply_wall_friction", step.dt, explicit_viscosity(step), pull, step.units.is_mixed)
    if step.near.couplings:
        step.each("pose_body_friction", step.dt, step.units.viscosity, step.units.is_mixed)
        exchange(step)
        step.each("take_reaction")
        if step.boundaries.materials[bodies.start :, 1].any():
            step.each("pose_body_adhesion", pull)
            exchange(step)
            step.each("take_reaction")


def confine_vorticity(step: Step) -> None:
    if not ((due := confinement_due(step)) and step.count):
        return
    queue, particles = step.queue, step.resident.particles
    top = particles.extremes()
    if not np.isfinite(top.speed):
        return
    corner, cell, (nx, ny, nz) = due.grid(top.bounds[0], top.bounds[1], step.count)
    grid, nodes = (corner, cell, nx, nx * ny), int(nx * ny * nz)
    queue.clear("sums", NODE_SUMS * nodes)
    queue.reserve("nodes", nodes)
    reserve_partials(queue, groups_of(nodes))
    runs = -(-step.count // _SPLATTED_TOGETHER)
    queue.run("splat_run", runs, grid, _SPLATTED_TOGETHER, step.count, due.wave_speed)
    queue.run("average_node", nodes)
    queue.run("find_total", 1, groups_of(nodes))
    queue.run("find_curl", nodes, grid)
    scale = due.wave_speed**2 * due.seconds
    queue.run("find_confinement", nodes, grid, due.strengths, due.froudes, scale)
    queue.run("find_total", 1, groups_of(nodes))
    step.each("add_confinement", grid)


def absorb_waves(step: Step) -> None:
    if absorber := step.conditions.absorber:
        step.queue.write("absorber_ramps", absorber.ramps.astype(np.float32))
        lanes = len(absorber.ramps)
        step.each("absorb_waves", absorber.axis, lanes, *absorption(step, absorber))


def apply_fields(step: Step) -> None:
    dt = step.dt * step.settings.field_weight
    for form, frames, given in step.conditions.fields:
        values = np.minimum(given, TOO_FAST)
        falloffs = (*values[:5], values[5:8], values[8:])
        step.each("apply_field", tuple(form), tuple(frames), falloffs, step.units.spacing, dt)
    if step.boundaries.bodies:
        push_bodies(step)


def apply_guides(step: Step) -> None:
    uploaded = step.resident.guides
    for slot, (nodes, frames, velocity, lift, *speeds) in enumerate(step.conditions.guides):
        if uploaded.get(slot) is not nodes:
            uploaded[slot] = nodes
            step.queue.write(f"guide {slot}", nodes.values)
        grid, motion = (nodes.corner[0], nodes.pitch, nodes[3:]), tuple(velocity.reshape(2, 3))
        given = grid, tuple(frames), motion, lift[0], speeds, step.dt
        step.each("apply_guide", *given, guide_nodes=f"guide {slot}")


def damp(step: Step) -> None:
    if step.conditions.velocity_kept < 1:
        step.each("scale_velocity", step.conditions.velocity_kept)
