"""What is solid, what holds liquid, and inflows that meet resistance."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from flotsam import FlotsamError
from flotsam.solver.geometry.bvh import contains
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.rotations import pose_of, rotation_matrix
from flotsam.solver.geometry.shapes import ball, box, hull, icosphere, lathe
from flotsam.solver.model.units import Units
from flotsam.solver.scene import Body, Inflow, Liquid, Obstacle
from flotsam.solver.settings import BodySettings, SolidSettings
from flotsam.solver.stepping.filling.fill import fill
from scenes import body, cuboid, path_of, pool, run

MIDDLE, DEVICES = np.array([0.5, 0.5, 0.0]), ["CPU", "GPU"]


def turned(profile, rotation=(0, 0, 0), lift=0.0):
    pose = pose_of(MIDDLE + (0, 0, lift), rotation_matrix(np.array(rotation, float)))
    return lathe(profile, segments=16).transformed(pose)


def terrain(height, low=-0.1, high=1.1, count=13):
    x, y = np.meshgrid(np.linspace(low, high, count), np.linspace(-0.1, 1.1, count))
    here = np.arange(count * count).reshape(count, count)
    quads = np.stack([here[:-1, :-1], here[:-1, 1:], here[1:, 1:], here[1:, :-1]], -1).reshape(
        -1, 4
    )
    vertices = np.stack([x, y, height(x, y)], -1).reshape(-1, 3)
    return Mesh(vertices, np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]]))


def filled(*meshes, inside="AUTO", liquids=None):
    """Where the particles of a pool 0.5 m deep start."""
    solids = [Obstacle(f"Solid {k}", m, SolidSettings(inside=inside)) for k, m in enumerate(meshes)]
    scene = pool((1, 1, 1), 0.5, 0.04, obstacles=solids)
    if liquids:
        scene = replace(scene, liquids=tuple(Liquid(f"{k}", m) for k, m in enumerate(liquids)))
    units = Units(scene)
    return np.vstack([m.position[:, :3] for m, _ in fill(scene, units)]) * 0.04 + 0.5


def fullness(points, centre, size=0.12):
    return (np.abs(points - centre) < size / 2).all(axis=1).sum() * (0.04 / size) ** 3


TUBE, CLOSED = [(0.15, -0.2), (0.15, 0.2)], [(0, -0.2), (0.15, -0.2), (0.15, 0.2), (0, 0.2)]
LID = [(0, 0.19), (0.17, 0.19), (0.17, 0.22), (0, 0.22)]
PIPE = turned(TUBE, (0.4, 1.3, 0), 0.25)
SHAPES = {
    "a slanted pipe": (True, [PIPE]),
    "an uncapped glass on the floor": (True, [turned(TUBE, lift=0.2)]),
    "a sunken cup": (True, [turned(CLOSED[:3], lift=0.25)]),
    "a sunken cup upside down": (True, [turned(CLOSED[1:], lift=0.28)]),
    "a cup that stands out of the pool": (False, [turned(CLOSED[:3], lift=0.4)]),
    "a house with no floor": (False, [turned(CLOSED[1:], lift=0.2)]),
    "a pot under its lid": (
        False,
        [Mesh.joined([turned(p, lift=0.25) for p in (CLOSED[:3], LID)])],
    ),
    "a pot under another object": (False, [turned(p, lift=0.25) for p in (CLOSED[:3], LID)]),
    "a drum with a pinhole": (False, [turned([*CLOSED[:3], (0.02, 0.2)], (0, 2, 0), 0.25)]),
}


@pytest.mark.parametrize("name", SHAPES)
def test_liquid_starts_where_it_can_reach(name):
    is_wet, meshes = SHAPES[name]
    points = filled(*meshes)
    found = fullness(points, (0.5, 0.5, 0.3))
    assert found > 0.65 if is_wet else found == 0
    assert fullness(points, (0.1, 0.1, 0.3)) > 0.65


def test_each_part_of_one_object_is_judged_alone_and_the_artist_can_overrule():
    both = Mesh.joined([PIPE, cuboid((0.15, 0.15, 0.15), 0.24)])
    for inside, in_pipe, in_block in (("AUTO", 1, 0), ("SOLID", 0, 0), ("SHELL", 1, 1)):
        points = filled(both, inside=inside)
        assert fullness(points, (0.5, 0.5, 0.25)) == pytest.approx(in_pipe, abs=0.35)
        assert fullness(points, (0.15, 0.15, 0.15)) == pytest.approx(in_block, abs=0.35)
    bottle = turned(CLOSED, lift=0.3)
    trimmed = filled(bottle, inside="CONTAINER")
    assert contains(bottle, trimmed).all()
    assert len(trimmed) * 0.04**3 == pytest.approx(bottle.signed_volume, rel=0.1)


def test_a_closed_box_holds_the_liquid_that_is_in_it_and_keeps_a_pool_out():
    own, sea = box((0.29, 0.29, 0.2), (0.71, 0.71, 0.32)), box((0, 0, 0), (1, 1, 0.5))
    points = filled(cuboid((0.5, 0.5, 0.4), 0.4), liquids=[own, sea])
    assert fullness(points, (0.5, 0.5, 0.26)) > 0.65
    assert fullness(points, (0.5, 0.5, 0.42)) == 0


def slope(x, y):
    return 0.1 + 0.6 * x + 0.05 * np.sin(7 * y)


@pytest.mark.parametrize("edges", [(-0.1, 1.1), (-0.1, 0.3, 0.8, 1.1)])
def test_ground_is_solid_below_also_in_tiles_and_a_roof_is_not_ground(edges):
    tiles = [terrain(slope, *ends) for ends in pairwise(edges)]
    x, y, z = filled(*tiles, terrain(lambda x, y: 0.9 + 0 * x)).T
    assert (z > slope(x, y) - 0.01).all()
    assert len(z) * 0.04**3 == pytest.approx(0.4**2 / 1.2, rel=0.1)


def test_an_inflow_pours_only_above_the_ground():
    tap = Inflow("Tap", turned([(0, 0), (0.25, 0)], (0, np.pi / 2, 0), 0.4), direction=(-1, 0, 0))
    scene = pool((1, 1, 1), 0.1, 0.05, 4, obstacles=[Obstacle("Hill", terrain(slope))])
    x, y, z = run(replace(scene, liquids=(), inflows=(tap,)))[-1].position.T
    assert len(z) > 50
    assert (z > slope(x, y) - 0.01).all()


def subdivided(mesh):
    points = np.concatenate([mesh.corners, (mesh.corners + np.roll(mesh.corners, -1, 1)) / 2], 1)
    return Mesh.of_corners(
        points[:, [[0, 3, 5], [1, 4, 3], [2, 5, 4], [3, 4, 5]]].reshape(-1, 3, 3)
    )


def damaged(mesh, random):
    """With holes, a flipped patch, split seams and a part that overlaps the rest."""
    corners, size = mesh.corners.copy(), mesh.area**0.5
    middles = corners.mean(axis=1)

    def patch(radius):
        return np.linalg.norm(middles - random.choice(middles), axis=1) < radius * size

    is_flipped = patch(0.15)
    corners[is_flipped] = corners[is_flipped, ::-1]
    corners[patch(0.25)] += random.normal(0, 2e-4, 3)
    corners = corners[~(patch(0.045) | patch(0.045) | patch(0.045))]
    centre = mesh.bounds.mean(axis=0)
    part = Mesh(centre + 0.6 * (mesh.vertices - centre), mesh.triangles)
    return Mesh.joined([Mesh.of_corners(corners), part])


FLOATS = [
    Mesh(icosphere(2).vertices * (0.2, 0.2, 0.11), icosphere(2).triangles),
    subdivided(subdivided(subdivided(cuboid((0, 0, 0), (0.4, 0.3, 0.16))))),
    hull(0.5, 0.34, 0.16, 12).transformed(pose_of(np.array([0, 0, -0.08]))),
]


@pytest.mark.parametrize("shape", range(len(FLOATS)))
def test_a_damaged_mesh_floats_as_the_clean_one_does(shape):
    clean, middle = FLOATS[shape].transformed(pose_of(np.array([0.35, 0.3, 0.2]))), (0.35, 0.3, 0.2)

    def height(mesh):
        frames = run(pool((0.7, 0.6, 0.5), 0.2, 0.04, 24, [body(mesh, 500)]))
        return path_of(frames[-12:], middle)[:, 2].mean()

    level = height(clean)
    for seed in range(3):
        off = (height(damaged(clean, np.random.default_rng([shape, seed]))) - level) / 0.04
        print(f"{off:+.2f} spacings")
        assert abs(off) < 0.5


def test_bodies_that_start_through_the_tanks_sides_stay_where_they_are():
    places = [(0.02, 0.5, 0.15), (0.6, 0.8, 0.05), (0.7, 0.4, 0.6)]
    meshes = cuboid(places[0], 0.3), cuboid(places[1], 0.3), cuboid(places[2], (0.3, 0.3, 1.2))
    bodies = [body(mesh, 3000, f"Body {k}") for k, mesh in enumerate(meshes)]
    scene = pool((1, 1, 1), 0.1, 0.05, 6, bodies)
    frames = run(replace(scene, liquids=(Liquid("Drop", box((0, 0, 0), (0.1, 0.1, 0.1))),)))
    for index, place in enumerate(places):
        assert path_of(frames, place, index)[-1] == pytest.approx(place, abs=0.005)


def test_a_closed_body_holds_liquid_only_as_a_container():
    case, water = cuboid((0.5, 0.5, 0.3), 0.4), Liquid("Water", cuboid((0.5, 0.5, 0.2), 0.2))
    scene = replace(pool((1, 1, 1), 0.1, 0.05, 6, [body(case, 500)]), liquids=(water,))
    with pytest.raises(FlotsamError, match="Inside to Container"):
        run(scene)
    last = run(replace(scene, bodies=(Body("Case", case, BodySettings(inside="CONTAINER")),)))[-1]
    assert len(last.id) == 64
    assert contains(case.transformed(last.moves[0]), last.position.astype(float)).all()


def poured(solid, tap, frames, **settings):
    scene = pool((1, 1, 1.4), 0.1, 0.05, frames, obstacles=[Obstacle("Solid", solid)], **settings)
    return run(replace(scene, liquids=(), inflows=(tap,)))


@pytest.mark.parametrize("device", DEVICES)
def test_an_inflow_low_in_a_shaft_lifts_the_liquid_above_it(device):
    shaft = turned([(0, 0.05), (0.22, 0.05), (0.22, 1.35)])
    tap = Inflow("Tap", turned([(0, 0), (0.17, 0)], lift=0.17), np.array([1.0]), (0, 0, 1))
    last = poured(shaft, tap, 27, device=device)[-1]
    depth = len(last.id) * 0.05**3 / (0.974 * np.pi * 0.22**2)
    assert depth > 0.6
    assert 2 * (last.position[:, 2].mean() - 0.05) == pytest.approx(depth, rel=0.07)


@pytest.mark.parametrize(
    "settings", [{}, {"method": "PBF"}, {"method": "WCSPH"}, {"device": "GPU"}]
)
def test_a_tap_in_a_sealed_flask_pauses(settings):
    flask = ball((0.5, 0.5, 0.5), 0.25, 16)
    tap = Inflow("Tap", turned([(0, 0), (0.12, 0)], lift=0.6), np.array([2.0]))
    frames = poured(flask, tap, 46, **settings)
    assert len(frames[-1].id) * 0.05**3 == pytest.approx(flask.signed_volume, rel=0.1)
    assert contains(flask, frames[-1].position.astype(float)).all()


@pytest.mark.parametrize(("growth", "device"), [(1.0, "CPU"), (1.1, "GPU")])
def test_an_inflow_that_wraps_a_solid_coats_it(growth, device):
    centre = np.array([0.5, 0.5, 0.9])
    paint = Inflow("Paint", ball(centre, 0.25 * growth, 16))
    frames = poured(ball(centre, 0.25, 16), paint, 9, viscosity=2, clinging=1, device=device)
    arms = frames[-1].position - centre
    distance = np.linalg.norm(arms, axis=1)
    directions = icosphere(1).vertices
    assert distance.min() > 0.24
    assert ((arms / distance[:, None])[distance < 0.33] @ directions.T).max(axis=0).min() > 0.97
    assert len(frames[-1].id) > len(frames[1].id) + 50 > 350
    assert np.linalg.norm(frames[-1].velocity, axis=1).max() < 3.5  # As it falls, and no more.
