"""Archimedes, and the extremes of weight and number."""

import numpy as np
from flotsam.solver.geometry.mesh import Mesh, transform
from flotsam.solver.geometry.rotations import pose_of, rotation_matrix
from flotsam.solver.geometry.shapes import ball, box, hull, lathe
from flotsam.solver.scene import Obstacle
from measures import Figure, height_error, inner_points, jitter, lowest, outside_tank, tilt
from scenes import body, column, cuboid, path_of, pool, run

SHAPES = {
    "box": cuboid((0, 0, 0), (0.6, 0.6, 0.35)),
    "ball": ball((0, 0, 0), 0.2),
    "hull": hull(1.0, 0.7, 0.35),
}


def placed(mesh, place, turn=(0, 0, 0)):
    return mesh.transformed(pose_of(np.array(place), rotation_matrix(np.array(turn, float))))


def waterline(shape, density, spacing, settings):
    """Let a body go two spacings too high, and return its error over the fourth second."""
    line = np.quantile(inner_points(SHAPES[shape])[:, 2], density / 1000)
    mesh = placed(SHAPES[shape], (0.7, 0.5, 0.55 - line + 2 * spacing))
    scene = pool((1.4, 1.0, 1.2), 0.55, spacing, 96, [body(mesh, density)], **settings)
    return height_error(scene, run(scene)[-24:])


def archimedes(settings, spacings=(0.05, 0.035), densities=(50, 500, 900)):
    for shape in SHAPES:
        errors = [waterline(shape, each, d, settings) for each in densities for d in spacings]
        yield Figure(f"Waterline of a {shape}, worst, spacings", max(errors, key=abs), 0.4)


def rising_and_sinking(settings, spacing=0.05, shapes=("box", "ball")):
    """Bodies start at mid-depth. A layer of particles may stay under the one that sinks."""
    for name in shapes:
        shape = cuboid((0, 0, 0), 0.36) if name == "box" else ball((0, 0, 0), 0.18)
        for density in (900, 1100):
            bodies = [body(placed(shape, (0.45, 0.45, 0.5)), density)]
            scene = pool((0.9, 0.9, 1.4), 1.0, spacing, 144, bodies, **settings)
            frames = run(scene)
            if density < 1000:
                error = height_error(scene, frames[-24:])
                yield Figure(f"A {name} of 900 rises: spacings off its waterline", error, 0.4)
            else:
                gap = lowest(scene, frames[-1])
                yield Figure(f"A {name} of 1100 sinks: spacings off the floor", gap, 1.5)


def rolling(settings, spacing=0.05):
    log = placed(cuboid((0, 0, 0), (1.2, 0.35, 0.35)), (0.8, 0.6, 0.5), (0.05, 0, 0))
    frames = run(pool((1.6, 1.2, 1.0), 0.5, spacing, 168, [body(log, 500)], **settings))
    roll = np.mean([tilt(frame) for frame in frames[-36:]]) + np.degrees(0.05)
    yield Figure("A square log: degrees from corner up", roll - 45, 10)
    boat = Mesh.joined([hull(1.0, 0.45, 0.35), box((-0.2, -0.18, 0.35), (0.4, 0.18, 0.95))])
    bodies = [body(placed(boat, (0.8, 0.6, 0.25), (0.03, 0, 0)), 350)]
    frames = run(pool((1.6, 1.8, 1.4), 0.5, spacing, 96, bodies, **settings))
    yield Figure("A top-heavy boat: degrees short of 60", max(60 - tilt(frames[-1]), 0), 0)


def light_and_heavy(settings, spacing=0.05):
    """The ball is measured after a minute, when the waves that it raised have died down."""
    bodies = [body(ball((0.6, 0.5, 0.25), 0.18), 20)]
    scene = pool((1.2, 1.0, 2.0), 0.6, spacing, 1440, bodies, **settings)
    frames = run(scene)[-24:]
    error = height_error(scene, frames)
    yield Figure("A ball of 20 pops up: spacings off its waterline", error, 0.4)
    yield Figure("Its jitter, spacings a frame", jitter(scene, frames), 0.05)
    bodies = [body(cuboid((0.6, 0.5, 0.4), 0.35), 7850)]
    scene = pool((1.2, 1.0, 1.0), 0.6, spacing, 96, bodies, **settings)
    frames = run(scene)[-24:]
    yield Figure("Steel: spacings off the floor", lowest(scene, frames[-1]), 0.25)
    yield Figure("Its jitter, spacings a frame", jitter(scene, frames), 0.05)


