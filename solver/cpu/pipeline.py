"""The stages of a step, in order, for all three methods. A force is one line here."""

from ..backend.step import ALWAYS, DFSPH, DRIVING, LIQUID, PBF, WCSPH
from . import advection, sources
from .forces import (
    fields,
    gap_pressure,
    gradient_correction,
    guides,
    implicit_viscosity,
    open_sea,
    surface_tension,
    vorticity_confinement,
    wall_friction,
    wave_absorber,
    xsph,
)
from .methods import dfsph, pbf, wcsph
from .step import Stage, Step


def sort_particles(step: Step) -> None:
    # On every other individual step, few are active.
    step.neighbours.sort(step.particles, may_keep_cells=step.conditions.phase % 2 == 1)


def update_neighbours(step: Step) -> None:
    touching = ~step.is_ghost if step.conditions.sea else step.active
    step.near = step.neighbours.update(step.particles.position, step.active, step.solids, touching)


def damp(step: Step) -> None:
    if step.conditions.velocity_kept < 1:
        step.particles.velocity[:, :3] *= step.conditions.velocity_kept


STAGES: list[tuple[Stage, set[str]]] = [
    (sort_particles, LIQUID),
    (wcsph.choose_active, WCSPH),
    (update_neighbours, LIQUID),
    # Forces before the pressure solve. WCSPH has no solve: its pressure is an explicit force.
    (gap_pressure.apply, ALWAYS),
    (wcsph.find_pressure, WCSPH),
    (surface_tension.find_kicks, LIQUID),
    (dfsph.predict, DFSPH),  # gravity, explicit viscosity and the last pressure
    (open_sea.hold_ghosts, DFSPH),
    (surface_tension.apply, LIQUID),
    (xsph.apply, PBF),  # with gravity
    (gradient_correction.apply, WCSPH | PBF),
    (wcsph.sum_pair_forces, WCSPH),
    (implicit_viscosity.apply, DFSPH | PBF),
    (wall_friction.apply, LIQUID),
    (wcsph.kick, WCSPH),  # with gravity
    (implicit_viscosity.apply, WCSPH),
    (guides.apply, LIQUID),
    # The pressure solve, and the move.
    (dfsph.solve_pressure, DFSPH),
    (pbf.solve_constraints, PBF),
    (sources.steer_at_nozzles, LIQUID),
    (advection.move, ALWAYS),
    # Forces that need no neighbours.
    (vorticity_confinement.apply, ALWAYS | DRIVING),
    (wave_absorber.apply, LIQUID),
    (fields.apply, ALWAYS | DRIVING),
    (damp, LIQUID),
    (open_sea.relax, DFSPH),
    (sources.remove_at_outlets, LIQUID),
]


def run_stages(step: Step) -> None:
    step.run(STAGES, len(step.particles))
