"""Viscosity and surface tension, in real units."""

from dataclasses import replace

import numpy as np
from flotsam.solver.geometry.shapes import ball
from flotsam.solver.scene import Liquid
from measures import Figure, wobble_period
from scenes import G, cuboid, pool, run


def film_speed(viscosity, depth, layers, settings, slope=0.3, floor=(20, 10)):
    """Return a film's mean speed, over Nusselt's g·sin θ·h²/3ν. `floor` is in depths."""
    spacing, nu = depth / layers, viscosity / 1000
    size = np.multiply((*floor, 2), depth)
    scene = pool(size, depth, spacing, 13, viscosity=viscosity, **settings)
    theory = G * np.sin(slope) * depth**2 / (3 * nu)
    seconds = max(2 * depth**2 / nu, depth / theory)  # To reach its speed, and to shear.
    gravity = (G * np.sin(slope), 0, -G * np.cos(slope))
    frames = run(replace(scene, gravity=gravity, fps=12 / seconds))[-3:]
    position, velocity = np.hstack([(frame.position, frame.velocity) for frame in frames])
    offset = position[:, :2] / size[:2] - (0.55, 0.5)
    middle = (np.abs(offset) < (0.1, 0.15)).all(axis=1)
    return velocity[middle, 0].mean() / theory


def film(settings):
    cases = ((10, 0.04, 8), (100, 0.06, 6), (5, 0.02, 6))
    errors = [100 * (film_speed(*each, settings) - 1) for each in cases]
    yield Figure("Films on a slope, 5 to 100 Pa·s, worst, % off", max(errors, key=abs), 15)


def weightless(mesh, spacing, periods, settings):
    """Simulate a drop, at 20 frames to Rayleigh's period of 2π √(ρR³/8σ)."""
    period = 2 * np.pi * np.sqrt(1000 * 3 * mesh.signed_volume / (4 * np.pi) / (8 * 0.072))
    scene = pool((0.1, 0.1, 0.1), 0.1, spacing, round(20 * periods) + 1, **settings)
    return run(replace(scene, liquids=(Liquid("Drop", mesh),), gravity=(0, 0, 0), fps=20 / period))


def wobble(radius, spacing, settings):
    """Return a stretched drop's period, over Rayleigh's."""
    stretch = np.array([[0.9, 0, 0, 0.05], [0, 0.9, 0, 0.05], [0, 0, 1.235, 0.05], [0, 0, 0, 1]])
    frames = weightless(ball((0, 0, 0), radius).transformed(stretch), spacing, 1.6, settings)
    return wobble_period(frame.position for frame in frames) / 20


def drops(settings):
    errors = [100 * (wobble(*each, settings) - 1) for each in ((0.006, 0.001), (0.02, 0.002))]
    yield Figure("A drop's period, two sizes, worst, % off Rayleigh", max(errors, key=abs), 25)
    cube = cuboid((0.05, 0.05, 0.05), 0.012)
    points = weightless(cube, 0.001, 4, settings)[-1].position
    farthest = np.quantile(np.linalg.norm(points - points.mean(axis=0), axis=1), 0.995)
    radius = (3 * cube.signed_volume / (4 * np.pi)) ** (1 / 3)
    jutting = max(farthest - radius, 0) / 0.001
    yield Figure("A cube rounds: spacings that it juts out of its ball", jutting, 0.5)


CASES = (film, drops)
