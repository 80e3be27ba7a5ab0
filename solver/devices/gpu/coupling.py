"""Two-way coupling, and the sweeps of the pressure solves that bodies respond within."""

from collections.abc import Callable

import numpy as np

from ...definitions.arrays import Floats
from ...definitions.parameters import COUPLING_TOLERANCE
from .step import Step
from .sums import groups_of


def exchange(step: Step) -> None:
    """Solve the couplings that have been posed, and give the bodies their impulses."""
    solids = step.resident.solids.count
    step.queue.run("solve_body", solids, COUPLING_TOLERANCE * step.speed)
    step.queue.run("take_impulse", solids)


def finish_sweep(step: Step, inverse_dt: float, weight: float, unit: float, sweeps: range) -> None:
    """Let the bodies respond, and judge the errors. An impulse gives a velocity over `unit`.

    The solve takes at least the first of `sweeps`, and at most their end.
    """
    queue = step.queue
    couplings = step.near.couplings
    partials = groups_of(step.count)
    if couplings:
        queue.run("pose_coupling", couplings, inverse_dt)
        queue.run("solve_body", step.resident.solids.count, COUPLING_TOLERANCE * step.speed * unit)
        queue.run("relax_coupled", couplings, weight, partial=partials)
    partials += groups_of(couplings)
    queue.run("judge_sweep", 1, partials, step.count, step.scales.depth, sweeps.start, sweeps.stop)


def request_impulses(step: Step, unit: float) -> Callable[[], Floats]:
    """Ask for the impulses (s, 6) that the bodies have had in the step so far."""
    if not step.boundaries.bodies:
        return lambda: np.zeros_like(step.solids.impulse)
    received = step.queue.request("bodies", step.resident.solids.count)

    def impulses() -> Floats:
        taken, solved = (received()[name] for name in ("taken", "impulse"))
        halves = [taken[half] + solved[half].astype(float) / unit for half in ("linear", "angular")]
        return np.hstack(halves)

    return impulses
