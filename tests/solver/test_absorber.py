"""Where the wave absorber acts, among beaches, walls and piers."""

from dataclasses import replace

import numpy as np
import pytest
from flotsam.solver.features.waves.driver import Absorbing
from flotsam.solver.features.waves.theory import waves_of
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.rotations import pose_of, rotation_matrix
from flotsam.solver.geometry.shapes import box
from flotsam.solver.scene import Liquid, Obstacle, Tank
from flotsam.solver.simulation import Simulation
from scenes import body, cuboid, pool, run

LENGTH, WIDTH, DEPTH, SPACING = 4.0, 0.48, 0.32, 0.08
ZONE = 0.35 * LENGTH  # A wave is longer than this.
TURNS = {"NEG_X": 0, "NEG_Y": 1, "POS_X": 2, "POS_Y": 3}


def flume(*solids, side="NEG_X", water=((0, 0, 0), (LENGTH, WIDTH, DEPTH)), **settings):
    """Described with waves that run along +x, and then turned so that they come from `side`."""
    turn = turn_of(side)
    settings = {"wave_height": 0.1, "wave_period": 1.3, "wave_side": side} | settings
    return replace(
        pool((LENGTH, LENGTH, 0.8), DEPTH, SPACING, **settings),
        tank=Tank.between(*box((0, 0, 0), (LENGTH, WIDTH, 0.8)).transformed(turn).bounds),
        liquids=(Liquid("Water", box(*water).transformed(turn), velocity=(0, 0, -1e-6)),),
        obstacles=[Obstacle(f"Solid {k}", each.transformed(turn)) for k, each in enumerate(solids)],
    )


def turn_of(side):
    return pose_of(np.zeros(3), rotation_matrix(np.array([0, 0, TURNS[side] * np.pi / 2])).round())


def ramp(toe, shore, low=-1.0, high=2.0):
    """A closed wedge that leaves the floor at x = `toe`, and the water at `shore`."""
    wedge = box((toe, low, -0.1), (5, high, 0))
    x, _, z = wedge.vertices.T
    heights = np.where(z == 0, DEPTH * (x - toe) / (shore - toe), z)
    return Mesh(np.column_stack([wedge.vertices[:, :2], heights]), wedge.triangles)


def sheet(toe, shore):
    wedge = ramp(toe, shore)
    return Mesh(wedge.vertices, wedge.triangles[(wedge.corners[..., 2] >= 0).all(axis=1)])


def damped(scene):
    """The places (n, 3) of the particles that the absorber slows in a step, before the turn."""
    velocities = []
    for use_absorber in (True, False):
        settings = replace(scene.settings, use_absorber=use_absorber)
        simulation = Simulation(replace(scene, settings=settings))
        simulation.stepper.begin_frame(0)
        simulation.stepper.step(1e-3)
        velocities.append(simulation.frame().velocity)
    places = simulation.frame().position @ turn_of(scene.settings.wave_side)[:3, :3]
    return places[(velocities[0] != velocities[1]).any(axis=1)]


def start_of_zone(places, low=0.0, high=WIDTH):
    return places[(places[:, 1] > low) & (places[:, 1] < high), 0].min(initial=LENGTH)


@pytest.mark.parametrize(
    "solid",
    [
        ramp(3.2, 3.6),
        ramp(0.5, 3.7),
        sheet(0.2, 3.2),
        sheet(2.5, 3.4),
        box((3.5, -1, -1), (5, 2, 0.45)),
    ],
    ids=["steep", "gentle", "ground", "short sheet", "quay"],
)
def test_nothing_is_damped_on_a_shore(solid):
    assert not len(damped(flume(solid)))


@pytest.mark.parametrize("device", ["CPU", "GPU"])
@pytest.mark.parametrize("side", TURNS)
def test_water_that_passes_a_beach_is_absorbed(side, device):
    places = damped(flume(ramp(2.6, 3.5, high=WIDTH / 2), side=side, device=device))
    assert start_of_zone(places, high=WIDTH / 2) == LENGTH
    assert start_of_zone(places, low=WIDTH / 2) == pytest.approx(LENGTH - ZONE, abs=1.5 * SPACING)


def test_a_harbour_is_absorbed_behind_its_wall():
    places = damped(flume(box((3.1, -1, -1), (3.2, 2, 0.5))))
    assert 3.2 < start_of_zone(places) < 3.5


