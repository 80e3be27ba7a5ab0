"""WCSPH's three ways to step, each at its largest stable step, on a dam break with obstacles."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from flotsam import FlotsamError
from flotsam.solver.geometry.shapes import box
from flotsam.solver.scene import Obstacle
from report import plot, table
from scenes import G, column, energy, front, mean_stat, run, run_side_by_side, solve_seconds

LENGTH, HEIGHT, SPACING = 3.2, 0.75, 0.02
COURANTS = [1.0, *np.arange(1.7, 3.01, 0.1).round(1).tolist()]


def scene(stepping, courant, frames=61):
    places = [(1.6, 0.2), (1.6, 0.65), (2.2, 0.425)]
    pillars = [Obstacle("Pillar", box((x, y, 0), (x + 0.15, y + 0.15, 0.6))) for x, y in places]
    settings = {"method": "WCSPH", "time_stepping": stepping, "courant": courant}
    return column((LENGTH, 1, 1.6), (0.9, 1, HEIGHT), SPACING, frames, (), pillars, **settings)


def energy_gained(frames):
    """Return the energy's largest rise, as a share. Squeezed liquid gives a little back."""
    energies = np.array([energy(frame) for frame in frames])
    return (energies - np.minimum.accumulate(energies)).max() / energies[0]


def instability(stepping, courant):
    """Return the energy gained, or inf if 0.1 % of the liquid has twice the front's speed."""
    try:
        frames = run(scene(stepping, courant, frames=5))  # The first lattice is the stiffest.
    except FlotsamError:
        return np.inf
    fastest = max(np.quantile(np.linalg.norm(each.velocity, axis=1), 0.999) for each in frames)
    return energy_gained(frames) if fastest < 2 * (2 * G * HEIGHT) ** 0.5 else np.inf


def largest_stable(stepping):
    """A step is stable if it gains under 1 % more energy than the shortest does."""
    limit = instability(stepping, COURANTS[0]) + 0.01
    pairs = pairwise(COURANTS)
    return next((good for good, up in pairs if instability(stepping, up) > limit), COURANTS[-1])


def main():
    names = ("FIXED", "ADAPTIVE", "INDIVIDUAL")
    scenes = {name: scene(name, largest_stable(name)) for name in names}
    adaptive = scenes["ADAPTIVE"]
    slower = replace(adaptive.settings, sound_speed=adaptive.sound_speed / 2)
    scenes["ADAPTIVE, half the sound speed"] = replace(adaptive, settings=slower)
    runs = dict(zip(scenes, run_side_by_side(scenes.values()), strict=True))
    paths = {
        name: np.array([(front(each), each.position[:, 0].mean()) for each in frames])
        for name, frames in runs.items()
    }
    rows = [
        [
            name,
            scenes[name].settings.courant,
            sum(each.stats["steps"] for each in frames),
            f"{mean_stat(frames, 'active'):.0%}",
            f"{mean_stat(frames, 'compression'):.2%}",
            f"{energy_gained(frames):.1%}",
            f"{solve_seconds(frames):.1f}",
            f"{solve_seconds(frames) / solve_seconds(runs['INDIVIDUAL']):.2f}",
            *(f"{off:.1%}" for off in np.abs(paths[name] - paths["ADAPTIVE"]).max(axis=0) / LENGTH),
        ]
        for name, frames in runs.items()
    ]
    header = ["stepping", "step size", "steps", "active", "compression", "energy gained", "s"]
    table("Time steps", [*header, "over INDIVIDUAL", "front off", "centre off"], rows)
    with plot("stepping", 2) as (left, right):
        time = np.arange(len(runs["FIXED"])) / 24
        for name, style in zip(names, ("-", "--", ":"), strict=True):
            left.plot(time, paths[name][:, 0], style, label=name)
            left.plot(time, paths[name][:, 1], style, color=left.lines[-1].get_color())
        left.set(xlabel="s", ylabel="front and centre of mass, m")
        left.legend()
        active = [each.stats["active"] for each in runs["INDIVIDUAL"][1:]]
        right.plot(time[1:], active, label="ours")
        right.axhline(0.31, color="gray", linestyle="--", label="the paper's mean")
        right.set(xlabel="s", ylabel="active share", ylim=(0, 1))
        right.legend()
