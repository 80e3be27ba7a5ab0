"""Drops overlap nothing, and give way without jumps. test_shapes.py has their sizes."""

from dataclasses import replace

import meshes
import numpy as np
import pytest
import splashes
from flotsam.bake.formats.drops import with_drop_meshes
from flotsam.bake.formats.layers import DROP
from flotsam.bake.layers.colliders import Colliders
from flotsam.bake.layers.liquid import FrameLiquid
from flotsam.bake.layers.making import LayerMaker
from flotsam.bake.layers.sea.making import SeaMaker
from flotsam.bake.layers.surface.building import build_surface
from flotsam.bake.layers.surface.drops.box_grid import boxes_meeting, grid_of, pairs_meeting
from flotsam.bake.layers.surface.drops.ellipsoids import Drops
from flotsam.bake.layers.surface.drops.face_groups import FaceGroups
from flotsam.bake.layers.surface.drops.off_surface import keep_off_surface
from flotsam.bake.layers.surface.drops.pairs import push_apart, shrink_apart
from flotsam.solver.geometry.bvh import contains
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.rotations import pose_of, rotation_matrix
from flotsam.solver.geometry.shapes import ball, box
from flotsam.solver.numerics.simd.access import load
from flotsam.solver.scene import Fluid, Liquid, Obstacle, Tank
from flotsam.solver.simulation import Simulation
from numba import njit
from scenes import pool

BALL = 4 / 3 * np.pi


def surface_of(scene, position, velocity=(0, 0, 0)):
    colliders = Colliders(scene)
    moving = np.float32(np.broadcast_to(velocity, position.shape))
    liquid = FrameLiquid(
        np.arange(len(position)), np.float32(position), moving, colliders.units, {}
    )
    return build_surface(liquid, colliders.on_frame(0, np.empty((0, 4, 4))), scene.settings)


def assert_clear(surface, spacing, walls):
    """Widen the drops by 0.01 spacings. Then no edge meets any mesh, and no drop is in one.

    Their shapes are first rounded as in a file.
    """
    squash = np.round(surface.squash * 127) / 127
    mesh = with_drop_meshes(replace(surface, radius=surface.radius * 1.0005, squash=squash))
    whole = Mesh(mesh.vertices.astype(float), mesh.triangles)
    is_drop = surface.kind == DROP
    corners = np.take((12, 42, 162), surface.roundness[is_drop])
    centres = surface.vertices[is_drop].repeat(corners, axis=0)
    arms = whole.vertices[mesh.kind == DROP] - centres.astype(float)
    widened = whole.vertices.copy()
    widened[mesh.kind == DROP] += 0.01 * spacing * arms / np.linalg.norm(arms, axis=1)[:, None]
    faces = mesh.triangles[len(surface.triangles) :]
    tails, heads = widened[faces.ravel()], widened[np.roll(faces, 1, axis=1).ravel()]
    assert np.isinf(meshes.hits(Mesh.joined([whole, walls]), tails, heads - tails)).all()
    one_of_each = widened[mesh.kind == DROP][corners.cumsum() - 1]
    assert not contains(whole, one_of_each).any()
    assert contains(walls, one_of_each).all()
    # A corner of the surface or of a solid could also poke through a drop's face.
    others = np.concatenate([whole.vertices[mesh.kind != DROP], walls.vertices])
    assert np.isinf(meshes.nearest_on(Mesh(whole.vertices, faces), others, 0.02 * spacing)[0]).all()


def walls_of(scene, moves=()):
    """The tank and its solids as one mesh, which wraps the room that is left between them."""
    tank = box(-scene.tank.size / 2, scene.tank.size / 2).transformed(scene.tank.pose)
    solids = [each.mesh for each in scene.obstacles]
    solids += [each.mesh.transformed(move) for each, move in zip(scene.bodies, moves, strict=True)]
    return Mesh.joined([tank, *(Mesh(each.vertices, each.triangles[:, ::-1]) for each in solids)])


@pytest.mark.parametrize(
    "scene", [splashes.pillar(2.5, 20), splashes.crown(2.5, 16)], ids=["pillar", "crown"]
)
def test_the_drops_of_a_splash_overlap_nothing(scene):
    maker, count = LayerMaker(scene), 0
    for frame in list(Simulation(scene).frames())[-7::3]:
        surface = maker.surface(maker.placed(frame))
        assert_clear(surface, scene.spacing, walls_of(scene, frame.moves))
        count += np.count_nonzero(surface.kind == DROP)
    assert count > 100