@pytest.mark.parametrize(
    "scene",
    [
        flume(),
        flume(box((2.5, -1, 0.5), (5, 2, 0.55))),
        flume(box((1, 0.15, -1), (1.2, 0.33, 1))),
        flume(box((-1, -1, -1), (5, 2, 0.32)), water=((0, 0, 0.32), (LENGTH, WIDTH, 0.6))),
        replace(flume(), bodies=[body(cuboid((3.5, WIDTH / 2, DEPTH), (0.3, 0.4, 0.2)), 500)]),
    ],
    ids=["plain", "deck", "pile", "raised floor", "raft"],
)
def test_open_water_has_the_whole_zone(scene):
    places = damped(scene)
    for low in np.arange(0, WIDTH - 0.01, 2 * SPACING):
        start = start_of_zone(places, low, low + 2 * SPACING)
        assert start == pytest.approx(LENGTH - ZONE, abs=1.5 * SPACING)


def test_the_zone_follows_an_obstacle_that_appears():
    wall = Obstacle("Wall", box((3.5, -1, -1), (5, 2, 0.6)), is_present=np.array([0.0, 0, 1]))
    simulation, is_absorbing = Simulation(replace(flume(frames=4), obstacles=[wall])), []
    for _ in range(3):
        simulation.advance()
        is_absorbing.append(simulation.stepper.driver(Absorbing).absorbers[0].ramps.any())
    assert is_absorbing == [True, True, False]


@pytest.mark.long
def test_waves_rise_against_a_sea_wall_and_die_out_behind_a_pile():
    def swing(solid, x, **settings):
        """Of the level in the last 0.25 m before x."""
        frames = run(flume(solid, frames=120, **settings))[-32:]
        near = (f.position[abs(f.position[:, 0] - x + 0.125) < 0.125, 2] for f in frames)
        return np.ptp([2 * heights.mean() for heights in near])

    pile, wall = box((3.2, 0.18, -1), (3.32, 0.3, 1)), box((3.6, -1, -1), (5, 2, 1))
    assert swing(wall, 3.6) == swing(wall, 3.6, use_absorber=False)
    absorbed, reflected = swing(pile, LENGTH), swing(pile, LENGTH, use_absorber=False)
    print(f"Behind a pile, {absorbed:.3f} m with the absorber and {reflected:.3f} m without")
    assert absorbed < 0.5 * reflected


def with_liquids(scene, *meshes):
    turn = turn_of(scene.settings.wave_side)
    more = [Liquid(f"More {k}", each.transformed(turn)) for k, each in enumerate(meshes)]
    return replace(scene, liquids=(*scene.liquids, *more))


def water_up_to(x, floor=0.0):
    return (0, 0, floor), (x, WIDTH, DEPTH)


@pytest.mark.parametrize("side", TURNS)
@pytest.mark.parametrize(
    ("solids", "water", "depth"),
    [
        ([sheet(1, 2.6)], water_up_to(2.6), DEPTH),
        ([ramp(1, 2.6)], water_up_to(3.1), DEPTH),
        ([ramp(1, 2.6)], water_up_to(9, floor=-1), DEPTH),
        ([box((2.5, -1, -1), (2.51, 2, 0.5))], water_up_to(2.5), DEPTH),
        ([box((-1, -1, -1), (5, 2, 0.12))], water_up_to(LENGTH), DEPTH - 0.12),
        ([box((-1, -1, 0.5), (5, 2, 0.6))], water_up_to(LENGTH), DEPTH),
        ([], water_up_to(LENGTH / 2), DEPTH / 2),
        ([box((3, -1, -1), (5, 2, 1))], water_up_to(1.5), DEPTH / 2),
    ],
    ids=["to the shore", "past it", "all over", "dike", "bed", "roof", "dam", "dam and quay"],
)
def test_the_wave_maker_is_set_for_the_water_that_it_stands_in(solids, water, depth, side):
    scene = flume(*solids, water=water, side=side, wave_height=0.02)
    assert waves_of(scene).depth == pytest.approx(depth, rel=0.01)


def test_a_tall_column_does_not_hide_a_low_shore():
    quay, column = box((3.5, -1, -1), (5, 2, 0.45)), box((0.5, 0, 0), (1.9, WIDTH, 0.75))
    scene = with_liquids(flume(quay, water=((1.9, 0, 0), (LENGTH, WIDTH, DEPTH))), column)
    assert not len(damped(scene))
