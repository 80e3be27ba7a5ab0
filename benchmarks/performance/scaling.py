"""The cost of a particle, from 90,000 to 900,000, early in the reference dam break."""

import numpy as np
from flotsam.solver.simulation import Simulation
from report import table
from scenes import reference_dam, run, spacing_for
from timing import REPEATS, profiled

STEPS = 20  # In each repeat. The two sizes take turns, so that a changing pace touches both alike.


def step_cost(stepper):
    """Return the seconds in the sweeps and in the whole step, and the number of sweeps."""
    steps = []
    total, passes = profiled(lambda: steps.append(stepper.step(1.0)))
    return passes["projection.sweep"][1], total, steps[0].iterations


def costs(steppers):
    """Return each one's nanoseconds a particle in a sweep and in a step, and its sweeps."""
    sweeping, total, sweeps = np.mean([[*map(step_cost, steppers)] for _ in range(STEPS)], axis=0).T
    scale = 1e9 / np.array([len(stepper.backend) for stepper in steppers])
    return np.stack([sweeping / sweeps * scale, total * scale, sweeps], axis=1)


def main():
    run(reference_dam(0.1))  # Compiles.
    simulations = [Simulation(reference_dam(spacing_for(count))) for count in (90_000, 900_000)]
    for simulation in simulations * 3:  # Until the lattice has broken up.
        simulation.advance()
    steppers = [simulation.stepper for simulation in simulations]
    small, large = np.median([costs(steppers) for _ in range(REPEATS)], axis=0)
    rows = [
        (f"{len(stepper.backend):,}", f"{sweep:.1f}", f"{step:.0f}", f"{sweeps:.1f}")
        for stepper, (sweep, step, sweeps) in zip(steppers, (small, large), strict=True)
    ]
    rows.append(("ratio", *(f"{each:.2f}" for each in large / small)))
    header = ["particles", "ns a particle and sweep", "ns a particle and step", "iterations"]
    table("Scaling", header, rows)
