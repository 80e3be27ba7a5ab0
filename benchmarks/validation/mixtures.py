"""Several liquids in one tank."""

from dataclasses import replace

import numpy as np
from flotsam.solver.features.tracers.pigments import pigments_of
from flotsam.solver.geometry.shapes import ball, box
from flotsam.solver.scene import Fluid, Liquid, Obstacle
from measures import Figure, inner_points, wobble_period
from scenes import G, body, cuboid, path_of, pool, run

BLUE, YELLOW = (0.01, 0.05, 0.7), (0.95, 0.8, 0.02)


def filled(size, spacing, frames, settings, *parts, **more):
    """Make a tank with a box of liquid for each part, which is (low, high, fluid)."""
    liquids = (Liquid(f"L{k}", box(a, b), fluid=each) for k, (a, b, each) in enumerate(parts))
    return replace(pool(size, size[2], spacing, frames, **settings), liquids=tuple(liquids), **more)


def side_by_side(size, depth, spacing, frames, settings, left, right):
    middle, width = size[0] / 2, size[1]
    parts = ((0, 0, 0), (middle, width, depth), left), ((middle, 0, 0), (*size[:2], depth), right)
    return filled(size, spacing, frames, settings, *parts)


def layered(size, depths, spacing, frames, settings, lower, upper, **more):
    low, top = depths[0], sum(depths)
    parts = ((0, 0, 0), (*size[:2], low), lower), ((0, 0, low), (*size[:2], top), upper)
    return filled(size, spacing, frames, settings, *parts, **more)


def in_own_layer(frame):
    """Return the lesser share of a liquid that is in its layer. The first is the heavier."""
    is_low = frame.position[:, 2].argsort().argsort() < (frame.source == 0).sum()
    return min(is_low[frame.source == 0].mean(), (~is_low)[frame.source == 1].mean())


def overturn(settings, heavy=1000, light=800, spacing=0.0125, seconds=16):
    """Return the share that ends out of its layer, and the worse error of a volume."""
    size, depth, fluids = (0.3, 0.1, 0.4), 0.2, (Fluid(heavy), Fluid(light))
    last = run(side_by_side(size, depth, spacing, 24 * seconds, settings, *fluids))[-1]
    volumes = np.bincount(last.source) * spacing**3 / (size[0] * size[1] * depth / 2)
    filling = 2 * last.position[:, 2].mean() / depth
    return 1 - in_own_layer(last), np.abs(volumes * filling - 1).max()


def layers_at_rest(settings, heavy=1000, light=800, spacing=0.025, frames=72):
    """Return the worst RMS speed over √(g·depth), and the share that leaves its layer."""
    fluids = Fluid(heavy), Fluid(light)
    result = run(layered((0.43, 0.31, 0.8), (0.22, 0.19), spacing, frames, settings, *fluids))
    speed = max(np.sqrt((each.velocity**2).sum(axis=1).mean() / (G * 0.41)) for each in result)
    return speed, 1 - in_own_layer(result[-1])


def layers(settings):
    for heavy, light in ((1000, 800), (5000, 500)):
        strays, volume = overturn(settings, heavy, light)
        speed, _ = layers_at_rest(settings, heavy, light)
        name = f"Liquids of {light} and {heavy} kg/m³"
        yield Figure(f"{name}, side by side: % that end in the wrong layer", 100 * strays, 10)
        yield Figure(f"{name}: worse volume, % off", 100 * volume, 1)
        yield Figure(f"{name}, in layers: worst RMS speed, % of √(g·depth)", 100 * speed, 1)


def interface_error(settings, density=900, spacing=0.025, seconds=8, start=0.13, light=800):
    """Return the spacings by which a ball between two layers ends above Archimedes' place."""
    size, depth, centre = (0.4, 0.4, 0.9), 0.25, (0.2, 0.2, 0.25 + start)
    bodies, fluids = (body(ball(centre, 0.1), density),), (Fluid(1000), Fluid(light))
    scene = layered(size, (depth, depth), spacing, 24 * seconds, settings, *fluids, bodies=bodies)
    frames, share = run(scene), (density - light) / (1000 - light)
    sunk = share * bodies[0].mesh.signed_volume
    level = ((frames[0].source == 0).sum() * spacing**3 + sunk) / (size[0] * size[1])
    line = np.quantile(inner_points(bodies[0].mesh)[:, 2], share) - centre[2]
    return (path_of(frames[-48:], centre)[:, 2].mean() + line - level) / spacing


def between_layers(settings):
    errors = [interface_error(settings, start=each) for each in (0.13, -0.1)]
    name = "A ball of 900 kg/m³ that starts in either layer: spacings off the interface"
    yield Figure(name, max(errors, key=abs), 0.5)


