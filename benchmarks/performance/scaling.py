"""The cost of a particle, from 90,000 to 900,000, early in the reference dam break."""

from functools import partial

from flotsam.solver.simulation import Simulation
from report import table
from scenes import reference_dam, run, spacing_for
from timing import medians, profiled


def frame_cost(simulation):
    """Nanoseconds for each particle, in a sweep and in a step; and the iterations in a step."""
    total, passes = profiled(simulation.advance)
    stats = simulation.frame().stats
    sweeps, seconds = passes["pressure.sweep"]
    scale = 1e9 / stats["particles"]
    return (
        stats["particles"],
        seconds / sweeps * scale,
        total / stats["steps"] * scale,
        stats["iterations"],
    )


def main():
    run(reference_dam(0.1))  # Compiles.
    simulations = [Simulation(reference_dam(spacing_for(count))) for count in (90_000, 900_000)]
    for simulation in simulations * 3:  # Until the lattice has broken up.
        simulation.advance()
    costs = medians(*(partial(frame_cost, each) for each in simulations))
    rows = [(f"{n:,.0f}", f"{sweep:.1f}", f"{step:.0f}", f"{k:.1f}") for n, sweep, step, k in costs]
    rows.append(("ratio", *(f"{each:.2f}" for each in costs[1, 1:] / costs[0, 1:])))
    header = ["particles", "ns a particle and sweep", "ns a particle and step", "iterations"]
    table("Scaling", header, rows)
