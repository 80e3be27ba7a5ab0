"""Guides, thin bodies, and bakes that start from a frame of another."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from flotsam import Cache
from flotsam.bake.store.bakes import create_bake
from flotsam.bake.store.starts import moment_of, started
from flotsam.bake.worker.writer import FrameWriter
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.shapes import box, lathe
from flotsam.solver.scene import Body, Guide, Inflow, Scene, Tank
from flotsam.solver.settings import BodySettings, DomainSettings
from flotsam.solver.simulation import Simulation
from measures import Figure, inner_points
from scenes import body, cuboid, dam, path_of, pool, run


def carried_share(settings, radius=0.3, speed=1.5, turns=2, rise=0.4, reach=0.12, spacing=0.02):
    """Return the share of a stream's first half second that reaches the top of a helix."""
    angle = np.linspace(0, 2 * np.pi * turns, 32 * turns + 1)
    heights = 0.3 + rise * angle / (2 * np.pi)
    points = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), heights])
    seconds = np.linalg.norm(np.diff(points, axis=0), axis=1).sum() / speed
    frames, wide = round(24 * (1.25 * seconds + 0.5)), radius + 3 * reach
    disc = lathe([(0, 0), (reach / 2, 0)])
    tap = Mesh(disc.vertices[:, [0, 2, 1]] + points[0], disc.triangles)
    scene = Scene(
        Tank.between((-wide, -wide, 0), (wide, wide, points[-1, 2] + 3 * reach)),
        settings=DomainSettings(
            spacing=spacing, frame_end=frames, use_wall_neg_z=False, **settings
        ),
        inflows=(Inflow("Tap", tap, speed * (np.arange(frames) < 12), (0, 1, 0)),),
        guides=(Guide.along("Helix", points, reach=reach, speeds=speed),),
    )
    arrived = set()
    for frame in Simulation(scene).frames():
        gaps = np.linalg.norm(frame.position[:, None] - points[-8:], axis=2).min(axis=1)
        arrived |= set(frame.id[gaps < reach].tolist())
    return len(arrived) / frame.stats["emitted"]


def helix(settings):
    tight = {"radius": 0.15, "speed": 4, "turns": 3, "rise": 0.3, "reach": 0.1}
    wide = {"radius": 15, "speed": 8, "turns": 1, "rise": 12, "reach": 3, "spacing": 0.5}
    cases = {"": {}, " that is tight and fast": tight, " 30 m wide": wide}
    for name, sizes in cases.items():
        lost = 100 * (1 - carried_share(settings, **sizes))
        yield Figure(f"Stream lost on a helix{name}, %", lost, 10)


def block_letters(size):
    """Make F, L and O, upright and off the floor. Their strokes are a fifth of their height."""
    strokes = [(0, 0, 1, 5), (1, 4, 3, 5), (1, 2, 2.5, 3), (4, 0, 5, 5), (5, 0, 7, 1)]
    strokes += [(8, 0, 9, 5), (10.5, 0, 11.5, 5), (9, 0, 10.5, 1), (9, 4, 10.5, 5)]
    corners = [((a + 1, 1, b + 3), (c + 1, 2, d + 3)) for a, b, c, d in strokes]
    return Mesh.joined([box(*np.multiply(each, size / 5)) for each in corners])


def filling(settings, size=0.4, spacings=3, seconds=4, is_poured=False):
    """Return the share of the letters that is full, and how much more hangs in the air."""
    mesh, unit = block_letters(size), size / 5
    frames, spacing = round(24 * seconds * (size / 0.4) ** 0.5), unit / spacings
    scene = pool(np.multiply((13.5, 3, 10), unit), 1.5 * unit, spacing, frames, **settings)
    speed = (size / 0.4) ** 0.5
    scene = replace(scene, guides=(Guide("Letters", mesh, reach=size, speeds=speed),))
    if is_poured:
        tap = lathe([(0, 0), (0.7 * unit, 0)], np.multiply((3, 1.5, 9.5), unit))
        scene = replace(scene, liquids=(), inflows=(Inflow("Tap", tap, 0.6 * speed),))
    position = run(scene)[-1].position
    aloft = position[position[:, 2] > 2.5 * unit]
    return wet_share(mesh, aloft, spacing), len(aloft) * spacing**3 / mesh.signed_volume - 1


def wet_share(mesh, position, spacing):
    """Return the share of a shape in which the liquid's smoothed density is over a half."""
    probes = inner_points(mesh, 20_000)[:1500]
    gaps = (np.linalg.norm(position - each, axis=1) / spacing for each in probes)
    density = [np.exp(-(each**2)).sum() / np.pi**1.5 for each in gaps]
    return np.mean(np.greater(density, 0.5))


def letters(settings):
    cases = {
        "from a pool": {},
        "20 m high": {"size": 20, "spacings": 4},
        "from a tap": {"is_poured": True, "seconds": 6},
    }
    for name, sizes in cases.items():
        full, more = filling(settings, **sizes)
        yield Figure(f"Letters {name}: left empty, %", 100 * (1 - full), 10)
        yield Figure(f"Letters {name}: more in the air than fits them, %", 100 * more, np.inf)


def plank_error(settings, size, density, spacing=0.05, use_thickening=True):
    """Let a plank go at mid-depth, and return how many spacings too high it comes to float."""
    own = BodySettings(density=density, use_thickening=use_thickening)
    size = np.multiply(size, spacing)
    plank = Body("Plank", cuboid((0.5, 0.3, 0.2), size), own)
    frames = run(pool((1, 0.6, 0.7), 0.4, spacing, 72, [plank], **settings))
    height = path_of(frames[-24:], (0.5, 0.3, 0.2))[:, 2].mean()
    return (height - 0.4 - size[2] * (0.5 - density / 1000)) / spacing


def planks(settings):
    sizes = {"plank": (12, 1.2, 0.3), "stick": (10, 0.6, 0.6), "chip": (1, 1, 0.2)}
    for name, size in sizes.items():
        errors = [plank_error(settings, size, density) for density in (200, 500, 800)]
        yield Figure(f"Waterline of a thickened {name}, worst, spacings", max(errors, key=abs), 0.4)


def restarted(scene, frame, frames=10, **changed):
    """Return the frame that comes `frames` later, and the frames of a start from this one."""
    settings = replace(scene.settings, frame_end=frame + frames, use_surface=False)
    scene = replace(scene, settings=settings)
    with tempfile.TemporaryDirectory() as folder:
        simulation = Simulation(scene)
        simulation.run(FrameWriter(create_bake(Path(folder), scene)))
        moment = moment_of(scene, Cache(folder), frame)
    later = replace(scene, settings=replace(settings, frame_start=frame, pre_roll=0.0, **changed))
    return simulation.frame(), run(started(later, moment))


def restarts(settings, spacing=0.03):
    centre = (0.9, 0.2, 0.08)
    scene = dam(spacing, bodies=[body(cuboid(centre, 0.16), 500)], **settings)
    original, (*_, again) = restarted(scene, 50)
    gaps = np.linalg.norm(again.position - original.position, axis=1) / spacing
    median = np.median(gaps)
    yield Figure("Ten frames after a start: the median particle's gap, spacings", median, 0.5)
    yield Figure("The same, the mean", gaps.mean(), 0.5)
    yield Figure("The same, the greatest", gaps.max(), 0.5)
    moved = np.diff(path_of([original, again], centre), axis=0)
    yield Figure("The same, a crate's", np.linalg.norm(moved) / spacing, 0.5)


CASES = helix, letters, planks, restarts
