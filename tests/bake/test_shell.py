"""The mesher leaves the deep liquid out, which must not change what is seen."""

from dataclasses import replace

import numba
import numpy as np
import pytest
from flotsam.bake.formats.layers import DROP, FREE, Surface
from flotsam.bake.layers import liquid as liquid_module
from flotsam.bake.layers.colliders import clip_segments
from flotsam.bake.layers.making import LayerMaker
from flotsam.bake.layers.surface.axes import principal_axes
from flotsam.bake.layers.surface.shell import NOT_DEEP, Shell
from flotsam.bake.layers.surface.whole import sorted_particles
from flotsam.bake.layers.vorticity import density_and_vorticity
from flotsam.bake.layers.whitewater.overhang import is_overhung
from flotsam.solver.frame import Frame
from flotsam.solver.geometry.mesh import Mesh, transform
from flotsam.solver.geometry.shapes import box
from flotsam.solver.model.units import Units
from flotsam.solver.numerics.simd.access import load, store
from flotsam.solver.parts import Fluid
from flotsam.solver.scene import Liquid, Obstacle
from scenes import pool

SPACING = 0.05


def filled(size, depth):
    """Return a jittered lattice, in spacings, that fills a tank of this `size` to a depth."""
    extent = np.array([*size[:2], depth])
    counts = np.round(extent).astype(int)
    points = (np.indices(counts).reshape(3, -1).T + 0.5) * extent / counts
    return points + np.random.default_rng(0).uniform(-0.15, 0.15, points.shape)


def flow_at(points):
    return np.sin(points[:, ::-1] / 5)


def frame_of(points, **traced):
    position = np.float32(points * SPACING)
    velocity = np.float32(flow_at(points))
    ids = np.arange(len(points), dtype=np.uint32)
    return Frame(1, ids, position, velocity, np.zeros((0, 4, 4)), {}, **traced)


def tank(size, **more):
    return pool(np.multiply(size, SPACING), SPACING, SPACING, **more)


def surface_of(scene, frame):
    maker = LayerMaker(scene)
    return maker.surface(maker.placed(frame))


def all_shell(grid, *_):
    count = len(grid.position)
    filling = np.full(len(grid.key) - 1, NOT_DEEP, np.int16)
    return Shell(np.arange(count), np.zeros(count, bool), filling, grid.key[:0])


def checked_surface(monkeypatch, scene, frame):
    """Mesh a frame, and compare that with the mesh of all its particles."""
    assert len(LayerMaker(scene).liquid(frame).id) < 0.8 * len(frame.id)
    quick = surface_of(scene, frame)
    monkeypatch.setattr(liquid_module, "find_shell", all_shell)
    full = surface_of(scene, frame)
    assert Mesh(quick.vertices, quick.triangles).is_closed
    assert np.array_equal(quick.triangles, full.triangles)
    assert np.array_equal(quick.kind, full.kind)
    is_free = full.kind == FREE
    gaps = np.abs(quick.vertices - full.vertices).max(axis=1) / SPACING
    assert gaps[is_free].max() < 0.005
    # Those in the tank's deep corners may slide along its walls, by less than half a face.
    assert gaps.max() < 1 / 3
    volumes = [Mesh(each.vertices, each.triangles).signed_volume for each in (quick, full)]
    assert volumes[0] == pytest.approx(volumes[1], rel=1e-4)
    assert quick.vorticity[is_free] == pytest.approx(full.vorticity[is_free], abs=1e-3)
    # The faces on deep walls read fewer particles, and must be no farther from the flow for it.
    errors = [np.abs(each.velocity - flow_at(each.vertices / SPACING)) for each in (quick, full)]
    assert errors[0].mean() < 1.01 * errors[1].mean()
    assert errors[0].max() < 1.05 * errors[1].max()
    return quick


@pytest.mark.parametrize("spare", [0, 0.3, 0.7, 1.1, 1.8])
def test_the_mesh_meets_walls_that_cut_the_cells_anywhere(monkeypatch, spare):
    size = (30 + spare, 24 + spare, 40)
    checked_surface(monkeypatch, tank(size), frame_of(filled(size, 25)))


def test_a_film_of_air_stays_under_a_lid(monkeypatch):
    mesh = checked_surface(monkeypatch, tank((30, 30, 30.6)), frame_of(filled((30, 30), 30)))
    assert (mesh.kind == FREE).sum() > 1500


@pytest.mark.parametrize("centre", [(15, 15, 12), (15, 15, 0)], ids=["deep", "on the floor"])
def test_a_cavity_keeps_its_surface(monkeypatch, centre):
    points = filled((30, 30), 30)
    points = points[np.linalg.norm(points - centre, axis=1) > 2.2]
    mesh = checked_surface(monkeypatch, tank((30, 30, 40)), frame_of(points))
    is_near = np.linalg.norm(mesh.vertices / SPACING - centre, axis=1) < 3
    assert (is_near & (mesh.kind == FREE)).sum() > 20


