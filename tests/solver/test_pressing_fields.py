"""Liquid keeps its volume when a force field presses it, as it does under gravity."""

from dataclasses import replace

import numpy as np
import pytest
from flotsam.solver.geometry.rotations import pose_of
from flotsam.solver.geometry.shapes import box
from flotsam.solver.scene import Field, Liquid, Scene, Tank
from flotsam.solver.settings import DomainSettings
from scenes import run

TANK = Tank.between((0, 0, 0), (1.5, 0.5, 0.6))
POOL = Liquid("Pool", box((0, 0, 0), (1.5, 0.5, 0.3)))
Z_ALONG_X = np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]], float)


def field(kind, strength, pose, power=0, end=np.inf):
    values = [strength, 0, 0, 1, 0, power, 0, end, 0, 0, np.inf]
    return Field(kind, kind, pose[None], np.array([values]))


def frames_of(gravity, *fields, **settings):
    own = replace(DomainSettings(spacing=0.05, frame_end=10), **settings)
    return run(Scene(TANK, (POOL,), settings=own, gravity=(0, 0, gravity), fields=fields))


def compression(frames):
    return max(each.stats["compression"] for each in frames)


MIDDLE = pose_of(np.array([0.75, 0.25, 0.1]))
PRESSING = {
    "a wind in place of gravity": (0, field("WIND", -9.81, np.eye(4))),
    "a wind on top of gravity": (-9.81, field("WIND", -100, np.eye(4))),
    "a wind along the tank": (-9.81, field("WIND", -60, pose_of(np.zeros(3), Z_ALONG_X))),
    "a planet": (0, field("FORCE", -20, MIDDLE)),
    "a local pull": (-9.81, field("FORCE", -1000, MIDDLE, end=0.25)),
}


@pytest.mark.parametrize("case", PRESSING)
@pytest.mark.parametrize(
    ("settings", "most"),
    [({}, 0.005), ({"device": "GPU"}, 0.005), ({"method": "PBF"}, 0.1)],
    ids=["CPU", "GPU", "PBF"],
)
def test_a_field_does_not_crush_the_liquid(case, settings, most):
    assert compression(frames_of(*PRESSING[case], **settings)) < most


@pytest.mark.parametrize("strength", [20, -20])
def test_a_field_does_not_crush_liquid_at_the_ends_or_the_middle_of_a_pipe(strength):
    pipe = Tank.between((0, 0, 0), (8, 0.25, 0.3))
    water = Liquid("Water", box((0, 0, 0), (8, 0.25, 0.25)))
    parting = field("FORCE", strength, pose_of(np.array([4.0, 0, 0]), Z_ALONG_X))
    settings = DomainSettings(spacing=0.05, frame_end=24)
    scene = Scene(pipe, (water,), settings=settings, fields=(replace(parting, shape="PLANE"),))
    assert compression(run(scene)) < 0.02


def test_an_infinite_drag_needs_no_more_steps():
    drag = field("DRAG", 0, np.eye(4))
    drag.values[0, 2] = np.inf
    assert frames_of(-9.81, drag)[-1].stats["steps"] == frames_of(-9.81)[-1].stats["steps"]


def test_a_wind_takes_the_steps_of_the_gravity_that_it_adds_up_to():
    heavy = frames_of(-100)
    blown = frames_of(-10, field("WIND", -45, np.eye(4)), field_weight=2)
    assert blown[-1].stats["steps"] == pytest.approx(heavy[-1].stats["steps"], abs=1)
    assert blown[-1].position[:, 2].mean() == pytest.approx(0.15, abs=0.003)


def test_a_field_that_misses_the_liquid_changes_nothing():
    overhead = field("FORCE", -1000, pose_of(np.array([0.75, 0.25, 0.55])), end=0.1)
    assert np.array_equal(frames_of(-9.81, overhead)[-1].position, frames_of(-9.81)[-1].position)
