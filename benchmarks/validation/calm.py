"""Still water stays still, at any scale, and sloshing keeps its volume and its period."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
from flotsam.solver.devices.cpu.backend import CpuBackend
from flotsam.solver.geometry.shapes import box, lathe
from flotsam.solver.scene import Liquid, Obstacle
from flotsam.solver.simulation import Simulation
from measures import Figure, crossings, height_error, outside_tank
from scenes import G, body, cuboid, pool, run


def still_pools(settings):
    """Return four pools by name. None of them should ever move."""
    plain = pool((1.03, 0.82, 1.2), 0.61, 0.04, 48, **settings)
    halves = tuple(Liquid("Half", box((x, 0, 0), (x + 0.7, 0.82, 0.61))) for x in (0, 0.33))
    drum = [(0, 0), (0.41, 0), (0.41, 1)]
    round_tank = replace(
        plain,
        liquids=(Liquid("Water", lathe([*drum[:2], (0.41, 0.61), (0, 0.61)], (0.5, 0.41, 0))),),
        obstacles=(Obstacle("Drum", lathe(drum, (0.5, 0.41, 0))),),
    )
    crate = body(cuboid((0.5, 0.4, 0.61), (0.48, 0.48, 0.28)), 500)
    return {
        "box": plain,
        "round": round_tank,
        "crate": replace(plain, bodies=(crate,)),
        "overlap": replace(plain, liquids=halves),
    }


def pressure_slope(stepper):
    """Return the pressure's rise with depth, over ρg, away from the walls and the surface."""
    probe = CpuBackend(stepper.units, stepper.solids.boundaries)
    probe.load(deepcopy(stepper.backend.read()))
    touched, particles = probe.start(stepper.solids.poses.motion()).contacts, probe.read()
    height = particles.position[:, 2]
    inner = (height < height.max() - 2) & (touched == 0)
    return -np.polyfit(height[inner], particles.pressure[inner], 1)[0] / stepper.units.gravity.g


def stillness(scene, depth=0.61):
    """Return the worst RMS speed, and the errors of the level and of the pressure's slope."""
    simulation, speeds, slopes = Simulation(scene), [], []
    for frame in simulation.frames():
        speeds.append(np.sqrt((frame.velocity**2).sum(axis=1).mean() / (G * depth)))
    for _ in range(12):
        simulation.advance()
        slopes.append(pressure_slope(simulation.stepper))
    x, _, z = frame.position.T
    # With a crate, the level is read in the open water beside it.
    clear = np.abs(x - 0.5) > 0.3 if scene.bodies else np.ones(len(z), bool)
    level = (2 * z[clear].mean() - depth) / scene.spacing
    return 100 * max(speeds), level, 100 * (np.mean(slopes) - 1)


def calm(settings):
    results = np.array([stillness(scene) for scene in still_pools(settings).values()])
    speed, level, pressure = (max(column, key=abs) for column in results.T)
    yield Figure("Four still pools, worst RMS speed, % of √(g·depth)", speed, 1)
    yield Figure("Their level, spacings", level, 0.25)
    yield Figure("Their pressure, % off hydrostatic", pressure, 5)


def deep_pool(settings, depth, gravity):
    """Return the worst RMS speed and the highest particle in a shaft five spacings wide."""
    scene = pool((0.25, 0.25, depth + 1), depth, 0.05, 13, **settings)
    frames = run(replace(scene, gravity=(0, 0, -gravity), fps=24 * np.sqrt(gravity / G)))
    speed = max((frame.velocity**2).sum(axis=1).mean() for frame in frames) / (gravity * depth)
    return 100 * np.sqrt(speed), (max(f.position[:, 2].max() for f in frames) - depth) / 0.05


def deep_pools(settings):
    results = [deep_pool(settings, *each) for each in ((5, G), (2, 100 * G), (0.3, G / 6))]
    speed, top = (max(column, key=abs) for column in zip(*results, strict=True))
    yield Figure("Pools 6 to 100 deep, from the Moon's gravity to 100 g: RMS speed, %", speed, 1)
    yield Figure("Their highest particle, spacings off the level", top, 2)


def coming_to_rest(settings, seconds=20):
    """A column collapses in a drum. Walls that drove currents would keep it moving."""
    drum = Obstacle("Drum", lathe([(0, 0), (0.26, 0), (0.26, 1)], (0.3, 0.3, 0)))
    scene = pool((0.6, 0.6, 1), 0.4, 0.04, 24 * seconds, obstacles=[drum], **settings)
    water = Liquid("Water", cuboid((0.3, 0.3, 0.4), (0.34, 0.34, 0.8)))
    last = run(replace(scene, liquids=(water,)))[-1]
    speed = np.sqrt((last.velocity**2).sum(axis=1).mean() / (2 * G * last.position[:, 2].mean()))
    yield Figure("A splash in a drum, after 20 s: RMS speed, %", 100 * speed, 1)


def sloshing(settings, spacing=0.025):
    """A tank 1 m long and 0.4 m deep starts with a tilted surface."""
    scene = pool((1.0, 0.3, 0.8), 0.4, spacing, 241, **settings)
    water = scene.liquids[0].mesh
    water.vertices[:, 2] *= 1 + 0.3 * (0.5 - water.vertices[:, 0])
    frames = run(replace(scene, liquids=(Liquid("Water", replace(water)),)))
    swing = np.array([frame.position[:, 0].mean() for frame in frames[:121]]) - 0.5
    period = 2 * np.diff(crossings(swing)[:7]).mean() / 24
    theory = 2 * np.pi / np.sqrt(G * np.pi * np.tanh(np.pi * 0.4))
    yield Figure("Sloshing period, % off theory", 100 * (period / theory - 1), 3)
    volume = np.mean([2 * frame.position[:, 2].mean() * 0.3 for frame in frames[-28:]])
    kept = volume / (len(frames[0].id) * spacing**3)
    yield Figure("Volume after ten seconds, %", 100 * (kept - 1), 1)


def any_scale(settings, across=None):
    """The same block floats in a glass and in a harbour, for as many periods in each."""
    for name, size in (("6 cm glass", 0.06), ("60 m harbour", 60)):
        block = body(cuboid(*np.array([(0.5, 0.5, 0.52), (0.5, 0.5, 0.25)]) * size), 500)
        frames = round(72 * size**0.5)
        spacing = size / across if across else 0
        scene = pool((size, size, size), size / 2, spacing, frames, [block], **settings)
        results = run(scene)
        assert not outside_tank(scene, results)
        error = height_error(scene, results[-frames // 3 :])
        yield Figure(f"Waterline in a {name}, spacings", error, 0.4)


CASES = (calm, deep_pools, coming_to_rest, sloshing, any_scale)
