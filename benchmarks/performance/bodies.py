"""What fifty floating bodies add to a step of a pool of 90,000 particles."""

from functools import partial

from flotsam.solver.simulation import Simulation
from report import table
from scenes import body, cuboid, mean_stat, pool, solve_seconds
from timing import medians

FRAMES = 8


def step_cost(simulation):
    frames = []
    for _ in range(FRAMES):
        simulation.advance()
        frames.append(simulation.frame())
    steps = sum(frame.stats["steps"] for frame in frames)
    return 1000 * solve_seconds(frames) / steps, mean_stat(frames, "iterations")


def main():
    places = [(0.1 + 0.2 * (k % 10), 0.12 + 0.24 * (k // 10), 0.3) for k in range(50)]
    cubes = [body(cuboid(at, 0.12), 300 + 8 * k, f"Cube {k}") for k, at in enumerate(places)]
    simulations = [Simulation(pool((2, 1.2, 1), 0.3, 0.02, 99, each)) for each in ([], cubes)]
    measures = [partial(step_cost, each) for each in simulations]
    for measure in measures:
        measure()  # Compiles.
    costs = medians(*measures)
    rows = (
        (count, f"{ms:.1f}", f"{iterations:.1f}", f"{ms / costs[0, 0] - 1:.0%}")
        for count, (ms, iterations) in zip((0, 50), costs, strict=True)
    )
    table("Bodies", ["cubes", "ms a step", "iterations", "added"], rows)
