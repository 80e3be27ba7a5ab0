"""The open sea."""

from dataclasses import replace
from itertools import islice

import numpy as np
import psutil
from flotsam.solver.geometry.mesh import transform
from flotsam.solver.geometry.rotations import pose_of
from flotsam.solver.geometry.shapes import ball, box, hull
from flotsam.solver.scene import Body, Liquid, Ocean
from flotsam.solver.settings import BodySettings
from flotsam.solver.simulation import Simulation
from measures import Figure
from scenes import G, body, path_of, pool, run

SPACING = 0.1


def patch(cells, frames, settings, depth=10, **more):
    """Make an open sea that is `cells` spacings long and wide, and `depth` spacings deep."""
    size = SPACING * np.array([*cells, 3 * depth])
    chosen = {"use_open_sea": True, **settings}
    return replace(pool(size, depth * SPACING, SPACING, frames, **chosen), **more)


def swell(length, slope=0.12, heading=0.0, level=1.0):
    k = 2 * np.pi / (length * SPACING)
    wave = k * np.cos(heading), k * np.sin(heading), np.sqrt(G * k), slope / k, 0.3
    return Ocean("Swell", level, np.array([wave]))


def mixed_sea(shortest, longest, slope=0.1, level=1.0, count=60, seed=0):
    """Make waves that come from all of one side, and share an RMS slope between them."""
    random = np.random.default_rng(seed)
    k = 2 * np.pi / (SPACING * np.geomspace(shortest, longest, count))
    heading, phase = random.normal(0.5, 0.6, count), random.uniform(0, 2 * np.pi, count)
    height = slope * np.sqrt(2 / count) / k
    waves = k * np.cos(heading), k * np.sin(heading), np.sqrt(G * k), height, phase
    return Ocean("Sea", level, np.column_stack(waves))


def ocean_heights(ocean, points, time):
    """Return the heights of Gerstner's waves at points (n, 2)."""
    k, (omega, a, phase) = ocean.waves[:, :2], ocean.waves[:, 2:].T
    rest = points
    for _ in range(12):
        angle = rest @ k.T - omega * time + phase
        rest = points + (a * np.sin(angle)) @ (k / np.hypot(*k.T)[:, None])
    return ocean.level + np.cos(angle) @ a


def heights(frame, points, width=1.6):
    """Return the heights of the liquid's top at points (n, 2), from the particles near each."""
    found = []
    for point in points:
        near = frame.position[np.abs(frame.position[:, 0] - point[0]) < 2 * width * SPACING]
        offset = (near[:, :2] - point) / (2 * width * SPACING)
        weight = (1 - (offset**2).sum(axis=1)).clip(0) ** 3
        z = near[:, 2] / SPACING
        base = np.sort(z[weight > 0.2])[-3] - 3
        area = np.pi * width**2
        found.append(base + (weight * ((z - base) / 1.83 + 0.5).clip(0, 1)).sum() / area)
    return SPACING * np.array(found)