def front_speed(settings, light=800, layers=20, across=6):
    """Return the speed of a lock exchange's front, over ½√(g′H), with g′ = g·Δρ/ρ_heavy.

    It is the mean of both fronts', since the free surface's seiche carries them to and fro.
    """
    depth, spacing = 0.3, 0.3 / layers
    theory, size = 0.5 * np.sqrt(G * (1 - light / 1000) * depth), (2.1, across * spacing, 0.45)
    frames = round(24 * 0.85 / theory)
    result = run(side_by_side(size, depth, spacing, frames, settings, Fluid(1000), Fluid(light)))
    reach = [
        np.quantile(x[each.source == 0], 0.997) / 2 - np.quantile(x[each.source == 1], 0.003) / 2
        for each in result
        for x in [each.position[:, 0]]
    ]
    late = np.arange(frames // 3, frames)
    return np.polyfit(late / 24, np.take(reach, late), 1)[0] / theory


def u_tube_error(settings, spacing=0.02, light=800, seconds=8):
    """Return the worse level's error in spacings, with oil on the water in one arm."""
    arm, wall, width, water, oil = 0.14, 0.06, 0.14, 0.34, 0.24
    size = (2 * arm + wall, width, 0.8)
    parts = (
        ((0, 0, 0), (*size[:2], water), Fluid(1000, np.array([0.5]))),
        ((0, 0, water), (arm, width, water + oil), Fluid(light, np.array([0.5]))),
    )
    divider = Obstacle("Divider", box((arm, -0.1, 0.12), (arm + wall, width + 0.1, 0.9)))
    frames = run(filled(size, spacing, 24 * seconds, settings, *parts, obstacles=(divider,)))
    errors, rise = [], oil * light / 1000 / 2
    for side, wanted in ((-1, water + oil - rise), (1, water + rise)):
        heights = (f.position[side * (f.position[:, 0] - size[0] / 2) > 0, 2] for f in frames[-48:])
        level = np.mean([2 * each[each > 0.2].mean() - 0.2 for each in heights])
        errors.append((level - wanted) / spacing)
    return max(errors, key=abs)


def exchange(settings):
    errors = [100 * (front_speed(settings, light) - 1) for light in (800, 950)]
    yield Figure("A lock exchange's front, worse of two, % off", max(errors, key=abs), 15)
    yield Figure("A U-tube's levels, spacings off", u_tube_error(settings), 0.5)


def drop_in_water(mesh, spacing, periods, settings):
    """Return a drop's points, 20 times in Lamb's period: ω² = 24σ / (R³ (3ρ_in + 2ρ_out))."""
    radius = (3 * mesh.signed_volume / (4 * np.pi)) ** (1 / 3)
    period = 2 * np.pi * np.sqrt(radius**3 * (3 * 900 + 2 * 1000) / (24 * 0.04))
    scene = pool((0.1, 0.1, 0.1), 0.1, spacing, round(20 * periods) + 1, **settings)
    oil = Liquid("Oil", mesh, fluid=Fluid(900, surface_tension=0.032))
    water = Liquid("Water", ball((0.05, 0.05, 0.05), 2 * radius))
    frames = run(replace(scene, liquids=(oil, water), gravity=(0, 0, 0), fps=20 / period))
    return [each.position[each.source == 0] for each in frames]


def jutting(settings, spacing=0.001, side=0.01, periods=3):
    """Return the spacings by which a cube of oil in water ends outside its ball."""
    points = drop_in_water(cuboid((0.05, 0.05, 0.05), side), spacing, periods, settings)[-1]
    farthest = np.quantile(np.linalg.norm(points - points.mean(axis=0), axis=1), 0.99)
    return max(farthest - side * (3 / (4 * np.pi)) ** (1 / 3), 0) / spacing


def oil_period(settings, radius=0.006, spacing=0.001):
    stretch = np.array([[0.85, 0, 0, 0.05], [0, 0.85, 0, 0.05], [0, 0, 1.384, 0.05], [0, 0, 0, 1]])
    points = drop_in_water(ball((0, 0, 0), radius).transformed(stretch), spacing, 1.6, settings)
    return wobble_period(points) / 20


def oil_drop(settings):
    yield Figure("An oil drop's period in water, % off Lamb", 100 * (oil_period(settings) - 1), 25)
    yield Figure("A cube of oil rounds: spacings out of its ball", jutting(settings), 0.5)


def paints(settings, mixing, spacing=0.02, fps=24, seconds=1.5):
    """A wall of blue paint falls into a pool of yellow."""
    blue, yellow = (Fluid(1200, np.array([0.5]), colors=np.array([c])) for c in (BLUE, YELLOW))
    parts = ((0, 0, 0), (0.16, 0.16, 0.32), blue), ((0.16, 0, 0), (0.56, 0.16, 0.12), yellow)
    frames, mixed = round(fps * seconds) + 1, settings | {"color_mixing": mixing}
    return run(filled((0.56, 0.16, 0.6), spacing, frames, mixed, *parts, fps=fps))


def blended(frames):
    """Return the share of the pigments' variance that has gone."""
    first, last = (pigments_of(frames[k].color)[:, 2].var() for k in (0, -1))
    return 1 - last / first


def mixing(settings):
    errors = [
        100 * (blended(paints(settings, each, 0.01, 48)) - blended(paints(settings, each)))
        for each in (0.2, 0.5, 1)
    ]
    name = "Paints at half the spacing and twice the frame rate: % more blended, worst of three"
    yield Figure(name, max(errors, key=abs), 5)


CASES = (layers, between_layers, exchange, oil_drop, mixing)