def lifting_off(settings, spacing=0.05):
    """No particle fits under a crate that stands on the floor, but real water gets in."""
    for name, corner, depth in (("in the open", 0.3, 0.5), ("in a corner", 0, 0.5)):
        bodies = [body(box((corner, corner, 0), (corner + 0.45, corner + 0.45, 0.35)), 600)]
        scene = pool((1.05, 1.05, 1.0), depth, spacing, 120, bodies, **settings)
        error = height_error(scene, run(scene)[-36:])
        yield Figure(f"A crate flooded {name}: spacings off its waterline", error, 0.5)
    bodies = [body(box((0.3, 0.3, 0), (0.75, 0.75, 0.35)), 800)]
    scene = pool((1.05, 1.05, 1.0), 0.2, spacing, 48, bodies, **settings)
    gap = lowest(scene, run(scene)[-1])
    yield Figure("A crate in too little water: spacings off the floor", gap, 0.1)


def stack(settings):
    """A gate holds the water for three seconds."""
    crates = [body(cuboid((1.4, 0.3, 0.08 + 0.16 * k), 0.16), 400, str(k)) for k in range(10)]
    poses = np.array([pose_of(np.array([0, 0, max(k - 72, 0) / 5])) for k in range(120)])
    gate = Obstacle("Gate", box((0.6, -1, 0), (0.62, 1, 1)), poses=poses)
    frames = run(column((2.4, 0.6, 2), (0.6, 0.6, 0.6), 0.04, 120, crates, [gate], **settings))
    top = path_of(frames, (1.4, 0.3, 1.52), 9)
    moved = np.ptp(top[:72], axis=0).max() / 0.04
    yield Figure("Ten dry crates: spacings that the top one moves", moved, 0.25)
    yield Figure("After the wave: its height over that at first", top[-1, 2] / 1.52, 0.4)


def hollow_boat(settings, spacing=0.04):
    """A rod pushes a steel tub, 4 mm thick, under in the third second, and then lifts away."""
    profile = [(0, 0), (0.3, 0), (0.3, 0.3), (0.296, 0.3), (0.296, 0.004), (0, 0.004)]
    tub = lathe(profile, (0.6, 0.6, 0.7))
    dip = np.interp(range(192), (48, 72, 96, 108), (0, -0.55, -0.55, 0.2))
    poses = np.array([pose_of(np.array([0, 0, z])) for z in dip])
    rod = Obstacle("Rod", cuboid((0.6, 0.6, 1.3), (0.16, 0.16, 1.1)), poses=poses)
    scene = pool((1.2, 1.2, 1.6), 0.7, spacing, 192, [body(tub, 7850)], [rod], **settings)
    frames = run(scene)
    displaced = 7.85 * tub.signed_volume
    level = (len(frames[0].id) * spacing**3 + displaced) / 1.44
    keel = path_of(frames[24:48], (0.6, 0.6, 0.7))[:, 2].mean()
    error = (keel - level + displaced / (np.pi * 0.09)) / spacing
    yield Figure("A steel tub floats: spacings off its waterline", error, 0.4)
    yield Figure("Pushed under, it sinks: spacings off the floor", lowest(scene, frames[-1]), 1.5)


def crowd(settings, side=10):
    places = np.mgrid[:side, :side, :2].reshape(3, -1).T * (0.24, 0.24, 0.3) + (0.17, 0.17, 0.6)
    cubes = [placed(cuboid((0, 0, 0), 0.15), at, (0.1 * k, 0.2, 0)) for k, at in enumerate(places)]
    bodies = [body(mesh, 300, str(k)) for k, mesh in enumerate(cubes)]
    scene = pool((side / 4, side / 4, 1.6), 0.4, 0.05, 72, bodies, **settings)
    frames = run(scene)
    heights = np.array(
        [transform(m, at)[2] for m, at in zip(frames[-1].moves, places, strict=True)]
    )
    yield Figure(
        f"{len(places)} cubes: how many are not afloat",
        ((heights < 0.25) | (heights > 0.8)).sum(),
        0,
    )
    yield Figure("Particles lost among them", outside_tank(scene, frames), 0)


CASES = (
    archimedes,
    rising_and_sinking,
    rolling,
    light_and_heavy,
    lifting_off,
    stack,
    hollow_boat,
    crowd,
)