def following_error(scene, frames):
    """Return the middle's RMS error over the waves' RMS height, in the run's second half."""
    middle = scene.tank.size[:2] / 2
    points = middle + SPACING * 3.3 * (np.argwhere(np.ones((5, 3))) - (2, 1))
    times = scene.ocean.times
    times = np.arange(len(frames)) / scene.fps if times is None else times
    late = range(len(frames) // 2, len(frames), 2)
    seconds = (times[min(k, len(times) - 1)] for k in late)
    wanted = np.array([ocean_heights(scene.ocean, points, each) for each in seconds])
    found = np.array([heights(frames[k], points) for k in late])
    return np.sqrt(((found - wanted) ** 2).mean() / (scene.ocean.waves[:, 3] ** 2 / 2).sum())


def kinetic_energy(frame):
    """In waves, this is half of all the energy."""
    return (frame.velocity.astype(float) ** 2).sum() / 2


def energy_left(settings, cells=(64, 64), radius=5, depth=10):
    """Return a splash's energy over a closed tank's, once its waves have reached the sides.

    They are about twice as long as the drop is wide, and go at their group velocity.
    """
    middle = SPACING * np.array([cells[0] / 2, cells[1] / 2, depth + radius + 3])
    arrival = 24 * max(cells) / np.sqrt(G / SPACING * 4 * radius / (2 * np.pi))
    scene = patch(cells, round(1.5 * arrival), settings, depth)
    scene = replace(scene, liquids=(*scene.liquids, Liquid("Drop", ball(middle, radius * SPACING))))
    closed = replace(scene, settings=replace(scene.settings, use_open_sea=False))
    energies = [sum(map(kinetic_energy, run(each)[round(arrival) :])) for each in (scene, closed)]
    return energies[0] / energies[1]


def level_of(scene, frame):
    """Return the mean spacings by which the patch's inner part stands above the ocean."""
    centre = scene.tank.size[:2] / 2 + (frame.stats["patch_x"], frame.stats["patch_y"])
    points = centre + scene.tank.size[:2] * 0.12 * (np.argwhere(np.ones((5, 5))) - 2)
    wanted = ocean_heights(scene.ocean or calm(), points, (frame.number - 1) / scene.fps)
    return (heights(frame, points) - wanted).mean() / SPACING


def calm(level=1.0):
    return Ocean("Calm", level, np.empty((0, 5)))


def boat(length, place, course=None, **settings):
    pose = pose_of(np.array(place), np.diag([-1.0, -1, 1]))
    mesh = hull(length, length / 3, length / 4).transformed(pose)
    return Body("Boat", mesh, BodySettings(density=450, **settings), course=course)


def voyage(settings, speed=2.0, cells=(110, 44), length=2.0, lengths=10, depth=10):
    """Make a sea with a steered boat, which stays ahead of its patch's middle."""
    frames = round(24 * lengths * cells[0] * SPACING / speed)
    place = (0.68 * cells[0] * SPACING, cells[1] * SPACING / 2, depth * SPACING - length / 8)
    course = np.array([pose_of(np.add(place, (speed * k / 24, 0, 0))) for k in range(frames)])
    bodies = (boat(length, place, course),)
    return patch(cells, frames, settings, depth, bodies=bodies, followed="Boat")


def wake_profile(scene, frames, length=2.0):
    """Return the mean height along the boat's track, from its stern to the relaxation zone."""
    centre = scene.bodies[0].mesh.bounds.mean(axis=0)
    behind = np.arange(0.7 * length, centre[0] - 0.1 * scene.tank.size[0], SPACING)
    tracks = (transform(f.moves[0], centre)[:2] - np.outer(behind, (1, 0)) for f in frames)
    return behind, np.mean([heights(f, e) for f, e in zip(frames, tracks, strict=True)], axis=0)


def wavelength_of(places, profile):
    """Return the wavelength of the sine that fits a profile best."""
    lengths = np.geomspace(6 * SPACING, 1.5 * np.ptp(places), 400)

    def misfit(length):
        angle = 2 * np.pi * places / length
        terms = np.column_stack([np.cos(angle), np.sin(angle), angle**0])
        return np.linalg.lstsq(terms, profile, None)[1][0]

    return min(lengths, key=misfit)


def raft_heave(settings, wavelength=240, place=(1.6, 1.6), frames=120):
    """Return a raft's amplitude, and its RMS distance from the surface, over the swell's."""
    ocean, centre = swell(wavelength, slope=0.08, heading=0.4), (*place, 1.0)
    raft = body(box(np.subtract(centre, (0.4, 0.4, 0.2)), np.add(centre, (0.4, 0.4, 0.2))), 500)
    level = ocean_heights(ocean, np.array([place]), 0.0)[0]
    raft = replace(raft, mesh=raft.mesh.transformed(pose_of(np.array([0, 0, level - 1]))))
    scene = patch((32, 32), frames, settings, ocean=ocean, bodies=(raft,))
    path = path_of(run(scene), (*place, level))
    wanted = np.array([ocean_heights(ocean, at[None, :2], k / 24)[0] for k, at in enumerate(path)])
    return path[:, 2].std() / wanted.std(), (path[:, 2] - wanted).std() / wanted.std()


def open_sides(settings):
    left = energy_left(settings)
    yield Figure("Energy of a splash that is left, over a closed tank's", left, 0.15)


def sea_level(settings):
    """The level must hold through a splash, a swell and a current."""
    scene = patch((40, 32), 1000, settings | {"current": (0.4, 0.1, 0)}, ocean=swell(60, 0.08))
    drop = Liquid("Drop", ball((2, 1.6, 1.9), 0.5))
    still = replace(scene.settings, current=(0, 0, 0))
    for name, each in {"still": still, "in a current": scene.settings}.items():
        own, levels, memory = replace(scene, settings=each, liquids=(*scene.liquids, drop)), [], []
        for frame in Simulation(own).frames():
            if frame.number > 100 and frame.number % 10 == 0:
                levels.append(level_of(own, frame))
                memory.append(psutil.Process().memory_info().rss)
        yield Figure(f"The level over 1,000 frames, {name}, the worst", max(levels, key=abs), 0.2)
        yield Figure("Growth of the memory meanwhile", max(memory[-1] / memory[9] - 1, 0), 0.02)


def following_waves(settings):
    oceans = {
        "Waves 20 spacings long": swell(20, heading=0.4),
        "Waves 60 long, and steep": swell(60, slope=0.25, heading=2.0),
        "A sea of 20 to 200": mixed_sea(20, 200),
    }
    for name, ocean in oceans.items():
        scene = patch((72, 60), 144, settings, ocean=ocean)
        yield Figure(f"{name}, RMS error over RMS height", following_error(scene, run(scene)), 0.2)


def wake(settings, speed=2.0):
    scene, kept, seconds = voyage(settings, speed), [], []
    tenth = scene.settings.frame_end // 10
    second_length = islice(Simulation(scene).frames(), tenth, None)
    for frame in Simulation(scene).frames():
        if frame.number > 9 * tenth:  # In turn, so that a machine's changing pace touches both.
            seconds.append([each.stats["solve_s"] for each in (frame, next(second_length))])
        kept += [frame] * (frame.number > 100 and frame.number % 40 == 0)
    length = wavelength_of(*wake_profile(scene, kept)) / (2 * np.pi * speed**2 / G)
    yield Figure("A wake's wavelength, over 2πU²/g", length - 1, 0.2)
    late, early = np.median(seconds, axis=0)
    yield Figure("A frame's time in the tenth length, over the second's", late / early - 1, 0.2)


def heave(settings):
    yield Figure("A raft's heave, over a long swell's", raft_heave(settings)[0] - 1, 0.15)


CASES = open_sides, sea_level, following_waves, wake, heave
