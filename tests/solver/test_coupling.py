"""Liquid and solids together."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from flotsam.solver.devices.cpu.boundaries.collisions import resolve_collisions
from flotsam.solver.geometry.shapes import ball
from flotsam.solver.methods.common import cpu as advection
from flotsam.solver.scene import Body, Liquid, Obstacle
from flotsam.solver.settings import BodySettings
from scenes import body, cuboid, dam, meshed, path_of, pool, run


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


def test_separating_planes_spare_no_path_that_collides(monkeypatch):
    """A shuffled block spans the tank, whose ten faces are too many to be tested as planes."""
    random, stopped = np.random.default_rng(0), []

    def compare(swept, position, target, velocity, motion, fluid):
        order = random.permutation(len(position))
        aims, searched = target[order], target[order]
        resolve_collisions(
            swept, position[order], searched, velocity[order], deepcopy(motion), fluid
        )
        resolve_collisions(swept, position, target, velocity, motion, fluid)
        assert np.array_equal(target[order], searched)
        stopped.append((aims != searched).any(axis=1).sum())

    monkeypatch.setattr(advection, "resolve_collisions", compare)
    throw = BodySettings(density=3000, velocity=(-4, 0, -2), spin=(3, 20, 0))
    stone = Body("Stone", cuboid((0.8, 0.2, 0.4), 0.16), throw)
    run(meshed(dam(0.03, 18, [stone])))
    assert sum(stopped) > 100
