"""The stages of a step, in the CPU's order."""

from ..backend.step import ALWAYS, DFSPH, DRIVING, LIQUID, PBF
from .stages import advection, dfsph, forces, gap_pressure, open_sea, pbf, sources
from .step import Stage, Step, weigh


def update_neighbours(step: Step) -> None:
    step.resident.solids.place(step.solids)
    step.near.update()
    weigh(step.resident, step.units)


STAGES: list[tuple[Stage, set[str]]] = [
    (open_sea.mark_ghosts, DFSPH),
    (update_neighbours, LIQUID),
    # Forces before the pressure solve.
    (gap_pressure.apply, ALWAYS),
    (dfsph.predict, DFSPH),  # gravity, explicit viscosity and the last pressure
    (open_sea.hold_ghosts, DFSPH),
    (forces.apply_tension, LIQUID),
    (pbf.apply_xsph, PBF),  # with gravity
    (pbf.correct_gradient, PBF),
    (forces.apply_implicit_viscosity, LIQUID),
    (forces.apply_wall_friction, LIQUID),
    (forces.apply_guides, LIQUID),
    # The pressure solve, and the move.
    (dfsph.solve_pressure, DFSPH),
    (pbf.solve_constraints, PBF),
    (sources.steer_at_nozzles, LIQUID),
    (advection.move, ALWAYS),
    # Forces that need no neighbours.
    (forces.confine_vorticity, ALWAYS | DRIVING),
    (forces.absorb_waves, LIQUID),
    (forces.apply_fields, ALWAYS | DRIVING),
    (forces.damp, LIQUID),
    (sources.remove_at_outlets, LIQUID),
]


def run_stages(step: Step) -> None:
    step.run(STAGES, step.count)
