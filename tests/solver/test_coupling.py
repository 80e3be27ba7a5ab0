"""Liquid and solids together."""

from dataclasses import replace

import numpy as np
import pytest
from flotsam.solver.geometry.shapes import ball
from flotsam.solver.scene import Liquid, Obstacle
from scenes import body, cuboid, dam, path_of, pool, run


@pytest.mark.parametrize("density", [300, 700])
def test_a_box_floats_at_its_waterline(density):
    size, start = (0.6, 0.6, 0.35), (0.5, 0.5, 0.5)
    frames = run(pool((1, 1, 1), 0.5, 0.05, 72, [body(cuboid(start, size), density)]))
    draught = 0.35 * density / 1000
    level = len(frames[0].id) * 0.05**3 + 0.36 * draught
    height = path_of(frames[-24:], start)[:, 2].mean()
    assert height == pytest.approx(level - draught + 0.175, abs=0.4 * 0.05)


def test_a_blob_hands_its_momentum_to_a_body():
    start, mass = (2.0, 2.1, 2.0), 500 * 0.4**3
    blob = Liquid("Blob", ball((1.5, 2, 2), 0.25), (2, 0, 0))
    scene = pool((4, 4, 4), 1, 0.05, 10, [body(cuboid(start, 0.4), 500)])
    frames = run(replace(scene, liquids=(blob,), gravity=(0, 0, 0)))
    first, last = (frames[i].velocity.sum(axis=0) * 1000 * 0.05**3 for i in (0, -1))
    carried = mass * np.diff(path_of(frames, start), axis=0)[-1] * 24
    assert carried[0] > 0.15 * first[0]
    assert last + carried == pytest.approx(first, abs=0.005 * float(first[0]))


def test_bodies_stack_on_an_obstacle():
    shelf = Obstacle("Shelf", cuboid((1.3, 0.2, 0.5), (0.4, 0.4, 0.02)))
    starts = [(1.3, 0.2, 0.6), (1.32, 0.2, 0.75)]
    bodies = [body(cuboid(start, 0.1), 500, str(start)) for start in starts]
    frames = run(dam(bodies=bodies, obstacles=[shelf]))
    heights = [path_of(frames, start, index)[-1, 2] for index, start in enumerate(starts)]
    assert heights == pytest.approx([0.56, 0.66], abs=0.004)