@pytest.mark.parametrize(
    ("spacing", "settings", "origin"),
    [
        (0.001, splashes.MILK, 0),
        (0.0015, splashes.HONEY, 0),
        (0.1, {"drop_size": 4}, 0),
        (0.005, {}, 0),
        (0.02, {}, 1000),
        (0.3, {}, 0),
    ],
)
def test_dense_spray_keeps_out_of_a_pool_and_the_walls_of_a_turned_tank(spacing, settings, origin):
    pose = pose_of(np.full(3, origin), rotation_matrix(np.array([0.2, -0.1, 0.7])))
    placing = pose @ np.diag([spacing] * 3 + [1])
    solids = [ball((8, 8, 4), 6, 24), box((-12, -12, -4), (-2, -11.5, 12))]
    solids.append(box((-12, -10.5, -4), (-2, -4, 12)))  # It leaves a slot of one spacing.
    obstacles = [Obstacle(f"Solid {k}", each.transformed(placing)) for k, each in enumerate(solids)]
    scene = replace(
        pool((36 * spacing,) * 3, 4 * spacing, spacing, 1, **settings),
        tank=Tank("Tank", np.full(3, 36 * spacing), pose),
        liquids=(Liquid("Pool", box((-18, -18, -18), (0, 18, -14)).transformed(placing)),),
        obstacles=tuple(obstacles),
    )
    random = np.random.default_rng(0)
    spray = random.uniform(-19, 19, (450, 3)).clip(-17.5, 17.5)
    spray = spray[~contains(Mesh.joined(solids), spray)]
    points = np.concatenate([np.indices((18, 36, 4)).reshape(3, -1).T - 17.5, spray])
    position = points @ placing[:3, :3].T + origin
    surface = surface_of(scene, position, random.normal(0, 5 * spacing**0.5, points.shape))
    assert np.count_nonzero(surface.kind == DROP) > 200
    assert np.count_nonzero(surface.squash.any(axis=1)) > 50
    assert_clear(surface, spacing, walls_of(scene))


@pytest.mark.parametrize("is_solid", [False, True])
def test_drops_on_a_floor_lie_flat_on_it_and_keep_their_volume(is_solid):
    spacing, level = 0.01, 0.1 * is_solid
    slab = [Obstacle("Slab", box((-1, -1, -1), (2, 2, level)))] if is_solid else []
    scene = pool((0.9, 0.9, 0.3), 0.2, spacing, 1, obstacles=slab)
    position = (np.indices((8, 8, 1)).reshape(3, -1).T * 10 + (10, 10, 0.5)) * spacing
    surface = surface_of(scene, position + (0, 0, level))
    mesh = with_drop_meshes(surface)
    assert surface.squash == pytest.approx(np.tile((0, 0, 0.6), (len(surface.squash), 1)), abs=1e-6)
    assert 0.05 < (mesh.vertices[:, 2].min() - level) / spacing < 0.1
    volume = Mesh(mesh.vertices.astype(float), mesh.triangles).signed_volume
    assert volume == pytest.approx(64 * spacing**3, rel=0.01)


def given_way(make_room, path, radius, others):
    """Each drop's centre and radius, as (places, drops, 4), while the first goes along a path."""
    states = []
    for place in path:
        balls = np.array([(*place, radius), *others])
        up = np.tile((0.0, 0.0, 1.0), (len(balls), 1))
        drops = Drops(balls[:, :3].copy(), balls[:, 3].copy(), up, np.ones(len(balls)))
        make_room(drops)
        states.append(np.column_stack([drops.centre, drops.radius]))
    return np.array(states)


def fastest_change(states, step):
    """Return the greatest change of a drop over a step. A tiny one counts only by its size."""
    sizes = states[1:, :, 3] + states[:-1, :, 3]
    return np.minimum(np.linalg.norm(np.diff(states, axis=0), axis=2), sizes).max() / step


@pytest.mark.parametrize("aside", [0, 0.05, 0.4])
@pytest.mark.parametrize("radius", [0.01, 0.2, 0.5])
def test_a_drop_passes_another_without_a_jump(radius, aside):
    def make_room(drops):
        push_apart(drops, 0.03)
        shrink_apart(drops, 0.03)

    path = np.linspace((-1.5, aside, 0), (1.5, aside, 0), 601)
    states = given_way(make_room, path, radius, [(0, 0, 0, 0.5)])
    assert fastest_change(states, 0.005) < 6
    gaps = np.linalg.norm(states[:, 0, :3] - states[:, 1, :3], axis=1) - states[:, :, 3].sum(axis=1)
    assert gaps[states[:, :, 3].all(axis=1)].min() > 0.03 - 1e-9
    is_glancing = np.linalg.norm(path, axis=1) > 0.35
    assert (states[is_glancing, :, 3] == (radius, 0.5)).all()
    if radius == 0.01:
        assert np.abs(states[:, 1] - (0, 0, 0, 0.5)).max() < 1e-4


