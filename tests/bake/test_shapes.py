"""Sheets, drops and whitewater, of particles that are placed by hand."""

import meshes
import numpy as np
import pytest
from flotsam.bake.cache import Whitewater
from flotsam.bake.formats.drops import with_drop_meshes
from flotsam.bake.layers.liquid import FrameLiquid
from flotsam.bake.layers.surface.building import build_surface
from flotsam.bake.layers.whitewater.advancing import WhitewaterStep
from flotsam.bake.layers.whitewater.potentials import Solids
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.model.units import Units
from scenes import pool

SPRAY, FOAM, BUBBLE = range(3)


def layers(points, spacing, velocity=(0, 0, 0), **settings):
    """The scene, the liquid and its surface. `points` are in spacings, in a tank of 60."""
    scene = pool((60 * spacing,) * 3, spacing, spacing, **settings)
    position = np.float32(spacing * np.asarray(points))
    moving = np.float32(np.broadcast_to(velocity, position.shape))
    liquid = FrameLiquid(np.arange(len(position)), position, moving, Units(scene), {})
    return scene, liquid, build_surface(liquid, [], scene.settings)


def meshed(points, spacing=0.001, **options):
    """In spacings."""
    surface = with_drop_meshes(layers(points, spacing, **options)[2])
    return Mesh(surface.vertices.astype(float) / spacing, surface.triangles)


def widths_of(mesh):
    return np.sort(meshes.drop_widths(mesh, 1))


def lattice(*counts):
    return np.indices(counts).reshape(3, -1).T + 0.5


@pytest.mark.parametrize("stretch", [1, 1.3, 1.6, 2.2])
def test_a_stretched_crown_is_one_thin_wall_with_a_rim(stretch):
    rows, around = round(20 / stretch), round(2 * np.pi * 14 / stretch)
    ring = lattice(around, 1, rows) + np.random.default_rng(0).normal(0, 0.1, (around * rows, 3))
    angle, radius = ring[:, 0] * 2 * np.pi / around, 13.5 + ring[:, 1]
    mesh = meshed(np.c_[radius * np.cos(angle), radius * np.sin(angle), ring[:, 2] * stretch] + 30)
    mesh = meshes.largest_piece(mesh)
    assert len(np.unique(mesh.triangles)) == len(mesh.triangles) / 2  # Euler's number of a torus.
    # A level section of the wall is a ring, whose area is its girth times its thickness.
    middle, rim = (
        meshes.stream_radii(mesh, heights) ** 2 / 28
        for heights in ([40], 30 + np.arange(0.6, 3, 0.2))
    )
    assert middle[0] == pytest.approx(max(stretch**-2, 0.28), rel=0.3)
    assert np.nanmax(rim) > 1.2 * middle[0]


def test_drops_are_round_follow_the_scale_and_keep_their_sizes_as_they_fly():
    lone = 6 * lattice(6, 6, 6) + 10
    glass, bath, sea = (widths_of(meshed(lone, each)) for each in (0.001, 0.02, 0.3))
    assert len(lone) < len(glass) < len(bath) < len(sea)
    assert 0.8 > np.median(glass) > np.median(bath) > 3 * np.median(sea)
    assert (bath**3).sum() * np.pi / 6 == pytest.approx(len(lone), rel=0.01)
    assert len(meshes.drop_widths(meshed(lone, viscosity=10), 1)) == len(lone)
    later = meshed(lone + (1.3, 0.2, -0.7), 0.02, velocity=(3, 0, -1))
    assert widths_of(later) == pytest.approx(bath, rel=1e-3)
    assert widths_of(meshed(lone, 0.02, drop_size=0.5)) == pytest.approx(bath / 2, rel=1e-3)
    assert not len(meshed(lone, drop_size=0).vertices)
    label = meshes.pieces(later)
    for each in np.unique(label)[::50]:
        corners = later.vertices[np.unique(later.triangles[label == each])]
        radii = np.linalg.norm(corners - corners.mean(axis=0), axis=1)
        assert radii.std() < 0.01 * radii.mean()


def test_drops_grow_out_of_a_particle_as_it_leaves():
    block, volumes = lattice(8, 8, 4) + 20, []
    for height in np.arange(24.3, 29, 0.05):
        widths = meshes.drop_widths(meshed([*block, (24, 24, height)], 0.02), 1)
        volumes.append((widths**3).sum() * np.pi / 6)
    assert (volumes[0], volumes[-1]) == pytest.approx((0, 1), abs=0.01)
    assert np.abs(np.diff(volumes)).max() < 0.35


def advanced(kind, position, velocity, frames, flow=(0, 0, 0)):
    """Points in a slab of liquid 0.3 m deep, after so many frames."""
    scene, liquid, mesh = layers(lattice(60, 20, 6), 0.05, flow, whitewater_lifetime=100)
    count = len(position)
    motion = (np.float32(np.broadcast_to(each, (count, 3))) for each in (position, velocity))
    points = Whitewater(
        *motion, np.full(count, kind, np.uint32), *np.outer((9, 0.0016), [1] * count)
    )
    for index in range(1, frames + 1):
        around = np.ones(len(liquid.id)), Solids([], [], []), scene, index
        points, foamy = WhitewaterStep(liquid, mesh, *around).advanced(points)
    return points, foamy


def test_bubbles_rise_and_join_the_foam_which_drifts_with_the_flow():
    start = np.random.default_rng(0).uniform((0.5, 0.4, 0.1), (0.7, 0.6, 0.15), (500, 3))
    points, mesh = advanced(BUBBLE, start, (0.4, 0, 0), 24, flow=(0.4, 0, 0))
    assert list(points.kind) == [FOAM] * 500
    assert points.position.mean(axis=0) == pytest.approx((1.0, 0.5, 0.3), abs=0.015)
    assert np.average(mesh.vertices[:, 0], weights=mesh.foam) == pytest.approx(1.0, abs=0.03)


def test_spray_feels_drag():
    points, _ = advanced(SPRAY, [(0.1, 0.5, 2.5)], (10, 0, 0), 6)
    assert points.kind[0] == SPRAY
    # Quadratic drag with a terminal speed of 5 m/s leaves v / (1 + g v t / 25) of it.
    assert points.velocity[0, 0] == pytest.approx(10 / (1 + 9.81 * 10 * 0.25 / 25), rel=0.05)
