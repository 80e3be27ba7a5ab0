"""What breaks a joint, and what a thickened body weighs on ropes, engines and other bodies."""

from dataclasses import replace

import numpy as np
import pytest
from flotsam.solver.geometry.rotations import pose_of
from flotsam.solver.geometry.shapes import box
from flotsam.solver.parts import Joint
from flotsam.solver.scene import Body, Liquid, Obstacle, Scene, Tank
from flotsam.solver.settings import BodySettings, DomainSettings
from flotsam.solver.simulation import Simulation
from scenes import G, cuboid, path_of, pool, run

MASS, HOOK, MIDDLE = 30.0, np.array([0.0, 0.0, 2.0]), (0, 0, 0)


def dry(bodies, joints=(), spacing=0.2, frames=8, obstacles=()):
    """With a little liquid in a corner."""
    drop = Liquid("Drop", box((-3, -3, -3), np.full(3, 3 * spacing - 3)))
    settings = DomainSettings(spacing=spacing, frame_end=frames)
    tank = Tank.between((-3, -3, -3), (3, 3, 3))
    return Scene(tank, (drop,), tuple(obstacles), tuple(bodies), settings, joints=tuple(joints))


def weight(speed=0.0):
    return Body("Weight", cuboid(MIDDLE, 0.5), BodySettings(mass=MASS, velocity=(0, 0, -speed)))


def tie(kind, weights, slack=0.0, first="", name="Tie"):
    """It bears so many times the weight. A slider reaches its stop as a rope goes taut."""
    common = {"breaking_force": weights * MASS * G}
    if kind == "ROPE":
        return Joint(
            name, kind, first, "Weight", pose_of(HOOK), end=MIDDLE, length=2 + slack, **common
        )
    downwards = pose_of(np.zeros(3), np.array([(0, 0, 1), (0, 1, 0), (-1, 0, 0.0)]))
    return Joint(name, kind, first, "Weight", downwards, limits=(-1, slack), **common)


def heights(scene):
    return path_of(run(scene), MIDDLE)[:, 2]


@pytest.mark.parametrize("kind", ["ROPE", "SLIDER"])
@pytest.mark.parametrize("spacing", [0.07, 0.3])
def test_a_jerk_breaks_a_joint_by_its_size_whenever_it_comes(kind, spacing):
    """Twenty weights stop 0.8 m/s in 1/240 s. It arrives at under 0.65 m/s, or over 1.25."""
    for slack in np.random.default_rng(4).uniform(0.012, 0.02, 3):
        for speed, holds in ((0.0, True), (1.2, False)):
            lowest = heights(dry([weight(speed)], [tie(kind, 20, slack)], spacing, 4)).min()
            assert (lowest > -slack - 0.01) == holds


@pytest.mark.parametrize("kind", ["ROPE", "SLIDER"])
@pytest.mark.parametrize(("weights", "holds"), [(1.03, True), (0.97, False)])
def test_a_steady_load_breaks_a_joint_only_above_its_force(kind, weights, holds):
    assert (heights(dry([weight()], [tie(kind, weights)], frames=24))[-1] > -0.01) == holds


def test_a_weak_rope_does_not_stop_what_breaks_it():
    fall = heights(dry([weight(3)], [tie("ROPE", 2, slack=0.4)]))
    assert fall == pytest.approx(heights(dry([weight(3)])), abs=0.02)


def test_a_winch_lifts_smoothly_and_a_jerk_breaks_only_the_weaker_rope():
    poses = np.array([pose_of(HOOK + (0, 0, 0.02 * frame)) for frame in range(8)])
    winch = Obstacle("Winch", cuboid(HOOK, 0.4), poses=poses)
    ropes = [tie("ROPE", 60, first="Winch"), tie("ROPE", 3, name="Mooring", slack=0.0)]
    ropes[1] = replace(ropes[1], pose=pose_of(-HOOK))
    lift = heights(dry([weight()], ropes, obstacles=[winch]))
    assert lift[3:] == pytest.approx(0.02 * np.arange(3, 8), abs=0.01)


def test_a_resume_keeps_an_overload_that_is_building_up():
    simulation = Simulation(scene := dry([weight()], [tie("ROPE", 0.98)], frames=10))
    frames, states = zip(*((each, simulation.state()) for each in simulation.frames()), strict=True)
    assert states[2]["overloads"] > 0
    *_, resumed = Simulation(scene, states[2]).frames()
    assert resumed.moves[0][2, 3] < -0.05
    assert np.array_equal(resumed.moves, frames[-1].moves)


def lath(centre=MIDDLE, size=(1.2, 0.05, 0.02), **settings):
    return Body("Weight", cuboid(centre, size), BodySettings(use_thickening=True, **settings))


@pytest.mark.parametrize("given", [{"mass": 0.9}, {"density": 750}])
def test_a_thickened_lath_weighs_its_own_mass_on_a_spring(given):
    spring = Joint("Spring", "SPRING", "", "Weight", pose_of(HOOK), end=MIDDLE, spring=(90, 14))
    sag = -heights(dry([lath(**given)], [replace(spring, length=2)], frames=24))[-1]
    assert sag == pytest.approx(0.9 * G / 90, rel=0.03)


def test_thrust_speeds_a_thickened_lath_by_its_own_mass():
    path = path_of(run(dry([lath(mass=0.5, thrust=(2, 0, 0))], frames=13)), MIDDLE)
    assert path[-1, 0] == pytest.approx(2 / 0.5 * 0.5**2 / 2, rel=0.03)


@pytest.mark.parametrize(("mass", "height"), [(0.04, 0.3), (0.6, 0.0)])
def test_a_thickened_lath_floats_or_sinks_by_its_mass(mass, height):
    """It displaces 80 g."""
    body = lath((0.35, 0.25, 0.18), (0.4, 0.02, 0.01), mass=mass)
    frames = run(pool((0.7, 0.5, 0.6), 0.3, 0.05, 40, [body]))
    assert path_of(frames[-8:], (0.35, 0.25, 0.18))[:, 2].mean() == pytest.approx(height, abs=0.025)