@pytest.mark.parametrize(
    "body",
    [
        ball((0, 0, 0), 1.5, 24),
        box((-0.1, -2, -2), (0.1, 2, 2)),
        Mesh.joined([ball((x, 0, 0), 0.7, 16) for x in (-1, 1)]),
    ],
    ids=["ball", "sheet", "gap"],
)
def test_a_drop_shrinks_into_the_surface_and_grows_out_of_it(body):
    faces = FaceGroups.of(np.float32(body.vertices), np.int32(body.triangles), np.eye(4))

    def make_room(drops):
        keep_off_surface(drops, faces, 0.03)

    path = np.linspace((-3, 0.11, 0.07), (3, 0.11, 0.07), 1201)
    states = given_way(make_room, path, 0.4, [])
    assert fastest_change(states, 0.005) < 8
    radius, is_inside = states[:, 0, 3], contains(body, path)
    assert radius[0] == radius[-1] == 0.4
    assert not radius[is_inside].any()
    gaps = meshes.nearest_on(body, states[:, 0, :3].copy(), 9)[0] - radius
    assert gaps[radius > 0].min() > 0.03 - 1e-6


def test_a_drops_mesh_is_closed_and_has_its_volume_and_its_liquids_attributes():
    scene = pool((1, 1, 1), 0.2, 0.05, 1, use_separate_surfaces=True, use_attributes=True)
    oil = Fluid(800, np.array([0.05]), 0.03, np.array([(1.0, 1.0, 0.0)]))
    specks = Mesh.joined([ball((x, 0.5, 0.7), 0.035, 8) for x in (0.225, 0.525, 0.825)])
    scene = replace(scene, liquids=(*scene.liquids, Liquid("Oil", specks, fluid=oil)))
    maker = LayerMaker(scene)
    surface = maker.surface(maker.placed(Simulation(scene).frame()))
    mesh = with_drop_meshes(surface)
    body = np.count_nonzero(surface.kind != DROP)
    assert surface.triangles.max() == body - 1 < len(surface.kind) - 3
    assert not surface.radius[:body].any()
    assert (mesh.radius, mesh.squash, mesh.roundness) == (None, None, None)
    assert with_drop_meshes(mesh) is mesh
    assert np.array_equal(mesh.vertices[:body], surface.vertices[:body])
    assert (mesh.kind[body:] == DROP).all()
    assert (mesh.liquid[body:] == 1).all()
    assert mesh.color[body:] == pytest.approx(np.tile((1, 1, 0), (len(mesh.kind) - body, 1)))
    drops = Mesh(mesh.vertices.astype(float), mesh.triangles[len(surface.triangles) :])
    assert meshes.is_manifold(drops)
    widths = meshes.drop_widths(drops, 1)
    assert widths == pytest.approx(2 * surface.radius[body:], rel=1e-3)


def test_an_open_sea_keeps_the_drops_over_its_middle():
    scene = pool((4, 4, 2), 0.8, 0.1, 1, use_open_sea=True)
    frame = Simulation(scene).frame()
    thrown = np.float32([(2, 2, 1.5), (0.1, 2, 1.5)])
    frame = replace(frame, position=np.concatenate([thrown, frame.position[2:]]))
    maker = SeaMaker(scene)
    surface = maker.surface(maker.placed(frame))
    drops = surface.vertices[surface.kind == DROP]
    assert len(drops) > 3
    assert np.abs(drops - thrown[0]).max() < 0.5
    assert len(surface.radius) == len(surface.sea_level) == surface.triangles.max() + 1 + len(drops)


@njit
def boxes_met(grid, boxes, found):
    return boxes_meeting(grid, load(boxes, 0), load(boxes, 1), found)


def test_a_grid_whose_cells_repeat_finds_each_box_once():
    random = np.random.default_rng(0)
    low = random.normal(size=(300, 3)) * random.choice([2, 500], (300, 1))
    high = low + random.exponential(1, (300, 3))
    grid, found = grid_of(low, high, np.ones((1, 3))), np.empty(300, np.int32)
    for first, size in zip(low + random.normal(size=(300, 3)), [0.1, 3, 70] * 100, strict=True):
        count = boxes_met(grid, np.stack([first, first + size]), found)
        is_met = ((low <= first + size) & (high >= first)).all(axis=1)
        assert sorted(found[:count]) == list(np.flatnonzero(is_met))
    meet = ((low[:, None] <= high) & (high[:, None] >= low)).all(axis=2)
    assert sorted(np.sort(pairs_meeting(grid)).tolist()) == np.argwhere(np.triu(meet, 1)).tolist()
