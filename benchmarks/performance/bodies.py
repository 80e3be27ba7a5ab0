"""What fifty floating bodies add to a step of a pool of 90,000 particles."""

import numpy as np
from report import table
from scenes import body, cuboid, mean_stat, pool, run_side_by_side, solve_seconds
from timing import REPEATS

FRAMES = 8


def step_cost(frames):
    steps = sum(frame.stats["steps"] for frame in frames)
    return 1000 * solve_seconds(frames) / steps, mean_stat(frames, "iterations")


def main():
    places = [(0.1 + 0.2 * (k % 10), 0.12 + 0.24 * (k // 10), 0.3) for k in range(50)]
    cubes = [body(cuboid(at, 0.12), 300 + 8 * k, f"Cube {k}") for k, at in enumerate(places)]
    last = FRAMES * (REPEATS + 1)  # The first stretch may compile, and is left out.
    runs = run_side_by_side(pool((2, 1.2, 1), 0.3, 0.02, last, each) for each in ([], cubes))
    stretches = [
        [step_cost(run[k : k + FRAMES]) for run in runs] for k in range(FRAMES, last, FRAMES)
    ]
    costs = np.median(stretches, axis=0)
    rows = (
        (count, f"{ms:.1f}", f"{iterations:.1f}", f"{ms / costs[0, 0] - 1:.0%}")
        for count, (ms, iterations) in zip((0, 50), costs, strict=True)
    )
    table("Bodies", ["cubes", "ms a step", "iterations", "added"], rows)
