"""Thin walls hold, and liquid that is squeezed gets out."""

from dataclasses import replace

import numpy as np
from flotsam.solver.geometry.bvh import contains
from flotsam.solver.geometry.mesh import transform
from flotsam.solver.geometry.rotations import pose_of, rotation_matrix
from flotsam.solver.geometry.shapes import ball, box, lathe
from flotsam.solver.scene import Liquid, Obstacle
from measures import Figure, outside_tank
from scenes import G, body, cuboid, pool, run

CENTRE, FRAMES = np.array([1.0, 1.0, 0.5]), 24
# The vessels are tall, so that nothing gets over the rim in the time, and all that is found on the
# other side has crossed a wall. Each is its inner profile, and its mesh's.
_ANGLE = np.linspace(0, np.pi / 2, 13)
_BOWL = [*(0.2 * np.stack([np.sin(_ANGLE), -np.cos(_ANGLE)], 1)), (0.2, 3)]
_CUP = [(0, -0.2), (0.2, -0.2), (0.2, 3)]
VESSELS = {
    "a single-sheet bowl": (_BOWL, _BOWL),
    "a 1 mm cup": (_CUP, [(0, -0.201), (0.201, -0.201), (0.201, 3), *_CUP[::-1]]),
}
_TIME = np.arange(FRAMES) / 24
_STILL = [pose_of(CENTRE)] * FRAMES
_HELD = Liquid("Water", ball(CENTRE, 0.19))
TRIALS = {
    "still": (_STILL, _HELD),
    "tipped": ([pose_of(CENTRE, rotation_matrix(np.array([0, t, 0]))) for t in _TIME], _HELD),
    "shaken": ([pose_of(CENTRE + np.array([0.2, 0, 0]) * np.sin(16 * t)) for t in _TIME], _HELD),
    "hit": (_STILL, Liquid("Jet", box((0.1, 0.9, 0.35), (0.7, 1.1, 0.55)), (10, 0, 0))),
}


def crossed(vessel, trial, settings, spacing=0.03):
    (inner, profile), (poses, liquid) = VESSELS[vessel], TRIALS[trial]
    obstacle = Obstacle("Vessel", lathe(profile, CENTRE, 24), poses=np.array(poses))
    scene = pool((4, 2, 3.4), 1, spacing, FRAMES, obstacles=[obstacle], **settings)
    scene, hollow = replace(scene, liquids=(liquid,)), lathe([*inner, (0, 3)], segments=24)
    frames = run(scene)
    inside = np.array(
        [
            contains(hollow, transform(np.linalg.inv(pose), frame.position))
            for pose, frame in zip(poses, frames, strict=True)
        ]
    )
    return (inside != inside[0]).any(axis=0).sum() + outside_tank(scene, frames)


def thin_walls(settings):
    for vessel in VESSELS:
        count = sum(crossed(vessel, trial, settings) for trial in TRIALS)
        yield Figure(f"Particles through {vessel}: still, tipped, shaken and hit", count, 0)


def squeezing(settings, height=0.45, depth=0.12, fps=24):
    """A steel slab falls flat on to a puddle, which must neither vanish nor explode."""
    slab = cuboid((0.6, 0.6, height), (0.5, 0.5, 0.2))
    scene = pool((1.2, 1.2, height + 0.55), depth, 0.03, 36, [body(slab, 7850)], **settings)
    frames = run(replace(scene, fps=fps))
    buried = contains(slab.transformed(frames[-1].moves[0]), frames[-1].position).sum()
    yield Figure("Particles lost under a falling slab", buried + outside_tank(scene, frames), 0)
    gained = max(((f.velocity**2).sum() / 2 + G * f.position[:, 2].sum()) for f in frames)
    gained = (gained - G * frames[0].position[:, 2].sum()) * 1000 * 0.03**3
    fall = 7850 * 0.05 * G * (height - 0.1)
    yield Figure("Energy that the liquid gains, over the slab's", gained / fall, 1)


CASES = (thin_walls, squeezing)
