"""What sets the time step, and what survives a change of it."""

from dataclasses import replace

import numpy as np
import pytest
from flotsam.solver.geometry.rotations import pose_of
from flotsam.solver.geometry.shapes import lathe
from flotsam.solver.scene import Liquid, Obstacle, Outflow
from scenes import METHODS, cuboid, dam, pool, run


def driving(centre, size, speed, frames):
    poses = np.array([pose_of(np.array([speed * k / 24, 0, 0])) for k in range(frames)])
    return Obstacle("Car", cuboid(centre, size), poses=poses)


@pytest.mark.parametrize("centre", [(50, 50, 0.5), (-1, 0.2, 2.8)], ids=["outside", "overhead"])
def test_a_solid_far_from_the_liquid_sets_no_step(centre):
    scene = pool((0.8, 0.4, 3), 0.3, 0.05, 4)
    passed = run(replace(scene, obstacles=(driving(centre, 0.3, 30, 4),)))
    assert [f.stats["steps"] for f in passed] == [f.stats["steps"] for f in run(scene)]


def test_a_solid_that_arrives_within_a_frame_sets_the_step_in_time():
    ram = driving((-1.2, 0.2, 0.2), (1, 0.3, 0.3), 20, 2)
    last = run(pool((2, 0.4, 2), 0.3, 0.05, 2, obstacles=[ram]))[-1]
    assert last.stats["steps"] > 8
    assert not (abs(last.position - (-0.367, 0.2, 0.2)) < (0.5, 0.15, 0.15)).all(axis=1).any()


def falling_drop(speed, **settings):
    scene = pool((0.4, 0.4, 6), 0.2, 0.05, 3, **settings)
    drop = Liquid("Drop", cuboid((0.2, 0.2, 5.8), 0.05), (0, 0, -speed))
    return replace(scene, liquids=(*scene.liquids, drop))


def test_a_flying_drop_takes_long_steps():
    assert run(falling_drop(12))[-1].stats["steps"] <= 6  # It covers ten spacings in a frame.


@pytest.mark.parametrize("method", ["DFSPH", "PBF"])
@pytest.mark.parametrize("height", [5.0, 5.025, 5.05, 5.075])
def test_a_fast_drop_does_not_skip_an_outflow(method, height):
    drain = Outflow("Drain", lathe([(0, 0), (0.15, 0)], (0.2, 0.2, height)))
    scene = replace(falling_drop(14, **METHODS[method]), outflows=(drain,))
    assert run(scene)[-1].stats["removed"] == 1


@pytest.mark.parametrize("method", ["DFSPH", "PBF"])
def test_frozen_time_thaws_without_a_blast(method):
    scene = dam(frames=14, **METHODS[method])
    scales = np.array([1] * 4 + [0.001] * 5 + [1] * 5, float)
    frozen, plain = run(replace(scene, time_scales=scales)), run(scene)[:10]
    fastest = [max(np.abs(frame.velocity).max() for frame in each) for each in (frozen, plain)]
    assert fastest[0] < 1.3 * fastest[1]
