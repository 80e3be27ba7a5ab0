"""Two published tank experiments. Each returns its figures, and its curves for the plots."""

import numpy as np
from flotsam.solver.geometry.shapes import ball, box
from flotsam.solver.scene import Liquid, Obstacle, Scene, Tank
from flotsam.solver.settings import DomainSettings
from flotsam.solver.simulation import Simulation
from measures import Figure
from scenes import body, cuboid, pool

FPS = 50


def read(path):
    """Return a table's headings, its times, and its other columns."""
    columns = np.loadtxt(path, delimiter=",", skiprows=1).T
    return path.read_text().splitlines()[0].split(",")[1:], columns[0], columns[1:]


def kleefsman(settings, data):
    names, times, measured = read(data / "kleefsman_2005_heights.csv")
    gauges, spacing = [float(name.split("_")[1][1:].replace("p", ".")) for name in names], 0.025
    scene = Scene(
        Tank.between((0, 0, 0), (3.22, 1, 2)),  # The real tank had no lid.
        (Liquid("Water", box((1.992, 0, 0), (3.22, 1, 0.55))),),
        (Obstacle("Box", cuboid((0.744, 0.5, 0.0805), (0.161, 0.403, 0.161))),),
        settings=DomainSettings(spacing=spacing, frame_end=5 * FPS + 1, **settings),
        fps=FPS,
    )
    counts = [
        [(np.abs(frame.position[:, :2] - (x, 0.5)) < (0.05, 0.1)).all(axis=1).sum() for x in gauges]
        for frame in Simulation(scene).frames()
    ]
    time, heights = np.arange(len(counts)) / FPS, np.transpose(counts) * spacing**3 / 0.02
    ours = np.array([np.interp(times[times <= 5], time, each) for each in heights])
    error = np.sqrt(((ours - measured[:, times <= 5]) ** 2).mean(axis=1)).mean()
    curves = [
        (f"water height at x = {x} m", times[times <= 5], theirs[times <= 5], own)
        for x, theirs, own in zip(gauges, measured, ours, strict=True)
    ]
    return [Figure("Kleefsman: mean RMS error of four gauges, m", error, 0.035)], curves


def swings(time, height):
    """Return the period over the first three passes through rest, the trough and the crest."""
    at = np.flatnonzero(height[:-1] * height[1:] < 0)[:3]
    passes = time[at] + np.diff(time)[at] * height[at] / (height[at] - height[at + 1])
    return np.array(
        [passes[2] - passes[0], height[at[0] : at[1]].min(), height[at[1] : at[2]].max()]
    )


def kramer(settings, data, spacing=0.03):
    _, times, (_, measured, _) = read(data / "kramer_2021_sphere_heave_05D.csv")
    sphere = ball((1, 1, 1.05), 0.15)
    bodies = [body(sphere, 7.056 / sphere.signed_volume)]
    scene = pool((2, 2, 1.4), 0.9, spacing, 49, bodies, **settings)
    drop = [(frame.moves[0] @ (1, 1, 1.05, 1))[2] for frame in Simulation(scene).frames()]
    time, height = np.arange(len(drop)) / 24, (np.array(drop) - 0.9) / 0.15
    shown = times <= time[-1]
    ours, theirs = swings(time, height), swings(times, measured)
    figures = [
        Figure("Kramer: period, % off", 100 * (ours[0] / theirs[0] - 1), 8),
        Figure("Kramer: first trough, off by H0", ours[1] - theirs[1], 0.08),
        Figure("Kramer: first crest, off by H0", ours[2] - theirs[2], 0.08),
    ]
    curve = ("height over H0", times[shown], measured[shown], np.interp(times[shown], time, height))
    return figures, [curve]


CREDITS = {kleefsman: "Kleefsman et al. 2005 (MARIN)", kramer: "Kramer et al. 2021"}
