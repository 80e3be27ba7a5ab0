"""Waves keep their height, bodies fall as in water, and streams narrow and hold."""

from dataclasses import replace

import numpy as np
from flotsam.solver.geometry.shapes import ball, box, lathe
from flotsam.solver.scene import Inflow, Liquid, Obstacle
from flotsam.solver.simulation import Simulation
from measures import Figure
from scenes import G, body, meshed, pool, run


def wave_loss(settings, layers=16, periods=4, height=0.04, is_mesh=False):
    """Return the share of its amplitude that a tank's first mode loses in a period.

    The tank is 1 × 0.2 m, with 0.4 m of water. The settled pool gets the mode's velocities.
    """
    spacing, k = 0.4 / layers, np.pi
    frequency = np.sqrt(G * k * np.tanh(0.4 * k))
    scene = pool((1, 0.2, 0.7), 0.4, spacing, 30 * periods + 1, **settings)
    scene = replace(meshed(scene) if is_mesh else scene, fps=30 * frequency / (2 * np.pi))
    simulation = Simulation(scene)
    particles = simulation.stepper.backend.read()
    x, _, z = k * (spacing * particles.position[:, :3] + scene.tank.pose[:3, 3]).T
    speed = height * frequency / np.sinh(0.4 * k) / spacing
    particles.velocity[:, 0] = -speed * np.cosh(z) * np.sin(x)
    particles.velocity[:, 2] = speed * np.sinh(z) * np.cos(x)
    simulation.stepper.backend.load(particles)
    centre = [frame.position[:, 0].mean() for frame in simulation.frames()][1:]
    swings = np.ptp(np.reshape(centre, (periods, -1)), axis=1)
    return 1 - (swings[-1] / swings[0]) ** (1 / (periods - 1))


def standing_wave(settings):
    yield Figure("A standing wave: amplitude lost in a period, %", 100 * wave_loss(settings), 6)
    yield Figure("With the tank as a mesh, %", 100 * wave_loss(settings, is_mesh=True), 6)


def eddy_viscosity(settings, across=24, speed=0.4):
    """Return ν in m²/s, from a Taylor-Green eddy 0.6 m wide that fades as exp(−2νk²t)."""
    spacing, k = 0.6 / across, np.pi / 0.6

    def mode(x, y):
        return np.stack([np.sin(k * x) * np.cos(k * y), -np.cos(k * x) * np.sin(k * y)], 1)

    simulation = Simulation(pool((0.6, 0.6, 0.6), 0.3, spacing, 97, **settings))
    particles = simulation.stepper.backend.read()
    particles.velocity[:, :2] = mode(*spacing * particles.position.T[:2] + 0.3) * speed / spacing
    simulation.stepper.backend.load(particles)
    swirl = [(f.velocity[:, :2] * mode(*f.position.T[:2])).sum() for f in simulation.frames()]
    return np.log(swirl[24] / swirl[96]) / 3 / (2 * k * k)


def eddy(settings):
    """The limit is the viscosity that would take 6 % off the standing wave in a period."""
    yield Figure("An eddy's equivalent viscosity, cm²/s", 1e4 * eddy_viscosity(settings), 25)


def wave_heights(settings, across=6):
    """Measure waves of 0.1 m and 1.2 s half a wavelength from the maker, and two further on.

    Each is the mean of four gauges over half a wavelength, in which reflections cancel.
    """
    spacing, length, reach = 0.5 / 12, 2.05, 0.15
    settings = settings | {"wave_height": 0.1, "wave_period": 1.2}
    scene = pool((8, across * spacing, 0.9), 0.5, spacing, 200, **settings)
    frames = run(replace(scene, fps=20))[-48:]
    gauges = length * (np.array([[0.5], [2.5]]) + (np.arange(4) - 1.5) / 8).ravel()
    counts = [(1 - abs(f.position[:, :1] - gauges) / reach).clip(0).sum(axis=0) for f in frames]
    levels = np.array(counts) * spacing**2 / (reach * across) / np.sinc(reach / length) ** 2
    return (4 * abs(np.fft.rfft(levels, axis=0)[2]) / 48).reshape(2, 4).mean(axis=1)


def travelling_wave(settings):
    near, far = wave_heights(settings)
    yield Figure("Travelling waves: height near the maker, % off", 1000 * near - 100, 10)
    yield Figure("Height lost over two wavelengths, %", 100 * (1 - far / near), 20)