def test_a_plate_that_displaces_no_particle_keeps_its_faces(monkeypatch):
    low, high = np.array([(10, 10, 11.7), (20, 20, 12.3)])
    scene = tank((30, 30, 40), obstacles=[Obstacle("Plate", box(low * SPACING, high * SPACING))])
    mesh = checked_surface(monkeypatch, scene, frame_of(filled((30, 30), 30)))
    assert (np.abs(mesh.vertices / SPACING - (15, 15, 12)).max(axis=1) < 4).sum() > 100


def test_separate_liquids_keep_the_faces_between_them(monkeypatch):
    scene = tank((30, 30, 50), use_separate_surfaces=True)
    fluid = Fluid(800, np.array([0.05]), 0.03, np.array([(1.0, 1.0, 0.0)]))
    oil = Liquid("Oil", box((0, 0, 1), (1.5, 1.5, 2)), fluid=fluid)
    points = filled((30, 30), 40)
    source = np.uint32(points[:, 2] > 20)
    frame = frame_of(points, source=source, color=np.float32([(0, 0, 1), (1, 1, 0)])[source])
    mesh = checked_surface(monkeypatch, replace(scene, liquids=(*scene.liquids, oil)), frame)
    for number in range(2):
        between = mesh.vertices[(mesh.liquid == number) & (mesh.neighbor > 0), 2] / SPACING
        assert len(between) > 1500
        assert between == pytest.approx(20, abs=0.5)


def test_a_path_that_starts_just_beyond_a_wall_and_goes_nowhere_stays_there():
    start = np.array([(0, 0, -2 - 1e-7), (0, 2 + 1e-7, 0)])
    end = start.copy()
    clip_segments([], np.full(3, 2.0), start, end, 0.25)
    assert np.array_equal(end, start)


def test_the_shell_grows_with_the_surface():
    small, large = (
        len(LayerMaker(tank((side, side, 60))).liquid(frame_of(filled((side, side), side))).id)
        for side in (24, 48)
    )
    assert large < 4.5 * small


def test_the_vorticity_is_the_sum_over_all_pairs():
    random = np.random.default_rng(0)
    points = random.permutation(filled((9, 9), 9))
    velocity = random.normal(size=points.shape)
    arms = points[:, None] - points
    r = np.linalg.norm(arms, axis=2)
    slope = 0.75 / np.pi * (4 * (1 - r).clip(0) ** 2 - (2 - r).clip(0) ** 2) / r.clip(1e-3)
    curl = (np.cross(velocity[:, None] - velocity, arms) * slope[:, :, None]).sum(axis=1)
    order, grid, flow = sorted_particles(points * SPACING, velocity, Units(tank((9, 9, 20))))
    found = density_and_vorticity(grid, flow, grid.position, flow)[1]
    assert found == pytest.approx(np.linalg.norm(curl[order], axis=1) / SPACING, rel=1e-3)


@numba.njit
def axes_of(entries):
    found = np.empty((4, 3))
    for row, each in enumerate(principal_axes(load(entries, 0), load(entries, 1))):
        store(found, row, each)
    return found


@pytest.mark.parametrize("values", [(0.1, 0.5, 2), (0, 1, 1), (0, 0, 3), (1, 1, 1), (0, 0, 0)])
def test_the_principal_axes_are_found_though_variances_are_equal(values):
    random = np.random.default_rng(0)
    for turn in (np.eye(3), *(np.linalg.qr(random.normal(size=(3, 3)))[0] for _ in range(50))):
        matrix = turn * values @ turn.T
        found = axes_of(np.array([matrix.diagonal(), matrix[[1, 2, 0], [2, 0, 1]]]))
        variances, axes = found[0], found[1:]
        assert variances == pytest.approx(values, abs=1e-7)
        assert axes @ axes.T == pytest.approx(np.eye(3), abs=1e-7)
        assert axes @ matrix == pytest.approx(variances[:, None] * axes, abs=1e-7)


def test_a_drop_with_no_faces_hangs_over_what_is_under_it():
    units = Units(tank((20, 20, 20)))
    drop = np.float32(transform(units.to_world, np.array([(1.0, 2.0, 3.0)])))
    faces = np.empty((0, 3), np.int32)
    mesh = Surface(drop, faces, 0 * drop, np.zeros(1), kind=np.uint32([DROP]))
    points = np.array([(1.0, 2.0, -4.0), (1.0, 2.0, 5.0), (3.0, 2.0, -4.0)])
    assert list(is_overhung(points, mesh, units)) == [True, False, False]


@pytest.mark.skipif(numba.config.NUMBA_NUM_THREADS < 2, reason="needs two threads")
def test_the_mesh_has_the_same_bits_on_any_number_of_threads():
    spray = np.random.default_rng(0).uniform((0, 0, 12), (30, 30, 24), (3000, 3))
    frame = frame_of(np.vstack([filled((30, 30), 12), spray]))
    made = []
    for threads in (1, numba.config.NUMBA_NUM_THREADS):
        numba.set_num_threads(threads)
        made.append(vars(surface_of(tank((30, 30, 40)), frame)))
    for name, alone in made[0].items():
        assert np.array_equal(alone, made[1][name]), name