def fall(settings, across, density, size, seconds):
    """Return a ball's heights until it nears the floor. Lengths are in its diameter, 0.2 m.

    It starts a diameter under the surface of a pool of this `size`.
    """
    width, depth = 0.2 * np.array(size)
    start = (0.505 * width, 0.503 * width, depth - 0.2)
    bodies = [body(ball(start, 0.1), density)]
    scene = pool((width, width, depth + 0.3), depth, 0.2 / across, 24 * seconds, bodies, **settings)
    heights = []
    for frame in Simulation(scene).frames():
        heights.append((frame.moves[0] @ (*start, 1))[2] / 0.2)
        if heights[-1] < 0.5 + 1 / across:
            break
    return np.array(heights)


def drag_coefficient(settings, across, size=(3.5, 8)):
    """Return 4gD/3v² for a ball of 2,000 kg/m³, at its mean speed 3.5 to 1.5 diameters up."""
    heights = np.minimum.accumulate(fall(settings, across, 2000, size, 4))
    seconds = np.ptp(np.interp((-3.5, -1.5), -heights, np.arange(len(heights)) / 24, right=np.inf))
    return 4 * G * 0.2 / 3 * (seconds / 0.4) ** 2


def sinking_gap(settings, across, size=(2.5, 3), seconds=8):
    """Return the spacings left between the floor and a ball of 1,050 kg/m³."""
    return (fall(settings, across, 1050, size, seconds)[-1] - 0.5) * across


def drag(settings):
    fine = drag_coefficient(settings, 10)
    yield Figure("A ball's drag coefficient, 10 spacings across", fine, 0.9)
    yield Figure("4 spacings across", drag_coefficient(settings, 4), 2.5)
    yield Figure("A ball of 1,050 sinks: spacings off the floor", sinking_gap(settings, 10), 1.5)


def share_joined(points, reach):
    """Return the share of the points (n, 3) that chains of neighbours link to the highest."""
    near = np.linalg.norm(points[:, None] - points, axis=2) < reach
    joined = points[:, 2] == points[:, 2].max()
    while (more := near[joined].any(axis=0)).sum() > joined.sum():
        joined = more
    return joined.mean()


def stream(settings, spacing=0.03):
    """A stream 0.3 m wide leaves at 1.2 m/s. Continuity gives its width 2 m lower."""
    tap = Inflow("Tap", lathe([(0, 0), (0.15, 0)], (0.4, 0.4, 2.4)), np.array([1.2]))
    scene = pool((0.8, 0.8, 2.6), 0.1, spacing, 30, use_wall_neg_z=False, **settings)
    points = [frame.position for frame in run(replace(scene, liquids=(), inflows=(tap,)))[-6:]]
    spread = np.mean([each[abs(each[:, 2] - 0.4) < 0.15, :2].var(axis=0).sum() for each in points])
    error = np.sqrt(8 * spread) / (0.3 * (1 + 2 * G * 2 / 1.2**2) ** -0.25) - 1
    whole = np.mean([share_joined(each[each[:, 2] > 0.4], 1.5 * spacing) for each in points])
    yield Figure("A falling stream: width, % off", 100 * error, 25)
    yield Figure("The part that has broken off, %", 100 * (1 - whole), 5)


def orifice(settings, across=4):
    """Half a metre of water drains through a round hole in a sheet: d√h/dt = −C·a·√(g/2)/A."""
    radius = across * 0.0125
    sheet = Obstacle("Sheet", lathe([(radius, 0), (1, 0)], (0.225, 0.225, 0.25), 32))
    scene = pool((0.45, 0.45, 1), 1, 0.025, 40, obstacles=[sheet], use_wall_neg_z=False, **settings)
    frames = run(replace(scene, liquids=(Liquid("Water", box((0, 0, 0.25), (0.45, 0.45, 0.75))),)))
    depths = np.array([(f.position[:, 2] > 0.25).sum() for f in frames[10:]]) * 0.025**3 / 0.45**2
    slope = np.polyfit(np.arange(len(depths)) / 24, np.sqrt(depths), 1)[0]
    discharge = -slope * 0.45**2 / (np.pi * radius**2 * np.sqrt(G / 2))
    yield Figure("A sharp hole: discharge, % off 0.61", 100 * (discharge / 0.61 - 1), 20)


CASES = (standing_wave, eddy, travelling_wave, drag, stream, orifice)
